"""Scaling, a reservoir and a trained readout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import CellError
from ..numerics.arrays import Array, Float64
from ..readouts.base import Fitted
from ..readouts.linear import Linear
from ..reservoirs.base import Dynamics, Feedback
from .changes import Changes
from .scaling import Scaling
from .sequences import Sequences, SequenceStream
from .stream import StateStream

_DIVERGED_BY = 3  # times the range of the training targets, beyond either end of it


@dataclass(frozen=True)
class Model:
    input_scaling: Scaling
    reservoir: Dynamics
    features: Dynamics  # the reservoir, and whatever else the readout sees
    readout: Fitted
    output_scaling: Scaling
    feedback: Feedback | None = None  # if it forecasts the next value of some of its inputs
    change_floors: Float64 | None = None  # the two parts of `changes`
    change_sources: Array | None = None
    pooling: str | None = None  # if it gives one answer for a whole sequence
    pooling_warmup: int = 0

    def working_on(self, changes: Changes | None, sequences: Sequences | None) -> "Model":
        model = self
        if changes:
            model = replace(model, change_floors=changes.floors, change_sources=changes.sources)
        if sequences and sequences.pooling:
            model = replace(model, pooling=sequences.pooling, pooling_warmup=sequences.warmup)
        return model

    @property
    def changes(self) -> Changes | None:
        """If there are any, the scalings and the feedback are of changes."""
        if self.change_floors is None or self.change_sources is None:
            return None
        return Changes(self.change_floors, self.change_sources)

    @property
    def forecasts_all_inputs(self) -> bool:
        fed = set(self.feedback.channels.tolist()) if self.feedback else set()
        return fed >= set(range(len(self.input_scaling.mean)))

    def predict(self, inputs: Array) -> Float64:
        """The outputs after each row of inputs, starting from rest. Classes get a score each.

        With pooling, the inputs are one sequence, and there is one row of outputs.
        """
        scaled = self.scaled(inputs)
        if not self.pooling:
            outputs = self.read_out(StateStream(self.features, scaled), len(inputs))
            return self.in_levels(outputs, inputs)
        warmup = min(self.pooling_warmup, len(inputs) - 1)
        whole = Sequences(np.array([len(inputs)]), warmup, pooling=self.pooling)
        return self.read_out(SequenceStream(self.features, scaled, whole), 1)

    def scaled(self, inputs: Array) -> Float64:
        """What the reservoir is given for the steps of one series."""
        return self.input_scaling.apply(self.changes.of_inputs(inputs) if self.changes else inputs)

    def in_levels(self, outputs: Float64, inputs: Array) -> Float64:
        """From what `read_out` gave for the steps that had these inputs."""
        changes = self.changes
        return changes.undo(outputs, changes.levels_in(inputs)) if changes else outputs

    def read_out(self, stream: StateStream, count: int) -> Float64:
        """The outputs for the next `count` states of a stream of this model's features."""
        outputs = np.concatenate([self.readout.predict(chunk) for chunk in stream.chunks(count)])
        if not np.isfinite(outputs).all():
            raise CellError("the predictions are not finite; scale the inputs down")
        return self.output_scaling.undo(outputs)


def feedback_for(
    channels: Sequence[int], training_targets: Array, inputs: Scaling, outputs: Scaling
) -> Feedback | None:
    """`channels` has, for each output, the input that it is the next value of, or −1."""
    if max(channels) < 0:
        return None
    fed, scaled = np.array(channels), outputs.apply(training_targets)
    margin = _DIVERGED_BY * np.ptp(scaled, axis=0)
    return Feedback(
        channels=fed,
        gain=outputs.spread / inputs.spread[fed],
        shift=(outputs.mean - inputs.mean[fed]) / inputs.spread[fed],
        low=scaled.min(axis=0) - margin,
        high=scaled.max(axis=0) + margin,
    )


def persistence(feedback: Feedback, input_columns: range, size: int) -> Linear:
    """The readout that predicts no change, from rows of `size` values that include the inputs."""
    fed = np.flatnonzero(feedback.channels >= 0)
    weights = np.zeros((size, len(feedback.channels)))
    weights[input_columns.start + feedback.channels[fed], fed] = 1 / feedback.gain[fed]
    return Linear(weights, np.where(feedback.channels >= 0, -feedback.shift / feedback.gain, 0))
