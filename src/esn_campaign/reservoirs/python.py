"""The researcher's own dynamics. `python_dynamics` drives them."""

from contextlib import suppress
from typing import ClassVar, Literal

from ..errors import CellError
from ..files import Files
from ..plugins.base import PluginSettings
from .base import Dynamics, Reservoir


class PythonReservoir(PluginSettings, Reservoir):
    """Your own class, from a Python file; further settings are its parameters

    __init__(self, channels, rng, …) draws it, and step(self, u) returns the state after an input
    """

    model_config = PluginSettings.model_config

    kind: Literal["python"] = "python"

    leading: ClassVar[tuple[str, ...]] = ("channels", "rng")
    method: ClassVar[str | None] = "step"

    def build(self, seed: int, channels: int, files: Files) -> Dynamics:
        from .python_dynamics import PythonDynamics

        return PythonDynamics(self.load(files, seed), seed, channels)

    def rehearse(self, files: Files) -> None:
        from .python_dynamics import PythonDynamics

        # It may fail only for these parameters, or for one channel. The cells will tell.
        with suppress(CellError):
            first, second = (PythonDynamics(self.load(files), 0, 1) for _ in range(2))
            first.require_same_as(second)

    def describe(self) -> str:
        return f"a custom reservoir ({self.origin()})"
