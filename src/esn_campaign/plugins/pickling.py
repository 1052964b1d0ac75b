"""Pickle a function or class by value, so that workers run the code that is in memory."""

import functools
import io
import types
from collections.abc import Iterable
from typing import Any

import cloudpickle

from .libraries import is_library


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # A cached function is pickled as its name, which means nothing outside its notebook.
        if isinstance(value, functools._lru_cache_wrapper):
            code = getattr(value.__wrapped__, "__code__", None)
            if code and not is_library(code.co_filename):
                return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pickle_by_value(target: object, modules: Iterable[types.ModuleType]) -> bytes:
    """Pickle `target`, together with all that it uses from `modules`."""
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [module for module in modules if module.__name__ not in registered]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        content = io.BytesIO()
        _Pickler(content).dump(target)
        return content.getvalue()
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
