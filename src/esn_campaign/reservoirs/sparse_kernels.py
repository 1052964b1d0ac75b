"""The recurrent sum where every unit hears the same number of others, from one step back.

A state and its perturbation lie side by side, so one scattered load fetches both.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, Float32, aligned_copy, aligned_zeros, round_up
from ..numerics.elementary import fma
from ..numerics.jit import inline
from ..numerics.tiles import WIDTH, load, load_pairs, store, zeros
from .engine import PADDING, Recurrence

_BUNDLE = 16  # units summed at once
_ROWS = 2 * _BUNDLE // WIDTH


class Memory(NamedTuple):
    sources: Array  # [bundle, connection, unit in bundle]
    weights: Float32  # [bundle, connection, unit in bundle, track]
    last: Float32  # [unit, track]
    sums: Float32  # [unit, track]


def arrange(sources: Array, weights: Array) -> Memory:
    """Lay out sources[v, k] and weights[v, k] for the kernel, with every state at 0."""
    size = round_up(len(sources), PADDING)

    def bundled(values: Array) -> Array:
        padded = np.pad(values, ((0, size - len(values)), (0, 0)))
        return padded.reshape(size // _BUNDLE, _BUNDLE, values.shape[1]).transpose(0, 2, 1)

    return Memory(
        np.ascontiguousarray(bundled(sources), np.uint16),
        aligned_copy(np.repeat(bundled(weights)[..., None], 2, axis=-1)),
        aligned_zeros(size, 2),
        aligned_zeros(size, 2),
    )


@inline
def _recall(memory: Memory, step: int, sums: Float32) -> None:
    bundles, connections, _ = memory.sources.shape
    per_bundle = connections * _BUNDLE
    for bundle in range(bundles):
        total = zeros(_ROWS)
        for at in range(bundle * per_bundle, (bundle + 1) * per_bundle, _BUNDLE):
            heard = load_pairs(memory.last, memory.sources, at, _ROWS)
            total = fma(load(memory.weights, 2 * at, WIDTH, _ROWS), heard, total)
        store(memory.sums, 2 * bundle * _BUNDLE, WIDTH, total)
    for track in range(len(sums)):
        for v in range(sums.shape[1]):
            sums[track, v] = memory.sums[v, track]


@inline
def _remember(memory: Memory, step: int, current: Float32) -> None:
    for track in range(len(current)):
        for v in range(current.shape[1]):
            memory.last[v, track] = current[track, v]


@inline
def _rescale(memory: Memory, track: int, factor: float) -> None:
    """Nothing to do: all it remembers is about to be replaced."""


RECURRENCE = Recurrence(_recall, _remember, _rescale)
