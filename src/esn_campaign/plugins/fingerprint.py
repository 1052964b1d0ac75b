"""Hash a function or class and all that it uses, with the same result in every process."""

import hashlib
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import cloudpickle
import numpy as np

from .libraries import is_library

# These attributes say where a class was written, or are filled in as it is used. They are ignored.
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__"),
    *("_abc_impl", "__dataclass_fields__", "__dataclass_params__", "__annotations__"),
}
_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes)


class Fingerprint:
    def __init__(self, target: object) -> None:
        self.modules: set[types.ModuleType] = set()
        """The user's modules in which its functions and classes were defined."""
        self._in_progress: list[int] = []
        self._done: dict[int, tuple[object, str]] = {}  # holds each object, so no id is used again
        self.digest = self._hash(target)

    def _hash(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return hashlib.sha256(repr(value).encode()).hexdigest()
        if id(value) in self._in_progress:
            return f"cycle {self._in_progress.index(id(value))}"
        if id(value) not in self._done:
            self._in_progress.append(id(value))
            parts = [type(value).__name__, *map(self._hash, self._parts(value))]
            self._done[id(value)] = value, hashlib.sha256(" ".join(parts).encode()).hexdigest()
            self._in_progress.pop()
        return self._done[id(value)][1]

    def _parts(self, value: Any) -> Iterator[Any]:
        if type(value) in (list, tuple):
            yield from value
        elif type(value) in (dict, types.MappingProxyType):
            yield from value.items()
        elif type(value) in (set, frozenset):
            yield from sorted(map(self._hash, value))
        elif type(value) is np.ndarray and not value.dtype.hasobject:
            yield from (str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest())
        elif isinstance(value, types.ModuleType):
            yield value.__name__
            if value.__name__ != "__main__" and self._is_users(value.__name__):
                yield from (item for item in sorted(vars(value).items()) if item[0][:2] != "__")
        elif isinstance(value, types.CodeType):
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
            yield from (value.co_argcount, value.co_kwonlyargcount, value.co_exceptiontable)
        elif isinstance(value, types.FunctionType):
            yield from self._function_parts(value)
        elif isinstance(value, type):
            yield from self._class_parts(value)
        else:
            yield from self._object_parts(value)

    def _function_parts(self, function: types.FunctionType) -> Iterator[Any]:
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # the variable has no value yet
                yield cell.cell_contents
        if is_library(function.__code__.co_filename):
            yield from (function.__module__, function.__qualname__)
            return
        self._is_users(function.__module__)  # notes the module
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield vars(function)
        names = sorted(set(names_in(function.__code__)))
        yield {name: function.__globals__[name] for name in names if name in function.__globals__}

    def _class_parts(self, cls: type) -> Iterator[Any]:
        if self._is_users(cls.__module__):
            yield from (cls.__name__, cls.__bases__)
            yield from (item for item in sorted(vars(cls).items()) if item[0] not in _BOOKKEEPING)
        else:
            yield from (cls.__module__, cls.__qualname__)

    def _object_parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, property):
            yield from (value.fget, value.fset)
        elif isinstance(value, types.MethodType):
            yield from (value.__func__, value.__self__)
        elif hasattr(value, "__wrapped__"):  # a static, cached or compiled function
            yield value.__wrapped__
        else:
            try:
                recipe = value.__reduce_ex__(4)
            except TypeError:  # cloudpickle knows more kinds, and refuses the rest
                recipe = (cloudpickle.dumps(value),)
            if isinstance(recipe, str):
                yield recipe
            else:
                yield from (list(part) if isinstance(part, Iterator) else part for part in recipe)

    def _is_users(self, name: str | None) -> bool:
        """Whether a module is the user's, and not a library. If it is, it is added to `modules`."""
        module = sys.modules.get(name or "")
        if module is None or name == "__main__":
            return True
        file = getattr(module, "__file__", None)
        file = file or next(iter(vars(module).get("__path__", ())), None)
        if file is None or is_library(file):
            return False
        self.modules.add(module)
        return True


def names_in(code: types.CodeType) -> Iterator[str]:
    """Yield the global and attribute names that some code uses, nested functions included."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant)
