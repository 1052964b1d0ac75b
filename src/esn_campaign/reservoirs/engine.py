"""The step that all reservoirs share, and with it the growth of a small perturbation."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..numerics.arrays import Array, Float32, Float64, aligned_zeros
from ..numerics.elementary import at_least, at_most, fma, nearest
from ..numerics.jit import inline, kernel, once
from ..numerics.tiles import GROUP, GROUP_ROWS, WIDTH, call_address, group_sum, load, store, zeros

PADDING = 32  # units come in multiples of this; the extra ones are connected to nothing


class Recurrence(NamedTuple):
    """A kind of recurrent wiring, as three pieces of kernel. Arrays are (tracks, units)."""

    recall: Callable[[Any, int, Float32], None]  # (memory, step, sums to write)
    remember: Callable[[Any, int, Float32], None]  # (memory, step, new values)
    rescale: Callable[[Any, int, float], None]  # (memory, track, factor)


class Gauge(NamedTuple):
    """The length of a vector that spans the last few steps, and may grow without bound."""

    squares: Float64  # of each remembered slice
    doublings: Array  # taken out so far, to keep it in range
    lanes: Float32


class Units(NamedTuple):
    activation: int
    parameters: Array
    leak: np.float32
    level: np.float32  # the distance between quantisation levels; 0 for none
    limit: np.float32
    current: Float32
    sums: Float32
    value: Float32
    slope: Float32


def new_gauge(depth: int) -> Gauge:
    return Gauge(np.zeros(depth), np.zeros(1, np.int64), aligned_zeros(GROUP))


@inline
def weigh(gauge: Gauge, step: int, current: Float32, track: int) -> float:
    """Take in the newest slice. Returns the power of two to rescale the track by: mostly 1."""
    size = current.shape[1]
    total = zeros(GROUP_ROWS)
    for at in range(track * size, (track + 1) * size, GROUP):
        values = load(current, at, WIDTH, GROUP_ROWS)
        total = fma(values, values, total)
    store(gauge.lanes, 0, WIDTH, total)
    gauge.squares[step % len(gauge.squares)] = group_sum(gauge.lanes, 0, WIDTH)
    square = 0.0
    for each in gauge.squares:
        square += each
    if 2.0**-30 < square < 2.0**30 or not 0 < square < np.inf:
        return 1.0
    doublings = math.frexp(square)[1] // 2
    factor = math.ldexp(1.0, -doublings)
    gauge.doublings[0] += doublings
    for age in range(len(gauge.squares)):
        gauge.squares[age] *= factor * factor
    for v in range(size):
        current[track, v] *= factor
    return factor


@inline
def log_length(gauge: Gauge) -> float:
    square = 0.0
    for each in gauge.squares:
        square += each
    return float(0.5 * np.log(square) + gauge.doublings[0] * np.log(2.0))


@inline
def _update_states(units: Units, offsets: Float32, row: int, states: Float32, step: int) -> None:
    size = len(units.value)
    for at in range(0, size, WIDTH):
        x = load(units.value, at, 0, 1) + load(offsets, row * size + at, 0, 1)
        x = fma(x, units.leak, load(units.current, at, 0, 1) * (1 - units.leak))
        if units.level:
            x = nearest(at_least(at_most(x, units.limit), -units.limit) / units.level) * units.level
        store(units.current, at, 0, x)
        store(states, step * size + at, 0, x)


@inline
def _update_perturbation(units: Units) -> None:
    size = len(units.value)
    for at in range(0, size, WIDTH):
        change = load(units.slope, at, 0, 1) * load(units.sums, size + at, 0, 1)
        kept = load(units.current, size + at, 0, 1) * (1 - units.leak)
        store(units.current, size + at, 0, fma(change, units.leak, kept))


@once
def stepper(recurrence: Recurrence) -> Callable[..., None]:
    recall, remember, rescale = recurrence

    def advance(
        memory: Any,
        units: Units,
        gauge: Gauge,
        first: int,
        drive: Float32,
        offsets: Float32,
        states: Float32,
    ) -> None:
        """Run a step for each row of `drive`, which is left holding the pre-activations.

        `offsets` is added after the activation; it has one row, or a row for each step.
        Step 0 is the rest before the first input, where the perturbation enters.
        """
        tracks, size = units.current.shape
        for t in range(len(drive)):
            step = first + t
            if tracks == 2:
                factor = weigh(gauge, step, units.current, 1)
                if factor != 1:
                    rescale(memory, 1, factor)
            remember(memory, step, units.current)
            recall(memory, step + 1, units.sums)
            for at in range(0, size, WIDTH):
                total = load(drive, t * size + at, 0, 1) + load(units.sums, at, 0, 1)
                store(drive, t * size + at, 0, total)
            arrays = (drive[t], units.value, units.slope, units.parameters)
            call_address(units.activation, size, arrays)
            _update_states(units, offsets, min(t, len(offsets) - 1), states, t)
            if tracks == 2:
                _update_perturbation(units)

    return kernel(advance, recall.__module__)


@kernel
def feed_dense(weights: Float32, inputs: Float32, first: int, drive: Float32) -> None:
    """drive = inputs[first:] @ weights, summed in the order of the channels."""
    channels, size = weights.shape
    for t in range(len(drive)):
        for at in range(0, size, GROUP):
            total = zeros(GROUP_ROWS)
            for channel in range(channels):
                row = load(weights, channel * size + at, WIDTH, GROUP_ROWS)
                total = fma(row, inputs[first + t, channel], total)
            store(drive, t * size + at, WIDTH, total)
