"""The researcher's own activation. This module reads its source; `plugin_compiler` runs it."""

import ast
import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field

from ..errors import InputError, Problem, SettingsError, suggestion
from ..files import File, Files, Reader
from ..settings import fold
from .base import Activation, Compiled


class Plugin(Activation):
    """Your own function of one number, from a Python file; further settings are its parameters"""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)

    kind: Literal["python"] = "python"
    file: str = Field(description="The Python file, relative to the campaign file.")
    function: str | None = Field(None, description="Its name, if the file defines several.")

    def sources(self, read: Reader) -> list[File]:
        found = {self.file: read(self.file)}
        folder = PurePosixPath(self.file).parent
        waiting = [self.file]
        while waiting:
            for name in _imported_paths(found[waiting.pop()], folder):
                with suppress(FileNotFoundError):
                    if name not in found:
                        found[name] = read(name)
                        waiting.append(name)
        for name in [path for source in found.values() for path in _quoted_paths(source, folder)]:
            with suppress(OSError):
                found[name] = read(name)
        self._arguments(found[self.file])
        return list(found.values())

    def compile(self, files: Files) -> Compiled:
        from .plugin_compiler import compile_function

        sources = tuple(self.sources(functools.partial(_lookup, files)))
        name, arguments = self._arguments(sources[0])
        function = compile_function(sources, name, tuple(arguments))
        return Compiled(function, np.array([*arguments.values(), 0.0]))

    def describe(self) -> str:
        parameters = [f", {name} = {value:g}" for name, value in self.__pydantic_extra__.items()]
        place = f"{self.function or 'defined'} in {self.file}"
        return f"a custom activation ({place}{''.join(parameters)})"

    def _arguments(self, source: File) -> tuple[str, dict[str, float]]:
        """The function's name, and the values given for it under its own parameter names."""
        definition = self._definition(source)
        signature = definition.args
        positional = [*signature.posonlyargs, *signature.args]
        if not positional:
            raise InputError(
                f"{source.name}, line {definition.lineno}: {definition.name} takes no number. "
                f"Define it as {definition.name}(s, …)."
            )
        if signature.kwonlyargs:
            raise InputError(
                f"{source.name}, line {definition.lineno}: Keyword-only parameters cannot be "
                "compiled. Remove the `*`."
            )
        if not any(isinstance(node, ast.Return) and node.value for node in ast.walk(definition)):
            raise InputError(
                f"{source.name}, line {definition.lineno}: {definition.name} returns nothing. "
                "Add `return`."
            )
        names = {fold(each.arg): each.arg for each in positional[1:]}
        required = positional[1 : len(positional) - len(signature.defaults)]
        given = self.__pydantic_extra__
        problems = [
            Problem((key,), f"{definition.name} has no such parameter. {suggestion(key, names)}")
            for key in given
            if fold(key) not in names
        ] + [
            Problem((), f"{definition.name} needs a value for {each.arg!r}. Add it here.")
            for each in required
            if fold(each.arg) not in map(fold, given)
        ]
        if problems:
            raise SettingsError(*problems)
        return definition.name, {names[fold(key)]: given[key] for key in sorted(given)}

    def _definition(self, source: File) -> ast.FunctionDef:
        functions = {n.name: n for n in _tree(source).body if isinstance(n, ast.FunctionDef)}
        public = [name for name in functions if not name.startswith("_")]
        name = self.function or (public[0] if len(public) == 1 else "")
        if name in functions:
            return functions[name]
        cause = f"has no function {name!r}" if name else "does not define exactly one function"
        remedy = suggestion(name, functions) if functions else "Add one with `def`."
        raise SettingsError(Problem(("function",), f"{source.name} {cause}. {remedy}"))


def _lookup(files: Files, name: str) -> File:
    if name not in files:
        raise FileNotFoundError(name)
    return files[name]


@functools.lru_cache(maxsize=64)
def _tree(source: File) -> ast.Module:
    try:
        return ast.parse(source.content, source.name)
    except (SyntaxError, ValueError) as error:
        cause = getattr(error, "msg", error)
        line = getattr(error, "lineno", 1)
        raise InputError(f"{source.name}, line {line}: {cause}. Correct the Python.") from None


def _quoted_paths(source: File, folder: PurePosixPath) -> Iterator[str]:
    """Every string in `source` that could name a data file, such as a measured curve."""
    for node in ast.walk(_tree(source)):
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(text, str) and re.fullmatch(r"[^\n~].{0,200}\.\w+", text):
            yield str(folder / text)


def _imported_paths(source: File, folder: PurePosixPath) -> Iterator[str]:
    """Every file beside the plug-in that an import statement of `source` could mean."""
    for node in ast.walk(_tree(source)):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        root, package = folder, ""
        if isinstance(node, ast.ImportFrom):
            package = node.module or ""
            if node.level:
                root = PurePosixPath(source.name)
                for _ in range(node.level):
                    root = root.parent
        for alias in node.names:
            path = root
            for part in filter(None, f"{package}.{alias.name}".split(".")):
                path /= part
                yield from (f"{path}.py", f"{path}/__init__.py")
