"""Means, spreads and paired comparisons over seeds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Float64
from ..tasks.metrics import metric
from .record import Record

CONFIDENCE = 0.95
_NO_SPREAD = 1e-9  # values are recorded to ten digits, so less than this is rounding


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


def half_widths(values: Float64, baseline: int) -> Float64:
    """Of the paired t intervals for [row, arm], which hold jointly; NaN where there is none."""
    rows, arms, seeds = values.shape
    if seeds < 2 or arms < 2:
        return np.full((rows, arms), np.nan)
    from scipy.special import stdtrit  # scipy.stats takes a second to import

    spread = (values - values[:, [baseline]]).std(axis=2, ddof=1)
    quantile = stdtrit(seeds - 1, 1 - (1 - CONFIDENCE) / (2 * rows * (arms - 1)))
    has_spread = spread > _NO_SPREAD * np.abs(values).max(axis=2)
    return np.where(has_spread, quantile * spread / np.sqrt(seeds), np.nan)


def verdict(low: float, high: float, better: str | None, margin: float | None) -> str | None:
    if margin is not None and -margin < low and high < margin:
        return "equivalent"
    if low <= 0 <= high:
        return "inconclusive"
    direction = "lower" if high < 0 else "higher"
    return direction if better is None else "better" if direction == better else "worse"


def summarise(record: Record, name: str) -> list[Line]:
    values = grid(record, name)
    rows: list[int | None] = list(range(len(values)))
    if len(values) > 1:
        # Rows share seeds, so they are averaged within each seed first.
        values, rows = np.concatenate([values, values.mean(axis=0, keepdims=True)]), [*rows, None]
    return list(_lines(record, name, values, rows))


def _lines(record: Record, name: str, values: Float64, rows: list[int | None]) -> Iterator[Line]:
    baseline, means = record.arms.index(record.baseline), values.mean(axis=2)
    stds = values.std(axis=2, ddof=1) if len(record.seeds) > 1 else means * np.nan
    deltas, half = means - means[:, [baseline]], half_widths(values, baseline)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = means / means[:, [baseline]]
    deltas[:, baseline] = ratios[:, baseline] = np.nan
    numbers = np.stack([means, stds, deltas, ratios, deltas - half, deltas + half], axis=2)
    better, margin = metric(name).better, record.margin.get(name)
    for row, by_arm in zip(
        rows, np.where(np.isfinite(numbers), numbers, np.array(None)).tolist(), strict=True
    ):
        for arm, (mean, std, delta, ratio, low, high) in zip(record.arms, by_arm, strict=True):
            word = None if low is None else verdict(low, high, better, margin)
            yield Line(name, row, arm, mean, std, delta, ratio, low, high, word)
