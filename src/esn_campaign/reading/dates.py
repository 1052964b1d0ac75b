"""Find the columns of a table that hold dates or times of day, and read them."""

import re
import warnings
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ..numerics.arrays import Array

if TYPE_CHECKING:
    from .table import Table

_DATE = re.compile(
    r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}|\d{4}[-/M]\d\d?$|\d\d?/\d{4}$|\d{8}T\d"
    r"|\d{4}[- ]?[WQ]\d\d?$|Q\d[- /]?\d{4}$"
    r"|.*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d|\d{4}[- ][a-z]{3,9}$",
    re.I,
)
_DATE_AS_NUMBER = re.compile(r"[12]\d{3}[01]\d[0-3]\d(\.0)?$")  # such as 20210131
_TIME_OF_DAY = re.compile(r"^(\d{1,3}):(\d\d(?:\.\d+)?)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])m)?$", re.I)
_CHUNK_ROWS = 50_000  # pandas makes a Python string of each date that it reads
_PARTS = ("year", "month", "day", "hour", "minute", "second")


def date_columns(table: "Table") -> list[int]:
    """Return the columns that give each row's date and time.

    They are a column of dates, one of times of day, or one of each. Separate columns for the year,
    the month, the day and so on also count as dates.
    """
    names = [name.casefold() for name in table.names]

    def first(form: re.Pattern[str], columns: list[int]) -> list[int]:
        """Return the first column in which nearly all cells have this form, as a list."""
        for at in columns:
            cells = table.sample(at)
            if sum(bool(form.match(cell)) for cell in cells) > 0.95 * len(cells):
                return [at]
        return []

    texts = [at for at in range(table.width) if at not in table.plain and not table.is_numeric(at)]
    compact = [at for at, name in enumerate(names) if name == "date"]
    dates = first(_DATE, texts) or first(_DATE_AS_NUMBER, compact)
    parts = [names.index(part) for part in takewhile(names.__contains__, _PARTS)]
    if not dates and len(parts) > 1 and all(map(table.is_numeric, parts)):
        dates = parts
    hours = [at for at, name in enumerate(names) if name == "hour" and at not in texts]
    return dates + (first(_TIME_OF_DAY, texts) or (hours[:1] if len(dates) == 1 else []))


def read_dates(table: "Table") -> Array | None:
    """Return each row's date, or NaT where it has none. Times of day alone give durations."""
    columns = date_columns(table)
    if not columns:
        return None
    clock = None
    if any(map(_TIME_OF_DAY.match, table.sample(columns[-1]))):
        clock = _times_of_day(table.cells[columns.pop()])
    elif len(columns) == 2 and table.names[columns[1]].casefold() == "hour":
        clock = np.asarray(pd.to_timedelta(table.numbers(columns.pop()), unit="h"))
    if not columns:
        return clock
    cells = table.cells[columns[0]]
    if len(columns) > 1:
        dates = _from_parts(table, columns)
    elif cells.dtype.kind == "M":
        dates = _in_utc(cells)
    else:
        texts = cells.astype(str).str.removesuffix(".0") if cells.dtype.kind in "fi" else cells
        # The day or the month may come first. Take the reading whose dates are most regular.
        readings = _readings(texts, table.sample(columns[0])[0].removesuffix(".0"))
        dates = min(readings, key=_irregularity) if len(readings) > 1 else readings[0]
    if clock is None or (dates != dates.astype("datetime64[D]")).mean() > 0.5:
        return dates  # there is no time of day to add, or the dates have one already
    return np.asarray(dates + clock)


def _from_parts(table: "Table", columns: list[int]) -> Array:
    parts = {part: table.numbers(at) for part, at in zip(_PARTS, columns, strict=False)}
    parts["year"] = np.where(parts["year"] < 100, parts["year"] + 2000, parts["year"])
    return _in_utc(pd.to_datetime(pd.DataFrame({"day": 1} | parts), errors="coerce"))


def _times_of_day(cells: "pd.Series[str]") -> Array:
    codes, distinct = pd.factorize(cells)
    fields = pd.Series(distinct).str.extract(_TIME_OF_DAY)
    hours, half = fields[0].astype(float), fields[3].str.lower()
    hours = hours.where(half.isna(), hours % 12 + 12 * (half == "p"))
    seconds = 3600 * hours + 60 * fields[1].astype(float) + fields[2].astype(float).fillna(0)
    return np.asarray(pd.to_timedelta(seconds, unit="s"))[codes]


