"""Recognise the columns that tell the time or count the rows."""

import re

_CLOCKS = {"time", "timestamp", "datetime", "date", "year", "epoch", "unix", "unixtime", "elapsed"}
_CYCLES = {"t", "quarter", "qtr", "q", "period", "month", "week", "day", "hour", "minute", "second"}
_UNITS = {"s", "ms", "us", "ns", "sec", "seconds", "min", "h", "utc", "stamp", "decimal", "of"}
_COUNTERS = {"step", "index", "no", "id", "unnamed", "sample", "row", "n"}


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.split(r"[(\[]", name.casefold())[0]))


def is_time_name(name: str) -> bool:
    """Such as `unix_time`, `Time[s]` or `month`, but not `reaction_time`."""
    words = _words(name) - _UNITS
    return bool(words) and words <= _CLOCKS | _CYCLES


def is_clock_name(name: str) -> bool:
    """A name that leaves no doubt. `month` may go round, and `T` may be a temperature."""
    return is_time_name(name) and _words(name) - _UNITS <= _CLOCKS


def is_counter_name(name: str) -> bool:
    return _words(name) <= _COUNTERS
