"""The researcher's own activation. `plugin_compiler` turns it into a C function."""

from typing import ClassVar, Literal

import numpy as np
from numpy.typing import DTypeLike
from pydantic import Field

from ..errors import InputError
from ..files import File, Files
from ..plugins.base import PluginSettings
from ..plugins.definition import Definition
from .base import Activation, Compiled


class Plugin(PluginSettings, Activation):
    """Your own function of one number, from a Python file; further settings are its parameters"""

    model_config = PluginSettings.model_config
    __pydantic_extra__: dict[str, float] = Field(init=False)

    kind: Literal["python"] = "python"

    leading: ClassVar[tuple[str, ...]] = ("s",)

    def definition(self, file: File) -> Definition:
        definition = super().definition(file)
        if definition.keyword_only:
            raise InputError(
                f"{definition.place}: Keyword-only parameters cannot be compiled. Remove the `*`."
            )
        return definition

    def compile(self, files: Files, dtype: DTypeLike = np.float32) -> Compiled:
        from .plugin_compiler import compile_plugin

        keywords = self._keywords(self.definition(files[self.file]))
        return compile_plugin(self, files, keywords, np.dtype(dtype))

    def rehearse(self, files: Files) -> None:
        self.compile(files)

    def describe(self) -> str:
        return f"a custom activation ({self.origin()})"