def _readings(texts: "pd.Series[str]", example: str) -> list[Array]:
    """Return the dates as each format reads them that the `example` cell could have."""

    def read(form: str, day_first: bool = False) -> Array:
        cells = texts
        if "%d" in form and "%y" not in form.lower():  # Python 3.15 reads no day without a year
            cells, form = "1900 " + texts, "%Y " + form
        chunks = (cells.iloc[at : at + _CHUNK_ROWS] for at in range(0, len(cells), _CHUNK_ROWS))
        times = pd.concat(
            pd.to_datetime(chunk, format=form, dayfirst=day_first, errors="coerce", utc=True)
            for chunk in chunks
        )
        return _with_centuries_corrected(_in_utc(times)) if "%y" in form else _in_utc(times)

    if re.match(r"\d{4}-\d\d-\d\d", example):
        with suppress(ImportError, ValueError):  # Arrow is 8 times as fast, but has no time zones
            return [texts.astype("timestamp[us][pyarrow]").to_numpy("datetime64[us]")]
        if not np.isnat(times := read("ISO8601")).any():
            return [times]
    if re.fullmatch(r"\d{4}[- ]?W\d\d?", example, re.I):
        texts = texts.str.replace(r"[- ]?[Ww]", " ", regex=True) + " 1"
        return [read("%G %V %u")]
    if re.search(r"Q\d", example, re.I):
        year, quarter = (texts.str.extract(f, expand=False) for f in (r"(\d{4})", r"[Qq]([1-4])"))
        texts = year + " " + quarter.replace({"2": "4", "3": "7", "4": "10"})
        return [read("%Y %m")]
    if re.search(r"[ T]24:00", "".join(texts.iloc[:1500])):  # some loggers write midnight as 24:00
        late = texts.str.contains("[ T]24:00").to_numpy() * np.timedelta64(1, "D")
        texts = texts.str.replace(r"([ T])24:00", r"\g<1>00:00", regex=True)
        return [times + late for times in _readings(texts, texts.iloc[len(texts) // 2])]
    with warnings.catch_warnings(action="ignore"):
        readings = [read(form) for form in sorted(_formats(example))]
        whole = [times for times in readings if not np.isnat(times).any()]
        return whole or [*readings, read("mixed"), read("mixed", day_first=True)]


def _formats(example: str) -> set[str]:
    """Return the formats that a date could have. pandas guesses them, except for years of two
    digits and months such as 2020M1.
    """
    if short := re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d( \d\d?:\d\d)?(:\d\d)?", example):
        clock = (" %H:%M" if short[2] else "") + (":%S" if short[3] else "")
        return {short[1].join(f"%{part}" for part in day) + clock for day in ("ymd", "dmy", "mdy")}
    if re.fullmatch(r"[A-Za-z]{3}-\d\d", example):  # a spreadsheet's month, or else a day
        return {"%b-%y", "%b-%d"}
    if re.fullmatch(r"\d{4}M\d\d?", example):
        return {"%YM%m"}
    guesses = (guess_datetime_format(example, dayfirst=first) for first in (False, True))
    return {form for form in guesses if form and "%Y-%d" not in form}


def _in_utc(times: "pd.Series[pd.Timestamp]") -> Array:
    return np.asarray(times.dt.tz_convert(None) if times.dt.tz else times)


def _with_centuries_corrected(times: Array) -> Array:
    """Move the dates that come before a jump back of a century into the previous century. pandas
    reads years of two digits as 1969 to 2068, so 68 followed by 69 makes such a jump.
    """
    leaps = np.flatnonzero(np.diff(times) < np.timedelta64(-98 * 365, "D"))
    times = times.copy()
    for leap in leaps + 1:
        times[:leap] = pd.DatetimeIndex(times[:leap]) - pd.DateOffset(years=100)
    return times


def _irregularity(times: Array) -> tuple[int, int, int]:
    """Count the unread dates, the steps that do not go forwards, and the steps that skip."""
    steps = np.diff(times).astype(np.float64)
    skips = steps > 1.5 * np.median(steps) if len(steps) else steps
    return int(np.isnat(times).sum()), int((steps <= 0).sum()), int(skips.sum())
