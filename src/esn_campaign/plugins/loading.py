"""Run a plug-in as plain Python would in its folder, with errors that point at the user's line."""

import importlib
import os
import pickle
import random
import sys
import tempfile
import threading
import traceback
import types
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CellError, InputError
from ..files import Files
from ..numerics.faults import is_machine_fault
from .definition import Definition
from .dependencies import absolute
from .libraries import is_library
from .objects import Captured
from .source import Source
from .surroundings import Surroundings
from .tracking import Tracker

# The working folder, the module path and the global generators belong to the whole process.
_lock = threading.RLock()


class Code:
    """A plug-in's function or class, freshly loaded, so that no cell sees another's globals."""

    def __init__(
        self,
        files: Files,
        name: str,
        definition: Definition,
        keywords: Mapping[str, Any],
        seed: int,
    ) -> None:
        self.definition, self.keywords, self.tracker = definition, keywords, Tracker()
        self._seed = seed
        source = files[name]
        self.source = source if isinstance(source, Source) else self._unpack(files, name)
        self._surroundings = Surroundings(self.source)
        try:
            with _global_generators(0), self.running():
                self.target = self._load()
        except CellError as error:
            raise InputError(f"{error}. Correct the plug-in.") from None

    def __call__(self, *leading: Any, **more: Any) -> Any:
        """Call the function, or make an instance of the class, with the user's parameters."""
        with self.seeded(), self.running():
            return self.target(*leading, **more, **self.keywords)

    def seeded(self) -> AbstractContextManager[None]:
        """Make the draws from `np.random` and `random` follow from the cell's seed."""
        return _global_generators(self._seed)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Surround every use of the user's code with this. Its exceptions become `CellError`."""
        with _lock, self._surroundings.entered():
            try:
                with self.tracker.watching():
                    yield
            except (Exception, SystemExit) as error:
                if is_machine_fault(error) or isinstance(error, CellError):
                    raise
                raise self._failure(error) from error

    def fault(self, message: str, function: Any = None) -> CellError:
        """Return an error about a returned value, at the line of `function` or the plug-in."""
        code = getattr(function, "__code__", None)
        if code and not is_library(code.co_filename):
            return CellError(f"{self.place(code.co_filename, code.co_firstlineno)}: {message}")
        return CellError(f"{self.definition.place}: {message}")

    def place(self, filename: str, line: int | None) -> str:
        """Name a line of the user's code, without any path of this machine."""
        path, folder = Path(filename), self.source.folder
        if path.is_relative_to(folder):
            return f"{path.relative_to(folder).as_posix()}, line {line}"
        if isinstance(self.source, Captured):
            return f"{self.definition.name}, line {line}"
        return f"{path.name}, line {line}"

    def _failure(self, error: BaseException) -> CellError:
        """Turn an exception into a `CellError` at the innermost line of the user's code."""
        frames = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            frames.append((error.filename, error.lineno or 1))
        # A library's compiled code has relative names that lead to no file.
        own = [
            (name, line)
            for name, line in frames
            if not is_library(name) and Path(name).suffix not in (".pyx", ".pxd", ".pxi")
        ]
        place = self.place(*own[-1]) if own else self.definition.place
        cause = f"{type(error).__name__}: {error}".splitlines()[0].rstrip(".: ")
        cause = cause.replace(f"{self.source.folder}{os.sep}", "")
        return CellError(f"{place}: {cause.replace(f'{Path.home()}{os.sep}', f'~{os.sep}')}")

    def _load(self) -> Any:
        importlib.invalidate_caches()
        if isinstance(self.source, Captured):
            return pickle.loads(self.source.content)
        path = absolute(self.source.path)
        # The module is named after its file, as on import, unless that would hide another one.
        taken = path.stem in sys.modules or path.stem in sys.stdlib_module_names
        module = types.ModuleType(f"{path.stem}_plugin" if taken else path.stem)
        module.__file__ = str(path)
        sys.modules[module.__name__] = module
        exec(compile(self.source.content, path, "exec", dont_inherit=True), vars(module))
        return getattr(module, self.definition.name)

    def _unpack(self, files: Files, name: str) -> Source:
        """Write files that are only in memory, such as a saved model's, to a temporary folder."""
        self._scratch = tempfile.TemporaryDirectory()
        # The folder is nested deeply enough for paths with `..` to stay inside the copy.
        depth = max(Path(each).parts.count("..") for each in files)
        folder = Path(self._scratch.name, *["campaign"] * depth)
        source = Source(name, files[name].content, folder=folder)
        for file in files.values():
            path = absolute(source.locate(file.name))
            if path.is_relative_to(self._scratch.name):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.content)
        folder.mkdir(parents=True, exist_ok=True)
        return source


@contextmanager
def _global_generators(seed: int) -> Iterator[None]:
    """Seed `np.random` and `random` for the block, and restore them afterwards."""
    with _lock:
        numpy_state, python_state = np.random.get_state(), random.getstate()
        np.random.seed(seed % 2**32)
        random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)
            random.setstate(python_state)
