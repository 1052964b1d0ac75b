"""What simple rules score on the same test rows, and whether any arm does better."""

from collections.abc import Iterator

import numpy as np

from ..analysis.methods import listed
from ..analysis.record import Record
from ..analysis.summary import grid
from ..campaign.plan import value_text
from ..numerics.arrays import Float64
from ..tasks.metrics import BASELINES, metric
from .details import point_label
from .document import Column, Table
from .numbers import NumberFormat


def baseline_tables(record: Record) -> Iterator[Table]:
    """Each sweep point appears once, under the first metric for which it has baselines."""
    covered: set[int] = set()
    for name in record.metrics:
        scores = {
            label: grid(record, f"{key}_{name}").mean(axis=2) for key, label in BASELINES.items()
        }
        scores = {label: each for label, each in scores.items() if np.isfinite(each).any()}
        rows = {
            int(row) for each in scores.values() for row in np.argwhere(np.isfinite(each))[:, 0]
        }
        if rows - covered:
            yield _table(record, name, scores, sorted(rows - covered))
            covered |= rows


def _table(record: Record, name: str, scores: dict[str, Float64], rows: list[int]) -> Table:
    """Each array of `scores` is indexed [row, arm], since the arms' inputs may differ."""
    sign = 1 if metric(name).better == "lower" else -1
    means, baseline = grid(record, name).mean(axis=2), record.arms.index(record.baseline)
    simple = np.stack([*scores.values()], axis=2)
    gains = np.fmin.reduce(sign * simple, axis=2) - sign * means
    numbers, unbeaten = [], []
    for row in rows:
        best = int(np.argmin(np.nan_to_num(sign * means[row], nan=np.inf)))
        source = best if np.isfinite(means[row, best]) else baseline
        numbers.append([*simple[row, source].tolist(), float(means[row, best])])
        if np.isfinite(gains[row]).any() and not (gains[row] > 0).any():
            unbeaten.append(row)
    known = [[each if np.isfinite(each) else None for each in line] for line in numbers]
    flat = [each for line in known for each in line]
    form = NumberFormat.of(name, flat).fitting(flat)
    columns = [
        *(Column(label, False) for label in record.sweep.values()),
        *map(Column, [*scores, "best arm"]),
    ]
    lines = [
        [*map(value_text, record.rows[row].values()), *map(form.text, line)]
        for row, line in zip(rows, known, strict=True)
    ]
    title = f"Baselines on the same test rows: {metric(name).label}"
    return Table(title, columns, lines, notes=list(_notes(record, unbeaten)))


def _notes(record: Record, unbeaten: list[int]) -> Iterator[str]:
    if unbeaten:
        places = [point_label(record, record.rows[row]) for row in unbeaten]
        where = f" at {listed(places)}" if record.sweep else ""
        yield f"No arm beats the best baseline{where}."
