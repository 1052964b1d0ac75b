"""How close predictions are to their targets."""

from typing import TYPE_CHECKING

import numpy as np

from ..errors import CellError
from ..numerics.arrays import Array, Float64
from .base import Outcome, Value

if TYPE_CHECKING:
    from .supervised import Dataset, Tested

NRMSE_DEFINITION = "NRMSE is the RMSE over the population standard deviation of the test targets"
_SHOWN_ROWS = 120


def fit_errors(predictions: Float64, targets: Array) -> tuple[float, Float64]:
    """NRMSE, as the root mean square over the outputs, and each output's RMSE."""
    squares, variances = np.mean((predictions - targets) ** 2, axis=0), targets.var(0, np.float64)
    if (targets == targets[0]).all(axis=0).any():
        raise CellError("the test targets are constant, so NRMSE is undefined; use more rows")
    return float(np.sqrt(np.mean(squares / variances))), np.sqrt(squares)


def regression_outcome(data: "Dataset", tested: "Tested") -> Outcome:
    truth = data.targets[tested.rows]
    nrmse, _ = fit_errors(tested.predictions, truth)
    shown = {
        "target": truth[:_SHOWN_ROWS, 0].tolist(),
        "prediction": tested.predictions[:_SHOWN_ROWS, 0].tolist(),
        "name": data.target_names[0],
    }
    return Outcome({"nrmse": nrmse, "r2": 1 - nrmse**2, "nmse": nrmse**2}, {"prediction": shown})


def classification_outcome(data: "Dataset", tested: "Tested") -> Outcome:
    truth, chosen = data.targets[tested.rows, 0].astype(int), tested.predictions.argmax(axis=1)
    counts = np.zeros((len(data.classes), len(data.classes)), int)
    np.add.at(counts, (truth, chosen), 1)
    errors = int(np.count_nonzero(truth != chosen))
    values: dict[str, Value] = {"accuracy": 1 - errors / len(truth), "errors": errors}
    return Outcome(values, {"confusion": {"classes": [*data.classes], "counts": counts.tolist()}})
