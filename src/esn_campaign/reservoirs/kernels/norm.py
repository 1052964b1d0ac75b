"""The length of a vector that spans the last few steps, and may grow or shrink without bound."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ...numerics.arrays import Array, Float64, aligned_zeros
from ...numerics.elementary import fma
from ...numerics.jit import inline
from ...numerics.tiles import GROUP, GROUP_ROWS, WIDTH, group_sum, load, store, zeros_for


class Norm(NamedTuple):
    squares: Float64  # of each remembered step
    doublings: Array  # taken out so far, to keep the vector in range
    partial_sums: Array


def new_norm(depth: int, dtype: DTypeLike = np.float32) -> Norm:
    return Norm(np.zeros(depth), np.zeros(1, np.int64), aligned_zeros(GROUP, dtype=dtype))


@inline
def _square(norm: Norm) -> float:
    square = 0.0
    for each in norm.squares:
        square += each
    return square


@inline
def update_norm(norm: Norm, step: int, current: Array, track: int) -> float:
    """Take in the newest step. Returns the power of two that the track was rescaled by, or 1."""
    size = current.shape[1]
    total = zeros_for(current, GROUP_ROWS)
    for at in range(track * size, (track + 1) * size, GROUP):
        values = load(current, at, WIDTH, GROUP_ROWS)
        total = fma(values, values, total)
    store(norm.partial_sums, 0, WIDTH, total)
    norm.squares[step % len(norm.squares)] = group_sum(norm.partial_sums, 0, WIDTH)
    square = _square(norm)
    if 2.0**-30 < square < 2.0**30 or not 0 < square < np.inf:
        return 1.0
    doublings = math.frexp(square)[1] // 2
    factor = math.ldexp(1.0, -doublings)
    norm.doublings[0] += doublings
    for age in range(len(norm.squares)):
        norm.squares[age] *= factor * factor
    for v in range(size):
        current[track, v] *= factor
    return factor


@inline
def log_length(norm: Norm) -> float:
    return float(0.5 * np.log(_square(norm)) + norm.doublings[0] * np.log(2.0))
