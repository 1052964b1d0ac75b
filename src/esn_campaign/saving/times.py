"""The columns that say when a row was measured: as they were written, and carried on."""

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

Named: TypeAlias = list[tuple[str, Any]]
"""Columns with their names, which may repeat."""

_RECENT_ROWS = 60  # from which the pace is told


def times_at(table: Table, used: Collection[int], rows: Array | slice) -> Named:
    """`used` has the columns that are known to be measurements."""
    return [
        (_name(table, at), _whole_if_possible(table.cells[at].iloc[rows]))
        for at in _time_columns(table, used)
    ]


def times_after(table: Table, used: Collection[int], steps: int) -> Named:
    """One column for the next rows, or none if the last rows keep no steady pace."""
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
        return (
            []
            if times is None
            else [(name or "time", (pd.Timestamp(0) + pd.TimedeltaIndex(times)).time)]
        )
    written = cells.iloc[-1] if len(columns) == 1 else None
    following = _dates_after(pd.DatetimeIndex(dates), written, steps)
    return [] if following is None else [(name or "date", following)]


def _time_columns(table: Table, used: Collection[int]) -> list[int]:
    unused = (at for at in range(table.width) if at not in used and table.is_numeric(at))
    dates = [at for at in date_columns(table) if at not in used]
    return dates or [at for at in unused if tells_time(table, at)][:1]


def _name(table: Table, at: int) -> str:
    """pandas calls an index that has no name `index`."""
    if table.cells[at].dtype.kind == "M" and table.names[at] in ("", "index"):
        return "date"
    return table.names[at] or f"column {at + 1}"


def _whole_if_possible(cells: "pd.Series[Any]") -> Any:
    """A table holds all numbers as floats, but a year is not written 1999.0."""
    whole = cells.dtype.kind == "f" and ((cells % 1 == 0) & (cells.abs() < 2**53)).all()
    return (cells.astype(np.int64) if whole else cells).array


def _continued(times: Array, steps: int) -> Array | None:
    """At the pace that most rows keep, to within the rounding of their times."""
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
    """By the calendar if it explains them, as for months or working days. Spelled as `written`."""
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
    # On a day such as 05/05 the last date cannot tell the order, and ISO 8601 misleads nobody.
    unambiguous = fitting[:1] if len({*fitting}) == 1 or str(written)[:4].isdecimal() else []
    if following is None or not unambiguous:
        return following
    return following.strftime(unambiguous[0])


def _by_the_calendar(dates: pd.DatetimeIndex, steps: int) -> pd.DatetimeIndex | None:
    if len(dates) < 3:
        return None
    with pd.option_context("future.infer_freq_returns_offset", True):
        pace: Any = pd.infer_freq(dates)
    months = np.diff(12 * dates.year + dates.month)
    days = np.diff(dates) / pd.Timedelta(days=1)
    if not pace and months[0] and (months == months[0]).all() and dates.day.nunique() == 1:
        pace = pd.DateOffset(months=int(months[0]))
    if not pace and len(dates) > 10 and np.median(days) == 1 and (dates.dayofweek < 5).all():
        pace = "B"  # working days, with holidays among them
    return pd.date_range(dates[-1], periods=steps + 1, freq=pace)[1:] if pace else None
