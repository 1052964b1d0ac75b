"""Check that a table's rows are the steps of one series, each once and oldest first."""

import re
import zoneinfo
from collections.abc import Collection

import numpy as np
import pandas as pd

from ..errors import InputError, quoted
from ..numerics.arrays import Array
from .dates import date_columns
from .numbers import is_word
from .table import Table
from .time_columns import is_ambiguous_name, is_clock_name, is_time_name

_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average):?", re.I)
_AS_THEY_ARE = "To take the rows as they stand, set `check_dates: false`."
_REMEDY = (
    "Sort the rows by time, with each once. If the file holds several series, name the column "
    f"that tells them apart as `sequence`. {_AS_THEY_ARE}"
)


def tells_time(table: Table, at: int) -> bool:
    """Whether a column of numbers is a time or a row counter, and not a measurement."""
    name = table.names[at]
    if is_time_name(name) and not is_ambiguous_name(name):
        return True
    values = _numbers_if_any(table, at)
    steps = np.diff(values[np.isfinite(values)])
    if not steps.any():
        return False
    even = np.allclose(steps, steps[0], rtol=1e-3, atol=0)
    one_way = abs(np.sign(steps).sum()) > 0.9 * np.count_nonzero(steps)
    return bool(even or (one_way and is_ambiguous_name(name)))


def refuse_summaries(table: Table) -> None:
    """Refuse a row at the end that is labelled as a total, or is the sum of the others."""
    last = len(table.cells) - 1
    for at in range(table.width):
        if at not in table.plain:
            for row, cell in enumerate(table.cells[at].iloc[-4:], max(last - 3, 0)):
                if _SUMMARY.fullmatch(str(cell)) and (table.cells[at] == cell).sum() == 1:
                    raise table.refusal(row, "This row is a summary. Remove it.")
        if not table.is_numeric(at):
            continue
        values = _numbers_if_any(table, at)
        stands_out = last > 10 and abs(values[-1]) > 3 * np.fmax.reduce(np.abs(values[:-1])) > 0
        if stands_out and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-3, atol=0):
            raise table.refusal(last, "This row is a summary, the sum of the rest. Remove it.")


def check_order(table: Table, used: Collection[int]) -> list[str]:
    """Refuse rows that are out of order, and return remarks on their dates.

    A column in `used` is taken as a measurement, whatever its name.
    """
    if table.dates is not None:
        return _check_dates(table, table.dates, used)
    unused = [at for at in range(table.width) if at not in used and table.is_numeric(at)]
    named = [at for at in unused if is_time_name(table.names[at])]
    clocks = [at for at in named if is_clock_name(table.names[at])]
    first_name = table.names[0]
    if named:
        at = (clocks or named)[0]
        _check_numbered_rows(table, at, used, is_time=tells_time(table, at))
    elif 0 in unused and (len(first_name) < 2 or is_ambiguous_name(first_name)):
        _check_numbered_rows(table, 0, used, is_time=False)  # it may count the rows
    return []


def _check_numbered_rows(table: Table, at: int, used: Collection[int], is_time: bool) -> None:
    """Check the order of the rows by a column of numbers, which is a time or may be a counter."""
    times = _numbers_if_any(table, at)
    if is_time and np.isnan(times[-1]) and not np.isnan(times[:-1]).any():
        raise table.refusal(-1, "This row has no time, and may be a summary. Remove it.")
    if is_time and np.isnan(times[0]) and is_word(str(table.cells[at].iloc[0])):
        message = "This row has no time. If it holds units, pass over it with `skip_lines`."
        raise table.refusal(0, message)
    rows = np.flatnonzero(~np.isnan(times))
    steps = np.diff(times[rows])
    if (steps > 0).all() or not steps.any():
        return
    if is_time:
        _refuse_several_series(table, times, [at, *used])
    # A clock may never go back. A cycle such as `month` may start again, but may not keep falling.
    # Any other column is refused only if it looks like a count in the wrong order.
    sorted_steps = np.diff(np.sort(times[rows]))
    is_count = sorted_steps[0] > 0 and np.allclose(sorted_steps, sorted_steps[0], atol=0)
    often_falls = (steps < 0).sum() > (steps > 0).sum() / 2
    is_clock = is_clock_name(table.names[at])
    if (steps < 0).any() and (is_clock or (often_falls and (is_time or is_count))):
        row = rows[np.argmax(steps < 0) + 1]
        raise table.refusal(row, f"The {table.title(at)} runs backwards. {_REMEDY}")


