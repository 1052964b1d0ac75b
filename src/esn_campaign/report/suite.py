"""The tables of a suite: a row for each task, and one for all of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..analysis.record import Record
from ..analysis.suite import (
    SHARES_RIGHT,
    Comparison,
    capped,
    compare_tasks,
    main_scores,
    task_of,
    task_record,
)
from ..campaign.plan import point_text
from ..tasks.metrics import metric
from .baselines import baseline_tables
from .comparison import PAGE_WIDTH
from .details import detail_tables
from .document import Column, Table
from .numbers import NumberFormat
from .suite_notes import (
    interval_text,
    label_of,
    notes_on_many,
    notes_on_one,
    ratio_text,
    seeds_text,
)

_MOST_FULL_TABLES = 2
_SHORT_LABELS = {
    **dict.fromkeys([*SHARES_RIGHT, "symbol_error_rate"], "error rate"),
    "valid_time": "valid time",
    "valid_steps": "valid steps",
    "total_capacity": "capacity",
}
_SIGNS = {"better": "+", "worse": "−", "equivalent": "="}
_TASK, _METRIC = Column("task", False), Column("metric", False)
_JUDGED = [Column("ratio"), Column("95% interval"), Column("verdict", False)]


def suite_tables(record: Record) -> Iterator[Table]:
    overall, scores = compare_tasks(record), _Scores(record)
    many = len(overall) > _MOST_FULL_TABLES
    if not overall:
        yield _alone(record, scores)
    if many:
        yield _ranking(record, overall)
        yield from _ratios_side_by_side(record, overall)
    for whole in overall:
        yield replace(_task_by_task(record, whole, scores), is_detail=many)
    yield from _details(record)


class _Scores:
    """Mean scores as text. Shares that are right appear as the error rates that are compared."""

    def __init__(self, record: Record) -> None:
        assert record.suite
        self._names, self._arms = record.suite.metrics, record.arms
        self._means, self._capped = main_scores(record).mean(axis=2), capped(record)

    def label(self, row: int) -> str:
        return _SHORT_LABELS.get(self._names[row], metric(self._names[row]).label)

    def text(self, row: int, arm: str) -> str:
        name, mean = self._names[row], float(self._means[row, self._arms.index(arm)])
        if np.isnan(mean):
            return "failed"
        score = 1 - mean if name in SHARES_RIGHT else mean
        mark = "†" if (row, arm) in self._capped else ""
        return mark + NumberFormat.of(name, [score]).fitting([score]).text(score)


def _judged(each: Comparison) -> list[str]:
    return [ratio_text(each), interval_text(each), each.verdict or ""]


def _task_by_task(record: Record, whole: Comparison, scores: _Scores) -> Table:
    arms, rows = (whole.arm, record.baseline), []
    for each in whole.parts:
        assert each.row is not None
        own = [scores.text(each.row, arm) for arm in arms]
        rows.append([each.task, scores.label(each.row), *own, *_judged(each)])
    return Table(
        f"{label_of(whole)} against {record.baseline} (a ratio above 1 is better)",
        [_TASK, _METRIC, *map(Column, arms), *_JUDGED],
        rows,
        [[whole.task, "", "", "", *_judged(whole)]],
        list(notes_on_one(record, whole)),
    )


def _alone(record: Record, scores: _Scores) -> Table:
    rows = []
    for row in range(len(record.rows)):
        task, point = task_of(record, row)
        name = ", ".join(filter(None, [task, point_text(point)]))
        rows.append([name, scores.label(row), scores.text(row, record.baseline)])
    notes = ["Add a second arm to get ratios and verdicts."]
    if capped(record):
        notes.append("† A lower bound.")
    return Table("Scores", [_TASK, _METRIC, Column("mean")], rows, notes=notes)


def _ranking(record: Record, overall: list[Comparison]) -> Table:
    rows = [
        [
            label_of(whole),
            "–".join(map(str, whole.counts() or ())),
            seeds_text(whole),
            *_judged(whole),
        ]
        for whole in overall
    ]
    return Table(
        f"Overall, against {record.baseline} (a ratio above 1 is better)",
        [Column("arm", False), Column("won–tied–lost"), Column("seeds"), *_JUDGED],
        rows,
        notes=list(notes_on_many(record, overall)),
    )


def _ratios_side_by_side(record: Record, overall: list[Comparison]) -> Iterator[Table]:
    """A column for each arm, in as many tables as it takes to fit the page."""

    def cell(each: Comparison) -> str:
        return f"{ratio_text(each) or 'none'} {_SIGNS.get(each.verdict or '', '·')}"

    def table(shown: list[Comparison]) -> Table:
        by_task = zip(*(whole.parts for whole in shown), strict=True)
        return Table(
            f"Ratios against {record.baseline}, task by task",
            [_TASK, *(Column(label_of(whole)) for whole in shown)],
            [[parts[0].task, *map(cell, parts)] for parts in by_task],
            [[shown[0].task, *map(cell, shown)]],
            ["After a ratio, + is better, − worse, = equivalent and · not settled."],
        )

    shown: list[Comparison] = []
    for whole in overall:
        if shown and table([*shown, whole]).width() > PAGE_WIDTH:
            yield table(shown)
            shown = []
        shown.append(whole)
    yield table(shown)


def _details(record: Record) -> Iterator[Table]:
    """Each task's own tables, so that none mixes unlike numbers."""
    for task in dict.fromkeys(task_of(record, row)[0] for row in range(len(record.rows))):
        own = task_record(record, task)
        # A note on the baselines says that no arm beats them, which everyone should see.
        tables = [(table, not table.notes) for table in baseline_tables(own)]
        for table, is_detail in [*tables, *((table, True) for table in detail_tables(own))]:
            yield replace(table, title=f"{task}. {table.title}", is_detail=is_detail)
