"""Hold computed results to a campaign's `expect` section."""

import functools
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from ..campaign.plan import Point, cell_name
from ..campaign.spec import Expectation
from .record import Record
from .selection import matches, swept_path
from .summary import geometric_mean, summarise


class Judgement(NamedTuple):
    """One figure against one expectation."""

    origin: str
    expectation: Expectation
    arm: str | None  # None if the expectation matched nothing
    row: int | None
    seed: int | None
    published: Decimal | None
    actual: float | str | None
    skipped: bool = False  # it needs cells that were not selected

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
        rule = self.expectation
        parts = [
            rule.windows is not None and f"windows {' '.join(map(str, rule.windows))}",
            rule.tolerance is not None and f"{self.published} ± {rule.tolerance:g}",
            rule.min is not None and f"at least {rule.min:g}",
            rule.max is not None and f"at most {rule.max:g}",
        ]
        return " and ".join(part for part in parts if part)

    def subject(self, record: Record) -> str:
        what = self.expectation.metric
        what = what if self.seed is not None else f"{self.expectation.of} of {what}"
        if self.arm is None:
            return what
        point: Point = {"row": "mean"} if self.row is None else record.rows[self.row]
        return f"{what} at {cell_name(self.arm, point, self.seed)}"


def judge(expectations: list[tuple[str, Expectation]], record: Record) -> list[Judgement]:
    """`record` may lack cells; figures that need those are marked as skipped."""
    figures = _Figures(record)
    judgements = []
    for origin, rule in expectations:
        figure = rule.reference if rule.value is None else rule.value
        for label, published in rule.values.items() if rule.values else [(None, figure)]:
            found = [
                Judgement(origin, rule, arm, row, seed, published, actual, skipped)
                for row in _rows(record, rule, label)
                for arm, seed, actual, skipped in figures.of(rule, row)
            ]
            judgements += found or [Judgement(origin, rule, None, None, None, published, None)]
    return judgements


def _rows(record: Record, rule: Expectation, label: str | None) -> list[int | None]:
    """`label` is a key of `values`: a value of the one swept setting that `at` leaves open."""
    if "mean" in (rule.at, label):
        return [None] if len(record.rows) > 1 and rule.at in ("mean", {}) else []
    assert isinstance(rule.at, dict)
    conditions = {swept_path(name, record.sweep) or "": value for name, value in rule.at.items()}
    free = [path for path in record.sweep if path not in conditions]
    if "" in conditions or (label is not None and len(free) != 1):
        return []
    conditions |= {} if label is None else {free[0]: label}
    return [at for at, row in enumerate(record.rows) if matches(conditions, row)]


class _Figures:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._cells = {(row, v.arm): v.cells for v in record.variants for row in v.rows}
        self._lines = functools.cache(
            lambda name: {(line.row, line.arm): line for line in summarise(record, name)}
        )

    def of(self, rule: Expectation, row: int | None) -> Iterator[tuple[str, int | None, Any, bool]]:
        """(arm, seed, figure, whether it was skipped) for all that the rule names in a row."""
        record, compares = self._record, rule.of in ("delta", "ratio")
        for arm in record.arms:
            if rule.arm not in (None, arm) or (compares and arm == record.baseline):
                continue
            if rule.of != "cell" and rule.windows is None:
                rows = range(len(record.rows)) if row is None else [row]
                needed = [(r, a) for r in rows for a in (arm, *[record.baseline] * compares)]
                skipped = any(len(self._cells[place]) < len(record.seeds) for place in needed)
                if rule.of == "geometric_mean":
                    yield arm, None, geometric_mean(record, rule.metric, rows, arm), skipped
                else:
                    yield arm, None, getattr(self._lines(rule.metric)[row, arm], rule.of), skipped
            elif row is not None:
                values = {cell.seed: cell.values for cell in self._cells[row, arm]}
                for seed in (seed for seed in record.seeds if rule.seed in (None, seed)):
                    yield arm, seed, values.get(seed, {}).get(rule.metric), seed not in values
