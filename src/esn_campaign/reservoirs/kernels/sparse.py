"""W·x for a sparse matrix.

A state and its perturbation lie side by side, so one scattered load fetches both. Units are summed
in bundles. Those with fewer connections than the most in their bundle get extra ones of weight 0.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ...numerics.arrays import Array, aligned_zeros, round_up
from ...numerics.elementary import fma
from ...numerics.jit import inline
from ...numerics.tiles import WIDTH, load, load_pairs, store, zeros_for
from .step import PADDING, Recurrence, keeps_nothing

BUNDLE = 16
_ROWS = 2 * BUNDLE // WIDTH


class Connections(NamedTuple):
    starts: Array  # where each bundle begins in `sources`, and where the last ends
    sources: Array  # [bundle, connection, unit in bundle]
    weights: Array  # the same, and then [track]


class History(NamedTuple):
    last: Array  # [unit, track]
    sums: Array


def arrange(matrix: Any, dtype: DTypeLike) -> Connections:
    """From a CSR array with sorted indices."""
    counts = np.diff(matrix.indptr)
    padded = np.pad(counts, (0, round_up(len(counts), PADDING) - len(counts)))
    starts = np.append(0, np.cumsum(padded.reshape(-1, BUNDLE).max(axis=1), dtype=int) * BUNDLE)
    bundles, in_bundle = np.divmod(np.arange(len(counts)), BUNDLE)
    firsts = starts[bundles] + in_bundle - BUNDLE * matrix.indptr[:-1].astype(int)
    places = np.repeat(firsts, counts) + BUNDLE * np.arange(matrix.nnz)
    sources, weights = np.zeros(starts[-1], np.uint16), aligned_zeros(starts[-1], 2, dtype=dtype)
    sources[places] = matrix.indices
    weights[places, 0] = matrix.data
    weights[:, 1] = weights[:, 0]
    return Connections(starts, sources, weights)


def _new_history(connections: Connections, tracks: int) -> History:
    size, dtype = (len(connections.starts) - 1) * BUNDLE, connections.weights.dtype
    return History(aligned_zeros(size, 2, dtype=dtype), aligned_zeros(size, 2, dtype=dtype))


@inline
def _remember(history: History, step: int, current: Array) -> None:
    for track in range(len(current)):
        for v in range(current.shape[1]):
            history.last[v, track] = current[track, v]


@inline
def _sum_up(connections: Connections, history: History, step: int, sums: Array) -> None:
    starts, sources, weights = connections
    for bundle in range(len(starts) - 1):
        total = zeros_for(sums, _ROWS)
        for at in range(starts[bundle], starts[bundle + 1], BUNDLE):
            heard = load_pairs(history.last, sources, at, _ROWS)
            total = fma(load(weights, 2 * at, WIDTH, _ROWS), heard, total)
        store(history.sums, 2 * bundle * BUNDLE, WIDTH, total)
    for track in range(len(sums)):
        for v in range(sums.shape[1]):
            sums[track, v] = history.sums[v, track]


RECURRENCE = Recurrence(_new_history, _remember, _sum_up, keeps_nothing)
