"""A plug-in's files, and what can be told from them without running them."""

import ast
import functools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import InputError
from ..files import File, Files, Reader


@dataclass(frozen=True, kw_only=True)
class Source(File):
    """The file that defines a plug-in, and where it runs."""

    folder: Path  # the campaign's, as an absolute path
    # On a cluster's worker, copies below `root` stand in for the user's home and module folders.
    root: Path | None = None
    home: Path | None = None
    module_folders: tuple[Path, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return functools.partial(type(self), **values), ()

    @property
    def path(self) -> Path:
        return self.locate(self.name)

    def locate(self, name: str) -> Path:
        """Return the path of a file that the campaign names."""
        name = name.replace("\\", "/")
        if self.home and name.startswith("~/"):
            return self.home / name[2:]
        if self.root and Path(name).is_absolute():
            return self.root / name.lstrip("/")
        return self.folder / Path(name).expanduser()


def sources_among(files: Files) -> list[Source]:
    """Return the plug-ins' own files. There are none unless the experiment runs users' code."""
    return [file for file in files.values() if isinstance(file, Source)]


@functools.lru_cache(maxsize=64)
def syntax_tree(source: File) -> ast.Module:
    try:
        return ast.parse(source.content, source.name)
    except (SyntaxError, ValueError) as error:
        cause = getattr(error, "msg", error)
        line = getattr(error, "lineno", 1)
        raise InputError(f"{source.name}, line {line}: {cause}. Correct the Python.") from None


def files_used_by(source: File, read: Reader, texts: Iterable[str]) -> list[File]:
    """Return the modules that a plug-in imports from its folder, and the files that they name.

    A file counts as named if its name is a string in their source, or is one of `texts`.
    """
    found, waiting = {source.name: source}, [source]
    folder = PurePosixPath(source.name).parent
    while waiting:
        for name in _imported_paths(waiting.pop(), folder):
            with suppress(FileNotFoundError):
                if name not in found:
                    found[name] = read(name)
                    waiting.append(found[name])
    for text in [*(text for module in found.values() for text in _strings(module)), *texts]:
        if re.fullmatch(r"[^\n~].{0,200}\.\w+", text) and str(folder / text) not in found:
            with suppress(OSError):
                found[str(folder / text)] = read(str(folder / text))
    return list(found.values())[1:]


def _strings(source: File) -> Iterator[str]:
    """Yield the strings in a source file, except absolute paths, which a record may not hold."""
    for node in ast.walk(syntax_tree(source)):
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(text, str) and not Path(text).is_absolute():
            yield text


def _imported_paths(source: File, folder: PurePosixPath) -> Iterator[str]:
    """Yield every file beside the plug-in that an import statement of `source` could mean."""
    for node in ast.walk(syntax_tree(source)):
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
