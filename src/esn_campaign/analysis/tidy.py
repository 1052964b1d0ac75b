"""A record as tidy rows, for cells.csv, summary.csv and data frames."""

import csv
import io
import math
from collections.abc import Iterator
from typing import Any

from ..runner.trials import Tuning
from .record import Record
from .suite import Comparison, compare_tasks, task_of
from .summary import summarise

Rows = list[dict[str, Any]]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def cell_rows(record: Record) -> Rows:
    """Return a row for each cell, with a column for each swept or tuned setting.

    A setting that an arm lacks is left blank.
    """
    names = record.value_names()
    tuned = dict.fromkeys(path for v in record.variants for path in _chosen(v.first_tuning))
    return [
        {
            "arm": variant.arm,
            "seed": cell.seed,
            **({"task": task_of(record, variant.rows[0])[0]} if record.suite else {}),
            **{path: variant.point.get(path) for path in record.sweep},
            **{path: _chosen(cell.tuning or variant.tuning).get(path) for path in tuned},
            "status": cell.status,
            **{name: cell.values.get(name) for name in names},
        }
        for variant, cell in record.cells()
    ]


def _chosen(tuning: Tuning | None) -> dict[str, Any]:
    return (tuning.chosen or {}) if tuning else {}


def summary_rows(record: Record) -> Rows:
    """Return a row of statistics for each metric, sweep point and arm."""
    if record.suite:
        return list(_suite_rows(record))
    rows = []
    for line in (line for name in record.metrics for line in summarise(record, name)):
        point = dict.fromkeys(record.sweep, "mean") if line.row is None else record.rows[line.row]
        statistics = {key: value for key, value in line._asdict().items() if key != "row"}
        if line.seeds_needed == math.inf:
            statistics["seeds_needed"] = None
        rows.append(
            {"metric": line.metric, **point, "arm": line.arm, "seeds": len(record.seeds)}
            | statistics
        )
    return rows


def _suite_rows(record: Record) -> Iterator[dict[str, Any]]:
    """Yield a row for each task's main metric and each arm, and then the overall rows.

    The ratio is above 1 if the arm is better. `low` and `high` are the ends of its interval.
    """
    assert record.suite
    overall = compare_tasks(record)
    parts = {(each.row, each.arm): each for whole in overall for each in whole.parts}
    lines = {
        (name, line.row, line.arm): line
        for name in set(record.suite.metrics)
        for line in summarise(record, name)
    }
    for row, name in enumerate(record.suite.metrics):
        for arm in record.arms:
            line = lines[name, row, arm]
            each = parts.get((row, arm)) or Comparison(*task_of(record, row), arm)
            scores = {"metric": name, "mean": line.mean, "std": line.std, "delta": line.delta}
            yield _suite_row(record, each) | scores
    yield from (_suite_row(record, whole) for whole in overall)


def _suite_row(record: Record, each: Comparison) -> dict[str, Any]:
    return {
        "metric": None,
        "task": each.task,
        **each.point,
        "arm": each.arm,
        "seeds": len(record.seeds),
        **dict.fromkeys(("mean", "std", "delta")),
        **{name: getattr(each, name) for name in ("ratio", "low", "high", "verdict", "reason")},
        "seeds_needed": None if each.seeds_needed == math.inf else each.seeds_needed,
        **dict(zip(("wins", "ties", "losses"), each.counts() or [None] * 3, strict=True)),
        "rests_on": each.without.task if each.without else None,
    }


def to_csv(rows: Rows) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_field, row.values()) for row in rows)
    return text.getvalue()


def _field(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.10g}"
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
