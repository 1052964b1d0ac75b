"""Weighted sums of states in float64, added in an order that is the same on every CPU."""

import numpy as np

from .arrays import Array, Float64, round_up
from .elementary import fma
from .jit import inline, kernel
from .tiles import GROUP, WIDTH, load, store, zeros_for


@inline
def weighted_sums(
    weights: Float64, intercept: Float64, states: Array, partial: Float64, outputs: Float64
) -> None:
    """outputs[o, lane] = intercept[o] + Σ_v weights[o, v, lane]·states[v, lane].

    The units come in multiples of GROUP, and `partial` has room for GROUP sums in each lane.
    """
    size, lanes = len(states), outputs.shape[1]
    for o in range(len(outputs)):
        for part in range(0, GROUP * lanes, WIDTH):
            total = zeros_for(weights, 1)
            for at in range(part, size, GROUP * lanes):
                total = fma(load(weights, o * size + at, 0, 1), load(states, at, 0, 1), total)
            store(partial, part, 0, total)
        for lane in range(lanes):
            output = 0.0
            for part in range(GROUP):
                output += partial[part * lanes + lane]
            outputs[o, lane] = output + intercept[o]


@kernel
def _rows(
    weights: Float64, intercept: Float64, states: Array, partial: Float64, outputs: Float64
) -> None:
    for row in range(len(states)):
        weighted_sums(weights, intercept, states[row], partial, outputs[row])


def padded(rows: Array) -> Array:
    """Contiguous rows, with zeros up to a multiple of GROUP."""
    result = np.zeros((len(rows), round_up(rows.shape[1], GROUP)), rows.dtype)
    result[:, : rows.shape[1]] = rows
    return result


def affine(states: Array, weights: Float64, intercept: Float64) -> Float64:
    """states @ weights.T + intercept, for `padded` weights."""
    outputs = np.empty((len(states), len(intercept), 1))
    _rows(weights, intercept, padded(states), np.empty(GROUP), outputs)
    return outputs[:, :, 0]
