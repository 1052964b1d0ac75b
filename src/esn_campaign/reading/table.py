"""A table whose columns can be found by name, and read as numbers or as categories."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, Problem, SettingsError, quoted, suggestion
from ..numerics.arrays import Array, Float64
from ..settings import fold
from . import numbers
from .dates import read_dates

LARGEST = 1e100  # squares of anything larger could overflow
TOO_LARGE = "has an infinite or huge value. Correct it."
_MAX_CATEGORIES = 100
_SAMPLE_ROWS = 200


@dataclass(frozen=True, eq=False)
class Table:
    """Columns are counted from 0 here, and from 1 wherever a user sees them."""

    name: str
    cells: pd.DataFrame  # each column holds numbers, dates or text
    lines: Array  # for messages: each row's line in a text file, or else its own number
    headers: list[list[str]] = field(default_factory=list)  # the names, then units and the like
    place_word: str = "row"  # what messages call those numbers
    decimal: str | None = None  # as the user stated it
    usual_decimal: str | None = None  # as the file's numbers show it
    _samples: dict[int, list[str]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, data: Any, name: str) -> "Table":
        """Make a table of a DataFrame, a Series, or an array shaped (rows,) or (rows, columns)."""
        headers = []
        if isinstance(data, pd.DataFrame | pd.Series):
            frame = pd.DataFrame(data)
            named = not isinstance(frame.columns, pd.RangeIndex)
            if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex) or any(frame.index.names):
                frame = frame.reset_index(allow_duplicates=True)
            headers = [list(map(str, frame.columns))] if named else []
        elif np.ndim(data) in (1, 2) and not hasattr(data, "toarray"):
            array = np.asarray(data)  # MATLAB saves a vector as one row
            frame = pd.DataFrame(
                array.T if len(array) == 1 else array, dtype=_dtype_for_pandas(array)
            )
        else:
            raise InputError(f"{name}: Give a dense array shaped (rows,) or (rows, columns).")
        if not frame.size:
            raise InputError(f"{name}: It has no rows. Give a table with one row a step.")
        columns = (_typed(column) for _, column in frame.reset_index(drop=True).items())
        cells = pd.DataFrame(dict(enumerate(columns)), copy=False)
        return cls(name, cells, np.arange(len(cells)) + 1, headers)

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    @cached_property
    def names(self) -> list[str]:
        """Each column's name, which is empty if it has none."""
        given = self.headers[0][: self.width] if self.headers else []
        return given + [""] * (self.width - len(given))

    @cached_property
    def dates(self) -> Array | None:
        """Each row's date, in UTC if it has a zone, or NaT. Times of day alone give durations."""
        return read_dates(self)

    @cached_property
    def plain(self) -> dict[int, Array]:
        """The columns that are stored as numbers. The others hold dates or text."""
        columns = enumerate(column for _, column in self.cells.items())
        return {at: column.to_numpy() for at, column in columns if column.dtype.kind in "fiu"}

    def without_empty_rows(self) -> "Table":
        empty = np.ones(len(self.cells), bool)
        for _, cells in self.cells.items():
            empty &= (cells.isna() | (cells == "")).to_numpy()
            if not empty.any():
                return self
        return replace(self, cells=self.cells[~empty], lines=self.lines[~empty])

    def title(self, at: int) -> str:
        """Name a column for a message."""
        return f"column {quoted(self.names[at]) if self.names[at] else at + 1}"

    def titles(self, columns: Sequence[int], most: int = 6) -> str:
        more = f" and {len(columns) - most} more" if len(columns) > most else ""
        return ", ".join(map(self.title, columns[:most])) + more

    def refusal(self, row: int, message: str) -> InputError:
        """Return an error whose message starts with the file and the line of `row`."""
        return InputError(f"{self.name}, {self.place_word} {self.lines[row]}: {message}")

    def find_all(self, wanted: Sequence[str], setting: str) -> list[int]:
        return [at for each in wanted for at in self.find(each, setting)]

    def find(self, wanted: str, setting: str) -> list[int]:
        """Return the column with this name, or else this number, or those that match a pattern.

        An error is reported as a problem with `setting`.
        """
        for spell in (str, folded_name):
            for header in self.headers:
                names = enumerate(header[: self.width])
                found = [at for at, name in names if spell(name) == spell(wanted)]
                if len(found) == 1:
                    return found
                if found:
                    fault = f"has {len(found)} columns named {quoted(wanted)}. Give a number."
                    raise SettingsError(Problem((setting,), f"{self.name} {fault}"))
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= self.width:
            return [int(wanted) - 1]
        for spell in (str, folded_name):
            pattern = spell(wanted).replace("[", "[[]")  # names have brackets for their units
            if found := [at for at, n in enumerate(self.names) if fnmatchcase(spell(n), pattern)]:
                return found
        remedy = f"Give a number from 1 to {self.width}."
        if self.headers and not wanted.isdecimal():
            remedy = suggestion(wanted, filter(None, self.names))
        message = f"{self.name} has no column {quoted(wanted)}. {remedy}"
        raise SettingsError(Problem((setting,), message))

    def sample(self, at: int) -> list[str]:
        """Return cells from all along a column, as text and without the gaps."""
        if at not in self._samples:
            cells = self.cells[at].iloc[:: len(self.cells) // _SAMPLE_ROWS + 1].dropna()
            self._samples[at] = [cell for cell in map(str, cells) if not numbers.is_gap(cell)]
        return self._samples[at]

    def filled_columns(self) -> list[int]:
        """Return all columns but an empty last one, which a separator at each line's end makes."""
        last = self.width - 1
        return list(range(self.width if self.names[last] or self.sample(last) else last))

    def is_numeric(self, at: int, missing: Sequence[str] = ()) -> bool:
        if at in self.plain:
            return not np.isnan(self.plain[at]).all()
        return numbers.mostly_numbers(c for c in self.sample(at) if not _is_missing(c, missing))

    def is_text(self, at: int, missing: Sequence[str] = ()) -> bool:
        """Whether a column holds text. One with malformed numbers, such as <0.5, does not."""
        if at in self.plain:
            return not self.is_numeric(at)
        cells = [cell for cell in self.sample(at) if not _is_missing(cell, missing)]
        damaged = any(re.fullmatch(r"[^\w#]*\d+([.,]\d+)?\W*", cell) for cell in cells)
        return not (damaged or self.is_numeric(at, missing))

    def numbers(self, at: int, missing: Sequence[str] = ()) -> Float64:
        """Return a column as numbers, with NaN for its gaps and for the values in `missing`."""
        if at in self.plain:
            values = np.asarray(self.plain[at], np.float64)
        else:
            codes, cells = self._distinct(at)
            filled = [not (numbers.is_gap(c) or _is_missing(c, missing)) for c in cells]
            distinct = np.full(len(cells), np.nan)
            try:
                texts = list(compress(cells, filled))
                distinct[filled] = numbers.to_numbers(texts, self.decimal, self.usual_decimal)
            except numbers.BadCellError as error:
                cell, fault = error.args
                row = int(np.argmax(codes == cells.index(cell)))
                raise self.refusal(row, f"The {self.title(at)} {fault}") from None
            values = distinct[codes]
        marks = numbers.marked_values(missing)
        return np.where(np.isin(values, marks), np.nan, values) if marks else values

    def categories(
        self, at: int, missing: Sequence[str] = (), match_case: bool | None = None
    ) -> tuple[Float64, list[str]]:
        """Return the number of each row's category, and the names of the categories.

        They are numbered in the order in which they first appear. A gap is NaN.
        """
        codes, cells = self._distinct(at)
        missing = [_category(each) for each in missing]
        spellings: dict[str, str] = {}
        keys: list[str | None] = []
        for code, name in enumerate(map(_category, cells)):
            # "none" and "-" mark a gap among numbers, but could well name a category.
            gap = numbers.is_gap(name) and name.casefold() not in ("none", "-")
            if gap or _is_missing(name, missing):
                keys.append(None)
                continue
            key = name if match_case else name.casefold()
            if spellings.setdefault(key, name) != name and match_case is None:
                raise self.refusal(
                    int(np.argmax(codes == code)),
                    f"The {self.title(at)} has both {quoted(spellings[key])} and {quoted(name)}. "
                    "Set `match_case: true` if they differ, or `match_case: false` if they do not.",
                )
            if len(spellings) > _MAX_CATEGORIES:
                raise InputError(
                    f"{self.name}: The {self.title(at)} has over {_MAX_CATEGORIES} different "
                    "values, which is the limit for classes and categories. Choose another "
                    "column; to predict a quantity, name it as `target`."
                )
            keys.append(key)
        order = list(spellings)
        indices = np.array([np.nan if key is None else order.index(key) for key in keys], float)
        return indices[codes], list(spellings.values())

    def _distinct(self, at: int) -> tuple[Array, list[str]]:
        """Return a column's distinct cells as text, after each row's index among them."""
        codes, cells = pd.factorize(self.cells[at], use_na_sentinel=False)
        return codes, list(map(str, cells.tolist()))


def _dtype_for_pandas(array: Array) -> type | None:
    """Convert numbers to float64, since pandas cannot use float16 or swapped byte order."""
    return np.float64 if array.dtype.kind in "fiub" else None


def _typed(column: "pd.Series[Any]") -> Any:
    """Convert a DataFrame's column to one of the three types that a table holds."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if column.dtype.kind in "fiub":
        return column.astype(np.float64)
    return column if column.dtype.kind == "M" else column.astype(str).fillna("").str.strip()


def _category(cell: str) -> str:
    """Normalise a category's name, so that 1 equals 1.0 and an accent has one encoding."""
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d*)?([eE][-+]?\d+)?", cell):
        return f"{float(cell.replace(',', '.')) + 0.0:.15g}"
    return unicodedata.normalize("NFC", cell)


def _is_missing(cell: str, missing: Sequence[str]) -> bool:
    return any(cell.casefold() == each.casefold() for each in missing)


def folded_name(name: str) -> str:
    """Normalise a column's name, so that it matches however it was typed."""
    return str(fold(unicodedata.normalize("NFKC", name)))
