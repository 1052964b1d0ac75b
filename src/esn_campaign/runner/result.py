"""Compute one cell. A failure is a result too."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..campaign.plan import Cell
from ..errors import CellError, InputError
from ..tasks.base import Value

OK = "ok"
_VALUE_DIGITS, _TRACE_DIGITS = 10, 4


class Result(NamedTuple):
    status: str  # OK, or why not
    values: dict[str, Value]
    traces: dict[str, Any]
    tolerance: float = 0.0  # how far another BLAS library could move the scores


class StoppedError(Exception):
    """Raised from a progress callback, to abandon a cell."""


def compute(cell: Cell, progress: Callable[[float], None] = lambda share: None) -> Result:
    try:
        outcome = cell.experiment.run(cell.seed, cell.validation, progress)
    except (StoppedError, InputError):
        raise
    except CellError as error:
        return Result(str(error), {}, {})
    except Exception as error:  # running out of memory, say: the other cells still count
        return Result(f"{type(error).__name__}: {error}".splitlines()[0], {}, {})
    return Result(
        OK,
        _rounded(outcome.values, _VALUE_DIGITS),
        _rounded(outcome.traces, _TRACE_DIGITS),
        outcome.tolerance,
    )


def _rounded(data: Any, digits: int) -> Any:
    if isinstance(data, dict):
        return {key: _rounded(value, digits) for key, value in data.items()}
    if isinstance(data, list):
        return [_rounded(item, digits) for item in data]
    return float(f"{data:.{digits}g}") if isinstance(data, float) else data
