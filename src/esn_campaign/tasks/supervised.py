"""Train a readout on the training rows and score it on the test rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import CellError
from ..numerics.arrays import Array, Float64
from ..readouts.base import TrainingSet
from .base import Outcome, Rig, Split, Value

NRMSE_DEFINITION = "NRMSE is the RMSE over the population standard deviation of the test targets"
_SHOWN_ROWS = 120


@dataclass(frozen=True)
class Dataset:
    inputs: Array  # from the first warm-up step on
    warmup: int
    targets: Array  # (rows, outputs), for the rows after the warm-up; one-hot for classes
    split: Split
    known: Array | None = None  # False for rows whose target was missing


class Tested(NamedTuple):
    rows: Array  # the scored ones, counted from the end of the warm-up
    predictions: Float64
    outcome: Outcome  # what the readout reports of its training


def train_and_test(rig: Rig, data: Dataset, classify: bool = False) -> Tested:
    assert rig.readout is not None
    train, gap, test = data.split.within_training() if rig.validation else data.split
    known = np.ones(len(data.targets), bool) if data.known is None else data.known
    rows = train + gap + np.flatnonzero(known[train + gap : train + gap + test])
    if len(rows) < 2 or np.count_nonzero(known[:train]) < 2:
        raise CellError("too few rows have a target; use more data")

    states = rig.drive(data.inputs[: data.warmup + train + gap + test])
    states.skip(data.warmup)
    training = TrainingSet(data.targets[:train], known[:train], classify)
    trained = rig.readout.fit(states, training, rig.readout_seed, rig.files, rig.progress)
    states.skip(gap)
    predictions = np.concatenate([trained.readout.predict(chunk) for chunk in states.chunks(test)])
    if not np.isfinite(predictions).all():
        raise CellError("the predictions are not finite; scale the inputs down")
    outcome = Outcome(dict(trained.values), trained.traces)
    return Tested(rows, predictions[rows - train - gap].astype(np.float64), outcome)


def fit_errors(predictions: Float64, targets: Array) -> tuple[float, Float64]:
    """NRMSE, as the root mean square over the outputs, and each output's RMSE."""
    squares, variances = np.mean((predictions - targets) ** 2, axis=0), targets.var(0, np.float64)
    if (targets == targets[0]).all(axis=0).any():
        raise CellError("the test targets are constant, so NRMSE is undefined; use more rows")
    return float(np.sqrt(np.mean(squares / variances))), np.sqrt(squares)


def regression_outcome(tested: Tested, targets: Array) -> Outcome:
    """`targets` has all rows, in the units of the predictions."""
    truth = targets[tested.rows]
    nrmse, _ = fit_errors(tested.predictions, truth)
    shown = {
        "target": truth[:_SHOWN_ROWS, 0].tolist(),
        "prediction": tested.predictions[:_SHOWN_ROWS, 0].tolist(),
    }
    values: dict[str, Value] = {"nrmse": nrmse, "r2": 1 - nrmse**2, **tested.outcome.values}
    return Outcome(values, {**tested.outcome.traces, "prediction": shown})


def classification_outcome(tested: Tested, labels: Array, classes: list[str]) -> Outcome:
    truth, chosen = labels[tested.rows], tested.predictions.argmax(axis=1)
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (truth, chosen), 1)
    errors = int(np.count_nonzero(truth != chosen))
    values: dict[str, Value] = {"accuracy": 1 - errors / len(truth), "errors": errors}
    confusion = {"classes": classes, "counts": counts.tolist()}
    return Outcome(
        values | tested.outcome.values, {**tested.outcome.traces, "confusion": confusion}
    )
