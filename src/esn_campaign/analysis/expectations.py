"""Compare computed results with a campaign's `expect` section."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from ..campaign.plan import OVERALL, Point, cell_name
from ..campaign.spec import Expectation
from .record import Record
from .selection import matches, swept_path
from .suite import Comparison, compare_tasks
from .summary import geometric_mean, summarise


class Judgement(NamedTuple):
    """One computed figure, and the expectation that it is compared with."""

    origin: str  # the file and line of the expectation
    expectation: Expectation
    arm: str | None  # None if the expectation matched nothing
    row: int | None
    seed: int | None
    published: Decimal | None
    actual: float | str | None
    skipped: bool = False  # it needs cells that were not selected
    place: Point | None = None  # stands in for the row, in a suite's overall comparison

    @property
    def holds(self) -> bool:
        rule, actual = self.expectation, self.actual
        if rule.windows is not None:
            return actual == " ".join(map(str, sorted(rule.windows)))
        if not isinstance(actual, int | float):
            return False
        near = rule.tolerance is None or abs(actual - float(self.published or 0)) <= rule.tolerance
        return (
            near
            and (rule.min is None or actual >= rule.min)
            and (rule.max is None or actual <= rule.max)
        )

    @property
    def requirement(self) -> str:
        rule, parts = self.expectation, []
        if rule.windows is not None:
            parts.append(f"windows {' '.join(map(str, rule.windows))}")
        if rule.tolerance is not None:
            parts.append(f"{self.published} ± {rule.tolerance:g}")
        if rule.min is not None:
            parts.append(f"at least {rule.min:g}")
        if rule.max is not None:
            parts.append(f"at most {rule.max:g}")
        return " and ".join(parts)

    def subject(self, record: Record) -> str:
        """Name the figure, for a message."""
        name, of = self.expectation.metric, self.expectation.of
        what = f"{of} of {name}" if name and self.seed is None else name or of
        if self.arm is None:
            return what
        point: Point = {"row": "mean"} if self.row is None else record.rows[self.row]
        return f"{what} at {cell_name(self.arm, self.place or point, self.seed)}"


def judge(expectations: list[tuple[str, Expectation]], record: Record) -> list[Judgement]:
    """Judge every figure that the expectations name.

    If `record` lacks some cells, the figures that need them are marked as skipped.
    """
    figures = _Figures(record)
    judgements = []
    for origin, rule in expectations:
        figure = rule.reference if rule.value is None else rule.value
        for label, published in rule.values.items() if rule.values else [(None, figure)]:
            found = [
                Judgement(origin, own, arm, row, seed, published, actual, skipped)
                for row in _rows(record, rule, label)
                for own in figures.for_row(rule, row)
                for arm, seed, actual, skipped in figures.of(own, row)
            ]
            found += [
                Judgement(origin, rule, each.arm, None, None, published, each.ratio, skipped, place)
                for each, place, skipped in figures.overall(rule, label)
            ]
            judgements += found or [Judgement(origin, rule, None, None, None, published, None)]
    return judgements


def _rows(record: Record, rule: Expectation, label: str | None) -> list[int | None]:
    """Return the rows of the tables that a rule is about. None stands for the row of means."""
    if "mean" in (rule.at, label):
        has_mean = len(record.rows) > 1 and not record.suite
        return [None] if has_mean and rule.at in ("mean", {}) else []
    conditions = _conditions(record, rule, label)
    return [
        at
        for at, row in enumerate(record.rows)
        if conditions is not None and matches(conditions, row)
    ]


def _conditions(record: Record, rule: Expectation, label: str | None) -> dict[str, str] | None:
    """Return the swept values that a row must have, or None if no row can match.

    `label` is a key of the rule's `values`. It is a value of the one swept setting that `at` leaves
    open.
    """
    at = rule.at
    if not isinstance(at, dict):
        at = {record.suite.axis if record.suite else "": at}
    conditions = {swept_path(name, record.sweep) or "": value for name, value in at.items()}
    free = [path for path in record.sweep if path not in conditions]
    if "" in conditions or (label is not None and len(free) != 1):
        return None
    return conditions if label is None else conditions | {free[0]: label}


class _Figures:
    """Looks up the figures of a record that expectations name."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._cells = {(row, v.arm): v.cells for v in record.variants for row in v.rows}
        self._lines = functools.cache(
            lambda name: {(line.row, line.arm): line for line in summarise(record, name)}
        )

    @functools.cached_property
    def _overall(self) -> list[Comparison]:
        return compare_tasks(self._record) if self._record.suite else []

    def for_row(self, rule: Expectation, row: int | None) -> Iterator[Expectation]:
        """Yield the rule as it applies to a row, or nothing if it does not apply.

        In a suite, a rule applies to the tasks that have its metric. A rule that names no metric
        applies to each task's main one.
        """
        record = self._record
        if not record.suite or row is None:
            yield rule
            return
        main = record.suite.metrics[row]
        cells = [cell for arm in record.arms for cell in self._cells[row, arm] if cell.ok]
        if rule.metric in (None, main):
            yield rule.model_copy(update={"metric": main})
        elif not cells or any(rule.metric in cell.values for cell in cells):
            yield rule

    def overall(
        self, rule: Expectation, label: str | None
    ) -> Iterator[tuple[Comparison, Point, bool]]:
        """Yield each overall ratio that the rule names, its place, and whether it was skipped.

        A ratio that leaves out a task is given no value.
        """
        suite, conditions = self._record.suite, _conditions(self._record, rule, label) or {}
        if not suite or rule.of != "ratio" or conditions.get(suite.axis) != OVERALL:
            return
        for whole in self._overall:
            place = {suite.axis: OVERALL, **whole.point}
            if rule.arm in (None, whole.arm) and matches(conditions, place):
                rows = [part.row for part in whole.parts if part.row is not None]
                skipped = self._lacks_cells(rows, [whole.arm, self._record.baseline])
                complete = all(part.log_ratio for part in whole.parts)
                yield whole if complete else replace(whole, log_ratio=None), place, skipped

    def _lacks_cells(self, rows: Sequence[int], arms: list[str]) -> bool:
        seeds = len(self._record.seeds)
        return any(len(self._cells[row, arm]) < seeds for row in rows for arm in arms)

    def _statistic(self, rule: Expectation, row: int | None, arm: str) -> Any:
        """Return the statistic that the rule names. A main metric's ratio is the suite table's."""
        suite = self._record.suite
        if suite and row is not None and rule.of == "ratio" and rule.metric == suite.metrics[row]:
            parts = (each for whole in self._overall for each in whole.parts)
            return next(each.ratio for each in parts if (each.row, each.arm) == (row, arm))
        return getattr(self._lines(rule.metric)[row, arm], rule.of)

    def of(self, rule: Expectation, row: int | None) -> Iterator[tuple[str, int | None, Any, bool]]:
        """Yield (arm, seed, figure, whether it was skipped) for the rule's figures in a row."""
        record, compares = self._record, rule.of in ("delta", "ratio")
        assert rule.metric
        for arm in record.arms:
            if rule.arm not in (None, arm) or (compares and arm == record.baseline):
                continue
            if rule.of != "cell" and rule.windows is None:
                rows = range(len(record.rows)) if row is None else [row]
                skipped = self._lacks_cells(rows, [arm, record.baseline] if compares else [arm])
                if rule.of == "geometric_mean":
                    yield arm, None, geometric_mean(record, rule.metric, rows, arm), skipped
                else:
                    yield arm, None, self._statistic(rule, row, arm), skipped
            elif row is not None:
                values = {cell.seed: cell.values for cell in self._cells[row, arm]}
                for seed in (seed for seed in record.seeds if rule.seed in (None, seed)):
                    yield arm, seed, values.get(seed, {}).get(rule.metric), seed not in values
