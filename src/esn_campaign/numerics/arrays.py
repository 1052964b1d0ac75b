"""Array types, and allocation on cache-line boundaries."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Float32: TypeAlias = NDArray[np.float32]
Float64: TypeAlias = NDArray[np.float64]
Array: TypeAlias = NDArray[Any]

_LINE_BYTES = 64


def aligned_zeros(*shape: int) -> Float32:
    """float32 zeros whose vectors never straddle two cache lines, which would halve load speed."""
    size = math.prod(shape)
    spare = np.zeros(size + _LINE_BYTES // 4, np.float32)
    start = -spare.ctypes.data % _LINE_BYTES // 4
    return spare[start : start + size].reshape(shape)


def aligned_copy(values: Array) -> Float32:
    copy = aligned_zeros(*values.shape)
    copy[...] = values
    return copy


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
