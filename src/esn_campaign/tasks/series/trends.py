"""Whether a series drifts, so that its changes are easier to learn than its levels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...model.changes import ABSOLUTE, LEVEL, Changes
from ...numerics.arrays import Array, Float64

if TYPE_CHECKING:
    from .columns import Columns

_STRETCHES, _LEAST_STEPS, _MOST_SEQUENCES = 8, 32, 50
_DRIFTING_SHARE = 0.35
_LEAST_WALK, _RETURNS, _SMOOTH = 100, 25, 1.6
_CLEARLY_STEADIER = 0.95


def slow_share(series: Float64) -> Float64:
    """For each column, the share of its variance that lies between eighths of the series.

    It is near 0 for a series that keeps its range, near 0.85 for a random walk, and near 1 for a
    trend. What independent noise would give is taken off.
    """
    stretches = np.array_split(series, _STRETCHES)
    within = np.mean([each.var(axis=0, ddof=1) for each in stretches], axis=0)
    total = series.var(axis=0, ddof=1)
    moving = np.ptp(series, axis=0) > 0
    return np.where(moving, 1 - within / np.where(moving, total, 1), 0)


def is_like_a_walk(series: Float64) -> Array:
    """For each column, whether its steps are about independent, and nothing pulls it back.

    The second is Dickey and Fuller's test, n·(1 − ρ) below 25, which over 99% of walks pass.
    """
    steps = np.diff(series, axis=0).var(axis=0)
    independent = (series[4:] - series[:-4]).var(axis=0) < _SMOOTH * 4 * steps
    free = len(series) * steps / 2 < _RETURNS * series.var(axis=0)
    found: Array = independent & free & (len(series) >= _LEAST_WALK)
    return found


def drifting(columns: "Columns", training: Sequence[slice]) -> Array:
    """For each input channel, whether it drifts in a typical one of the training stretches."""
    long = [steps for steps in training if steps.stop - steps.start >= _LEAST_STEPS]
    if not long:
        return np.zeros(columns.inputs.shape[1], bool)
    stretches = [columns.inputs[steps] for steps in long[:_MOST_SEQUENCES]]
    votes = [(slow_share(each) > _DRIFTING_SHARE) | is_like_a_walk(each) for each in stretches]
    found: Array = (np.mean(votes, axis=0) > 0.5) & columns.numeric_channels
    return found


def a_target_drifts(columns: "Columns", training: Sequence[slice]) -> bool:
    sources = columns.target_channels
    return bool(drifting(columns, training)[sources[sources >= 0]].any())


def changes_for(columns: "Columns", training: Sequence[slice]) -> Changes:
    """For the inputs that drift. If no target is among them, for every target as well."""
    changed, sources = drifting(columns, training), columns.target_channels
    if not changed[sources[sources >= 0]].any():
        changed[sources[sources >= 0]] = True
    floors = np.full(len(changed), LEVEL)
    for channel in np.flatnonzero(changed):
        floors[channel] = _floor([columns.inputs[steps, channel] for steps in training])
    return Changes(floors, np.where(changed[sources], sources, -1))


def _floor(stretches: Sequence[Float64]) -> float:
    """Changes are relative if that makes them clearly steadier, as it does in compound growth."""
    sizes = np.concatenate([each[:-1] for each in stretches])
    changes = np.concatenate([np.diff(each) for each in stretches])
    if sizes.max() < 0:
        sizes = -sizes
    if sizes.min() <= 0:
        return ABSOLUTE
    relative = (changes / sizes).std() * np.exp(np.log(sizes).mean())  # as Box and Cox compare
    return float(sizes.min()) / 2 if relative < _CLEARLY_STEADIER * changes.std() else ABSOLUTE
