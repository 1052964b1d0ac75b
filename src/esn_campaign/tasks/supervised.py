"""Tasks that train a readout on the training rows, and score the model on the test rows."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..errors import CellError
from ..files import Files
from ..model.model import Model, feedback_for, persistence
from ..model.scaling import Scaling
from ..model.sequences import SequenceStream
from ..model.stream import StateStream
from ..numerics.arrays import Array, Float64
from ..readouts.base import Fit, Fitted, TrainingSet
from . import baselines, blocks, damping
from .base import Outcome, Task, Value
from .dataset import Dataset
from .replicate import Replicate
from .scores import classification_outcome, is_shown_for_baselines, regression_outcome
from .split import Split

__all__ = ["Dataset", "Supervised", "Tested", "Trained", "predict", "train", "with_training_report"]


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

    def dataset(self, replicate: Replicate, split: Split) -> Dataset:
        """The prepared data, which the cells of a batch share."""
        prepare = partial(self.prepare, replicate.files, replicate.data_seed, split)
        return replicate.once("data", (self, split), prepare)

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        return (classification_outcome if data.classes else regression_outcome)(data, tested)

    def splits(self, replicate: Replicate) -> list[Split]:
        """A model is trained for each, and their test rows are scored together."""
        return [replicate.split]

    def baselines(self, files: Files, data: Dataset, split: Split) -> dict[str, Float64]:
        """What simple rules predict for the scored rows."""
        is_forecast = data.horizon > 0 and "nrmse" in self.metrics()
        return baselines.forecasts(data, split) if is_forecast else {}

    def parts(self, replicate: Replicate) -> Iterator[tuple[Dataset, Trained, Tested]]:
        """One for each split."""
        splits = self.splits(replicate)
        for number, split in enumerate(splits):
            part = _part_of(replicate, split, number, len(splits))
            data = self.dataset(replicate, split)
            trained = (_train_damped if data.changes and data.horizon > 1 else train)(part, data)
            yield data, trained, predict(part, data, trained)

    def evaluate(self, replicate: Replicate) -> Outcome:
        results, rules, tolerance = [], [], 0.0
        for split, part in zip(self.splits(replicate), self.parts(replicate), strict=True):
            data, trained, tested = part
            results.append(tested)
            forecast = partial(self.baselines, replicate.files, data, split)
            rules.append(
                {} if replicate.validation else replicate.once("baselines", (self, split), forecast)
            )
            tolerance = max(tolerance, trained.fit.tolerance)
        rows = np.concatenate([each.rows for each in results])
        predictions = _joined([each.predictions for each in results])
        outcome = self.score(data, Tested(rows, predictions))
        for rule in rules[0]:
            values = self.score(data, Tested(rows, _joined([each[rule] for each in rules]))).values
            shown = filter(is_shown_for_baselines, values)
            outcome.values.update({f"{rule}_{name}": values[name] for name in shown})
        outcome = with_training_report(outcome, data, trained.fit._replace(tolerance=tolerance))
        if replicate.validation or not self.has_fixed_data():
            return outcome

        def score_on(kept: Array) -> dict[str, Value]:
            return self.score(data, Tested(rows[kept], predictions[kept])).values

        effects = blocks.effects(_blocks_of(data, rows), self.metrics(), score_on)
        return outcome._replace(blocks=effects)


def _part_of(replicate: Replicate, split: Split, number: int, count: int) -> Replicate:
    part = copy.copy(replicate)
    part.split = split
    part.progress = lambda share: replicate.progress(share and (number + share) / count)
    return part


def _joined(parts: Sequence[Float64]) -> Float64:
    """An early fold has no score for a class that first appears later."""
    width = max(part.shape[1] for part in parts)
    missing = [((0, 0), (0, width - part.shape[1])) for part in parts]
    padded = [np.pad(p, m, constant_values=-np.inf) for p, m in zip(parts, missing, strict=True)]
    return np.concatenate(padded)


def _blocks_of(data: Dataset, rows: Array) -> Array:
    """Whole sequences if there are enough of them, and else stretches of time."""
    if data.sequences:
        found, owners = np.unique(data.sequences.owners[rows], return_inverse=True)
        if data.sequences.pooling or len(found) >= blocks.BLOCKS:
            dealt: Array = blocks.dealt_out(len(found))[owners]
            return dealt
    return blocks.in_time_order(len(rows), data.horizon)


def with_training_report(outcome: Outcome, data: Dataset, fit: Fit) -> Outcome:
    values = {**outcome.values, **fit.values, **data.facts}
    return Outcome(values, fit.traces | outcome.traces, fit.tolerance)


def train(
    replicate: Replicate, data: Dataset, free_run_error: Callable[[Model], float] | None = None
) -> Trained:
    assert replicate.readout is not None
    rows = replicate.split.train
    targets, usable = data.model_targets(rows), data.known_among(0, rows)
    if np.count_nonzero(usable) < 2:
        raise CellError("too few rows have a target; use more data")
    if data.classes:
        # Classes are numbered as they first appear, so later rows cannot change the training.
        targets = targets == np.arange(targets.max() + 1)
    input_scaling = data.input_scaling or Scaling.none(data.inputs.shape[1])
    output_scaling = data.target_scaling or Scaling.none(targets.shape[1])

    feedback = feedback_for(data.fed_channels(), targets[usable], input_scaling, output_scaling)

    # Free runs start from their own histories, so that stream ends with the training rows.
    inputs = input_scaling.apply(
        data.model_inputs(rows if free_run_error else sum(replicate.split))
    )
    noisy = replicate.with_training_noise(inputs, data.steps_until(rows))
    scaled_targets, unchanged = output_scaling.apply(targets), None
    features = replicate.features
    feeds_levels = free_run_error and replicate.readout.is_linear and not data.changes
    if feeds_levels and feedback and features.input_columns:
        # Learning the small step from the present value keeps more digits than learning the next.
        unchanged = persistence(feedback, features.input_columns, features.size)
        direct = persistence(feedback, range(replicate.channels), replicate.channels)
        scaled_targets -= direct.predict(noisy[data.warmup : data.warmup + rows])

    def model(fitted: Fitted) -> Model:
        readout = unchanged.plus(fitted) if unchanged else fitted
        plain = Model(
            input_scaling, replicate.dynamics, features, readout, output_scaling, feedback
        )
        return plain.working_on(data.changes, data.sequences)

    if data.sequences:  # runs side by side keep no diagnostics, so these are of the first alone
        first = inputs[: data.sequences.lengths[0]]
        replicate.drive(first, len(first))
    stream = _drive(replicate, data, noisy, 0)
    validate = (lambda fitted: free_run_error(model(fitted))) if free_run_error else None
    training = TrainingSet(scaled_targets, usable, bool(data.classes), validate)
    fit = replicate.readout.fit(
        stream, training, replicate.readout_seed, replicate.files, replicate.progress
    )
    if replicate.reservoir.training_noise:  # none of it may linger in the state
        stream = _drive(replicate, data, inputs, rows)
    return Trained(model(fit.readout), fit, stream)


def _train_damped(replicate: Replicate, data: Dataset) -> Trained:
    """A first model, tried on the last training rows, shows how far to trust the second."""
    rows = replicate.split.train
    split = Split(rows, data.horizon, 0).within_training()
    if (
        split.test < 2
        or min(data.known_among(0, split.train).sum(), len(data.scored_rows(split))) < 2
    ):
        return train(replicate, data)
    trial = _part_of(replicate, split, 0, 2)
    trust = damping.trust_in(data, split.train, *predict(trial, data, train(trial, data)))
    model, fit, stream = train(_part_of(replicate, replicate.split, 1, 2), data)
    fit = fit._replace(values=fit.values | {"trust": float(trust.min())})
    return Trained(damping.damped(model, trust, rows / data.horizon), fit, stream)


def _drive(replicate: Replicate, data: Dataset, inputs: Array, first_row: int) -> StateStream:
    if not data.sequences:
        return replicate.drive(inputs, data.warmup + first_row)
    stream = SequenceStream(replicate.features, inputs, data.sequences, replicate.heartbeat)
    stream.skip(first_row)
    return stream


def predict(replicate: Replicate, data: Dataset, trained: Trained) -> Tested:
    """For the test rows that have a target."""
    train, gap, test = replicate.split
    rows = data.scored_rows(replicate.split)
    if len(rows) < 2:
        raise CellError("too few rows have a target; use more data")
    trained.stream.skip(gap)
    outputs = trained.model.read_out(trained.stream, test)[rows - train - gap]
    return Tested(rows, trained.model.in_levels(outputs, data.inputs[data.steps_of(rows)]))
