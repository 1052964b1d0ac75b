"""Read a task's inputs and targets from a table, with every gap trimmed, filled or refused."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...files import File
from ...numerics.arrays import Array, Float64
from ...reading import Layout, read_table
from ...reading.order import check_order, refuse_summaries
from ...reading.table import LARGEST, TOO_LARGE, Table
from .roles import Roles, choose_roles

GAP_INSIDE = (
    "has a gap inside the series. Dropping rows would shift time: set `fill: previous`, or delete "
    "the line if it is no step."
)
_MAX_DESCRIBED = 4  # with more columns than this, the remarks sum them up


class Request(NamedTuple):
    """The task's settings that decide what is taken from a table."""

    target: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    label: str | None = None
    missing: tuple[str, ...] = ()
    fill: str | None = None
    rows: tuple[int, int] | None = None
    match_case: bool | None = None
    check_dates: bool = True
    samples_per_input: int | None = None


@dataclass(frozen=True)
class Columns:
    """A task's inputs and targets, with a row for each step and no gaps."""

    inputs: Float64  # a text column gives one channel of 0 or 1 for each of its categories
    targets: Float64  # for a label, the number of each row's class
    known: Array  # False where a target was filled
    rows: slice  # of the table; a step is the last row of each `rows.step` rows
    dates: Array | None  # one for each row
    input_names: list[str]  # one for each column; a column without a name has its number
    target_names: list[str]
    categories: list[list[str]]  # for each input column; none if it holds numbers
    classes: list[str]
    input_places: list[int]  # among the table's columns
    target_places: list[int]
    remarks: list[str]

    @property
    def target_is_input(self) -> bool:
        return bool({*self.input_places} & {*self.target_places})

    def table_rows(self, steps: Array) -> Array:
        """Return the row of the table that each of these steps is read from."""
        rows: Array = self.rows.start + (steps + 1) * (self.rows.step or 1) - 1
        return rows

    @property
    def numeric_channels(self) -> Array:
        """For each input channel, whether it is a number and not part of a one-hot category."""
        return np.array([not each for each in self.categories for _ in each or [""]])

    @property
    def target_channels(self) -> Array:
        """For each target, the input channel that holds it, or −1."""
        pairs = zip(self.input_places, self.categories, strict=True)
        places = [at for at, categories in pairs for _ in categories or [""]]
        return np.array([places.index(at) if at in places else -1 for at in self.target_places])

    @property
    def channel_names(self) -> list[str]:
        return [
            channel
            for name, categories in zip(self.input_names, self.categories, strict=True)
            for channel in [f"{name} = {each}" for each in categories] or [name]
        ]


def read_columns(file: File, layout: Layout, request: Request) -> Columns:
    return take_columns(read_table(file, layout), request)


def take_columns(table: Table, request: Request) -> Columns:
    refuse_summaries(table)
    roles = choose_roles(table, request.inputs, request.target, request.label)
    header = "a" if table.headers else "no"
    remarks = [
        f"Read {len(table.lines)} rows of {table.width} column(s) from {table.place_word} "
        f"{table.lines[0]}, with {header} header."
    ]
    values, categories = cell_values(table, roles, request)
    if request.check_dates:
        remarks += check_order(table, roles.used)
    rows = steps = _rows_to_keep(table, roles.used, np.isnan(values), request, remarks)
    if stride := request.samples_per_input:
        first = request.rows[0] - 1 if request.rows else 0
        start = rows.start + (first - rows.start) % stride
        rows = slice(start, rows.stop - (rows.stop - start) % stride, stride)
        steps = slice(start + stride - 1, rows.stop, stride)
        if rows.stop <= start:
            raise InputError(f"{table.name}: It has no whole step. Lower `samples_per_input`.")
        remarks.append(f"Each step is the last of {stride} rows.")
    values, known, filling = filled(values, steps, len({*roles.targets}))
    columns = assemble(table, roles, values, categories, known)
    dates = None if table.dates is None else table.dates[steps]
    return replace(columns, rows=rows, dates=dates, remarks=remarks + filling + columns.remarks)


def cell_values(
    table: Table, roles: Roles, request: Request
) -> tuple[Float64, dict[int, list[str]]]:
    """Return the used columns with NaN for gaps, and the categories of those that have any."""
    values = np.empty((len(table.lines), len(roles.used)), order="F")
    categories: dict[int, list[str]] = {}
    for column, at in zip(values.T, roles.used, strict=True):
        has_categories = (
            roles.classify if at in roles.targets else table.is_text(at, request.missing)
        )
        if has_categories:
            column[:], categories[at] = table.categories(at, request.missing, request.match_case)
        else:
            column[:] = table.numbers(at, request.missing)
    if (huge := (values > LARGEST) | (values < -LARGEST)).any():
        raise refusal(table, roles.used, huge, TOO_LARGE)
    return values, categories


