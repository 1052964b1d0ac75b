"""The step that all reservoirs made of units share, and with it the growth of a perturbation.

A row of values has one for each unit, or for runs side by side one for each unit and lane. The step
treats all values alike, so only the recurrent sum and the inputs need to know which it is.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...numerics.arrays import Array
from ...numerics.elementary import at_least, at_most, fma, nearest
from ...numerics.jit import inline, kernel, once
from ...numerics.tiles import GROUP, GROUP_ROWS, WIDTH, call_address, load, spread, store
from .norm import Norm, update_norm

PADDING = 32  # units come in multiples of this; the extra ones are connected to nothing


class Recurrence(NamedTuple):
    """A way to compute W·x. Arrays are (tracks, values): the state, and perhaps a perturbation."""

    name: str  # says all that its machine code depends on, besides the source
    new_history: Callable[[Any, int], Any]  # (weights, tracks): the past states, at rest
    remember: Callable[[Any, int, Array], None]  # (history, step, the newest states)
    sum_up: Callable[[Any, Any, int, Array], None]  # (weights, history, step, sums to write)
    rescale: Callable[[Any, int, float], None]  # (history, track, factor)


class Units(NamedTuple):
    """What a unit does with its sum."""

    activation: int  # the address of its C function
    parameters: Array
    values: int  # how many need it; the rest of a row is padding
    leak: Array  # a vector, with each lane's rate
    level: Any  # the distance between quantisation levels; 0 for none
    limit: Any


class Registers(NamedTuple):
    """The newest states, and room for the values that lead to the next."""

    current: Array
    sums: Array
    value: Array
    slope: Array


@inline
def keeps_nothing(history: Any, track: int, factor: float) -> None:
    """`rescale` for a history of one step, which is about to be replaced anyway."""


@inline
def feed_step(
    weights: Array, bias: Array, inputs: Array, step: int, drive: Array, row: int
) -> None:
    """drive[row] = bias + inputs[step] @ weights. Inputs are [step, channel, lane]."""
    _, channels, lanes = inputs.shape
    size = len(bias)
    for at in range(0, size, GROUP):
        total = load(bias, at, WIDTH, GROUP_ROWS)
        for channel in range(channels):
            place = (step * channels + channel) * lanes
            value = spread(inputs, place, 0, 1) if lanes == 1 else load(inputs, place, 0, 1)
            total = fma(load(weights, channel * size + at, WIDTH, GROUP_ROWS), value, total)
        store(drive, row * size + at, WIDTH, total)


@kernel
def feed(weights: Array, bias: Array, inputs: Array, drive: Array) -> None:
    for step in range(len(drive)):
        feed_step(weights, bias, inputs, step, drive, step)


@inline
def _update_states(units: Units, registers: Registers, offsets: Array, row: int) -> None:
    size, leak = len(registers.value), load(units.leak, 0, 0, 1)
    for at in range(0, size, WIDTH):
        x = load(registers.value, at, 0, 1) + load(offsets, row * size + at, 0, 1)
        x = fma(x, leak, load(registers.current, at, 0, 1) * (1.0 - leak))
        if units.level:
            x = nearest(at_least(at_most(x, units.limit), -units.limit) / units.level) * units.level
        store(registers.current, at, 0, x)


@inline
def _update_perturbation(units: Units, registers: Registers) -> None:
    size, leak = len(registers.value), load(units.leak, 0, 0, 1)
    for at in range(0, size, WIDTH):
        change = load(registers.slope, at, 0, 1) * load(registers.sums, size + at, 0, 1)
        kept = load(registers.current, size + at, 0, 1) * (1.0 - leak)
        store(registers.current, size + at, 0, fma(change, leak, kept))


@once
def one_step(recurrence: Recurrence) -> Callable[..., None]:
    remember, sum_up = recurrence.remember, recurrence.sum_up

    @inline
    def take_step(
        weights: Any,
        units: Units,
        history: Any,
        registers: Registers,
        step: int,
        drive: Array,
        offsets: Array,
        row: int,
    ) -> None:
        """`drive` has the inputs' share of the sums, and is left holding the whole of them."""
        remember(history, step, registers.current)
        sum_up(weights, history, step + 1, registers.sums)
        for at in range(0, len(drive), WIDTH):
            store(drive, at, 0, load(drive, at, 0, 1) + load(registers.sums, at, 0, 1))
        arrays = (drive, registers.value, registers.slope, units.parameters)
        call_address(units.activation, units.values, arrays)
        _update_states(units, registers, offsets, row)

    return take_step


@once
def stepper(recurrence: Recurrence) -> Callable[..., None]:
    take_step, rescale = one_step(recurrence), recurrence.rescale

    def advance(
        weights: Any,
        units: Units,
        history: Any,
        registers: Registers,
        norm: Norm,
        first: int,
        drive: Array,
        offsets: Array,
        states: Array,
    ) -> None:
        """Take a step for each row of `drive`, and write the states.

        `offsets` is added after the activation; it has one row, or a row for each step.
        Step 0 is the rest before the first input, where the perturbation enters.
        """
        tracks, size = registers.current.shape
        for t in range(len(drive)):
            if tracks == 2:
                factor = update_norm(norm, first + t, registers.current, 1)
                if factor != 1:
                    rescale(history, 1, factor)
            row = min(t, len(offsets) - 1)
            take_step(weights, units, history, registers, first + t, drive[t], offsets, row)
            for at in range(0, size, WIDTH):
                store(states, t * size + at, 0, load(registers.current, at, 0, 1))
            if tracks == 2:
                _update_perturbation(units, registers)

    return kernel(advance, recurrence.name)
