"""How close predictions are to their targets."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import CellError
from ..numerics.arrays import Array, Float64
from .base import Outcome, Value

if TYPE_CHECKING:
    from .dataset import Dataset
    from .supervised import Tested

NRMSE_DEFINITION = "NRMSE is the RMSE over the population standard deviation of the test targets"
_SHOWN_ROWS = 120


def is_shown_for_baselines(name: str) -> bool:
    return name in ("nrmse", "r2", "accuracy", "balanced_accuracy") or name.startswith("rmse")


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
        **(_times(data.index(tested.rows[:_SHOWN_ROWS])) if data.index else {}),
    }
    return Outcome({"nrmse": nrmse, "r2": 1 - nrmse**2, "nmse": nrmse**2}, {"prediction": shown})


def _times(index: Mapping[str, Array]) -> dict[str, Any]:
    """The rows' dates, as short as they can be written, or else their numbers in the file."""
    if "date" in index and index["date"].dtype.kind == "M":
        dates = index["date"]
        exact = (unit for unit in "Dms" if (dates.astype(f"datetime64[{unit}]") == dates).all())
        texts = dates.astype(f"datetime64[{next(exact, 'ms')}]").astype(str)
        return {"times": [text.replace("T", " ") for text in texts]}
    return {"times": index["row"].tolist()} if "row" in index else {}


def classification_outcome(data: "Dataset", tested: "Tested") -> Outcome:
    truth, chosen = data.targets[tested.rows, 0].astype(int), tested.predictions.argmax(axis=1)
    counts = np.zeros((len(data.classes), len(data.classes)), int)
    np.add.at(counts, (truth, chosen), 1)
    errors = int(np.count_nonzero(truth != chosen))
    values: dict[str, Value] = {"accuracy": 1 - errors / len(truth), "errors": errors}
    return Outcome(values, {"confusion": {"classes": [*data.classes], "counts": counts.tolist()}})


def balanced_outcome(data: "Dataset", tested: "Tested") -> Outcome:
    """With the mean recall of the classes that are tested, and the classes in a natural order."""
    outcome = classification_outcome(data, tested)
    order = sorted(range(len(data.classes)), key=lambda at: _natural(data.classes[at]))
    counts = np.array(outcome.traces["confusion"]["counts"])[np.ix_(order, order)]
    sizes = counts.sum(axis=1)
    balanced = float(np.mean(counts.diagonal()[sizes > 0] / sizes[sizes > 0]))
    confusion = {"classes": [data.classes[at] for at in order], "counts": counts.tolist()}
    return Outcome(outcome.values | {"balanced_accuracy": balanced}, {"confusion": confusion})


def _natural(name: str) -> list[str | float]:
    """Numbers count by their value, so that −1 comes before 2, and `run 2` before `run 10`."""
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", name.casefold())
    return [float(part) if at % 2 else part for at, part in enumerate(parts)]
