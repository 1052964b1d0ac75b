"""Predict measured series, `horizon` steps on, from series of any scale."""

from collections.abc import Sequence

from ..model.scaling import Scaling
from ..numerics.arrays import Array, Float64
from .base import Outcome
from .scores import fit_errors, regression_outcome
from .split import Split
from .supervised import Dataset, Tested


def rmse_names(outputs: int) -> tuple[str, ...]:
    """Targets may have different units, so each gets its own RMSE."""
    return ("rmse",) if outputs == 1 else tuple(f"rmse_{o + 1}" for o in range(outputs))


def forecast_data(
    inputs: Float64,
    series: Float64,
    known: Array,
    warmup: int,
    split: Split,
    input_names: Sequence[str],
    target_names: Sequence[str],
) -> Dataset:
    """Step t has inputs[t] and the target series[t + horizon]; the horizon is the split's gap."""
    targets, known = series[warmup + split.gap :], known[warmup + split.gap :]
    return Dataset(
        inputs=inputs,
        warmup=warmup,
        targets=targets,
        input_scaling=Scaling.standardising(inputs[warmup : warmup + split.train]),
        target_scaling=Scaling.standardising(targets[: split.train][known[: split.train]]),
        known=known,
        input_names=input_names,
        target_names=target_names,
        horizon=split.gap,
    )


def forecast_outcome(data: Dataset, tested: Tested) -> Outcome:
    """With the errors in the data's units, and those of predicting that nothing changes."""
    outcome = regression_outcome(data, tested)
    names, truth = rmse_names(data.targets.shape[1]), data.targets[tested.rows]
    outcome.values.update(
        zip(names, fit_errors(tested.predictions, truth)[1].tolist(), strict=True)
    )
    if data.horizon:
        nrmse, rmses = fit_errors(data.targets[tested.rows - data.horizon], truth)
        persistence = {
            "nrmse": nrmse,
            "r2": 1 - nrmse**2,
            **dict(zip(names, rmses.tolist(), strict=True)),
        }
        outcome.values.update({f"persistence_{name}": v for name, v in persistence.items()})
    return outcome