def _check_dates(table: Table, dates: Array, used: Collection[int]) -> list[str]:
    columns = date_columns(table)

    def text(row: int) -> str:
        return " ".join(str(table.cells[at].iloc[row]).removesuffix(".0") for at in columns)

    if len(unread := np.flatnonzero(np.isnat(dates))):
        raise table.refusal(
            unread[0],
            f"{quoted(text(unread[0]))} is not a date like the others. Correct or remove the "
            "row, or set `check_dates: false`.",
        )
    remarks = [f"Dates run from {text(0)} to {text(-1)}."]
    steps = np.diff(dates).view(np.int64)
    wrong = steps <= 0
    if wrong.any():
        _refuse_several_series(table, dates, [*columns, *used])
    if dates.dtype.kind == "m":  # times of day start again after midnight
        wrong &= -steps <= np.ptp(dates).astype(np.int64) / 2
    for row in map(int, np.flatnonzero(wrong) + 1):
        if dates.dtype.kind == "m" or not _clocks_went_back(dates, row):
            fault = f"runs backwards from {quoted(text(row - 1))}" if steps[row - 1] else "repeats"
            raise table.refusal(row, f"The date {quoted(text(row))} {fault}. {_REMEDY}")
    if wrong.any():
        remarks.append(
            f"The clocks change, first on {table.place_word} {table.lines[wrong.argmax() + 1]}; "
            "the hour that repeats is kept."
        )
    if len(steps) and len(skips := np.flatnonzero(steps > 1.5 * np.median(steps)) + 1):
        remarks.append(
            f"Dates skip ahead at {len(skips)} place(s), first before {text(skips[0])} on "
            f"{table.place_word} {table.lines[skips[0]]}; the rows are taken as evenly spaced."
        )
    return remarks


def _clocks_went_back(dates: Array, row: int) -> bool:
    """Whether the end of summer time, in some time zone, explains a step back at this row."""
    pair = [pd.Timestamp(each).to_pydatetime(warn=False) for each in dates[row - 1 : row + 1]]
    hourly = (dates[row - 1] - dates[max(row - 3, 0)]) <= np.timedelta64(2, "h")
    if not hourly or (dates == dates[row]).sum() > 2 or abs(pair[0] - pair[1]).days:
        return False
    zones = map(zoneinfo.ZoneInfo, zoneinfo.available_timezones())
    return any(
        all(
            each.replace(tzinfo=zone).timestamp() < each.replace(tzinfo=zone, fold=1).timestamp()
            for each in pair
        )
        for zone in zones
    )


def _refuse_several_series(table: Table, times: Array, taken: Collection[int]) -> None:
    """Refuse the table if some column, such as a sensor's name, splits it into orderly series."""
    for at in range(table.width):
        if at in taken or is_time_name(table.names[at]):
            continue
        groups, names = pd.factorize(table.cells[at])
        order = np.argsort(groups, kind="stable")
        forwards = (times[order][1:] > times[order][:-1]) | (np.diff(groups[order]) != 0)
        overlap = pd.Series(times).duplicated().mean() > 0.2
        if 1 < len(names) <= len(times) / 5 and forwards.all() and overlap:
            raise InputError(
                f"{table.name}: It holds {len(names)} series, told apart by the {table.title(at)}. "
                f"Name that column as `sequence`, or keep one series in the file. {_AS_THEY_ARE}"
            )


def _numbers_if_any(table: Table, at: int) -> Array:
    """Return a column with NaN for all that is not a number. An unused one may hold anything."""
    try:
        return table.numbers(at)
    except InputError:
        return pd.to_numeric(table.cells[at], errors="coerce").to_numpy(np.float64)
