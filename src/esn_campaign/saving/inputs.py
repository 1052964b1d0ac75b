"""Take a model's inputs from a table that it was not trained on."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError, quoted, suggestion
from ..files import File
from ..numerics.arrays import Array, Float64
from ..reading import Layout, read_table
from ..reading.order import check_order, refuse_summaries
from ..reading.table import Table
from ..tasks.series.roles import listed
from .description import Input, Reading
from .matching import find_columns


class Inputs(NamedTuple):
    table: Table
    columns: list[int]  # of the table, one for each input
    rows: slice  # all but those with a gap at either end
    values: Float64  # (rows, channels)


def from_file(file: File, reading: Reading) -> Inputs:
    """The file need not be laid out as the training data was, but it may be."""
    refusals = []
    for layout in dict.fromkeys([Layout(decimal=reading.layout.decimal), reading.layout, Layout()]):
        try:
            table = read_table(file, layout)
            columns = find_columns(table, reading)
        except InputError as error:
            refusals.append(error)
        else:
            return _take(table, columns, reading)
    raise refusals[0]


def from_table(table: Table, reading: Reading) -> Inputs:
    return _take(table, find_columns(table, reading), reading)


def _take(table: Table, columns: list[int], reading: Reading) -> Inputs:
    refuse_summaries(table)
    pairs = list(zip(columns, reading.inputs, strict=True))
    values = np.column_stack([_values(table, at, column, reading) for at, column in pairs])
    if reading.check_dates:
        check_order(table, columns)
    _refuse_any(table, columns, np.abs(values) > 1e100, "has a huge value. Correct it.")
    gaps = np.isnan(values)
    complete = np.flatnonzero(~gaps.any(axis=1))
    if not len(complete):
        raise InputError(f"{table.name}: No row has a value in {listed(table, columns)}. Add some.")
    rows = slice(int(complete[0]), len(values) if reading.fill else int(complete[-1]) + 1)
    gaps[: rows.start] = gaps[rows.stop :] = False
    if not reading.fill:
        remedy = "Fill it in, or train the model with `fill: previous`."
        _refuse_any(table, columns, gaps, f"has a gap inside the series. {remedy}")
    if gaps.any():
        latest = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(values))[:, None]))
        values = np.take_along_axis(values, latest, axis=0)
    channels = [
        own[:, None] == np.arange(len(column.categories)) if column.categories else own
        for own, column in zip(values[rows].T, reading.inputs, strict=True)
    ]
    return Inputs(table, columns, rows, np.column_stack(channels).astype(float))


def _values(table: Table, at: int, column: Input, reading: Reading) -> Float64:
    """Numbers, or the number that the model has for each row's category. A gap is NaN."""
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


def _refuse_any(table: Table, columns: list[int], faults: Array, message: str) -> None:
    if faults.any():
        row, column = np.argwhere(faults)[0]
        raise table.refusal(row, f"The {table.title(columns[column])} {message}")
