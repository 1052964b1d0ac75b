"""W·x for a sparse matrix, in one run or in several runs that each have a lane.

Scattered loads take most of the time. So all values of a unit lie side by side, and one load
fetches them: its state in each lane, and then its perturbation in each. Lanes never mix.

Units are summed in bundles. Those with fewer connections than the most in their bundle get extra
ones of weight 0.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ...numerics.arrays import Array, aligned_copy, aligned_zeros, round_up
from ...numerics.elementary import fma
from ...numerics.jit import inline, once
from ...numerics.tiles import WIDTH, load, load_groups, load_repeated, reordering, store, zeros_for
from .dense import copy_states
from .step import PADDING, Recurrence, keeps_nothing

_BUNDLE = 16
_SUMS_AT_ONCE = 4  # enough to hide the latency of a multiply-add, and few enough for the registers


class Connections(NamedTuple):
    starts: Array  # where each bundle begins in `sources`, and where the last ends
    sources: Array  # [bundle, connection, unit in bundle]
    weights: Array  # in the same order
    scales: Array  # a vector of each lane's factor on the weights, if the recurrence is scaled


class History(NamedTuple):
    last: Array  # [unit, track, lane]
    sums: Array  # the same


def arrange(matrix: Any, dtype: DTypeLike, scales: Array | None = None) -> Connections:
    """From a CSR array with sorted indices. `scales` has a factor for each lane."""
    counts = np.diff(matrix.indptr)
    padded = np.pad(counts, (0, round_up(len(counts), PADDING) - len(counts)))
    starts = np.append(0, np.cumsum(padded.reshape(-1, _BUNDLE).max(axis=1), dtype=int) * _BUNDLE)
    bundles, in_bundle = np.divmod(np.arange(len(counts)), _BUNDLE)
    firsts = starts[bundles] + in_bundle - _BUNDLE * matrix.indptr[:-1].astype(int)
    places = np.repeat(firsts, counts) + _BUNDLE * np.arange(matrix.nnz)
    sources, weights = np.zeros(starts[-1], np.uint16), aligned_zeros(starts[-1], dtype=dtype)
    sources[places], weights[places] = matrix.indices, matrix.data
    in_every_lane = np.resize(1.0 if scales is None else scales, WIDTH)
    return Connections(starts, sources, weights, aligned_copy(in_every_lane, dtype))


@once
def recurrence(lanes: int, tracks: int, scaled: bool = False) -> Recurrence:
    """`lanes` is a power of two, up to WIDTH."""
    group = lanes * tracks
    units_at_once = min(_BUNDLE, _SUMS_AT_ONCE * max(1, WIDTH // group))
    rows = units_at_once * group // WIDTH
    by_unit = np.arange(2 * WIDTH).reshape(2, -1, lanes).transpose(1, 0, 2).ravel()
    join_tracks, part_tracks = reordering(by_unit.tolist()), reordering(by_unit.argsort().tolist())

    def new_history(connections: Connections, tracks: int) -> History:
        size, dtype = (len(connections.starts) - 1) * _BUNDLE * group, connections.weights.dtype
        return History(aligned_zeros(size, dtype=dtype), aligned_zeros(size, dtype=dtype))

    @inline
    def remember(history: History, step: int, current: Array) -> None:
        if tracks == 1:
            copy_states(history.last, step, current)
            return
        size = current.shape[1]
        for at in range(0, size, WIDTH):
            store(history.last, 2 * at, WIDTH, join_tracks(load(current, at, size, 2)))

    @inline
    def sum_up(connections: Connections, history: History, step: int, sums: Array) -> None:
        starts, sources, weights, scales = connections
        scale = load(scales, 0, 0, 1)
        for bundle in range(len(starts) - 1):
            for unit in range(0, _BUNDLE, units_at_once):
                total = zeros_for(sums, rows)
                for at in range(starts[bundle] + unit, starts[bundle + 1], _BUNDLE):
                    weight = load_repeated(weights, at, group, rows)
                    heard = load_groups(history.last, sources, at, group, rows)
                    total = fma(weight * scale if scaled else weight, heard, total)
                place = (bundle * _BUNDLE + unit) * group
                if tracks == 1:
                    store(sums, place, WIDTH, total)
                else:
                    store(history.sums, place, WIDTH, total)
        size = sums.shape[1]
        for at in range(0, size if tracks == 2 else 0, WIDTH):
            store(sums, at, size, part_tracks(load(history.sums, 2 * at, WIDTH, 2)))

    name = f"sparse {lanes} {tracks} {scaled}"
    return Recurrence(name, new_history, remember, sum_up, keeps_nothing)
