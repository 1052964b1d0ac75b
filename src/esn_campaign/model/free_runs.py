"""Forecasts in which each output becomes the next input."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..numerics.arrays import Array, Float64
from ..readouts.base import Fitted
from ..readouts.linear import Linear
from ..reservoirs.base import Feedback
from .features import WithInputs
from .model import Model

_BURST_STEPS = 250
_BURST_VALUES = 2**21


class FreeRuns:
    """Runs side by side, each driven from rest by its own history. Arrays are [step, run, column].

    Nothing after a run's history can reach it, except the inputs that are not forecast.
    """

    def __init__(self, model: Model, histories: Array) -> None:
        assert model.feedback, "only a forecast of the next step can be fed back"
        self._model, self._feedback = model, model.feedback
        self._runs = model.features.side_by_side(histories.shape[1])
        self._state, scaled = self._runs.rest(), model.scaled(histories)
        self._last_inputs, self._last_levels = scaled[-1], histories[-1:]
        burst = max(1, _BURST_VALUES // (self._runs.size * histories.shape[1]))
        for first in range(0, len(scaled) - 1, burst):
            self._runs.advance(self._state, scaled[:-1][first : first + burst])

    def bursts(
        self, steps: int, known_inputs: Array | None = None, readout: Fitted | None = None
    ) -> Iterator[tuple[Float64, Array]]:
        """The forecasts, some steps at a time, and where they have left the model's bounds.

        `known_inputs` has the inputs of the steps that are forecast; its forecast columns are not
        read. `readout` stands in for the model's own.
        """
        model, feedback = self._model, self._feedback
        state, last = copy.deepcopy(self._state), self._last_inputs
        others = np.setdiff1d(np.arange(last.shape[1]), feedback.channels)
        changes, known = model.changes, None
        levels = changes.levels_in(self._last_levels) if changes else self._last_levels
        if len(others):
            assert known_inputs is not None, "some inputs are not forecast"
            known = model.scaled(np.concatenate([self._last_levels, known_inputs[:steps]]))[1:]
        for first in range(0, steps, _BURST_STEPS):
            count = min(_BURST_STEPS, steps - first)
            inputs = np.zeros((count + 1, *last.shape))
            inputs[0] = last
            if known is not None:
                inputs[1:, :, others] = known[first : first + count, :, others]
            outputs = self._close_loop(state, readout or model.readout, feedback, inputs)
            last = inputs[-1]
            outside = (outputs <= feedback.low) | (outputs >= feedback.high)
            outputs = model.output_scaling.undo(outputs)
            levels = changes.add_up(outputs, levels[-1]) if changes else outputs
            yield levels, np.asarray(outside.any(axis=2))

    def forecast(self, steps: int, known_inputs: Array | None = None) -> tuple[Float64, Array]:
        """All forecasts, and for each step and run whether the run has diverged by then."""
        forecasts, outside = map(
            np.concatenate, zip(*self.bursts(steps, known_inputs), strict=True)
        )
        return forecasts, np.logical_or.accumulate(outside)

    def _close_loop(
        self, state: Any, readout: Fitted, feedback: Feedback, inputs: Float64
    ) -> Float64:
        reservoir = self._runs.inner if isinstance(self._runs, WithInputs) else self._runs
        if isinstance(readout, Linear) and reservoir.closes_loops:
            return reservoir.close_loop(state, readout.weights, readout.intercept, feedback, inputs)
        outputs = np.empty((len(inputs) - 1, inputs.shape[1], len(feedback.channels)))
        for step, row in enumerate(outputs):
            row[:] = readout.predict(self._runs.advance(state, inputs[step : step + 1])[0])
            feedback.apply(row, inputs[step + 1])
        return outputs
