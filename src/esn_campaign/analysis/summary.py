"""Means, spreads and paired comparisons over seeds and, on fixed data, over test time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..numerics.arrays import Array, Float64
from ..tasks.blocks import BLOCKS
from ..tasks.metrics import metric
from .record import Record
from .settling import seeds_to_settle
from .uncertainty import Uncertainty, over_blocks, over_seeds

LEAST_REPLICATES = 5
_NO_SPREAD = 1e-9  # values are recorded to ten digits, so less than this is rounding
_ROUNDING = 1e-14  # of a mean or a std, relative to the values

_SAME_ERROR = ("nrmse", "nmse", "r2")
"""Each is a function of the others, so they share one verdict."""

OTHER_TARGETS = "other targets"
MISSING = "missing values"
FEW_REPLICATES = "too few replicates"
FEW_ROWS = "too few test rows"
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
    seeds_needed: float | None = None  # to settle an inconclusive one; infinite if none would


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


def effects_grid(record: Record, name: str) -> Float64:
    """[row, arm, block]: the block effects of a metric, as means over the seeds; else NaN."""
    effects = np.full((len(record.rows), len(record.arms), BLOCKS), np.nan)
    for variant in record.variants:
        found = [(cell.blocks or {}).get(name) for cell in variant.cells]
        if found and all(found) and len({len(each or ()) for each in found}) == 1:
            means = np.mean(np.array(found), axis=0)
            effects[variant.rows, record.arms.index(variant.arm), : len(means)] = means
    return effects


def lacks_blocks(record: Record) -> Array:
    """[row]: whether its data is fixed, but has too few test rows to show how lucky they were."""
    lacking = np.zeros(len(record.rows), bool)
    for variant, cell in record.cells():
        if cell.blocks == {}:
            lacking[variant.rows] = True
    return lacking


def has_enough_replicates(record: Record) -> bool:
    """If nothing depends on the seed, the blocks of test time are the replicates."""
    if len(record.seeds) >= LEAST_REPLICATES:
        return True
    return not record.varied and any(cell.blocks for _, cell in record.cells())


def geometric_mean(record: Record, name: str, rows: Sequence[int], arm: str) -> float | None:
    values = grid(record, name)[rows, record.arms.index(arm)]
    return float(np.exp(np.log(values).mean())) if (values > 0).all() else None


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
    return next(
        (each for each in group if each in record.margin | record.relative_margin), group[0]
    )


class Pairs(NamedTuple):
    """The differences of each [row, arm] from the baseline."""

    seeds: Uncertainty
    blocks: Uncertainty
    comparisons: int
    half_widths: Float64  # NaN where there is no interval


def paired_with_baseline(values: Float64, effects: Float64, baseline: int) -> Pairs:
    differences = values - values[:, [baseline]]
    seeds, blocks = over_seeds(differences), over_blocks(effects - effects[:, [baseline]])
    both = seeds.plus(blocks)
    has_spread = np.sqrt(both.variance * values.shape[2]) > _NO_SPREAD * np.abs(values).max(axis=2)
    # Arms that lack a swept setting repeat one comparison in several rows. It counts once.
    comparisons = len(np.unique(differences[has_spread].astype(np.float32), axis=0))
    widths = both.half_width(comparisons) if comparisons else np.nan
    return Pairs(seeds, blocks, comparisons, np.where(has_spread, widths, np.nan))


def verdict(low: float, high: float, better: str | None, margin: float | None) -> str | None:
    if margin is not None and -margin < low and high < margin:
        return "equivalent"
    if low <= 0 <= high:
        return "inconclusive"
    direction = "lower" if high < 0 else "higher"
    return direction if better is None else "better" if direction == better else "worse"


def summarise(record: Record, name: str) -> list[Line]:
    lines = list(_lines(record, name))
    if (judge := judged_by(record, name)) == name:
        return lines
    return [
        line._replace(
            low=None, high=None, verdict=lead.verdict, reason=lead.reason, seeds_needed=None
        )
        for line, lead in zip(lines, summarise(record, judge), strict=True)
    ]


def _with_mean_row(values: Array, over_rows: Callable[..., Any] = np.mean) -> Array:
    """Rows share seeds and test time, so they are averaged within each seed and block first."""
    if len(values) == 1:
        return values
    return np.concatenate([values, over_rows(values, axis=0, keepdims=True)])


def _mean_effects(effects: Float64, **over_rows: Any) -> Float64:
    """A row without blocks adds nothing to the luck of the mean."""
    unknown = np.isnan(effects).all(**over_rows)
    return np.where(unknown, np.nan, np.nan_to_num(effects).mean(**over_rows))


def _lines(record: Record, name: str) -> Iterator[Line]:
    values, effects = _with_mean_row(grid(record, name)), effects_grid(record, name)
    effects = _with_mean_row(effects, _mean_effects)
    comparable = _with_mean_row(same_targets(record), np.all)
    few_rows = _with_mean_row(lacks_blocks(record), np.any)
    rows = [*range(len(record.rows)), None][: len(values)]
    baseline, means = record.arms.index(record.baseline), values.mean(axis=2)
    stds = values.std(axis=2, ddof=1) if len(record.seeds) > 1 else means * np.nan
    paired = np.where(comparable[..., None], values, np.nan)
    enough = has_enough_replicates(record)
    pairs = paired_with_baseline(
        np.where(few_rows[:, None, None] | (not enough), np.nan, paired), effects, baseline
    )
    deltas, half = paired.mean(axis=2) - means[:, [baseline]], pairs.half_widths
    for statistic in (stds, deltas):
        statistic[np.abs(statistic) < _ROUNDING * np.abs(means)] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = paired.mean(axis=2) / means[:, [baseline]]
    deltas[:, baseline] = ratios[:, baseline] = np.nan
    numbers = np.stack([means, stds, deltas, ratios, deltas - half, deltas + half], axis=2)
    known = np.where(np.isfinite(numbers), numbers, np.array(None)).tolist()
    for at, row in enumerate(rows):
        margin = record.margin_at(name, float(means[at, baseline]))
        for place, arm in enumerate(record.arms):
            mean, std, delta, ratio, low, high = known[at][place]
            word = reason = needed = None
            if low is not None:
                word = verdict(low, high, metric(name).better, margin)
            elif place != baseline:
                reason = _reason(comparable[at, place], delta, enough, few_rows[at])
            if word == "inconclusive":
                luck = pairs.seeds.at(at, place), pairs.blocks.at(at, place)
                needed = seeds_to_settle(delta, margin, len(record.seeds), *luck, pairs.comparisons)
            yield Line(name, row, arm, mean, std, delta, ratio, low, high, word, reason, needed)


def _reason(comparable: bool, delta: float | None, enough_replicates: bool, few_rows: bool) -> str:
    if not comparable:
        return OTHER_TARGETS
    if delta is None:
        return MISSING
    if not enough_replicates:
        return FEW_REPLICATES
    if few_rows:
        return FEW_ROWS
    return NO_SPREAD if delta else IDENTICAL
