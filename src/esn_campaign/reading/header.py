"""Tell the lines of a text table apart: titles, comments, names of columns, and data."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress

from .numbers import decimal_mark, is_gap, is_number, is_quantity, is_word, mostly_numbers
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

    @classmethod
    def of(cls, lines: list[str], separator: str) -> "Sample":
        rows = [split(line, separator) for line in lines]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        return cls([cells for cells in rows if len(cells) == width], separator)

    @classmethod
    def with_any_separator(cls, lines: list[str], top: list[str]) -> "Sample":
        """Commas and spaces come last, since numbers and dates have them too."""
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

    def damaged_row(self, above: list[str], headers: list[list[str]]) -> int | None:
        """The last line above the data, if it could be the first row with text in one cell."""
        rows = [at for at, line in enumerate(above) if line.strip() and not self.is_comment(line)]
        cells = split(above[rows[-1]], self.separator) if rows else []
        if len(cells) < self._filled_width or self._is_numbering(cells):
            return None
        named = cells == next(iter(headers), None)
        if named and any(map(is_time_name, cells)):
            return None

        def like_data(cell: str, column: tuple[str, ...]) -> bool:
            if not cell.isdecimal():
                return is_number(cell)
            # Whole numbers serve as names too, and 1 as a unit.
            alike = any(each.isdecimal() and len(each) == len(cell) for each in column)
            return alike or not (named or cell == "1")

        pairs = compress(zip(cells, self.columns, strict=False), self.numeric)
        count = sum(like_data(cell, column) for cell, column in pairs)
        return rows[-1] if count >= max(sum(self.numeric) - 1, 1) else None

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


def _commas_belong_to_numbers(by_spaces: Sample, top: list[str]) -> bool:
    """As in `0,5 20,1`, but not in `1, 20` or `1 Jan 2021,20`, nor below `date,value`."""
    cells = list(chain.from_iterable(by_spaces.rows))
    above = [word for line in top if line[:1] != "#" for word in line.split() if "," in word[:-1]]
    if "," in top[0] and any(map(is_word, cells)):
        return False
    return all(is_number(c) and c == c.strip(",") for c in cells + above if "," in c)


def _form(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _has_whole(column: tuple[str, ...]) -> bool:
    return any(cell.lstrip("-").isdecimal() for cell in column)
