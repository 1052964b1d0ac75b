"""W·x for a sparse matrix, in one run or in several runs that each have a lane.

Scattered loads take most of the time. So all values of a unit lie side by side, and one load
fetches them: its state in each lane, and then its perturbation in each. Lanes never mix.

Units are summed in bundles. Those with fewer connections than the most in their bundle get extra
ones of weight 0. If the values of all units do not fit the fastest cache, the sums take several
passes. Sources are sorted, so each pass hears mostly one share of the units.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ...numerics.arrays import Array, aligned_copy, aligned_zeros, round_up
from ...numerics.elementary import fma
from ...numerics.jit import inline, kernel, once
from ...numerics.tiles import (
    GROUP,
    WIDTH,
    load,
    load_groups,
    load_repeated,
    reordering,
    store,
    zeros_for,
)
from .dense import copy_states
from .step import PADDING, Recurrence, keeps_nothing

_SUMS_AT_ONCE = 4  # enough to hide the latency of a multiply-add, and few enough for the registers
_CACHED_BYTES = 20_000  # the values that one pass should keep to
_LEAST_PER_PASS = 12  # connections of a unit; with fewer, a further pass costs more than it saves


class Connections(NamedTuple):
    starts: Array  # where each bundle of each pass begins in `sources`, and where the last ends
    sources: Array  # [pass, bundle, connection, unit in bundle]
    weights: Array  # in the same order
    scales: Array  # a vector of each lane's factor on the weights, if the recurrence is scaled
    units: int  # with the padding


class History(NamedTuple):
    last: Array  # [unit, track, lane]
    sums: Array  # the same


def _bundle_size(group: int) -> int:
    return min(GROUP, _SUMS_AT_ONCE * max(1, WIDTH // group))


def arrange(matrix: Any, dtype: DTypeLike, group: int, scales: Array | None = None) -> Connections:
    """From a CSR array with sorted indices, for `group` values a unit: lanes times tracks."""
    units, bundle = round_up(matrix.shape[0], PADDING), _bundle_size(group)
    needed = math.ceil(units * group * np.dtype(dtype).itemsize / _CACHED_BYTES)
    passes = max(1, min(needed, matrix.nnz // (units * _LEAST_PER_PASS))) if needed > 2 else 1
    firsts = np.full(units + 1, matrix.nnz)
    firsts[: len(matrix.indptr)] = matrix.indptr
    longest = np.diff(firsts).reshape(-1, bundle).max(axis=1)
    edges = np.arange(passes + 1)[:, None] * longest // passes  # [pass, bundle]
    starts = np.append(0, np.cumsum(np.diff(edges, axis=0)) * bundle)
    sources, weights = np.zeros(starts[-1], np.uint16), aligned_zeros(starts[-1], dtype=dtype)
    given = firsts, matrix.indices.astype(np.uint16), matrix.data.astype(dtype)
    _deal_out(*given, edges, sources, weights)
    in_every_lane = aligned_copy(np.resize(1.0 if scales is None else scales, WIDTH), dtype)
    return Connections(starts, sources, weights, in_every_lane, units)


@kernel
def _deal_out(
    firsts: Array, indices: Array, data: Array, edges: Array, sources: Array, weights: Array
) -> None:
    bundles, at = edges.shape[1], 0
    size = (len(firsts) - 1) // bundles
    for number in range(len(edges) - 1):
        for bundle in range(bundles):
            for connection in range(edges[number, bundle], edges[number + 1, bundle]):
                for unit in range(bundle * size, (bundle + 1) * size):
                    place = firsts[unit] + connection
                    if place < firsts[unit + 1]:
                        sources[at], weights[at] = indices[place], data[place]
                    at += 1


@once
def recurrence(lanes: int, tracks: int, scaled: bool = False) -> Recurrence:
    """`lanes` is a power of two, up to WIDTH."""
    group = lanes * tracks
    bundle = _bundle_size(group)
    rows = bundle * group // WIDTH
    by_unit = np.arange(2 * WIDTH).reshape(2, -1, lanes).transpose(1, 0, 2).ravel()
    join_tracks, part_tracks = reordering(by_unit.tolist()), reordering(by_unit.argsort().tolist())

    def new_history(connections: Connections, tracks: int) -> History:
        size, dtype = connections.units * group, connections.weights.dtype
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
        starts, sources, weights, scales, units = connections
        scale, part = load(scales, 0, 0, 1), 0
        totals = sums[0] if tracks == 1 else history.sums
        while part < len(starts) - 1:
            is_first_pass = part == 0
            for place in range(0, units * group, rows * WIDTH):
                total = zeros_for(sums, rows) if is_first_pass else load(totals, place, WIDTH, rows)
                for at in range(starts[part], starts[part + 1], bundle):
                    weight = load_repeated(weights, at, group, rows)
                    heard = load_groups(history.last, sources, at, group, rows)
                    total = fma(weight * scale if scaled else weight, heard, total)
                store(totals, place, WIDTH, total)
                part += 1
        size = sums.shape[1]
        for at in range(0, size if tracks == 2 else 0, WIDTH):
            store(sums, at, size, part_tracks(load(history.sums, 2 * at, WIDTH, 2)))

    name = f"sparse {lanes} {tracks} {scaled}"
    return Recurrence(name, new_history, remember, sum_up, keeps_nothing)
