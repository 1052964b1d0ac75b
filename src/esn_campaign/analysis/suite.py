"""Judge each arm on each task of a suite, and on all of them together."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..campaign.plan import OVERALL, Point, value_text
from ..numerics.arrays import Float64
from ..tasks.metrics import metric
from . import summary
from .ratios import LogRatio
from .record import Record
from .settling import seeds_to_settle

SHARES_RIGHT = ("accuracy", "balanced_accuracy")
"""These are compared by their errors: from 98% to 99% right is half as many."""

_DECISIVE = ("better", "worse")
_LARGEST_LOG = 700  # of a number that a float can hold


@dataclass
class Comparison:
    """One arm against the baseline, on one task or overall, at one point of any other sweep."""

    task: str
    point: Point
    arm: str
    row: int | None = None  # None for the overall comparison
    log_ratio: LogRatio | None = None  # above 0 if the arm is better
    margin: float | None = None  # of the log ratio
    reason: str | None = None  # why there is no verdict
    has_zero: bool = False  # one of the two means is 0, so the ratio is only a bound
    is_capped: bool = False  # a score is only a lower bound
    low: float | None = None
    high: float | None = None
    verdict: str | None = None
    seeds_needed: float | None = None
    parts: list["Comparison"] = field(default_factory=list)  # the tasks of an overall comparison
    without: "Comparison | None" = None  # the rest, if it rests on the task that this is named for

    @property
    def ratio(self) -> float | None:
        return math.exp(self.log_ratio.value) if self.log_ratio else None

    def counts(self) -> tuple[int, int, int] | None:
        """Wins, ties and losses among the parts. A task that could not be judged is in none."""
        words = [part.verdict or part.reason for part in self.parts]
        ties = sum(word in ("equivalent", "inconclusive", summary.IDENTICAL) for word in words)
        if not words or summary.FEW_REPLICATES in words:
            return None
        return words.count("better"), ties, words.count("worse")


def task_of(record: Record, row: int) -> tuple[str, Point]:
    """A row's task, and the rest of its point."""
    assert record.suite
    point = dict(record.rows[row])
    return value_text(point.pop(record.suite.axis)), point


def main_scores(record: Record) -> Float64:
    """[row, arm, seed]: each task's main metric."""
    assert record.suite
    grids = {name: summary.grid(record, name) for name in set(record.suite.metrics)}
    return np.array([grids[name][row] for row, name in enumerate(record.suite.metrics)])


def capped(record: Record) -> set[tuple[int, str]]:
    """The rows and arms where some seed's main score is only a lower bound."""
    assert record.suite
    flags = [metric(name).lower_bound_if or "" for name in record.suite.metrics]
    cells = ((row, v.arm, cell) for v, cell in record.cells() for row in v.rows)
    return {(row, arm) for row, arm, cell in cells if cell.values.get(flags[row])}


def compare_tasks(record: Record) -> list[Comparison]:
    """The overall comparisons, each with its tasks as `parts`. All intervals hold jointly."""
    groups: dict[tuple[object, ...], list[Comparison]] = {}
    for each in _by_task(record):
        groups.setdefault((*each.point.values(), each.arm), []).append(each)
    overall = [_together(OVERALL, parts) for parts in groups.values()]
    judged = [each for whole in overall for each in (*whole.parts, whole) if not each.reason]
    for each in judged:
        _judge(each, len(judged))
    for whole in overall:
        whole.without = _without_the_largest(whole, len(judged))
    return overall


def _by_task(record: Record) -> Iterator[Comparison]:
    assert record.suite
    scores, bounded = main_scores(record), capped(record)
    effects = {name: summary.effects_grid(record, name) for name in set(record.suite.metrics)}
    comparable, few_rows = summary.same_targets(record), summary.lacks_blocks(record)
    enough, baseline = summary.has_enough_replicates(record), record.arms.index(record.baseline)
    for row, name in enumerate(record.suite.metrics):
        values, blocks, higher = scores[row], effects[name][row], metric(name).better == "higher"
        if name in SHARES_RIGHT:
            values, blocks, higher = 1 - values, -blocks, False
        for at, arm in enumerate(record.arms):
            if at == baseline:
                continue
            each = Comparison(*task_of(record, row), arm, row)
            pair = [at, baseline] if higher else [baseline, at]
            if not comparable[row, at]:
                each.reason = summary.OTHER_TARGETS
            elif not (values[pair] >= 0).all():
                each.reason = summary.MISSING
            else:
                each.log_ratio = LogRatio.of(values[pair], blocks[pair])
                each.margin = _margin(record, name, float(values[baseline].mean()))
                each.has_zero = np.count_nonzero(values[pair].any(axis=1)) == 1
                each.is_capped = bool({(row, arm), (row, record.baseline)} & bounded)
                each.reason = _obstacle(each.log_ratio, enough, few_rows[row])
            yield each


