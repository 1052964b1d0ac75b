"""What a plug-in's result depends on besides its source, and whether that has changed since."""

import functools
import hashlib
import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from ..files import File, Files
from .libraries import package_digest
from .source import sources_among

Dependencies: TypeAlias = dict[str, str]
"""The state of each dependency, which is a digest, `ABSENT` or `FOLDER`.

A key is an absolute path, or `LISTING` followed by a folder, or `PACKAGE` followed by a name.
"""

LISTING, PACKAGE = "listing:", "package:"
ABSENT, FOLDER = "absent", "folder"
_OUTSIDE = "…/"
_READ_WHOLE_BYTES = 2**26


def state_of(dependency: str) -> str:
    """Return a dependency's present state."""
    if dependency.startswith(PACKAGE):
        return package_digest(dependency.removeprefix(PACKAGE))
    try:
        if dependency.startswith(LISTING):
            names = sorted(path.name for path in listed(dependency))
            return hashlib.sha256(repr(names).encode()).hexdigest()
        status = Path(dependency).stat()
        if not stat.S_ISREG(status.st_mode):
            return FOLDER
        return _digest(dependency, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except (OSError, ValueError):
        return ABSENT


def listed(listing: str) -> list[Path]:
    return [p for p in Path(listing.removeprefix(LISTING)).iterdir() if p.name != "__pycache__"]


@functools.lru_cache(maxsize=4096)
def _digest(path: str, size: int, *times: int) -> str:
    """Hash a file. Its size and times are part of the cache's key, so an edit is noticed."""
    with Path(path).open("rb") as file:
        if size > _READ_WHOLE_BYTES:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return File(path, file.read()).digest


def outdated(dependencies: Mapping[str, str]) -> list[str]:
    """Return the dependencies that have changed since the plug-in used them."""
    return [name for name, state in dependencies.items() if state_of(name) != state]


def for_record(dependencies: Mapping[str, str], files: Files) -> dict[str, str] | None:
    """Return the digests of the files that a cell opened besides `files`.

    It is None if the cell has no plug-in. A file outside the campaign's folder is named `…/name`,
    so that the record keeps no path of this machine.
    """
    sources = sources_among(files)
    if not sources:
        return None
    folder, known = sources[0].folder, {absolute(sources[0].locate(name)) for name in files}
    states: dict[str, list[str]] = {}
    for name, state in dependencies.items():
        path = Path(name)
        if path.is_absolute() and path not in known and state not in (ABSENT, FOLDER):
            inside = path.is_relative_to(folder)
            label = path.relative_to(folder).as_posix() if inside else _OUTSIDE + path.name
            states.setdefault(label, []).append(state)
    return {label: " ".join(sorted(states[label])) for label in sorted(states)}


def remember_paths(dependencies: Mapping[str, str], store: Path) -> None:
    """Note each file's full path in the store, since the record does not keep it."""
    for name, state in dependencies.items():
        if Path(name).is_absolute() and state not in (ABSENT, FOLDER):
            _note_of(Path(name).name, state, store).write_bytes(os.fsencode(name))


def edited(opened: Mapping[str, str] | None, files: Files, store: Path) -> list[str]:
    """Return those of a recorded cell's files that are known to have changed. No code is run."""
    sources, changed = sources_among(files), []
    if not (sources and opened):
        return []
    for label, states in opened.items():
        for state in states.split():
            with suppress(OSError):  # the cell was computed on another machine
                path = str(sources[0].folder / label)
                if label.startswith(_OUTSIDE):
                    note = _note_of(label.removeprefix(_OUTSIDE), state, store)
                    path = os.fsdecode(note.read_bytes())
                if state_of(path) != state and label not in changed:
                    changed.append(label)
    return changed


def _note_of(name: str, state: str, store: Path) -> Path:
    return store / f"{hashlib.sha256(os.fsencode(name + state)).hexdigest()[:40]}.path"


def absolute(path: str | os.PathLike[str]) -> Path:
    """Return an absolute path without `..`.

    Links are kept, unless a `..` comes after one. Only the file system knows where that leads.
    """
    plain = os.path.abspath(path)  # noqa: PTH100  # Path.resolve would follow every link
    through_link = ".." in Path(path).parts and os.path.realpath(plain) != os.path.realpath(path)
    return Path(os.path.realpath(path) if through_link else plain)
