"""A table's dates must run forwards. Steps that they skip are reported."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ...errors import InputError, quoted
from ...numerics.arrays import Array
from .numbers import BadCellError, is_number, to_numbers
from .table import Table

_DATE = re.compile(r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}|\d{4}[-/]\d\d$|\d\d/\d{4}$")
_MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d", re.I)
_TIME = re.compile(r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.I)
_PARTS = ("year", "month", "day", "hour", "minute", "second")
_CLOCKS = {"time", "timestamp", "date", "year", "epoch", "t"}
_CENTURY = 36525 * 86400 * 10**6  # in microseconds
_REMEDY = "Sort the rows by time, with each once, or set `check_dates: false`."


def date_columns(table: Table) -> list[int]:
    """One column of dates, with a column of times if there is one; or year, month, day, …"""
    names = [name.casefold() for name in table.headers[-1]] if table.headers else []
    columns = [[cell for cell in column if cell] for column in zip(*table.sample, strict=True)]
    texts = [at for at, cells in enumerate(columns) if cells and not table.numeric[at]]
    dates = [at for at in texts if all(_DATE.match(c) or _MONTH.search(c) for c in columns[at])]
    compact = [at for at, name in enumerate(names[: table.width]) if name == "date"]
    dates += [at for at in compact if all(re.fullmatch(r"\d{8}", c) for c in columns[at])]
    if dates:
        return dates[:1] + [at for at in texts if all(map(_TIME.fullmatch, columns[at]))][:1]
    parts = [names.index(part) for part in _PARTS if part in names]
    return parts if {*_PARTS[:2]} <= {*names} and all(table.numeric[at] for at in parts) else []


def refuse_newest_first(table: Table, used: Sequence[int]) -> None:
    """For times that are plain numbers, such as years or Unix seconds."""
    for at, name in enumerate(table.headers[-1][: table.width] if table.headers else []):
        if at not in used and re.split(r"[ _(\[]", name.casefold())[0] in _CLOCKS:
            with suppress(BadCellError):
                cells = [row[at] for row in table.sample]
                steps = np.diff(to_numbers(cells, None, table.usual_decimal_mark(), ()))
                if (steps <= 0).all() and steps.any():
                    raise InputError(
                        f"{table.name}: The column {quoted(name)} runs backwards. {_REMEDY}"
                    )


def check_order(name: str, lines: Array, columns: Sequence[Sequence[str]]) -> list[str]:
    """Refuse disorder, and return remarks on the span and on skipped steps."""
    in_parts = len(columns) > 1 and is_number(columns[1][0])
    if in_parts:  # a spreadsheet may have saved the year as 2010.0
        columns = [[re.sub(r"[.,]0*$", "", cell) for cell in column] for column in columns]
    texts = [("-" if in_parts else " ").join(cells).strip() for cells in zip(*columns, strict=True)]
    if len(texts) < 2:
        return []
    # Day-first or month-first: the reading that best keeps time is the one that was meant.
    times = min(_readings(texts, len(columns) if in_parts else 0), key=_irregularity)
    if len(unread := np.flatnonzero(np.isnat(times))):
        raise InputError(
            f"{name}, line {lines[unread[0]]}: {quoted(texts[unread[0]])} is not a date like the "
            "others. Correct it, or set `check_dates: false`."
        )
    steps = np.diff(times).astype(np.int64)
    if not re.search(r"\d{4}", texts[0]):  # years of two digits are read as if they wrapped round
        steps[steps < -0.98 * _CENTURY] += _CENTURY
    if len(wrong := np.flatnonzero(steps <= 0)):
        at = wrong[0] + 1
        fault = "repeats" if steps[at - 1] == 0 else f"runs backwards from {quoted(texts[at - 1])}"
        raise InputError(
            f"{name}, line {lines[at]}: The date {quoted(texts[at])} {fault}. {_REMEDY}"
        )
    remarks = [f"Dates run from {texts[0]} to {texts[-1]}."]
    if len(skips := np.flatnonzero(steps > 1.5 * np.median(steps)) + 1):
        remarks.append(
            f"Dates skip ahead at {len(skips)} place(s), first before {texts[skips[0]]} on line "
            f"{lines[skips[0]]}; the rows are taken as evenly spaced."
        )
    return remarks


def _readings(texts: list[str], parts: int) -> list[Array]:
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    def read(form: str, day_first: bool = False) -> Array:
        times = pd.to_datetime(texts, format=form, dayfirst=day_first, errors="coerce", utc=True)
        return np.asarray(times.tz_localize(None), "datetime64[us]")

    if parts:
        return [read("-".join(["%Y", "%m", "%d", "%H", "%M", "%S"][:parts]))]
    with warnings.catch_warnings(action="ignore"):
        forms = {guess_datetime_format(texts[0], dayfirst=first) for first in (False, True)}
        if re.fullmatch(r"[A-Za-z]{3}-\d\d", texts[0]):  # a spreadsheet's month, or else a day
            forms = {"%b-%y", "%b-%d"}
        readings = [read(form) for form in sorted(f for f in forms if f and "%Y-%d" not in f)]
        whole = [times for times in readings if not np.isnat(times).any()]
        return whole or [read("mixed", day_first) for day_first in (False, True)]


def _irregularity(times: Array) -> tuple[int, int, int]:
    steps = np.diff(times).astype(np.int64)
    skips = steps > 1.5 * np.median(steps)
    return int(np.isnat(times).sum()), int((steps <= 0).sum()), int(skips.sum())
