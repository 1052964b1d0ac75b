"""Activations as C functions. Reservoir kernels call them by address, so compile only once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from ..numerics.arrays import Array, Float32, round_up
from ..numerics.jit import c_function, inline, kernel, once
from ..numerics.tiles import GROUP, GROUP_ROWS, WIDTH, call_address, load, spread, store
from .base import Compiled

_FLOATS = types.CPointer(types.float32)


def signature(parameter_type: Any) -> Any:
    return types.void(types.intp, _FLOATS, _FLOATS, _FLOATS, types.CPointer(parameter_type))


@once
def compile_curve(curve: Callable[..., Any]) -> Any:
    inline(curve)

    def activate(count: int, s: Any, value: Any, slope: Any, parameters: Any) -> None:
        a, b = spread(parameters, 0, 0, 1), spread(parameters, 1, 0, 1)
        for at in range(0, count, GROUP):
            values, slopes = curve(load(s, at, WIDTH, GROUP_ROWS), a, b)
            store(value, at, WIDTH, values)
            store(slope, at, WIDTH, slopes)

    return c_function(activate, signature(types.float32), curve.__qualname__)


@kernel
def _call(address: int, s: Float32, value: Float32, slope: Float32, parameters: Array) -> None:
    call_address(address, len(s), (s, value, slope, parameters))


def apply(activation: Compiled, s: Array) -> tuple[Float32, Float32]:
    """Values and slopes, exactly as a reservoir computes them."""
    padded, value, slope = np.zeros((3, round_up(s.size, GROUP)), np.float32)
    padded[: s.size] = s.ravel()
    _call(activation.function.address, padded, value, slope, activation.parameters.view(np.uint8))
    return value[: s.size].reshape(s.shape), slope[: s.size].reshape(s.shape)
