"""Turn the arrays, tables, functions and classes in a campaign's dict into files in memory.

The rest of the package then needs to know only about files. Each file's made-up name includes the
object's digest, so an edited object counts as a changed setting.
"""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Number
from typing import Any, cast

import numpy as np

from ..errors import InputError
from ..files import File
from ..plugins.objects import capture
from ..settings import fold
from .data_files import data_file

_SECTIONS = ("task", "reservoir", "readout", "activation")
_DATA = ("path", "data", "input_weights", "bias", "input", "test")
_CODE = ("file", "function", "class")
_NAMED_BY_THE_USER = ("arms", "tasks")


class Objects:
    """Replaces Python objects with the names of files, and collects those files in `files`."""

    def __init__(self) -> None:
        self.files: dict[str, File] = {}

    def convert(self, given: Mapping[Any, Any], swept: bool = False) -> dict[Any, Any]:
        """Convert a campaign, a part of one, or values by dotted path.

        If `swept` is true, each value may be a list of the values to try.
        """
        converted = {}
        for key, value in given.items():
            *parents, name = fold(str(key)).split(".")
            if name.isdecimal():  # a stack's layer
                name = "reservoir"
            several = swept and _is_list(value)
            values = list(value) if several else [value]
            if name == "data" or (name in _CODE and any(map(callable, values))):
                key = ".".join([*parents, "path" if name == "data" else "file"])
                if key in converted or (key in given and name not in ("path", "file")):
                    raise InputError(f"Give `{name}` or `{key}`, not both.")
            values = [self._value(name, each) for each in values]
            converted[key] = values if several else values[0]
        return converted

    def _value(self, name: str, value: Any) -> Any:
        """Convert the value of the setting `name`."""
        if isinstance(value, np.generic):  # a float32's 0.1 is meant as 0.1
            return float(str(value)) if isinstance(value, np.floating) else value.item()
        if value is None or isinstance(value, str | int | float | os.PathLike):
            return os.fspath(value) if isinstance(value, os.PathLike) else value
        if isinstance(value, Mapping):
            return self._group(name, value)
        if name == "layers" and _is_list(value):
            return [self._value("reservoir", layer) for layer in value]
        if name == "tasks" and _is_list(value):
            return [self._value("task", task) for task in value]
        if name in _SECTIONS and not isinstance(value, list | tuple):
            return self._section(name, value)
        if name in _CODE and (callable(value) or hasattr(value, "fit")):
            return self._add(capture(_as_code(value)))
        if name in _DATA:
            file = self._add(data_file(name, value))
            return {"path": file} if name == "input" else file
        if _is_list(value) and getattr(value, "ndim", 1) == 1:
            return [self._value(name, each) for each in value]
        if not isinstance(value, Number):
            raise InputError(
                f"{name}: This setting cannot be a {type(value).__name__}. Give a number, a text "
                "or a list of those. A function or class can use any object of your program."
            )
        return value

    def _group(self, name: str, group: Mapping[Any, Any]) -> dict[Any, Any]:
        """Convert a mapping that is the value of the setting `name`."""
        if name in _NAMED_BY_THE_USER:
            role = "task" if name == "tasks" else "arm"
            return {key: self._value(role, each) for key, each in group.items()}
        if "choice" in group and _is_list(group["choice"]):
            (choices,) = self.convert({name: group["choice"]}, swept=True).values()
            return {**group, "choice": choices}
        rest = dict(group)
        if name in _SECTIONS and not isinstance(rest.get("kind", ""), str | None):
            return {**self._section(name, rest.pop("kind")), **self.convert(rest)}
        return self.convert(rest, swept=name == "sweep")

    def _section(self, name: str, value: Any) -> dict[str, Any]:
        """Make a section of a bare object, with the kind that takes such an object."""
        if name == "task" or (name == "reservoir" and not callable(value)):
            kind = "series" if name == "task" else "matrix"
            return {"kind": kind, "path": self._value("path", value)}
        makes_matrix = name == "reservoir" and not isinstance(value, type)
        return {"kind": "matrix" if makes_matrix else "python", "file": self._value("file", value)}

    def _add(self, file: File) -> str:
        self.files.setdefault(file.name, file)
        return file.name


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _as_code(value: Any) -> Callable[..., Any]:
    """Return a function or class for a callable, a NumPy ufunc or an estimator."""
    if not callable(value):
        return _copies_of(value)
    if not isinstance(value, np.ufunc):
        return cast(Callable[..., Any], value)

    def of_one_number(s: float) -> Any:  # a ufunc has further parameters, which cannot be compiled
        return value(s)

    of_one_number.__name__ = value.__name__
    return of_one_number


def _copies_of(estimator: Any) -> Callable[..., Any]:
    """Return a function that copies the estimator, so that every cell trains its own.

    The function passes its parameters to scikit-learn's `set_params`.
    """
    untrained = estimator.__sklearn_clone__() if hasattr(estimator, "__sklearn_clone__") else None
    original = estimator if untrained is None else untrained

    def make(**parameters: Any) -> Any:
        made = copy.deepcopy(original)
        return made.set_params(**parameters) if parameters else made

    make.__name__ = type(estimator).__name__
    return make
