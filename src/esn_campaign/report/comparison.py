"""The table for one metric. Two arms go side by side if they fit, and else each has a line."""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..analysis import summary
from ..analysis.methods import listed
from ..analysis.record import Record
from ..analysis.settling import MOST_SEEDS
from ..analysis.summary import LEAST_REPLICATES, Line, grid, judged_by, summarise
from ..campaign.plan import value_text
from ..tasks.metrics import metric
from .document import Column, Table
from .numbers import NumberFormat

ONE_SEARCH = "They leave out the luck of the search; `per_seed: true` under `tune` adds it."
PAGE_WIDTH = 80

_CHAOTIC = (
    "*",
    "Chaotic: rounding grows to full size over the run, so another implementation would give "
    "other digits.",
)
_LOWER_BOUNDS = {
    "cut_off": ("†", "A lower bound: the search over delays reached its limit."),
    "still_valid": ("†", "A lower bound: some forecasts were still valid at their last step."),
}
_REASONS = {
    summary.OTHER_TARGETS: "No Δ and no verdict for {arms}: not scored on the same targets as "
    "{baseline}. Give the arms one task, with the same data and rows.",
    summary.MISSING: "No Δ for {arms} where a seed has no value.",
    summary.FEW_ROWS: "No verdict for {arms} where the test rows are too few to show their luck.",
    summary.IDENTICAL: "No verdict for {arms} where every seed gives the result of {baseline}.",
    summary.NO_SPREAD: "No verdict for {arms} where Δ is the same for every seed, since the seeds "
    "are then no replicates.",
}


class _Field(NamedTuple):
    column: Column
    text: Callable[[Line], str]


def _half_width(line: Line) -> float | None:
    return None if line.high is None or line.low is None else (line.high - line.low) / 2


def _seeds_note(least: float, most: float) -> str:
    if math.isinf(least):
        return f"Even {MOST_SEEDS:,} seeds would not settle what is inconclusive, if Δ holds."
    top = f"over {MOST_SEEDS:,}" if math.isinf(most) else f"{most:.0f}"
    count = top if least == most else f"{least:.0f} to {top}"
    return f"About {count} seeds would settle what is inconclusive, if Δ holds."


def comparison_table(record: Record, name: str) -> Table:
    comparison = _Comparison(record, name)
    if len(record.arms) == 2 and (table := comparison.side_by_side()):
        return table
    return comparison.arm_by_arm()


