"""Predict measured series, `horizon` steps on, from series of any scale."""

from collections.abc import Sequence

from ..numerics.arrays import Float64
from .base import Outcome
from .scores import fit_errors, regression_outcome
from .split import Split
from .supervised import Dataset, Tested


def rmse_names(outputs: int) -> tuple[str, ...]:
    """Targets may have different units, so each gets its own RMSE."""
    return ("rmse",) if outputs == 1 else tuple(f"rmse_{o + 1}" for o in range(outputs))


def forecast_data(series: Float64, warmup: int, split: Split, names: Sequence[str]) -> Dataset:
    """Step t has series[t] as input and series[t + horizon] as target; that is the split's gap."""
    targets = series[warmup + split.gap :]
    data = Dataset(
        series, warmup, targets, input_names=names, target_names=names, horizon=split.gap
    )
    return data.standardised(split.train)


def forecast_outcome(data: Dataset, tested: Tested) -> Outcome:
    """With the errors in the data's units."""
    outcome = regression_outcome(data, tested)
    names, truth = rmse_names(data.targets.shape[1]), data.targets[tested.rows]
    outcome.values.update(
        zip(names, fit_errors(tested.predictions, truth)[1].tolist(), strict=True)
    )
    return outcome
