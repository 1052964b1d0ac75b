"""Means, spreads and paired comparisons over seeds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, Float64
from ..tasks.metrics import metric
from .record import Record

CONFIDENCE = 0.95
LEAST_REPLICATES = 5
_NO_SPREAD = 1e-9  # values are recorded to ten digits, so less than this is rounding
_ROUNDING = 1e-14  # of a mean or a std, relative to the values

_SAME_ERROR = ("nrmse", "nmse", "r2")
"""Each is a function of the others, so they share one verdict."""

OTHER_TARGETS = "other targets"
MISSING = "missing values"
FEW_REPLICATES = "too few replicates"
IDENTICAL = "identical"
NO_SPREAD = "no spread"


class Line(NamedTuple):
    """One arm in one row. A statistic is None if any seed that it needs has no value."""

    metric: str
    row: int | None  # None for the mean over all rows
    arm: str
    mean: float | None
    std: float | None
    delta: float | None
    ratio: float | None
    low: float | None
    high: float | None
    verdict: str | None
    reason: str | None  # why an arm other than the baseline has no verdict


def grid(record: Record, name: str) -> Float64:
    """[row, arm, seed], with NaN where a cell failed, is missing or lacks this value."""
    values = np.full((len(record.rows), len(record.arms), len(record.seeds)), np.nan)
    seeds = {seed: at for at, seed in enumerate(record.seeds)}
    arms = {arm: at for at, arm in enumerate(record.arms)}
    for variant, cell in record.cells():
        if (
            cell.ok
            and cell.seed in seeds
            and isinstance(value := cell.values.get(name), int | float)
        ):
            values[variant.rows, arms[variant.arm], seeds[cell.seed]] = value
    return values


def same_targets(record: Record) -> Array:
    """[row, arm]: whether the arm is scored on the targets that the baseline is scored on."""
    scored = {(row, v.arm): v.scored for v in record.variants for row in v.rows}
    return np.array(
        [
            [scored[row, arm] == scored[row, record.baseline] for arm in record.arms]
            for row in range(len(record.rows))
        ]
    )


def judged_by(record: Record, name: str) -> str:
    """The metric whose interval gives this one's verdict: for R², NRMSE, unless R² has a margin."""
    group = [each for each in _SAME_ERROR if each in record.metrics]
    if name not in group:
        return name
    return next((each for each in group if each in record.margin), group[0])


def half_widths(values: Float64, baseline: int) -> Float64:
    """Of the paired t intervals for [row, arm], which hold jointly; NaN where there is none."""
    rows, arms, seeds = values.shape
    if seeds < LEAST_REPLICATES or arms < 2:
        return np.full((rows, arms), np.nan)
    from scipy.special import stdtrit  # scipy.stats takes a second to import

    differences = values - values[:, [baseline]]
    spread = differences.std(axis=2, ddof=1)
    has_spread = spread > _NO_SPREAD * np.abs(values).max(axis=2)
    # Arms that lack a swept setting repeat one comparison in several rows. It counts once.
    comparisons = len(np.unique(differences[has_spread].astype(np.float32), axis=0))
    quantile = stdtrit(seeds - 1, 1 - (1 - CONFIDENCE) / (2 * max(comparisons, 1)))
    return np.where(has_spread, quantile * spread / np.sqrt(seeds), np.nan)


def verdict(low: float, high: float, better: str | None, margin: float | None) -> str | None:
    if margin is not None and -margin < low and high < margin:
        return "equivalent"
    if low <= 0 <= high:
        return "inconclusive"
    direction = "lower" if high < 0 else "higher"
    return direction if better is None else "better" if direction == better else "worse"


def summarise(record: Record, name: str) -> list[Line]:
    values, comparable = grid(record, name), same_targets(record)
    rows: list[int | None] = list(range(len(values)))
    if len(values) > 1:
        # Rows share seeds, so they are averaged within each seed first.
        values = np.concatenate([values, values.mean(axis=0, keepdims=True)])
        comparable = np.concatenate([comparable, comparable.all(axis=0, keepdims=True)])
        rows.append(None)
    lines = list(_lines(record, name, values, comparable, rows))
    if (judge := judged_by(record, name)) == name:
        return lines
    return [
        line._replace(low=None, high=None, verdict=lead.verdict, reason=lead.reason)
        for line, lead in zip(lines, summarise(record, judge), strict=True)
    ]


def _lines(
    record: Record, name: str, values: Float64, comparable: Array, rows: list[int | None]
) -> Iterator[Line]:
    baseline, means = record.arms.index(record.baseline), values.mean(axis=2)
    stds = values.std(axis=2, ddof=1) if len(record.seeds) > 1 else means * np.nan
    paired = np.where(comparable[..., None], values, np.nan)
    deltas, half = paired.mean(axis=2) - means[:, [baseline]], half_widths(paired, baseline)
    for statistic in (stds, deltas):
        statistic[np.abs(statistic) < _ROUNDING * np.abs(means)] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = paired.mean(axis=2) / means[:, [baseline]]
    deltas[:, baseline] = ratios[:, baseline] = np.nan
    numbers = np.stack([means, stds, deltas, ratios, deltas - half, deltas + half], axis=2)
    known = np.where(np.isfinite(numbers), numbers, np.array(None)).tolist()
    better, margin = metric(name).better, record.margin.get(name)
    for at, row in enumerate(rows):
        for place, arm in enumerate(record.arms):
            mean, std, delta, ratio, low, high = known[at][place]
            word = reason = None
            if low is not None:
                word = verdict(low, high, better, margin)
            elif place != baseline:
                reason = _reason(comparable[at, place], delta, len(record.seeds))
            yield Line(name, row, arm, mean, std, delta, ratio, low, high, word, reason)


def _reason(comparable: bool, delta: float | None, replicates: int) -> str:
    if not comparable:
        return OTHER_TARGETS
    if delta is None:
        return MISSING
    if replicates < LEAST_REPLICATES:
        return FEW_REPLICATES
    return NO_SPREAD if delta else IDENTICAL
