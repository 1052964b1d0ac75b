"""The length of a vector that spans the last few steps, and may grow or shrink without bound.

Runs side by side have one such vector in each lane.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ...numerics.arrays import Array, Float64, aligned_zeros
from ...numerics.elementary import fma
from ...numerics.jit import inline
from ...numerics.tiles import GROUP, GROUP_ROWS, WIDTH, load, store, zeros_for


class Norm(NamedTuple):
    squares: Float64  # [remembered step, lane]
    doublings: Array  # for each lane, those taken out so far to keep the vector in range
    partial_sums: Array  # [unit % GROUP, lane]


def new_norm(depth: int, dtype: DTypeLike = np.float32, lanes: int = 1) -> Norm:
    partial_sums = aligned_zeros(GROUP, lanes, dtype=dtype)
    return Norm(np.zeros((depth, lanes)), np.zeros(lanes, np.int64), partial_sums)


@inline
def _square(norm: Norm, lane: int) -> float:
    square = 0.0
    for age in range(len(norm.squares)):
        square += norm.squares[age, lane]
    return square


@inline
def _quarter(sums: Array, first: int, lane: int) -> Any:
    near, far = sums[first, lane], sums[first + 4, lane]
    return (near + sums[first + 8, lane]) + (far + sums[first + 12, lane])


@inline
def update_norm(norm: Norm, step: int, current: Array, track: int) -> float:
    """Take in the newest step, and rescale each lane that leaves the range by a power of two.

    Returns that power for the last lane, or 1.
    """
    size, sums, factor = current.shape[1], norm.partial_sums, 1.0
    for part in range(0, sums.size, GROUP):
        total = zeros_for(current, GROUP_ROWS)
        for at in range(track * size + part, (track + 1) * size, sums.size):
            values = load(current, at, WIDTH, GROUP_ROWS)
            total = fma(values, values, total)
        store(sums, part, WIDTH, total)
    for lane in range(len(norm.doublings)):
        even = _quarter(sums, 0, lane) + _quarter(sums, 2, lane)
        odd = _quarter(sums, 1, lane) + _quarter(sums, 3, lane)
        norm.squares[step % len(norm.squares), lane] = even + odd
        factor = _keep_in_range(norm, current, track, lane)
    return factor


@inline
def _keep_in_range(norm: Norm, current: Array, track: int, lane: int) -> float:
    square = _square(norm, lane)
    if 2.0**-30 < square < 2.0**30 or not 0 < square < np.inf:
        return 1.0
    doublings = math.frexp(square)[1] // 2
    factor = math.ldexp(1.0, -doublings)
    norm.doublings[lane] += doublings
    for age in range(len(norm.squares)):
        norm.squares[age, lane] *= factor * factor
    for at in range(lane, current.shape[1], len(norm.doublings)):
        current[track, at] *= factor
    return factor


@inline
def log_length(norm: Norm, lane: int) -> float:
    return float(0.5 * np.log(_square(norm, lane)) + norm.doublings[lane] * np.log(2.0))
