"""Predict measured series, `horizon` steps on, from series of any scale."""

import numpy as np

from ..numerics.arrays import Array, Float64
from .base import Outcome, Rig, Split
from .supervised import Dataset, fit_errors, regression_outcome, train_and_test


def scale_of(training_rows: Float64) -> tuple[Float64, Float64]:
    """The mean and the spread of each column. A constant column keeps its size."""
    constant = (training_rows == training_rows[0]).all(axis=0)
    return training_rows.mean(axis=0), np.where(constant, 1.0, training_rows.std(axis=0))


def standardised(inputs: Float64, warmup: int, split: Split) -> Float64:
    mean, spread = scale_of(inputs[warmup : warmup + split.train])
    return (inputs - mean) / spread


def rmse_names(outputs: int) -> tuple[str, ...]:
    """Targets may have different units, so each gets its own RMSE."""
    return ("rmse",) if outputs == 1 else tuple(f"rmse_{o + 1}" for o in range(outputs))


def forecast(
    rig: Rig, inputs: Float64, series: Float64, known: Array, warmup: int, split: Split
) -> Outcome:
    """Row t has inputs[t] and the target series[t + horizon]; the horizon is the split's gap."""
    horizon = split.gap
    targets, known = series[warmup + horizon :], known[warmup + horizon :]
    mean, spread = scale_of(targets[: split.train][known[: split.train]])
    data = Dataset(
        standardised(inputs, warmup, split), warmup, (targets - mean) / spread, split, known
    )
    tested = train_and_test(rig, data)
    tested = tested._replace(predictions=tested.predictions * spread + mean)
    outcome = regression_outcome(tested, targets)
    names, truth = rmse_names(series.shape[1]), targets[tested.rows]
    outcome.values.update(
        zip(names, fit_errors(tested.predictions, truth)[1].tolist(), strict=True)
    )
    if horizon:
        nrmse, rmses = fit_errors(series[warmup + tested.rows], truth)
        persistence = {
            "nrmse": nrmse,
            "r2": 1 - nrmse**2,
            **dict(zip(names, rmses.tolist(), strict=True)),
        }
        outcome.values.update({f"persistence_{name}": v for name, v in persistence.items()})
    return outcome
