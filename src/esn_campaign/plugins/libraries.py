"""Tell the user's files from those of Python, its installed packages and the system."""

import functools
import hashlib
import importlib.util
import os
import site
import sysconfig
from pathlib import Path

_BINARY = (".pyc", ".so", ".pyd", ".dll", ".dylib")
_SYSTEM = ("/proc", "/sys", "/etc", "/lib", "/lib64", "/usr/lib", "/usr/share", "/System")
_IN_THE_MODEL_DIGEST = ("numpy", "scipy", "numba", "llvmlite", "esn_campaign")


@functools.cache
def _package_folders() -> tuple[Path, ...]:
    folders = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("purelib")]
    # On Windows the list includes the whole installation, in which a user's project may lie.
    return tuple(Path(folder) for folder in folders if folder.endswith("-packages"))


@functools.cache
def _library_prefixes() -> tuple[str, ...]:
    python = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
    folders = [*map(str, _package_folders()), *python, str(Path(__file__).parent.parent), *_SYSTEM]
    return tuple(f"{Path(folder)}{os.sep}" for folder in folders)


def is_library(path: str) -> bool:
    """Whether a file is not the user's. `path` is absolute, or is a code object's file name."""
    return path.startswith("<frozen") or f"{path}{os.sep}".startswith(_library_prefixes())


def package_of(path: Path) -> str | None:
    """Return the installed package that a file belongs to, unless cell keys cover it already."""
    for folder in _package_folders():
        if folder in path.parents:
            parts = [part for part in path.relative_to(folder).parts if part != "__pycache__"]
            name = parts[0].partition(".")[0] if parts else ""
            return name if name.isidentifier() and name not in _IN_THE_MODEL_DIGEST else None
    return None


@functools.cache
def package_digest(name: str) -> str:
    """Hash a package's code and data, since a lab's own package often changes within a version."""
    spec = importlib.util.find_spec(name)
    if spec is None:
        return "absent"
    folders = map(Path, spec.submodule_search_locations or ())
    paths = [path for folder in folders for path in sorted(folder.rglob("*"))]
    digest = hashlib.sha256()
    for path in paths or [Path(spec.origin or "")]:
        if "__pycache__" not in path.parts and path.suffix not in _BINARY and path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()
