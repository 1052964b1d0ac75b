"""Read the input that was played into a device, as one value for each step."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import Field

from ...errors import InputError, Problem, SettingsError
from ...files import File, Files
from ...numerics.arrays import Float64
from ...reading import read_table
from ...reading.table_file import Name, TableFile
from ...settings import Whole

if TYPE_CHECKING:
    from ...reading.table import Table

_MIN_JUMPS = 20  # fewer could be evenly spaced by chance
# The share of the input's variance that may lie within the groups of rows that hold one value.
_NOISE_IF_FOUND, _NOISE_IF_STATED = 0.05, 0.25


class Played(NamedTuple):
    values: Float64
    rows: range  # the first row of the table in each step
    column: int
    remarks: list[str]


class InputFile(TableFile):
    """The table with the input that a device was given."""

    column: Name | None = Field(None, description="The input's column, by name or number.")
    samples_per_input: Whole | None = Field(
        None, ge=1, description="The rows for which each input value is held; else found."
    )

    def read(self, files: Files) -> Played:
        try:
            return files[self.path].parsed(_read, self)
        except SettingsError as error:
            raise SettingsError(*(each.under("input") for each in error.problems)) from None

    def describe(self) -> str:
        column = f"column {self.column} of " if self.column else ""
        rows = f", rows {self.rows[0]} to {self.rows[1]}" if self.rows else ""
        return f"the input is {column}{self.path}{rows}, scaled by its range before the test rows"


def _read(file: File, source: InputFile) -> Played:
    from ...reading.order import check_order, refuse_summaries
    from ...reading.table import LARGEST, TOO_LARGE

    table = read_table(file, source.layout())
    refuse_summaries(table)
    at = _only_column(table, source.column)
    remarks = check_order(table, [at]) if source.check_dates else []
    column = table.numbers(at, source.missing)
    first, last = source.rows or (1, len(column))
    if last > len(column):
        raise InputError(f"{table.name}: It has {len(column)} rows, not {last}. Correct `rows`.")
    present = first - 1 + np.flatnonzero(~np.isnan(column[first - 1 : last]))
    if len(present) < 2:
        message = f"The {table.title(at)} of {table.name} has no values. Choose another."
        raise SettingsError(Problem(("column",), message))
    if (huge := np.abs(column[present]) > LARGEST).any():
        raise table.refusal(present[huge.argmax()], f"The {table.title(at)} {TOO_LARGE}")

    start, spacing = int(present[0]), np.diff(present)
    usual = int(np.median(spacing))
    if (spacing != usual).any():
        odd = np.argmax(spacing != usual)
        raise table.refusal(
            present[odd] + min(usual, spacing[odd]),
            f"The {table.title(at)} has a gap, so what the device was given there is not known. "
            "Correct it, or set `rows` to a stretch without gaps.",
        )
    if usual > 1:  # the input is written in the first row of its step only
        rows = range(start, min(int(present[-1]), last - usual) + 1, usual)
        values = column[rows.start : rows.stop : usual]
        if source.samples_per_input not in (None, usual):
            message = f"{table.name} has an input in one row of every {usual}. Remove this."
            raise SettingsError(Problem(("samples_per_input",), message))
    else:
        values, skipped, held = _steps_of(column[present], source.samples_per_input)
        rows = range(start + skipped, start + skipped + held * len(values), held)
    each = f", each held for {rows.step} rows" if rows.step > 1 else ""
    found = (
        f"Input: {table.title(at)}, {len(values)} values from {values.min():g} to "
        f"{values.max():g}{each}, starting on {table.place_word} {table.lines[rows.start]}."
    )
    return Played(values, rows, at, [found, *remarks])


def _only_column(table: "Table", name: str | None) -> int:
    found = table.filled_columns() if name is None else table.find(name, "column")
    if len(found) > 1:
        some = ", ".join(map(table.title, found[:3]))
        message = f"{table.name} has {len(found)} columns to choose from, such as {some}. Name one."
        raise SettingsError(Problem(("column",), message))
    return found[0]


def _steps_of(column: Float64, stated: int | None) -> tuple[Float64, int, int]:
    """Find the steps in a column whose values may each be held for several rows.

    Returns each step's value, the number of rows before the first whole step, and the number of
    rows in a step.
    """
    changes = np.abs(np.diff(column, prepend=column[0]))
    jumps = np.flatnonzero(changes > column.std())
    held = stated or (int(np.gcd.reduce(np.diff(jumps))) if len(jumps) >= _MIN_JUMPS else 1)
    if 1 < held <= len(column) // 2:
        # A recording may begin in the middle of a step. Steps begin where the input changes most.
        skipped = int(np.bincount(np.arange(len(column)) % held, changes**2).argmax())
        groups = column[skipped:][: (len(column) - skipped) // held * held].reshape(-1, held)
        allowed_noise = _NOISE_IF_STATED if stated else _NOISE_IF_FOUND
        if groups.var(axis=1).mean() <= allowed_noise * column.var():
            return np.median(groups, axis=1), skipped, held
    if stated and stated > 1:
        message = (
            f"The input does not keep its value for {stated} rows at a time. Correct this, or "
            "name the column that holds the input before any mask was applied."
        )
        raise SettingsError(Problem(("samples_per_input",), message))
    return column, 0, 1
