"""Compute cells. A failure is a result too."""

from collections.abc import Callable, Sequence
from traceback import format_exception
from typing import Any, NamedTuple

from ..campaign.plan import Cell
from ..errors import CellError, InputError
from ..model.shared_runs import SharedRuns
from ..numerics.faults import is_machine_fault
from ..plugins.base import plugins_in
from ..plugins.dependencies import Dependencies
from ..plugins.source import sources_among
from ..plugins.tracking import collecting
from ..tasks.base import Value
from ..tasks.blocks import Effects

OK = "ok"
_VALUE_DIGITS, _TRACE_DIGITS = 10, 4


class Result(NamedTuple):
    status: str  # OK, or why not
    values: dict[str, Value]
    traces: dict[str, Any]
    tolerance: float = 0.0  # how far another BLAS library could move the scores
    dependencies: Dependencies | None = None  # what its plug-ins used, by this machine's paths
    opened: dict[str, str] | None = None  # the files among those, as a record names them
    traceback: str = ""
    blocks: Effects | None = None
    refused: bool = False  # the status is an `InputError`, unless the worker only lacked a file


class StoppedError(Exception):
    """Raised from a progress callback, to abandon a cell."""


def compute(
    cells: Sequence[Cell],
    progress: Callable[[float], None] = lambda done: None,
    finished: list[Result] | None = None,
) -> list[Result]:
    """A batch of cells. A fault of the machine is raised, since it says nothing about a cell.

    `progress` is told how many cells are done. Each result is also added to `finished` at once,
    still without its dependencies: the cells have the same plug-ins, and share what those used.
    """
    first, results = cells[0].experiment, [] if finished is None else finished
    shared = None
    if cells[1:]:
        reservoirs = [cell.experiment.reservoir for cell in cells]
        shared = SharedRuns(
            reservoirs, cells[0].seed, first.task.channels(first.files), first.files
        )
    with collecting() as dependencies:
        for cell in cells:
            try:
                results.append(_result(cell, lambda share: progress(len(results) + share), shared))
            except InputError as error:
                if not sources_among(first.files):
                    raise
                results.append(Result(str(error), {}, {}, refused=True))
            if shared:
                shared.next_cell()
    return [result._replace(dependencies=dependencies or None) for result in results]


def rehearse(cells: Sequence[Cell], progress: Callable[[float], None]) -> list[Result]:
    """Try the plug-ins of a batch alone. The one result has only their dependencies."""
    experiment = cells[0].experiment
    with collecting() as dependencies:
        for plugin in plugins_in([experiment.reservoir, experiment.readout]):
            plugin.rehearse(experiment.files)
    return [Result(OK, {}, {}, dependencies=dependencies)]


def _result(cell: Cell, progress: Callable[[float], None], shared: SharedRuns | None) -> Result:
    try:
        outcome = cell.experiment.run(cell.seed, cell.validation, progress, shared)
    except (StoppedError, InputError):
        raise
    except CellError as error:
        # Where a plug-in raised it, its author will want the whole traceback.
        return Result(str(error), {}, {}, traceback=_traceback(error.__cause__))
    except Exception as error:
        if is_machine_fault(error):
            raise
        status = f"{type(error).__name__}: {error}".splitlines()[0]
        return Result(status, {}, {}, traceback=_traceback(error))
    return Result(
        OK,
        _rounded(outcome.values, _VALUE_DIGITS),
        {} if cell.validation else _rounded(outcome.traces, _TRACE_DIGITS),
        outcome.tolerance,
        blocks=_rounded(outcome.blocks, _TRACE_DIGITS),
    )


def _traceback(error: BaseException | None) -> str:
    return "".join(format_exception(error)) if error else ""


def _rounded(data: Any, digits: int) -> Any:
    if isinstance(data, dict):
        return {key: _rounded(value, digits) for key, value in data.items()}
    if isinstance(data, list):  # long curves are spared a call for each number
        form = f".{digits}g"
        return [float(format(x, form)) if type(x) is float else _rounded(x, digits) for x in data]
    return float(f"{data:.{digits}g}") if isinstance(data, float) else data
