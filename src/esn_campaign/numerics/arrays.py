"""Array types, and allocation on cache-line boundaries."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Float32: TypeAlias = NDArray[np.float32]
Float64: TypeAlias = NDArray[np.float64]
Array: TypeAlias = NDArray[Any]

_LINE_BYTES = 64


def aligned_zeros(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    """Zeros whose vectors never straddle two cache lines, which would halve load speed."""
    size, item = math.prod(shape), np.dtype(dtype).itemsize
    spare = np.zeros(size + _LINE_BYTES // item, dtype)
    start = -spare.ctypes.data % _LINE_BYTES // item
    return spare[start : start + size].reshape(shape)


def aligned_copy(values: Array, dtype: DTypeLike = np.float32) -> Array:
    copy = aligned_zeros(*values.shape, dtype=dtype)
    copy[...] = values
    return copy


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
