"""Steps whose inputs are a linear readout's last outputs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...numerics.arrays import Array, Float64
from ...numerics.jit import inline, kernel, once
from ...numerics.linear import weighted_sums
from ..base import Feedback
from .step import Recurrence, Registers, Units, feed_step, one_step


class Loop(NamedTuple):
    """The way from the states round to the next sums, laid out like the states."""

    state_weights: Float64  # [output, unit and lane]
    direct_weights: Float64  # [output, channel], for a readout that also sees the inputs
    intercept: Float64
    input_weights: Array
    bias: Array
    offsets: Array
    partial_sums: Float64
    fed: Array  # one step's inputs, in the precision of the states
    drive: Array


@inline
def _read_out(loop: Loop, states: Array, inputs: Float64, outputs: Float64) -> None:
    weighted_sums(loop.state_weights, loop.intercept, states, loop.partial_sums, outputs)
    for o in range(len(outputs)):
        for channel in range(loop.direct_weights.shape[1]):
            for lane in range(outputs.shape[1]):
                outputs[o, lane] += loop.direct_weights[o, channel] * inputs[channel, lane]


@inline
def _feed_back(feedback: Feedback, outputs: Float64, inputs: Float64) -> None:
    """As `Feedback.apply`, for the lanes of one step."""
    for o, channel in enumerate(feedback.channels):
        for lane in range(outputs.shape[1]):
            if not outputs[o, lane] > feedback.low[o]:
                outputs[o, lane] = feedback.low[o]
            outputs[o, lane] = min(outputs[o, lane], feedback.high[o])
            if channel >= 0:
                inputs[channel, lane] = outputs[o, lane] * feedback.gain[o] + feedback.shift[o]


@once
def loop_closer(recurrence: Recurrence) -> Callable[..., None]:
    take_step = one_step(recurrence)

    def close_loop(
        weights: Any,
        units: Units,
        history: Any,
        registers: Registers,
        first: int,
        loop: Loop,
        feedback: Feedback,
        inputs: Float64,
        outputs: Float64,
    ) -> None:
        """Both are [step, channel or output, lane]. `inputs` has one step more, and is written."""
        _, channels, lanes = inputs.shape
        for t in range(len(outputs)):
            for channel in range(channels):
                for lane in range(lanes):
                    loop.fed[0, channel, lane] = inputs[t, channel, lane]
            feed_step(loop.input_weights, loop.bias, loop.fed, 0, loop.drive, 0)
            take_step(weights, units, history, registers, first + t, loop.drive, loop.offsets, 0)
            _read_out(loop, registers.current[0], inputs[t], outputs[t])
            _feed_back(feedback, outputs[t], inputs[t + 1])

    return kernel(close_loop, recurrence.name)
