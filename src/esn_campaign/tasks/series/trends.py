"""Whether a series drifts, so that its changes are easier to learn than its levels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...model.changes import ABSOLUTE, LEVEL, Changes
from ...numerics.arrays import Array, Float64

if TYPE_CHECKING:
    from .columns import Columns

_SEGMENTS = 8
_MIN_STEPS = 32  # a shorter sequence is not examined
_MAX_SEQUENCES = 50
_DRIFTING_SHARE = 0.35  # a series drifts if its `slow_share` is above this
_MIN_WALK_STEPS = 100
_DICKEY_FULLER_LIMIT = 25
_VARIANCE_RATIO_LIMIT = 1.6  # a smooth series moves further in four steps than a walk does
_CLEARLY_STEADIER = 0.95


def slow_share(series: Float64) -> Float64:
    """Return the share of each column's variance that lies between the eighths of the series.

    It is near 0 for a series that keeps its range, near 0.85 for a random walk, and near 1 for a
    trend. It is corrected so that independent noise gives 0.
    """
    segments = np.array_split(series, _SEGMENTS)
    within = np.mean([each.var(axis=0, ddof=1) for each in segments], axis=0)
    total = series.var(axis=0, ddof=1)
    moving = np.ptp(series, axis=0) > 0
    return np.where(moving, 1 - within / np.where(moving, total, 1), 0)


def is_like_a_walk(series: Float64) -> Array:
    """For each column, whether it is like a random walk.

    Its steps must be about independent, and it must not be pulled back to its mean. The second is
    the Dickey–Fuller test, n·(1 − ρ) < 25, which over 99% of random walks pass.
    """
    steps = np.diff(series, axis=0).var(axis=0)
    independent = (series[4:] - series[:-4]).var(axis=0) < _VARIANCE_RATIO_LIMIT * 4 * steps
    is_not_pulled_back = len(series) * steps / 2 < _DICKEY_FULLER_LIMIT * series.var(axis=0)
    found: Array = independent & is_not_pulled_back & (len(series) >= _MIN_WALK_STEPS)
    return found


def drifting(columns: "Columns", training: Sequence[slice]) -> Array:
    """For each input channel, whether it drifts in most of the training sequences."""
    long = [steps for steps in training if steps.stop - steps.start >= _MIN_STEPS]
    if not long:
        return np.zeros(columns.inputs.shape[1], bool)
    segments = [columns.inputs[steps] for steps in long[:_MAX_SEQUENCES]]
    votes = [(slow_share(each) > _DRIFTING_SHARE) | is_like_a_walk(each) for each in segments]
    found: Array = (np.mean(votes, axis=0) > 0.5) & columns.numeric_channels
    return found


def a_target_drifts(columns: "Columns", training: Sequence[slice]) -> bool:
    sources = columns.target_channels
    return bool(drifting(columns, training)[sources[sources >= 0]].any())


def changes_for(columns: "Columns", training: Sequence[slice]) -> Changes:
    """Model the changes of the inputs that drift, and of all targets if none of them drifts."""
    changed, sources = drifting(columns, training), columns.target_channels
    if not changed[sources[sources >= 0]].any():
        changed[sources[sources >= 0]] = True
    floors = np.full(len(changed), LEVEL)
    for channel in np.flatnonzero(changed):
        floors[channel] = _floor([columns.inputs[steps, channel] for steps in training])
    return Changes(floors, np.where(changed[sources], sources, -1))


def _floor(segments: Sequence[Float64]) -> float:
    """Choose absolute or relative changes, and return the floor that `Changes` takes for that.

    They are relative if that makes them clearly steadier, as it does in compound growth.
    """
    sizes = np.concatenate([each[:-1] for each in segments])
    changes = np.concatenate([np.diff(each) for each in segments])
    if sizes.max() < 0:
        sizes = -sizes
    if sizes.min() <= 0:
        return ABSOLUTE
    relative = (changes / sizes).std() * np.exp(np.log(sizes).mean())  # scaled as in Box–Cox
    return float(sizes.min()) / 2 if relative < _CLEARLY_STEADIER * changes.std() else ABSOLUTE