def _obstacle(
    ratio: LogRatio, enough_replicates: bool = True, few_rows: bool = False
) -> str | None:
    if not enough_replicates:
        return summary.FEW_REPLICATES
    if few_rows:
        return summary.FEW_ROWS
    if ratio.has_spread():
        return None
    return summary.NO_SPREAD if ratio.value else summary.IDENTICAL


def _margin(record: Record, name: str, baseline: float) -> float | None:
    """One in the metric's own units is taken as a share of the baseline's score."""
    margin = record.margin_at(name, baseline)
    return math.log1p(margin / baseline) if margin and baseline else None


def _together(name: str, parts: list[Comparison]) -> Comparison:
    """With a task that has no ratio, the mean of the others is given, but no verdict."""
    whole = Comparison(name, parts[0].point, parts[0].arm, parts=parts)
    gaps = [p.reason for p in parts if p.reason not in (None, summary.IDENTICAL, summary.NO_SPREAD)]
    if ratios := [part.log_ratio for part in parts if part.log_ratio]:
        whole.log_ratio = LogRatio.mean(ratios)
        whole.reason = _obstacle(whole.log_ratio)
    whole.reason = next(iter(gaps), whole.reason)
    whole.is_capped = any(part.is_capped for part in parts)
    if all(part.margin for part in parts):
        whole.margin = min(part.margin or 0 for part in parts)
    return whole


def _judge(each: Comparison, comparisons: int) -> None:
    assert each.log_ratio
    low, high = each.log_ratio.interval(comparisons)
    # Two scores that both hit a limit may look alike however much they differ.
    margin = None if each.is_capped else each.margin
    each.verdict = summary.verdict(low, high, "higher", margin)
    each.low, each.high = math.exp(low), math.exp(min(high, _LARGEST_LOG))
    if each.verdict == "inconclusive":
        each.seeds_needed = max(
            seeds_to_settle(value, margin, len(each.log_ratio.by_seed), seeds, blocks, comparisons)
            for value, seeds, blocks in each.log_ratio.estimates()
        )


def _without_the_largest(whole: Comparison, comparisons: int) -> Comparison | None:
    """If the task with the most extreme ratio decides the verdict, or outweighs all the others."""
    if not whole.verdict or len(whole.parts) < 2:
        return None
    sizes = [abs(math.log(part.ratio or 1)) for part in whole.parts]
    largest = whole.parts[int(np.argmax(sizes))]
    rest = _together(largest.task, [part for part in whole.parts if part is not largest])
    if not rest.reason:
        _judge(rest, comparisons)
    decides = rest.verdict != whole.verdict and {rest.verdict, whole.verdict} & {*_DECISIVE}
    outweighs = whole.verdict in _DECISIVE and len(sizes) > 2 and 2 * max(sizes) > sum(sizes)
    return rest if decides or outweighs else None


def task_record(record: Record, task: str) -> Record:
    """The record that a campaign with this task alone would have."""
    assert record.suite
    axis = record.suite.axis
    rows = [row for row in range(len(record.rows)) if task_of(record, row)[0] == task]
    variants = [
        variant.model_copy(
            update={
                "rows": [rows.index(row) for row in variant.rows if row in rows],
                "point": {path: value for path, value in variant.point.items() if path != axis},
            }
        )
        for variant in record.variants
        if {*variant.rows} & {*rows}
    ]
    update = {
        "suite": None,
        "sweep": {path: label for path, label in record.sweep.items() if path != axis},
        "rows": [task_of(record, row)[1] for row in rows],
        "metrics": list(dict.fromkeys(record.suite.metrics[row] for row in rows)),
        "variants": variants,
    }
    return record.model_copy(update=update)
