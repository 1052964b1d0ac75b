"""Note what users' code opens, lists and imports as it runs, through Python's audit events."""

import functools
import importlib.util
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from types import FrameType
from typing import Any

from .dependencies import LISTING, PACKAGE, Dependencies, absolute, state_of
from .libraries import is_library, package_of

_READS = ("open", "os.stat", "ctypes.dlopen", "sqlite3.connect")
_LISTS = ("os.listdir", "os.scandir")
_OVERWRITES = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL

# A package is imported only once in a process, so every later plug-in is taken to depend on it.
_packages: set[str] = set()
_watching: list["Tracker"] = []
_plain_stat = os.stat
_inside_hook = threading.local()
_trackers: ContextVar[list["Tracker"]] = ContextVar("trackers")


class Tracker:
    """The dependencies of one loaded plug-in."""

    def __init__(self) -> None:
        self.found: Dependencies = {}
        self._written: set[str] = set()
        self.report()

    def report(self) -> None:
        """Count these dependencies towards the cell that is being computed, if there is one."""
        _trackers.get([]).append(self)

    @contextmanager
    def watching(self) -> Iterator[None]:
        _install_hook()
        _watching.append(self)
        outer, os.stat = os.stat, _audited_stat
        try:
            yield
        finally:
            os.stat = outer
            _watching.pop()

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        name = os.fsdecode(arguments[0] or ".")
        if name.endswith(".pyc"):
            name = importlib.util.source_from_cache(name)
        path = absolute(name)
        if is_library(str(path)):
            if event == "open" and (package := package_of(path)):
                _packages.add(package)
            return
        if "__pycache__" in path.parts or _is_housekeeping(event):
            return
        key = f"{LISTING}{path}" if event in _LISTS else str(path)
        if event == "open" and arguments[2] & _OVERWRITES:
            self._written.add(key)
        if key in self._written:  # a log or a scratch file is no input
            self.found.pop(key, None)
        elif key not in self.found:
            self.found[key] = state_of(key)


@contextmanager
def collecting() -> Iterator[Dependencies]:
    """Yield a dict that is filled, when the block ends, with the plug-ins' dependencies."""
    trackers: list[Tracker] = []
    dependencies: Dependencies = {}
    token = _trackers.set(trackers)
    try:
        yield dependencies
    finally:
        _trackers.reset(token)
        for tracker in trackers:
            dependencies.update(tracker.found)
        if trackers:
            dependencies.update({PACKAGE + name: state_of(PACKAGE + name) for name in _packages})


@functools.cache
def _install_hook() -> None:
    """Install the audit hook. This waits until users' code runs, as a hook cannot be removed."""
    sys.addaudithook(_audit)


def _audited_stat(path: Any, **options: Any) -> os.stat_result:
    """Stand in for `os.stat`, which `exists` and its like call, and which raises no event."""
    _audit("os.stat", (path,))
    return _plain_stat(path, **options)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if (event in _READS or event in _LISTS) and _watching and not hasattr(_inside_hook, "busy"):
        _inside_hook.busy = True
        try:
            # The argument may not be a path at all, but a file descriptor, for example.
            with suppress(TypeError, ValueError, OSError):
                _watching[-1].note(event, arguments)
        finally:
            del _inside_hook.busy


def _is_housekeeping(event: str) -> bool:
    """Whether Python is searching for a module, or a library is setting itself up."""
    frame: FrameType | None = sys._getframe()
    while frame and is_library(frame.f_code.co_filename):
        if frame.f_code.co_name == "<module>":
            return True
        if event != "open" and "importlib" in frame.f_code.co_filename:
            return True
        if frame.f_globals.get("__name__") == f"{__package__}.loading":
            break  # all frames further out are ours
        frame = frame.f_back
    return False
