"""W·x for a matrix with few zeros. A state and its perturbation share one pass over the weights."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ...numerics.arrays import Array, aligned_copy, aligned_zeros
from ...numerics.elementary import fma
from ...numerics.jit import inline, once
from ...numerics.tiles import WIDTH, load, spread, store, zeros_for
from .step import PADDING, Recurrence, keeps_nothing


def _block_size(dtype: DTypeLike) -> int:
    """The units whose sums stay in registers. AVX2 has too few for 32 in double precision."""
    return PADDING // 2 if WIDTH == 8 and np.dtype(dtype) == np.float64 else PADDING


def arrange(matrix: Any, dtype: DTypeLike) -> Array:
    """[block of units, source, unit in block], from a sparse array."""
    units = matrix.shape[0]
    padded = np.pad(matrix.astype(dtype).toarray(), ((0, -units % PADDING), (0, 0)))
    return aligned_copy(padded.reshape(-1, _block_size(dtype), units).transpose(0, 2, 1), dtype)


def _new_history(weights: Array, tracks: int) -> Array:
    return aligned_zeros(2, weights.shape[0] * weights.shape[2], dtype=weights.dtype)


@inline
def copy_states(last: Array, step: int, current: Array) -> None:
    for at in range(0, current.size, WIDTH):
        store(last, at, 0, load(current, at, 0, 1))


@once
def recurrence(dtype: DTypeLike) -> Recurrence:
    units = _block_size(dtype)
    rows = units // WIDTH

    @inline
    def sum_up(weights: Array, last: Array, step: int, sums: Array) -> None:
        blocks, sources, _ = weights.shape
        tracks, size = sums.shape
        for block in range(blocks):
            state = perturbation = zeros_for(sums, rows)
            for source in range(sources):
                column = load(weights, (block * sources + source) * units, WIDTH, rows)
                state = fma(column, spread(last, source, 0, 1), state)
                perturbation = fma(column, spread(last, size + source, 0, 1), perturbation)
            store(sums, block * units, WIDTH, state)
            if tracks == 2:
                store(sums, size + block * units, WIDTH, perturbation)

    return Recurrence(f"dense {units}", _new_history, copy_states, sum_up, keeps_nothing)
