"""What, besides its settings and data, decides a cell's numbers."""

import functools
import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# What is left out is listed, so that a new part of the model is covered from the start.
_ABOVE_THE_MODEL = {
    *("__init__.py", "__main__.py", "api", "api.py", "cli", "workflows", "workflows.py"),
    *("results_folder", "report", "analysis", "runner", "campaign", "bundled"),
}
_ALSO_IN_THE_MODEL = ("runner/result.py",)  # it rounds the numbers
_NUMERICAL = ("numpy", "scipy", "numba", "llvmlite")
_PARSING = ("chardet", "pandas", "pyarrow")


def _versions(names: Iterable[str]) -> dict[str, str]:
    versions = {}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


@functools.cache
def library_versions() -> dict[str, str]:
    """Of the libraries that compute the numbers, and of those that read them from files."""
    return _versions((*_NUMERICAL, *_PARSING))


def _digest(versions: dict[str, str], sources: Iterable[Path]) -> str:
    digest = hashlib.sha256(repr(versions).encode())
    for path in sorted(sources, key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


@functools.cache
def model_digest() -> str:
    """A hash of the model's source and the libraries' versions."""
    sources = [_PACKAGE / name for name in _ALSO_IN_THE_MODEL]
    for path in _PACKAGE.rglob("*.py"):
        if path.relative_to(_PACKAGE).parts[0] not in _ABOVE_THE_MODEL:
            sources.append(path)
    return _digest(library_versions(), sources)


@functools.cache
def kernel_digest(package: str) -> str:
    """A hash of all that the kernels of one package of the model are compiled from."""
    numerics = _PACKAGE / "numerics"
    sources = {numerics / name for name in ("jit.py", "tiles.py", "elementary.py", "arrays.py")}
    for folder in (numerics, _PACKAGE / (package or "numerics")):
        for path in folder.rglob("*.py"):
            if re.search(rb"\.(jit|tiles|elementary|linear) import", path.read_bytes()):
                sources.add(path)
    return _digest(_versions(_NUMERICAL), sources)
