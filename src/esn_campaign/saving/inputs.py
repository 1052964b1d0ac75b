"""Take a model's inputs from a table that it was not trained on."""

import unicodedata
from typing import NamedTuple

import numpy as np

from ..errors import InputError, quoted, suggestion
from ..files import File
from ..numerics.arrays import Array, Float64
from ..reading import Layout, read_table
from ..reading.dates import date_columns
from ..reading.order import check_order, refuse_summaries, tells_time
from ..reading.table import Table
from ..settings import fold
from ..tasks.series.roles import listed
from .description import Input, Reading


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
            columns = _find_columns(table, reading)
        except InputError as error:
            refusals.append(error)
        else:
            return _take(table, columns, reading)
    raise refusals[0]


def from_table(table: Table, reading: Reading) -> Inputs:
    return _take(table, _find_columns(table, reading), reading)


def _find_columns(table: Table, reading: Reading) -> list[int]:
    names, positions = [c.name for c in reading.inputs], [c.position for c in reading.inputs]
    as_trained = table.width == reading.width
    if as_trained and [table.names[at] for at in positions] == names:
        return positions
    matches = [_named(table, name) for name in names]
    if all(len(found) == 1 for found in matches):
        return [found[0] for found in matches]
    if table.headers and (reading.named or any(matches)):
        name, found = next(pair for pair in zip(names, matches, strict=True) if len(pair[1]) != 1)
        if found:
            raise InputError(f"{table.name} has {len(found)} columns {quoted(name)}. Keep one.")
        raise InputError(
            f"{table.name} has no column {quoted(name)}, which the model needs. "
            f"It has {listed(table, range(table.width))}. Add the column, or correct its name."
        )
    # Without names on both sides, only the columns' places are left to go by.
    dates = date_columns(table)
    if as_trained and not {*dates} & {*positions}:
        return positions
    left = [at for at in table.filled_columns() if at not in dates]
    if len(left) > len(names):
        left = [at for at in left if not (table.names[at] and tells_time(table, at))]
    if len(left) == len(names):
        return left
    raise InputError(
        f"{table.name} has {len(left)} column(s) of data, and the model needs {len(names)}: "
        f"{', '.join(names[:30])}. Give just those, in this order or under these names."
    )


def _named(table: Table, name: str) -> list[int]:
    def plain(text: str) -> str:
        return str(fold(unicodedata.normalize("NFKC", text)))

    exact = [at for at, each in enumerate(table.names) if each == name]
    return exact or [at for at, each in enumerate(table.names) if plain(each) == plain(name)]


def _take(table: Table, columns: list[int], reading: Reading) -> Inputs:
    refuse_summaries(table)
    pairs = list(zip(columns, reading.inputs, strict=True))
    values = np.column_stack([_values(table, at, column, reading) for at, column in pairs])
    if reading.check_dates:
        check_order(table, columns)
    _refuse_any(table, columns, np.isinf(values), "has an infinite value. Correct it.")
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
