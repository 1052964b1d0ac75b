"""A table's columns as evenly spaced rows, with every gap trimmed, filled or refused."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...files import File
from ...numerics.arrays import Array, Float64
from ...reading import Layout, read_table
from ...reading.order import check_order, refuse_summaries
from ...reading.table import Table
from .roles import choose_roles, listed

_LARGEST = 1e100  # squares of anything larger could overflow
_DESCRIBED = 4  # with more columns than this, the remarks sum them up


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


@dataclass(frozen=True)
class Columns:
    inputs: Float64  # a text column gives one channel of 0 or 1 for each of its categories
    targets: Float64  # for a label, the number of each row's class
    known: Array  # False where a target was filled
    rows: slice  # of the table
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
    inputs, targets = choose_roles(table, request.inputs, request.target, request.label)
    used = list(dict.fromkeys([*targets, *inputs]))
    header = "with a header" if table.headers else "with no header"
    remarks = [
        f"Read {len(table.lines)} rows of {table.width} column(s) from {table.place_word} "
        f"{table.lines[0]}, {header}."
    ]
    values = np.empty((len(table.lines), len(used)), order="F")
    categories: dict[int, list[str]] = {}
    for column, at in zip(values.T, used, strict=True):
        if request.label if at in targets else table.is_text(at, request.missing):
            column[:], categories[at] = table.categories(at, request.missing, request.match_case)
        else:
            column[:] = table.numbers(at, request.missing)
    if (huge := (values > _LARGEST) | (values < -_LARGEST)).any():
        raise _refusal(table, used, huge, "has an infinite or huge value. Correct it.")
    if request.check_dates:
        remarks += check_order(table, used)

    gaps = np.isnan(values)
    rows = _rows_to_keep(table, used, gaps, request, remarks)
    known = np.count_nonzero(gaps[rows, : len({*targets})], axis=1) == 0
    if gaps[rows].any():
        latest = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(values))[:, None]))
        values = np.take_along_axis(values, latest, axis=0)
        remarks.append(
            f"Filled {gaps[rows].sum()} gap(s) with the value before. The {(~known).sum()} "
            "row(s) where a target was filled are neither trained on nor scored."
        )
    kept = dict(zip(used, values[rows].T, strict=True))
    channels = [
        kept[at][:, None] == np.arange(len(categories[at])) if at in categories else kept[at]
        for at in inputs
    ]
    return Columns(
        inputs=_stacked(channels),
        targets=_stacked([kept[at] for at in targets]),
        known=known,
        rows=rows,
        dates=None if table.dates is None else table.dates[rows],
        input_names=[table.names[at] or f"column {at + 1}" for at in inputs],
        target_names=[table.names[at] or f"column {at + 1}" for at in targets],
        categories=[categories.get(at, []) for at in inputs],
        classes=categories.get(targets[0], []),
        input_places=inputs,
        target_places=targets,
        remarks=remarks + _describe(table, kept, categories, inputs, targets),
    )


def _stacked(columns: list[Array]) -> Float64:
    """Column by column in memory, since the order of a sum decides its last bit."""
    return np.vstack([each.T for each in columns], dtype=np.float64).T


def _rows_to_keep(
    table: Table, used: list[int], gaps: Array, request: Request, remarks: list[str]
) -> slice:
    first, last = request.rows or (1, len(gaps))
    if last > len(gaps):
        raise InputError(f"{table.name}: It has {len(gaps)} rows, not {last}. Correct `rows`.")
    complete = np.flatnonzero(~gaps.any(axis=1))
    if not request.fill:  # else the rows asked for may start or end with a filled one
        complete = complete[(complete >= first - 1) & (complete < last)]
    if not len(complete) or complete[0] >= last or complete[-1] < first - 1:
        empty = [at for at, column in zip(used, gaps.T, strict=True) if column.all()]
        cause = f"There is no value in {listed(table, empty)}" if empty else ""
        cause = cause or "No row has a value in every column used"
        raise InputError(f"{table.name}: {cause}. Choose other columns.")
    rows = slice(max(int(complete[0]), first - 1), min(int(complete[-1]) + 1, last))
    if request.rows:
        remarks.append(f"Kept to rows {first} to {last}.")
    if rows != slice(first - 1, last):
        remarks.append(
            f"Trimmed gaps: {rows.start - first + 1} row(s) at the start, "
            f"{last - rows.stop} at the end."
        )
    if gaps[rows].any() and not request.fill:
        raise _refusal(
            table,
            used,
            gaps[rows],
            f"has a gap inside the series ({gaps[rows].any(axis=1).sum()} row(s) in all). Dropping "
            "rows would shift time: set `fill: previous`, or delete the line if it is no step.",
            rows.start,
        )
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
        f"{use}: {listed(table, group)}, {extent(group)}."
        for use, columns in uses.items()
        for group in ([columns] if len(columns) > _DESCRIBED else [[at] for at in columns])
    ]


def _refusal(
    table: Table, used: list[int], faults: Array, message: str, start: int = 0
) -> InputError:
    row, column = np.argwhere(faults)[0]
    return table.refusal(start + row, f"The {table.title(used[column])} {message}")
