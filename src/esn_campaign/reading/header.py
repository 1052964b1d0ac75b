"""Tell the lines of a text table apart: titles, comments, names of columns, and data."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from .numbers import decimal_mark, is_gap, is_quantity, is_word, mostly_numbers
from .time_columns import is_time_name


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell too long to be a number or a name
        cells = [line]
    return [cell.strip() for cell in cells]


@dataclass(frozen=True)
class Sample:
    """Rows from the middle of a file, which show what its data looks like."""

    rows: list[list[str]]
    separator: str

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(*self.rows, strict=True))

    @cached_property
    def numeric(self) -> list[bool]:
        return [mostly_numbers(column) for column in self.columns]

    @cached_property
    def decimal(self) -> str | None:
        return decimal_mark(chain.from_iterable(self.rows))

    @cached_property
    def _filled_width(self) -> int:
        return max(at + 1 for at, column in enumerate(self.columns) if any(column))

    def is_comment(self, line: str) -> bool:
        """A spreadsheet's error or a label may start with # too."""
        if not line.startswith("#"):
            return False
        cells = split(line, self.separator)
        labelled = not line.startswith("# ") and not self.numeric[0] and self._is_data(cells)
        return not (labelled or is_gap(cells[0]))

    def find_header(self, top: list[str]) -> tuple[int, list[list[str]]]:
        """The number of lines above the data, and those that could name it, the likeliest first."""
        headers: list[list[str]] = []
        above = 0
        for line in top:
            comment = self.is_comment(line)
            text = line.lstrip("# ") if comment else line
            cells = split(text, self.separator)
            if not comment and self._is_data(cells) and not self._is_numbering(cells):
                break
            above += 1
            if any(names := self._names(text, cells)):
                headers.insert(0, names)
        # Names are words, where units and an instrument's settings often are not.
        headers.sort(key=lambda h: (-any(map(is_time_name, h)), -sum(c[:1].isalpha() for c in h)))
        return above, headers

    def doubt(self, first: str, headers: list[list[str]], separator_stated: bool) -> str | None:
        """Two ways to read the first line of data, if there are two."""
        pairs = all(re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", ",".join(r)) for r in self.rows)
        settled = separator_stated or any(len(names) == 2 for names in headers)
        if pairs and self.separator == "," and len(self.columns) == 2 and not settled:
            return (
                "could be one number with a decimal comma, or two columns. "
                'Say which: `separator: ";"` for one, or `","` for two.'
            )
        if not headers and self._may_be_names(split(first, self.separator)):
            return (
                "could be the names of the columns, or data. Pass over names with `skip_lines`, "
                "or write data with a decimal mark."
            )
        return None

    def _is_data(self, cells: list[str]) -> bool:
        """Whether a row is dated like the others, or else has numbers where they have."""
        for at, (cell, usual) in enumerate(zip(cells, self.rows[0], strict=False)):
            if not self.numeric[at] and _form(usual).count("0") > 1:
                if _form(cell) == _form(usual) and len(cells) >= self._filled_width:
                    return True
                if at == 0 and is_word(cell) and _form(cell) == cell:
                    return False
        filled = [c for c, numeric in zip(cells, self.numeric, strict=False) if numeric and c]
        if any(self.numeric[len(cells) :]) or not filled or is_word(filled[0]):
            return False
        # A dash marks a gap too, but at the top it is more likely a column that has no unit.
        fitting = [is_quantity(c) or (is_gap(c) and bool(c.strip("-–—"))) for c in filled]
        return 2 * sum(fitting) >= sum(self.numeric)

    def _is_numbering(self, cells: list[str]) -> bool:
        """pandas names columns 0, 1, 2, … One or two such cells could be data, if others are."""
        names = cells[1:] if cells[:1] == [""] else cells
        if not names or names != list(map(str, range(len(names)))):
            return False
        return len(names) > 2 or len(names) < len(cells) or not any(map(_has_whole, self.columns))

    def _may_be_names(self, cells: list[str]) -> bool:
        """Whether whole numbers, such as wavelengths, stand above fractions with fewer digits."""
        pairs = [(cell, column) for cell, column in zip(cells, self.columns, strict=False) if cell]
        return len({cell for cell, _ in pairs}) > 1 and all(
            cell.isdecimal()
            and not _has_whole(column)
            and all(len(re.split("[.,]", each.lstrip("-"))[0]) < len(cell) for each in column)
            for cell, column in pairs
        )

    def _names(self, line: str, cells: list[str]) -> list[str]:
        """Those that a line above the data gives. A title does not fit the table, and has none."""
        width = self._filled_width
        if self.separator == " " and len(cells) > width:  # the names have spaces of their own
            cells = re.split(r"\s{2,}|\t", line.strip())
            return cells if len(cells) == width else []
        counted = all(cell.isdecimal() for cell in self.columns[0])
        if self.separator == " " and counted and line.startswith('"') and len(cells) == width - 1:
            return ["", *cells]  # R leaves its row numbers without a name
        return cells if len(cells) >= width else []


def _form(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _has_whole(column: tuple[str, ...]) -> bool:
    return any(cell.lstrip("-").isdecimal() for cell in column)
