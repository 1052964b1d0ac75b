"""Array types, and allocation on cache-line boundaries."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Float32: TypeAlias = NDArray[np.float32]
Float64: TypeAlias = NDArray[np.float64]
Array: TypeAlias = NDArray[Any]

_LINE_BYTES = 64


def aligned_zeros(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    """Zeros whose vectors never straddle two cache lines, which would halve load speed."""
    return _aligned(np.zeros, shape, np.dtype(dtype))


def aligned_empty(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    """Like `aligned_zeros`, for an array that is about to be filled."""
    return _aligned(np.empty, shape, np.dtype(dtype))


def _aligned(make: Callable[..., Array], shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    size = math.prod(shape)
    spare = make(size + _LINE_BYTES // dtype.itemsize, dtype)
    start = -spare.ctypes.data % _LINE_BYTES // dtype.itemsize
    return spare[start : start + size].reshape(shape)


def aligned_copy(values: Array, dtype: DTypeLike = np.float32) -> Array:
    copy = aligned_empty(*values.shape, dtype=dtype)
    copy[...] = values
    return copy


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
