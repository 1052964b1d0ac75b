"""Compile a plug-in's function into the C function that kernels call."""

import functools
import inspect
import re
import threading
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted, overload, register_jitable

from ..errors import CellError, InputError
from ..files import Files
from ..plugins.base import PluginSettings
from ..plugins.dependencies import outdated
from ..plugins.fingerprint import names_in
from ..plugins.libraries import is_library
from ..plugins.loading import Code
from ..plugins.source import Source
from .base import Compiled
from .compiler import signature
from .plugin_errors import explain_failure

_lock = threading.Lock()
_compiled: dict[object, tuple[Code, Any]] = {}

# Only diagnostics use the slope. A one-sided difference in float64 gives it to about 1e-6.
_STEP = 1e-8


@overload(np.clip, strict=False)
def _clip_a_number(a: Any, a_min: Any, a_max: Any) -> Any:
    """Let plug-ins call `np.clip` on a number. numba's own version takes only arrays."""
    if all(isinstance(each, numba.types.Number) for each in (a, a_min, a_max)):
        return lambda a, a_min, a_max: np.minimum(np.maximum(a, a_min), a_max)
    return None


def compile_plugin(
    plugin: PluginSettings, files: Files, keywords: Mapping[str, float], dtype: np.dtype[Any]
) -> Compiled:
    """Compile a plug-in once for all values of its parameters, and again if its files change."""
    source = files[plugin.file]
    # Files that are only in memory run from a copy, which never changes, so they join the key.
    copied = () if isinstance(source, Source) else tuple(files.values())
    key = (source, copied, plugin.function, tuple(keywords), dtype)
    with _lock:
        if key not in _compiled or outdated(_compiled[key][0].tracker.found):
            _compiled[key] = _load_and_compile(plugin, files, dtype)
        code, function = _compiled[key]
    code.tracker.report()
    # The first parameter says whether the slope is wanted, since that doubles the work.
    with_slope, without = (np.array([wanted, *keywords.values()], float) for wanted in (1, 0))
    return Compiled(
        function, with_slope, dtype, functools.partial(_replay, code, keywords), without
    )


def _load_and_compile(plugin: PluginSettings, files: Files, dtype: np.dtype[Any]) -> Any:
    code = plugin.load(files)
    functions: list[types.FunctionType] = []
    target = _make_compilable(code.target, functions)
    try:
        function = _compile(target, code.keywords, dtype)
    except Exception as error:
        raise InputError(explain_failure(error, code, functions)) from None
    draws = re.search(r"numba_get_(np|py)_random_state", function.inspect_llvm())
    if draws or not np.array_equal(_sample(code), _sample(plugin.load(files)), equal_nan=True):
        raise InputError(
            f"{code.definition.place}: {code.definition.name} uses random numbers, so its results "
            "could not be repeated. Remove them, and set the reservoir's `noise_before` or "
            "`noise_after`, which follow the seed."
        )
    return code, function


def _make_compilable(value: Any, found: list[types.FunctionType]) -> Any:
    """Let numba call the user's functions that `value` leads to, and check their indices."""
    if is_jitted(value) and not is_library(value.py_func.__code__.co_filename):
        value = value.py_func  # compile it again, this time with its indices checked
    if not inspect.isfunction(value) or is_library(value.__code__.co_filename) or value in found:
        return value
    found.append(value)
    register_jitable(error_model="numpy", boundscheck=True)(value)
    names, scopes = set(names_in(value.__code__)), [value.__globals__]
    for scope in scopes:  # the list grows as modules of the user's are found
        for name in names & scope.keys():
            member = scope[name] = _make_compilable(scope[name], found)
            is_users = inspect.ismodule(member) and _is_users(member)
            if is_users and not any(vars(member) is each for each in scopes):
                scopes.append(vars(member))
    for cell in value.__closure__ or ():
        cell.cell_contents = _make_compilable(cell.cell_contents, found)
    return value


def _is_users(module: types.ModuleType) -> bool:
    file = vars(module).get("__file__")
    return not is_library(file) if file else "__path__" in vars(module)


def _sample(code: Code) -> list[float]:
    """Evaluate a few points. They differ between two loads if the file draws unseeded numbers."""
    values = []
    for s in (-0.71, -0.013, 0.17, 0.93):
        try:
            with np.errstate(all="ignore"):
                values.append(float(code(np.float64(s))))
        except CellError:
            values.append(np.nan)
    return values


def _replay(code: Code, keywords: Mapping[str, float], s: float) -> None:
    """Call the function in Python, where an exception has a line. Raises `CellError` for it."""
    if np.isfinite(s):
        try:
            with np.errstate(all="ignore"), code.running():
                value = code.target(np.float64(s), **keywords)
        except CellError as error:
            raise CellError(f"{error}, when the activation was given {s:.4g}") from error.__cause__
        if value is None or np.isnan(value):
            raise code.fault(f"the activation has no value when it is given {s:.4g}")


def _compile(function: Callable[..., Any], parameters: Iterable[str], dtype: np.dtype[Any]) -> Any:
    # numba has no **kwargs, so the call is written out. The names are the function's parameters.
    keywords = "".join(f", {name}=values[{at}]" for at, name in enumerate(parameters, 1))
    scope = {"function": function}
    # np.where makes an array even of one number, hence item().
    exec(f"def call(s, values): return float(function(s{keywords}).item())", scope)
    unguarded = numba.njit(error_model="numpy")(scope["call"])

    @numba.njit(error_model="numpy")
    def call(s: float, values: Any) -> Any:
        try:
            return unguarded(s, values)
        except Exception:  # a C function cannot raise, so NaN makes the cell fail instead
            return np.nan

    def activate(count: int, s: Any, value: Any, slope: Any, values: Any) -> None:
        for v in range(count):
            at = np.float64(s[v])
            step = _STEP * max(1.0, abs(at))
            here = call(at, values)
            value[v] = here
            if not values[0]:
                continue
            slope[v] = (call(at + step, values) - here) / step
            if np.isnan(slope[v]):  # at the upper end of the function's range
                slope[v] = (here - call(at - step, values)) / step

    c_signature = signature(numba.from_dtype(dtype), numba.float64)
    return numba.cfunc(c_signature, error_model="numpy")(activate)
