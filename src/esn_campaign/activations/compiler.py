"""Activations as C functions. Reservoir kernels call them by address, so compile only once."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types

from ..numerics.arrays import Array
from ..numerics.jit import c_function, inline, kernel, once
from ..numerics.tiles import GROUP, GROUP_ROWS, WIDTH, call_address, load, spread, store


def signature(value_type: Any, parameter_type: Any) -> Any:
    values = types.CPointer(value_type)
    return types.void(types.intp, values, values, values, types.CPointer(parameter_type))


@once
def compile_curve(curve: Callable[..., Any], dtype: np.dtype[Any]) -> Any:
    inline(curve)

    def activate(count: int, s: Any, value: Any, slope: Any, parameters: Any) -> None:
        a, b = spread(parameters, 0, 0, 1), spread(parameters, 1, 0, 1)
        for at in range(0, count, GROUP):
            values, slopes = curve(load(s, at, WIDTH, GROUP_ROWS), a, b)
            store(value, at, WIDTH, values)
            store(slope, at, WIDTH, slopes)

    number = numba.from_dtype(dtype)
    return c_function(activate, signature(number, number), (curve.__qualname__, dtype.name))


@kernel
def call(address: int, s: Array, value: Array, slope: Array, parameters: Array) -> None:
    call_address(address, len(s), (s, value, slope, parameters))