def filled(values: Float64, rows: slice, outputs: int) -> tuple[Float64, Array, list[str]]:
    """Fill the gaps in some rows with the value before.

    Returns those rows, whether each had its targets before filling, and any remark. The targets are
    the first `outputs` columns.
    """
    gaps = np.isnan(values)
    known = np.count_nonzero(gaps[rows, :outputs], axis=1) == 0
    if not gaps[rows].any():
        return values[rows], known, []
    latest = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(values))[:, None]))
    remark = (
        f"Filled {gaps[rows].sum()} gap(s) with the value before. The {(~known).sum()} "
        "row(s) where a target was filled are neither trained on nor scored."
    )
    return np.take_along_axis(values, latest, axis=0)[rows], known, [remark]


def assemble(
    table: Table, roles: Roles, values: Float64, categories: dict[int, list[str]], known: Array
) -> Columns:
    """Make the inputs and targets from the used columns, once those have no gaps."""
    kept, (inputs, targets, _) = dict(zip(roles.used, values.T, strict=True)), roles
    channels = [
        kept[at][:, None] == np.arange(len(categories[at])) if at in categories else kept[at]
        for at in inputs
    ]
    wanted = _stacked([kept[at] for at in targets])
    return Columns(
        inputs=wanted if inputs == targets else _stacked(channels),
        targets=wanted,
        known=known,
        rows=slice(0, len(values)),
        dates=None,
        input_names=[table.names[at] or f"column {at + 1}" for at in inputs],
        target_names=[table.names[at] or f"column {at + 1}" for at in targets],
        categories=[categories.get(at, []) for at in inputs],
        classes=categories.get(targets[0], []),
        input_places=inputs,
        target_places=targets,
        remarks=_describe(table, kept, categories, inputs, targets),
    )


def _stacked(columns: list[Array]) -> Float64:
    """Join columns in column-major order, since the layout decides the last bit of their sums."""
    return np.vstack([each.T for each in columns], dtype=np.float64).T


def _rows_to_keep(
    table: Table, used: list[int], gaps: Array, request: Request, remarks: list[str]
) -> slice:
    """Return the rows that were asked for, without gaps at either end. Adds to `remarks`."""
    first, last = request.rows or (1, len(gaps))
    if last > len(gaps):
        raise InputError(f"{table.name}: It has {len(gaps)} rows, not {last}. Correct `rows`.")
    complete = np.asarray(~gaps.any(axis=1))
    if not request.fill:  # with `fill`, a row outside the range may fill a gap at its edge
        complete[: first - 1] = complete[last:] = False
    start, stop = int(complete.argmax()), len(complete) - int(complete[::-1].argmax())
    rows = slice(max(start, first - 1), min(stop, last))
    if not complete.any() or rows.start >= rows.stop:
        empty = [at for at, column in zip(used, gaps.T, strict=True) if column.all()]
        cause = f"There is no value in {table.titles(empty)}" if empty else ""
        cause = cause or "No row has a value in every column used"
        raise InputError(f"{table.name}: {cause}. Choose other columns.")
    if request.rows:
        remarks.append(f"Kept to rows {first} to {last}.")
    if rows != slice(first - 1, last):
        remarks.append(
            f"Trimmed gaps: {rows.start - first + 1} row(s) at the start, "
            f"{last - rows.stop} at the end."
        )
    if gaps[rows].any() and not request.fill:
        count = f"series ({gaps[rows].any(axis=1).sum()} row(s) in all)"
        raise refusal(table, used, gaps[rows], GAP_INSIDE.replace("series", count), rows.start)
    return rows


def _describe(
    table: Table,
    values: dict[int, Float64],
    categories: dict[int, list[str]],
    inputs: list[int],
    targets: list[int],
) -> list[str]:
    def extent(columns: list[int]) -> str:
        if len(columns) == 1 and columns[0] in categories:
            word = "classes" if columns[0] in targets else "categories"
            return f"{len(categories[columns[0]])} {word}"
        low, high = min(values[at].min() for at in columns), max(values[at].max() for at in columns)
        return f"from {low:g} to {high:g}"

    uses = {
        "Input and target": [at for at in targets if at in inputs],
        "Target": [at for at in targets if at not in inputs],
        "Input": [at for at in inputs if at not in targets],
    }
    return [
        f"{use}: {table.titles(group)}, {extent(group)}."
        for use, columns in uses.items()
        for group in ([columns] if len(columns) > _MAX_DESCRIBED else [[at] for at in columns])
    ]


def refusal(
    table: Table, used: list[int], faults: Array, message: str, start: int = 0
) -> InputError:
    """Return an error about the first cell that is true in `faults`, whose row 0 is `start`."""
    row, column = np.argwhere(faults)[0]
    return table.refusal(start + row, f"The {table.title(used[column])} {message}")
