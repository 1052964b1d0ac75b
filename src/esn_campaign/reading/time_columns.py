"""Recognise the names of columns that hold a time or count the rows."""

import re

_CLOCKS = {"time", "timestamp", "datetime", "date", "year", "epoch", "unix", "unixtime", "elapsed"}
_CYCLES = {"season", "quarter", "qtr", "month", "week", "day", "doy", "hour", "minute", "second"}
_SYMBOLS = {"t", "q", "period"}
_UNITS = {"s", "ms", "us", "ns", "sec", "seconds", "min", "h", "utc", "stamp", "decimal", "of"}
_COUNTERS = {"step", "index", "no", "id", "unnamed", "sample", "row", "n"}


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.split(r"[(\[]", name.casefold())[0]))


def is_time_name(name: str) -> bool:
    """Whether it names a time, as `unix_time`, `Time[s]` and `month` do, unlike `reaction_time`."""
    words = _words(name) - _UNITS
    return bool(words) and words <= _CLOCKS | _CYCLES | _SYMBOLS


def is_clock_name(name: str) -> bool:
    """Whether it names a time that only goes forwards, unlike `month`, which starts again."""
    return is_time_name(name) and _words(name) - _UNITS <= _CLOCKS


def is_ambiguous_name(name: str) -> bool:
    """Whether a measurement could have it too: `T` may be a temperature, and `NO` a gas."""
    return bool(_words(name)) and _words(name) - _UNITS <= _SYMBOLS | _COUNTERS
