"""Take a model's inputs from a table that it was not trained on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import InputError, quoted, suggestion
from ..files import File
from ..numerics.arrays import Array, Float64
from ..reading import Layout
from ..reading.table import LARGEST, TOO_LARGE, Table
from ..tasks.series.columns import Request, filled, refusal
from ..tasks.series.grouping import Groups, groups_of
from .description import Input, Reading
from .matching import find_columns, find_sequence_column


class Run(NamedTuple):
    """The inputs of one series in the table."""

    name: str
    rows: Array  # of the table, without those that have a gap at either end
    values: Float64  # (steps, channels)


class Inputs(NamedTuple):
    table: Table
    columns: list[int]  # of the table, one for each input
    runs: list[Run]
    sequences: Array | None  # the name of each row's sequence, if the table tells them apart


def read_inputs(file: File, reading: Reading) -> Inputs:
    """Read a model's inputs from a file.

    The file's layout is detected. If that fails, the layout of the training data is tried.
    """
    refusals = []
    for layout in dict.fromkeys([Layout(decimal=reading.layout.decimal), reading.layout, Layout()]):
        try:
            groups = _groups(file, layout, reading)
            columns = find_columns(groups.table, reading)
        except InputError as error:
            refusals.append(error)
        else:
            return _take(groups, columns, reading)
    raise refusals[0]


def _groups(file: File, layout: Layout, reading: Reading) -> Groups:
    groups = groups_of(file, layout, Request(), None)
    table = groups.table
    if groups.channels:  # whole sequences: drop the made-up names, and any label after them
        channels = replace(table, cells=table.cells.iloc[:, : groups.channels], headers=[])
        return replace(groups, table=channels)
    column = find_sequence_column(table, reading)
    return groups_of(file, layout, Request(), column) if column else groups


def _take(groups: Groups, columns: list[int], reading: Reading) -> Inputs:
    table, pairs = groups.table, zip(columns, reading.inputs, strict=True)
    values = np.column_stack([_values(table, at, column, reading) for at, column in pairs])
    if reading.check_dates:
        groups.check_order(columns)
    if (huge := np.abs(values) > LARGEST).any():
        raise refusal(table, columns, huge, TOO_LARGE)
    runs = [
        Run(name, *_steps(table, columns, rows, values[rows], reading))
        for name, rows in zip(groups.names, np.split(groups.rows, groups.firsts[1:]), strict=True)
    ]
    names = groups.names[groups.owners[np.argsort(groups.rows)]]
    return Inputs(table, columns, runs, None if groups.is_one_series else names)


def _steps(
    table: Table, columns: list[int], rows: Array, values: Float64, reading: Reading
) -> tuple[Array, Float64]:
    """Return one series' rows and values, without gaps and with categories one-hot encoded."""
    gaps, stride = np.isnan(values), reading.samples_per_input
    complete = np.flatnonzero(~gaps.any(axis=1))
    first, end = (int(complete[0]), int(complete[-1]) + 1) if len(complete) else (0, 0)
    start = first + -first % stride  # rounded up to a whole step, whose last row is read
    steps = slice(start + stride - 1, end, stride)
    if not len(rows[steps]):
        message = f"From here on, no step has a value in {table.titles(columns)}. Add some."
        raise table.refusal(rows[0], message)
    if not reading.fill and gaps[first:end].any():
        inside = replace(table, lines=table.lines[rows[first:end]])
        remedy = "Fill it in, or train the model with `fill: previous`."
        raise refusal(inside, columns, gaps[first:end], f"has a gap inside the series. {remedy}")
    channels = [
        own[:, None] == np.arange(len(column.categories)) if column.categories else own
        for own, column in zip(filled(values, steps, 0)[0].T, reading.inputs, strict=True)
    ]
    return rows[steps], np.column_stack(channels).astype(float)


def _values(table: Table, at: int, column: Input, reading: Reading) -> Float64:
    """Return a column as numbers, or as the model's numbers for its categories. A gap is NaN."""
    if not column.categories:
        return table.numbers(at, reading.missing)
    spell = str if reading.match_case else str.casefold
    known = [spell(name) for name in column.categories]
    codes, names = table.categories(at, reading.missing, bool(reading.match_case))
    values = np.full(len(codes), np.nan)
    for code, name in enumerate(names):
        if spell(name) not in known:
            raise table.refusal(
                int(np.argmax(codes == code)),
                f"The model has never seen {quoted(name)} in the {table.title(at)}. "
                + suggestion(name, column.categories),
            )
        values[codes == code] = known.index(spell(name))
    return values
