"""Copy the columns that say when a row was measured, and continue them for a forecast."""

import warnings
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ..numerics.arrays import Array
from ..reading.dates import date_columns
from ..reading.order import tells_time
from ..reading.table import Table

NamedColumns: TypeAlias = list[tuple[str, Any]]
"""Columns with their names, which may repeat."""

_RECENT_ROWS = 60  # the interval between rows is estimated from this many


def times_at(table: Table, used: Collection[int], rows: Array | slice) -> NamedColumns:
    """Return the time columns at these rows. The columns in `used` are measurements."""
    return [
        (_name(table, at), _whole_if_possible(table.cells[at].iloc[rows]))
        for at in _time_columns(table, used)
    ]


def times_after(table: Table, used: Collection[int], steps: int) -> NamedColumns:
    """Return a column of times for the next rows, or none if the last rows are irregular."""
    columns = _time_columns(table, used)
    if not columns:
        return []
    name = _name(table, columns[0]) if len(columns) == 1 else ""
    cells = table.cells[columns[0]].iloc[-_RECENT_ROWS:]
    if table.dates is None:
        times = _continued(table.numbers(columns[0])[-_RECENT_ROWS:], steps)
        if times is None:
            return []
        rounded = pd.Series([float(f"{time:.14g}") for time in times])
        return [(name, _whole_if_possible(rounded))]
    dates = table.dates[-_RECENT_ROWS:]
    if dates.dtype.kind == "m":
        times = _continued(dates, steps)
        if times is None:
            return []
        return [(name or "time", (pd.Timestamp(0) + pd.TimedeltaIndex(times)).time)]
    written = cells.iloc[-1] if len(columns) == 1 else None
    following = _dates_after(pd.DatetimeIndex(dates), written, steps)
    return [] if following is None else [(name or "date", following)]


def _time_columns(table: Table, used: Collection[int]) -> list[int]:
    unused = (at for at in range(table.width) if at not in used and table.is_numeric(at))
    dates = [at for at in date_columns(table) if at not in used]
    return dates or [at for at in unused if tells_time(table, at)][:1]


def _name(table: Table, at: int) -> str:
    """Return a time column's name. Unnamed dates, which pandas calls `index`, become `date`."""
    if table.cells[at].dtype.kind == "M" and table.names[at] in ("", "index"):
        return "date"
    return table.names[at] or f"column {at + 1}"


def _whole_if_possible(cells: "pd.Series[Any]") -> Any:
    """Convert whole numbers to integers, so that a year is not written as 1999.0."""
    whole = cells.dtype.kind == "f" and ((cells % 1 == 0) & (cells.abs() < 2**53)).all()
    return (cells.astype(np.int64) if whole else cells).array


def _continued(times: Array, steps: int) -> Array | None:
    """Continue times at the interval that most of them keep. Returns None if there is none."""
    differences = np.diff(times)
    if not len(differences) or pd.isna(times).any():
        return None
    usual = np.sort(differences)[len(differences) // 2]
    steady = np.abs(differences - usual) < usual / 20
    if steady.mean() < 0.75:
        return None
    following: Array = times[-1] + differences[steady].mean() * np.arange(1, steps + 1)
    return following


def _dates_after(dates: pd.DatetimeIndex, written: Any, steps: int) -> Any:
    """Continue dates, in the format of `written`, which is the last one as the file has it.

    They follow the calendar if it explains them, as it does for months or working days.
    """
    with warnings.catch_warnings(action="ignore"):
        guesses = (guess_datetime_format(str(written), dayfirst=first) for first in (False, True))
        forms = list(filter(None, guesses))
        has_zone = any("%z" in form.lower() for form in forms)
        zone = pd.Timestamp(written).tz if has_zone or isinstance(written, pd.Timestamp) else None
    if dates.hasnans:
        return None
    local = dates.tz_localize("UTC").tz_convert(zone) if zone else dates
    try:
        following = _by_the_calendar(local, steps)
    except (OverflowError, pd.errors.OutOfBoundsDatetime):
        return None
    if following is None and (times := _continued(np.asarray(dates), steps)) is not None:
        following = pd.DatetimeIndex(times)
        following = following.tz_localize("UTC").tz_convert(zone) if zone else following
    fitting = [form for form in forms if local[-1].strftime(form) == written]
    # A last date such as 05/05 does not show whether the day comes first. Then ISO 8601 is used.
    unambiguous = fitting[:1] if len({*fitting}) == 1 or str(written)[:4].isdecimal() else []
    if following is None or not unambiguous:
        return following
    return following.strftime(unambiguous[0])


def _by_the_calendar(dates: pd.DatetimeIndex, steps: int) -> pd.DatetimeIndex | None:
    if len(dates) < 3:
        return None
    with pd.option_context("future.infer_freq_returns_offset", True):
        frequency: Any = pd.infer_freq(dates)
    months = np.diff(12 * dates.year + dates.month)
    days = np.diff(dates) / pd.Timedelta(days=1)
    if not frequency and months[0] and (months == months[0]).all() and dates.day.nunique() == 1:
        frequency = pd.DateOffset(months=int(months[0]))
    if not frequency and len(dates) > 10 and np.median(days) == 1 and (dates.dayofweek < 5).all():
        frequency = "B"  # working days, with holidays among them
    return pd.date_range(dates[-1], periods=steps + 1, freq=frequency)[1:] if frequency else None
