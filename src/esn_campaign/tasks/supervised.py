"""Tasks that train a readout on the training rows, and score the model on the test rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..errors import CellError
from ..files import Files
from ..model.model import Model, feedback_for, persistence
from ..model.scaling import Scaling
from ..model.stream import StateStream
from ..numerics.arrays import Array, Float64
from ..readouts.base import Fit, Fitted, TrainingSet
from . import blocks
from .base import Outcome, Task, Value
from .replicate import Replicate
from .scores import classification_outcome, regression_outcome
from .split import Split


@dataclass(frozen=True)
class Dataset:
    """A task's data in its own units. Row 0 is the first step after the warm-up."""

    inputs: Array  # (steps, channels), from the first step of the warm-up on
    warmup: int
    targets: Array  # (rows, outputs); for classes, (rows, 1) with the number of each row's class
    input_scaling: Scaling | None = None  # found from the training rows alone
    target_scaling: Scaling | None = None
    known: Array | None = None  # False for rows whose target was missing
    classes: Sequence[str] = ()
    input_names: Sequence[str] = ("u",)
    target_names: Sequence[str] = ("y",)
    horizon: int = 0  # how many steps after its input a row's target lies
    facts: Mapping[str, Value] = field(default_factory=dict)  # reported beside the scores

    def unscaled(self) -> "Dataset":
        return replace(self, input_scaling=None, target_scaling=None)

    def fed_channels(self) -> list[int]:
        """For each target, the input that it is the next value of, or −1."""
        names = list(self.input_names) if self.horizon == 1 and not self.classes else []
        return [names.index(name) if name in names else -1 for name in self.target_names]

    def known_among(self, start: int, count: int) -> Array:
        return np.ones(count, bool) if self.known is None else self.known[start : start + count]


class Trained(NamedTuple):
    model: Model
    fit: Fit
    stream: StateStream  # at the end of the training rows


class Tested(NamedTuple):
    rows: Array  # the scored ones
    predictions: Float64  # in the units of the targets; for classes, a score for each


class Supervised(Task):
    """A subclass writes `prepare`, and `score` unless it is scored as a regression."""

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        """The data for a replicate's data seed. Rows past the split are never looked at."""
        raise NotImplementedError

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        return (classification_outcome if data.classes else regression_outcome)(data, tested)

    def evaluate(self, replicate: Replicate) -> Outcome:
        data = self.prepare(replicate.files, replicate.data_seed, replicate.split)
        trained = train(replicate, data)
        tested = predict(replicate, data, trained)
        outcome = with_training_report(self.score(data, tested), data, trained.fit)
        if replicate.validation or not self.has_fixed_data():
            return outcome

        def score_on(kept: Array) -> dict[str, Value]:
            return self.score(data, Tested(tested.rows[kept], tested.predictions[kept])).values

        numbers = blocks.in_time_order(len(tested.rows), data.horizon)
        return outcome._replace(blocks=blocks.effects(numbers, self.metrics(), score_on))


def with_training_report(outcome: Outcome, data: Dataset, fit: Fit) -> Outcome:
    values = {**outcome.values, **fit.values, **data.facts}
    return Outcome(values, fit.traces | outcome.traces, fit.tolerance)


def train(
    replicate: Replicate, data: Dataset, free_run_error: Callable[[Model], float] | None = None
) -> Trained:
    assert replicate.readout is not None
    rows = replicate.split.train
    targets, usable = data.targets[:rows], data.known_among(0, rows)
    if np.count_nonzero(usable) < 2:
        raise CellError("too few rows have a target; use more data")
    if data.classes:
        # Classes are numbered as they first appear, so later rows cannot change the training.
        targets = targets == np.arange(targets.max() + 1)
    input_scaling = data.input_scaling or Scaling.none(data.inputs.shape[1])
    output_scaling = data.target_scaling or Scaling.none(targets.shape[1])

    feedback = feedback_for(data.fed_channels(), targets[usable], input_scaling, output_scaling)

    inputs = input_scaling.apply(data.inputs[: data.warmup + sum(replicate.split)])
    noisy = replicate.with_training_noise(inputs, data.warmup + rows)
    scaled_targets, unchanged = output_scaling.apply(targets), None
    features = replicate.features
    if free_run_error and feedback and features.input_columns and replicate.readout.is_linear:
        # Learning the small step from the present value keeps more digits than learning the next.
        unchanged = persistence(feedback, features.input_columns, features.size)
        direct = persistence(feedback, range(replicate.channels), replicate.channels)
        scaled_targets -= direct.predict(noisy[data.warmup : data.warmup + rows])

    def model(fitted: Fitted) -> Model:
        readout = unchanged.plus(fitted) if unchanged else fitted
        return Model(input_scaling, replicate.dynamics, features, readout, output_scaling, feedback)

    stream = replicate.drive(noisy, data.warmup)
    validate = (lambda fitted: free_run_error(model(fitted))) if free_run_error else None
    training = TrainingSet(scaled_targets, usable, bool(data.classes), validate)
    fit = replicate.readout.fit(
        stream, training, replicate.readout_seed, replicate.files, replicate.progress
    )
    if replicate.reservoir.training_noise:  # none of it may linger in the state
        stream = replicate.drive(inputs, data.warmup + rows)
    return Trained(model(fit.readout), fit, stream)


def predict(replicate: Replicate, data: Dataset, trained: Trained) -> Tested:
    """For the test rows that have a target."""
    train, gap, test = replicate.split
    known = data.known_among(train + gap, test)
    if np.count_nonzero(known) < 2:
        raise CellError("too few rows have a target; use more data")
    trained.stream.skip(gap)
    predictions = trained.model.read_out(trained.stream, test)
    return Tested(train + gap + np.flatnonzero(known), predictions[known])
