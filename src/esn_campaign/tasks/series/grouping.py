"""Which rows of a table belong to which sequence, and what its columns are for."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...errors import Problem, SettingsError, quoted
from ...files import File
from ...numerics.arrays import Array, Float64
from ...reading import Layout, read_table
from ...reading.dates import date_columns
from ...reading.order import check_order, refuse_summaries, tells_time
from ...reading.sequences import Stacked, read_stacked
from ...reading.table import Table
from ...reading.time_columns import is_ambiguous_name, is_clock_name
from .columns import Request
from .roles import Roles, choose_roles, find_one, only_one

_SAMPLED_SEQUENCES = 5


@dataclass(frozen=True)
class Groups:
    """A table's rows, grouped into sequences."""

    table: Table
    rows: Array  # the table's rows, sorted by sequence
    owners: Array  # the number of the sequence that each of those rows belongs to
    names: Array
    column: int | None = None  # the column that names the sequences, if there is one
    channels: int = 0  # in a file of whole sequences, how many of the first columns are channels

    @property
    def is_one_series(self) -> bool:
        return self.column is None and not self.channels

    @cached_property
    def firsts(self) -> Array:
        """The position in `rows` at which each sequence starts."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    def is_constant(self, values: Float64) -> Array:
        """For each sequence, whether every column is constant within it. Gaps are ignored."""
        low, high = (each.reduceat(values, self.firsts) for each in (np.fmin, np.fmax))
        return np.asarray(~(low < high).any(axis=1))

    def roles(self, request: Request) -> Roles:
        """Choose the input and target columns.

        If each sequence has one class or value, the inputs are all measurements by default.
        """
        table, label, target = self.table, request.label, request.target
        if self.is_one_series:
            return choose_roles(table, request.inputs, target, label)
        if self.channels and not (label or target):
            beside = table.names[self.channels :]
            if beside == ["label"]:
                label = "label"
            else:
                target = tuple(beside) or ("*",)
        targets = [find_one(table, label, "label")] if label else table.find_all(target, "target")
        targets = targets or only_one(table, self._measurements(request, []), "target")
        inputs = table.find_all(request.inputs, "inputs")
        if label and targets[0] in inputs:
            raise SettingsError(Problem(("inputs",), "The label cannot be an input. Remove it."))
        if self.column in inputs:
            message = "The column that names the sequences cannot be an input. Remove it."
            raise SettingsError(Problem(("inputs",), message))
        if not inputs and (label or not any(self._varies(at, request) for at in targets)):
            measured = self._measurements(request, targets)
            inputs = measured or only_one(table, measured, "inputs")
        return Roles(inputs or targets, targets, bool(label))

    def check_order(self, used: Collection[int]) -> list[str]:
        """Refuse rows that are out of order, and return any remarks on their dates."""
        if self.is_one_series:
            return check_order(self.table, used)
        self._check_each_sequence(used)
        return []

    def _check_each_sequence(self, used: Collection[int]) -> None:
        """Refuse a sequence in which time does not run forwards."""
        table = self.table
        times = None if self.channels else table.dates
        if times is None and not self.channels:
            unused = [at for at in range(table.width) if at not in (*used, self.column)]
            numeric = [at for at in unused if table.is_numeric(at)]
            clocks = [at for at in numeric if is_clock_name(table.names[at])] or [
                at
                for at in numeric
                if is_ambiguous_name(table.names[at]) and self._counts_steps(at)
            ]
            times = table.numbers(clocks[0]) if len(clocks) == 1 else None
        if times is None:
            return
        times, same = times[self.rows], np.diff(self.owners) == 0
        if (times[1:] == times[:-1])[same].all():  # each sequence has just one time
            return
        if (wrong := (times[1:] <= times[:-1]) & same).any():
            step = wrong.argmax() + 1
            raise table.refusal(
                self.rows[step],
                f"Time repeats or runs backwards in the sequence "
                f"{quoted(self.names[self.owners[step]])}. Sort its rows by time, with each once, "
                "or set `check_dates: false`.",
            )

    def _counts_steps(self, at: int) -> bool:
        """Whether a column, once sorted within each sequence, mostly rises in equal steps."""
        values = self.table.numbers(at)[self.rows]
        rises = np.diff(values[np.lexsort((values, self.owners))])[np.diff(self.owners) == 0]
        return len(rises) > 0 and np.isclose(rises, np.median(rises), rtol=1e-3).mean() > 0.9

    def _varies(self, at: int, request: Request) -> bool:
        return not self.is_constant(self.table.numbers(at, request.missing)[self.rows, None]).all()

    def _measurements(self, request: Request, taken: list[int]) -> list[int]:
        """Return the numeric columns that vary within a sequence, and are not times or counters."""
        table = self.table
        if self.channels:
            return [at for at in range(self.channels) if at not in taken]
        longest = np.argsort(-np.bincount(self.owners), kind="stable")[:_SAMPLED_SEQUENCES]
        samples = [
            replace(table, cells=table.cells.iloc[rows], lines=table.lines[rows])
            for rows in (self.rows[self.owners == each] for each in longest)
        ]
        excluded = {*taken, self.column, *date_columns(table)}
        return [
            at
            for at in range(table.width)
            if at not in excluded and not table.is_text(at, request.missing)
            if self._varies(at, request) and not all(tells_time(each, at) for each in samples)
        ]


def stacked_in(file: File, layout: Layout, request: Request) -> Stacked | None:
    answers = (request.label,) if request.label else request.target
    return file.parsed(read_stacked, layout.key, answers)


def groups_of(file: File, layout: Layout, request: Request, sequence: str | None) -> Groups:
    """Read a file, and group its rows by the column `sequence` or by the file's own format."""
    if stacked := stacked_in(file, layout, request):
        if sequence:
            message = f"{file.name} keeps its sequences apart already. Remove this."
            raise SettingsError(Problem(("sequence",), message))
        table, lengths, channels = stacked
        owners = np.repeat(np.arange(len(lengths)), lengths)
        numbers = (np.arange(len(lengths)) + 1).astype(str)
        return Groups(table, np.arange(len(owners)), owners, numbers, channels=channels)
    table = read_table(file, layout)
    refuse_summaries(table)
    if not sequence:
        rows = np.arange(len(table.lines))
        return Groups(table, rows, np.zeros_like(rows), np.array([file.name]))
    table, column = table.without_empty_rows(), find_one(table, sequence, "sequence")
    cells = table.cells[column]
    if (empty := (cells.isna() | (cells == "")).to_numpy()).any():
        row = int(empty.argmax())
        raise table.refusal(row, f"The {table.title(column)} is empty. Name each row's sequence.")
    owners, found = pd.factorize(cells)
    rows = np.argsort(owners, kind="stable")
    names = np.array([str(name).removesuffix(".0") for name in found], object)
    return Groups(table, rows, owners[rows], names, column)