class _Comparison:
    def __init__(self, record: Record, name: str) -> None:
        self._record, self._name, self._metric = record, name, metric(name)
        self._lines = summarise(record, name)
        self._judge = judged_by(record, name)
        self._has_verdicts = summary.has_enough_replicates(record) and len(record.arms) > 1
        self._failed = {(r, v.arm) for v, cell in record.cells() if not cell.ok for r in v.rows}
        marks = {"chaotic": _CHAOTIC}  # a cell is marked if its value of this name is above 0
        if flag := self._metric.lower_bound_if:
            marks[flag] = _LOWER_BOUNDS[re.sub(r"_\d+$", "", flag)]
        measured = np.isfinite(grid(record, name))
        self._marked = {
            mark: np.count_nonzero((grid(record, flag) > 0) & measured, axis=2)
            for flag, mark in marks.items()
        }
        means = [line.mean for line in self._lines]
        usual = NumberFormat.of(name, means)
        self._means = usual.fitting(means)
        spreads = [each for n in self._lines for each in (n.std, n.delta, _half_width(n))]
        self._spreads = usual.fitting(spreads, digits=2)

    def side_by_side(self) -> Table | None:
        record = self._record
        other = next(arm for arm in record.arms if arm != record.baseline)
        pairs = [
            {line.arm: line for line in pair}
            for pair in zip(self._lines[::2], self._lines[1::2], strict=True)
        ]
        fields = [
            *((other, each) for each in self._sweep_fields()),
            *((arm, _Field(Column(arm), self._mean)) for arm in record.arms),
            *((other, each) for each in self._delta_fields(f"{other}/{record.baseline}")),
            *((arm, _Field(Column(f"std {arm}"), self._std)) for arm in record.arms),
            *((other, each) for each in self._closing_fields()),
        ]
        rows = [[each.text(pair[arm]) for arm, each in fields] for pair in pairs]
        table = self._table([each for _, each in fields], rows, 1, other)
        return table if table.width() <= PAGE_WIDTH else None

    def arm_by_arm(self) -> Table:
        several = len(self._record.arms) > 1
        fields = [
            *self._sweep_fields(),
            *([_Field(Column("arm", False), lambda line: line.arm)] if several else []),
            _Field(Column("mean"), self._mean),
            _Field(Column("std"), self._std),
            *(self._delta_fields("ratio") if several else []),
            *self._closing_fields(),
        ]
        rows = [[each.text(line) for each in fields] for line in self._lines]
        return self._table(fields, rows, len(self._record.arms), "arm")

    def _table(
        self, fields: list[_Field], rows: list[list[str]], per_row: int, other: str
    ) -> Table:
        body = len(self._record.rows) * per_row
        title = self._metric.label + (
            f" ({self._metric.better} is better)" if self._metric.better else ""
        )
        columns = [each.column for each in fields]
        return Table(title, columns, rows[:body], rows[body:], list(self._notes(other)))

    def _sweep_fields(self) -> Iterator[_Field]:
        rows = self._record.rows
        for at, (path, label) in enumerate(self._record.sweep.items()):

            def text(line: Line, path: str = path, first: bool = at == 0) -> str:
                if line.row is None:
                    return "mean" if first else ""
                return value_text(rows[line.row][path])

            yield _Field(Column(label, not all(isinstance(r[path], str) for r in rows)), text)

    def _delta_fields(self, ratio_heading: str) -> Iterator[_Field]:
        yield _Field(Column("Δ"), lambda line: self._spreads.text(line.delta, "+"))
        if self._has_verdicts and self._judge == self._name:
            yield _Field(Column("± 95%"), lambda line: self._spreads.text(_half_width(line)))
        if self._metric.ratio:
            ratios = NumberFormat(2).fitting((line.ratio for line in self._lines), digits=2)
            yield _Field(Column(ratio_heading), lambda line: ratios.text(line.ratio))

    def _closing_fields(self) -> Iterator[_Field]:
        if self._has_verdicts:
            yield _Field(Column("verdict", False), lambda line: line.verdict or "")

    def _std(self, line: Line) -> str:
        return self._spreads.text(line.std)

    def _mean(self, line: Line) -> str:
        rows = range(len(self._record.rows)) if line.row is None else [line.row]
        if line.mean is None:
            return "failed" if any((row, line.arm) in self._failed for row in rows) else ""
        # Only single rows are marked, so that a mark always points at its cells.
        arm = self._record.arms.index(line.arm)
        marks = [
            m for (m, _), on in self._marked.items() if line.row is not None and on[line.row, arm]
        ]
        return "".join(marks) + self._means.text(line.mean)

    def _notes(self, other: str) -> Iterator[str]:
        record, seeds = self._record, len(self._record.seeds)
        several = len(record.arms) > 1
        sentences = [f"Δ = {other} − {record.baseline}."] if several else []
        if seeds == 1:
            sentences.append("One seed, so no std.")
        else:
            varied = f"the {listed(record.varied)}" if record.varied else "nothing"
            fixed = "only " if len(record.varied) == 1 else ""
            sentences.append(f"Mean and std over {seeds} seeds, which vary {fixed}{varied}.")
        if several and not self._has_verdicts:
            sentences.append(f"No verdict from fewer than {LEAST_REPLICATES} replicates.")
        elif several and self._judge != self._name:
            sentences = [f"This repeats {metric(self._judge).label}, and has its verdict."]
        elif several:
            sentences.append("Intervals are paired, and hold jointly over the table.")
            if np.isfinite(summary.effects_grid(record, self._name)).any():
                sentences.append("They cover the luck of the test period too.")
            if any(variant.tuning for variant in record.variants):
                sentences.append(ONE_SEARCH)
            if self._name in record.margin:
                sentences.append(f"Equivalent means within ±{record.margin[self._name]:g}.")
            elif share := record.margin_at(self._name, 1):
                sentences.append(f"Equivalent means within {100 * share:g}% of {record.baseline}.")
        yield " ".join(sentences)
        if needs := [line.seeds_needed for line in self._lines if line.seeds_needed]:
            yield _seeds_note(min(needs), max(needs))
        for reason, note in _REASONS.items():
            if arms := {line.arm: None for line in self._lines if line.reason == reason}:
                yield note.format(arms=listed(arms), baseline=record.baseline)
        yield from (" ".join(mark) for mark, on in self._marked.items() if np.any(on))
