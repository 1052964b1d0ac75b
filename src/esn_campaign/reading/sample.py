"""Rows from the middle of a text table, which show its separator and what its data looks like."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from .numbers import decimal_mark, is_gap, is_number, is_quantity, is_word, mostly_numbers


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell too long to be a number or a name
        cells = [line]
    return [cell.strip() for cell in cells]


@dataclass(frozen=True)
class Sample:
    rows: list[list[str]]
    separator: str

    @classmethod
    def of(cls, lines: list[str], separator: str) -> "Sample":
        """Split the lines, and keep those that have the most common number of cells."""
        rows = [split(line, separator) for line in lines]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        return cls([cells for cells in rows if len(cells) == width], separator)

    @classmethod
    def with_any_separator(cls, lines: list[str], top: list[str]) -> "Sample":
        """Detect the separator.

        Commas and spaces are tried last, as numbers and dates have them.
        """
        for separator in ";\t|":
            sample = cls.of(lines, separator)
            if len(sample.columns) > 1 and any(sample.numeric):
                return sample
        by_commas, by_spaces = cls.of(lines, ","), cls.of(lines, " ")
        if len(by_spaces.columns) == 1:
            return by_commas if len(by_commas.columns) > 1 else cls.of(lines, "\t")
        if len(by_commas.columns) == 1 or _commas_belong_to_numbers(by_spaces, top):
            return by_spaces
        return by_commas

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(*self.rows, strict=True))

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether most of its cells are numbers."""
        return [mostly_numbers(column) for column in self.columns]

    @cached_property
    def decimal(self) -> str | None:
        return decimal_mark(chain.from_iterable(self.rows))

    @cached_property
    def filled_width(self) -> int:
        """The number of columns, without any empty ones at the end."""
        return max(at + 1 for at, column in enumerate(self.columns) if any(column))

    def is_comment(self, line: str) -> bool:
        """Whether a line is a comment. A spreadsheet's error or a label may start with # too."""
        if not line.startswith("#"):
            return False
        cells = split(line, self.separator)
        labelled = not line.startswith("# ") and not self.numeric[0] and self.is_data(cells)
        return not (labelled or is_gap(cells[0]))

    def is_data(self, cells: list[str]) -> bool:
        """Whether a row has a date like the sample's, or numbers where the sample has them."""
        for at, (cell, usual) in enumerate(zip(cells, self.rows[0], strict=False)):
            if not self.numeric[at] and _form(usual).count("0") > 1:
                if _form(cell) == _form(usual) and len(cells) >= self.filled_width:
                    return True
                if at == 0 and is_word(cell) and _form(cell) == cell:
                    return False
        filled = [c for c, numeric in zip(cells, self.numeric, strict=False) if numeric and c]
        if any(self.numeric[len(cells) :]) or not filled or is_word(filled[0]):
            return False
        # A dash marks a gap too, but at the top it is more likely a column that has no unit.
        fitting = [is_quantity(c) or (is_gap(c) and bool(c.strip("-–—"))) for c in filled]
        return 2 * sum(fitting) >= sum(self.numeric)


def _commas_belong_to_numbers(by_spaces: Sample, top: list[str]) -> bool:
    """Whether the commas are decimal marks in a table that is separated by spaces.

    They are in `0,5 20,1`. They are not in `1, 20` or `1 Jan 2021,20`, or below `date,value`.
    """
    cells = list(chain.from_iterable(by_spaces.rows))
    above = [word for line in top if line[:1] != "#" for word in line.split() if "," in word[:-1]]
    if "," in top[0] and any(map(is_word, cells)):
        return False
    return all(is_number(c) and c == c.strip(",") for c in cells + above if "," in c)


def _form(cell: str) -> str:
    """Replace each run of digits with 0, so that dates of one format become equal."""
    return re.sub(r"\d+", "0", cell)
