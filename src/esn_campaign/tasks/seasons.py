"""The cycles that a seasonal baseline may follow."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, Float64

_DAY = 86_400.0
_CALENDAR = {"day": _DAY, "week": 7 * _DAY, "year": 365.2425 * _DAY}
_MONTHLY_FROM = 28 * _DAY
_MIN_ROWS = 1.9  # a season needs two rows, give or take the calendar
_MIN_CYCLES = 1.5  # how many seasons the training steps must cover


class Season(NamedTuple):
    name: str
    rows: float  # its length
    phases: Float64  # how far each step is into it, from 0 to 1


def counted(length: float, positions: Array) -> Season:
    """Return a season of `length` rows. `positions` has each step's number within its series."""
    return Season(f"{length:g} rows", length, positions / length % 1)


def from_dates(dates: Array, training_steps: int) -> list[Season]:
    """Return those of the day, the week and the year that the training steps can show.

    The steps must be frequent enough to resolve the season, and cover it more than once.
    """
    if np.isnat(dates).any():
        return []
    seconds = (dates - dates[0]) / np.timedelta64(1, "s")
    interval = float(np.median(np.diff(seconds[:training_steps])))
    if interval <= 0:
        return []
    if interval >= _MONTHLY_FROM and dates.dtype.kind == "M":  # months differ in length
        seconds = dates.astype("datetime64[M]").astype(float) * _CALENDAR["year"] / 12
        interval = float(np.median(np.diff(seconds[:training_steps])))
    span = np.ptp(seconds[:training_steps])
    return [
        Season(f"a {name}", round(period / interval, 6), seconds / period % 1)
        for name, period in _CALENDAR.items()
        if 0 < _MIN_ROWS * interval <= period <= span / _MIN_CYCLES
    ]
