"""The settings that every kind of plug-in has."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ..errors import InputError, Problem, SettingsError, quoted, suggestion
from ..files import File, Files, Reader
from ..settings import Settings, fold
from .definition import Definition, find_definition
from .dependencies import absolute
from .objects import Captured
from .source import Source, files_used_by

if TYPE_CHECKING:
    from .loading import Code

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


def _typed(value: Any) -> Any:
    """Convert a campaign's text to the number or boolean that it would be in Python."""
    if isinstance(value, list | tuple):
        return [_typed(item) for item in value]
    if isinstance(value, Mapping):
        raise ValueError("Give a number, a text, true or false, or a list of those")
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[-+]?\d+", value):
        return int(value)
    if _NUMBER.fullmatch(value):
        if not math.isfinite(float(value)):
            raise ValueError(f"{quoted(value)} is too large a number. Use a smaller one")
        return float(value)
    return {"true": True, "false": False}.get(value.lower(), value)


class PluginSettings(Settings):
    """The user's function or class. Settings that a kind does not declare are its parameters."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[Any, BeforeValidator(_typed)]] = Field(init=False)

    file: str = Field(description="The Python file, relative to the campaign file.")
    function: str | None = Field(
        None, description="Which function or class, if there are several. Also written `class`."
    )

    leading: ClassVar[tuple[str, ...]] = ()
    """The arguments that the kind passes by position, before the parameters."""
    offered: ClassVar[tuple[str, ...]] = ()
    """Parameters that the kind fills in by name, unless the campaign does."""
    method: ClassVar[str | None] = None
    """A method that the user's class must have, which picks it out among others in the file."""

    @model_validator(mode="before")
    @classmethod
    def _accept_class(cls, data: Any) -> Any:
        if isinstance(data, Mapping) and "class" in data:
            if data.get("function"):
                raise ValueError("Give `function` or `class`, not both")
            return {"function" if key == "class" else key: value for key, value in data.items()}
        return data

    def sources(self, read: Reader) -> list[File]:
        """Check the parameters, and return the plug-in's file and the files that its source names.

        No code is run.
        """
        file = read(self.file)
        self._keywords(self.definition(file))
        if isinstance(file, Captured):
            return [file]
        folder = absolute(getattr(read, "folder", "."))
        texts = [text for text in self.__pydantic_extra__.values() if isinstance(text, str)]
        texts = [text for text in texts if not Path(text).is_absolute()]
        return [Source(file.name, file.content, folder=folder), *files_used_by(file, read, texts)]

    def definition(self, file: File) -> Definition:
        if isinstance(file, Captured):
            return file.definition
        return find_definition(file, self.function, self.method)

    def load(self, files: Files, seed: int = 0) -> "Code":
        """Run the plug-in's file.

        Raises `InputError` if that fails. `seed` is for `Code.seeded`.
        """
        from .loading import Code

        definition = self.definition(files[self.file])
        return Code(files, self.file, definition, self._keywords(definition), seed)

    def rehearse(self, files: Files) -> None:
        """Raise `InputError`, before any cell starts, if the plug-in cannot work at all."""
        self.load(files)

    def origin(self) -> str:
        """Name the plug-in, its file and its parameters, for the methods paragraph."""
        values = [
            f", {name} = {value:g}" if isinstance(value, float) else f", {name} = {value}"
            for name, value in self.__pydantic_extra__.items()
        ]
        return f"{self.function or 'defined'} in {self.file}{''.join(values)}"

    def _keywords(self, definition: Definition) -> dict[str, Any]:
        """Check the given parameters, and return them under the names that the user's code has."""
        name, count = definition.name, len(self.leading)
        if len(definition.positional) < count and not definition.takes_any:
            raise InputError(
                f"{definition.place}: {name} takes too few arguments. "
                f"Begin them with ({', '.join(self.leading)}, …)."
            )
        if not definition.returns:
            raise InputError(f"{definition.place}: {name} returns nothing. Add `return`.")
        own = (*definition.positional[count:], *definition.keyword_only)
        names = {fold(each): each for each in own}
        given = {
            key if key in own else names.get(fold(key), key): value
            for key, value in sorted(self.__pydantic_extra__.items())
        }
        problems = [
            Problem((key,), f"{name} has no such parameter. {suggestion(key, own)}")
            for key in given
            if key not in own and not definition.takes_any
        ] + [
            Problem((), f"{name} needs a value for {each!r}. Add it here.")
            for each in own
            if each in definition.required and each not in (*given, *self.offered)
        ]
        if problems:
            raise SettingsError(*problems)
        return given


def plugins_in(settings: object) -> Iterator[PluginSettings]:
    """Yield the plug-ins in some settings at any depth, such as the activation of one layer."""
    if isinstance(settings, PluginSettings) and settings.file:  # a matrix may have none
        yield settings
    if isinstance(settings, Settings):
        yield from plugins_in(list(vars(settings).values()))
    elif isinstance(settings, list | tuple):
        for item in settings:
            yield from plugins_in(item)
