"""Give a plug-in its own working folder and modules, which no other code sees."""

import os
import sys
import types
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from .dependencies import absolute
from .libraries import is_library
from .source import Source

_HOME = "USERPROFILE" if os.name == "nt" else "HOME"


class Surroundings:
    """One plug-in's working folder, module path and imported modules.

    It is entered for every step of a free run, so it does little unless something was imported.
    """

    def __init__(self, source: Source) -> None:
        self._folder, self._home = str(absolute(source.path).parent), source.home
        self._module_path = [self._folder, *map(str, source.module_folders), *sys.path]
        self._modules: dict[str, types.ModuleType] = {}  # the user's, which the plug-in imported
        self._others: set[str] = set()  # the names of all other loaded modules

    @contextmanager
    def entered(self) -> Iterator[None]:
        hidden = {name: sys.modules.pop(name) for name in self._modules if name in sys.modules}
        if len(sys.modules) != len(self._others):
            self._others = set(sys.modules)
        sys.modules.update(self._modules)
        outer = sys.path, sys.dont_write_bytecode
        # Cached bytecode would miss an edit that keeps the file's size, within the same second.
        sys.path, sys.dont_write_bytecode = self._module_path, True
        home = str(Path.home()) if self._home else None
        if self._home:
            os.environ[_HOME] = str(self._home)
        try:
            with chdir(self._folder):
                yield
        finally:
            if home:
                os.environ[_HOME] = home
            sys.path, sys.dont_write_bytecode = outer
            self._withdraw_modules()
            sys.modules.update(hidden)

    def _withdraw_modules(self) -> None:
        """Take the user's modules out of `sys.modules`.

        An edited module, or another plug-in's module of the same name, is then loaded afresh.
        """
        if len(sys.modules) != len(self._others) + len(self._modules):
            new = {name: sys.modules[name] for name in sys.modules.keys() - self._others}
            self._modules = {name: module for name, module in new.items() if _is_users(module)}
        for name in self._modules:
            sys.modules.pop(name, None)


def _is_users(module: object) -> bool:
    with suppress(TypeError, KeyError, StopIteration):
        members = vars(module)
        file = members.get("__file__")
        if file is None:  # a folder of modules without an __init__.py
            return not is_library(next(iter(members["__path__"])))
        # A compiled extension cannot be loaded twice.
        return not is_library(file) and Path(file).suffix not in (".so", ".pyd")
    return False
