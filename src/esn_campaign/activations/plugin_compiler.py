"""Run a plug-in's source and compile its function, with errors that point at the user's line."""

import ast
import importlib
import inspect
import re
import runpy
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import overload, register_jitable

from ..errors import InputError
from ..files import File
from ..numerics.jit import once
from .compiler import signature

# The slope only feeds diagnostics. A one-sided difference in float64 gives it to about 1e-6.
_STEP = 1e-8


@overload(np.clip, strict=False)
def _clip_a_number(a: Any, a_min: Any, a_max: Any) -> Any:
    """numba's own takes only arrays."""
    if all(isinstance(each, numba.types.Number) for each in (a, a_min, a_max)):
        return lambda a, a_min, a_max: np.minimum(np.maximum(a, a_min), a_max)
    return None


@once
def compile_function(sources: tuple[File, ...], name: str, parameters: tuple[str, ...]) -> Any:
    # The sources may have come from another machine, so they are run from a copy. Working in
    # that folder also keeps a relative path from reaching a file that the cell's key lacks.
    with tempfile.TemporaryDirectory() as scratch:
        names = _copy(sources, scratch)
        try:
            with chdir(scratch):
                namespace = _load(scratch, list(names))
            return _compile(namespace[name], parameters)
        except (Exception, SystemExit) as error:
            raise InputError(_explain(error, names, name)) from None


def _copy(sources: tuple[File, ...], scratch: str) -> dict[str, str]:
    """Those in and below the plug-in's folder. Returns the Python files' names by their copies."""
    folder, names = Path(sources[0].name).parent, {}
    for source in sources:
        name = Path(source.name)
        if name.is_relative_to(folder) and ".." not in (own := name.relative_to(folder)).parts:
            path = Path(scratch, own)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source.content)
            if source is sources[0] or path.suffix == ".py":
                names[str(path)] = source.name
    return names


def _load(folder: str, paths: list[str]) -> dict[str, Any]:
    """The plug-in's globals, with all its functions and its local modules' made compilable."""
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        namespace = runpy.run_path(paths[0], run_name="esn_campaign_plugin")
    finally:
        sys.path.remove(folder)
        # Forgetting them lets an edited file, or another campaign's of the same name, load afresh.
        local = [
            sys.modules.pop(name)
            for name, module in list(sys.modules.items())
            if folder in repr(getattr(module, "__spec__", ""))
        ]
    members = [value for scope in (namespace, *map(vars, local)) for value in scope.values()]
    for function in set(filter(inspect.isfunction, members)):
        if function.__code__.co_filename in paths:
            register_jitable(error_model="numpy")(function)
    return namespace


def _compile(function: Callable[..., Any], parameters: tuple[str, ...]) -> Any:
    # numba has no **kwargs, so the call is spelt out. The names come from the function's own.
    keywords = "".join(f", {name}=values[{at}]" for at, name in enumerate(parameters))
    scope = {"function": function}
    # np.where makes an array even of one number, hence item().
    exec(f"def call(s, values): return float(function(s{keywords}).item())", scope)
    unguarded = numba.njit(error_model="numpy")(scope["call"])

    @numba.njit(error_model="numpy")
    def call(s: float, values: Any) -> Any:
        try:
            return unguarded(s, values)
        except Exception:  # it could not leave a C function, so NaN fails the cell in its place
            return np.nan

    def activate(count: int, s: Any, value: Any, slope: Any, values: Any) -> None:
        for v in range(count):
            at = np.float64(s[v])
            step = _STEP * max(1.0, abs(at))
            here = call(at, values)
            value[v] = here
            slope[v] = (call(at + step, values) - here) / step

    return numba.cfunc(signature(numba.float64), error_model="numpy")(activate)


def _explain(error: BaseException, names: dict[str, str], function: str) -> str:
    """One message: the user's innermost line, and the cause without the compiler's detail."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    by_file = {Path(path).name: name for path, name in names.items()}
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    places = [(path, line) for path, line in reversed(places) if path in names]
    places += re.findall(r'File "([^"]+)", line (\d+)', text)
    if unknown := re.search(r"(?:name|no attribute) '(\w+)'", text):  # these come without a line
        places += [
            (path, node.lineno)
            for path in names
            for node in ast.walk(ast.parse(Path(path).read_bytes()))
            if isinstance(node, ast.Name | ast.Attribute)
            and ast.unparse(node).rpartition(".")[2] == unknown[1]
        ]
    place = next(
        (f"{by_file[Path(p).name]}, line {line}" for p, line in places if Path(p).name in by_file),
        f"{next(iter(names.values()))}, in {function}",
    )
    if isinstance(error, FileNotFoundError):
        remedy = "Keep it in or below the plug-in's folder, and write its path as one string."
        return f"{place}: {text.rstrip('.')}. {remedy}"
    if not isinstance(
        error, numba.core.errors.NumbaError | numba.core.errors.UnsupportedBytecodeError
    ):
        return f"{place}: {type(error).__name__}: {text}. Correct the plug-in."
    if "xor(" in text:
        return f"{place}: `^` is no power in Python. Write `**`."
    lines = [line.strip() for line in text.splitlines()]
    causes = [line for line in lines if line and not line.startswith("Failed in")]
    cause = next((line for line in reversed(causes) if _is_cause(line)), causes[0])
    return (
        f"{place}: This cannot be compiled: {cause.rstrip('.:')}. "
        "An activation takes and returns one number, using arithmetic, `math` or NumPy."
    )


def _is_cause(line: str) -> bool:
    openings = ("NameError", "Untyped global", "Unknown attribute", "Cannot unify", "Use of unsupp")
    return line.startswith(openings)
