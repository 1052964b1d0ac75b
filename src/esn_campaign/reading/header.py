"""Tell the lines at the top of a table apart: titles, names of columns, and data."""

import re
from dataclasses import dataclass
from functools import cached_property

from .numbers import is_gap, is_quantity, mostly_numbers


@dataclass(frozen=True)
class Sample:
    """Rows from the middle of a file, which show what its data looks like."""

    rows: list[list[str]]

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(*self.rows, strict=True))

    @cached_property
    def numeric(self) -> list[bool]:
        return [mostly_numbers(column) for column in self.columns]

    @cached_property
    def filled_width(self) -> int:
        return max(at + 1 for at, column in enumerate(self.columns) if any(column))

    def is_data(self, cells: list[str]) -> bool:
        """Whether a row is dated like the others, or else has numbers where they have."""
        for cell, usual, numeric in zip(cells, self.rows[0], self.numeric, strict=False):
            if not numeric and len(re.findall(r"\d+", usual)) > 1:
                if _form(cell) == _form(usual) and len(cells) >= self.filled_width:
                    return True
                if usual is self.rows[0][0] and _form(cell) == cell and not is_gap(cell):
                    return False
        if any(self.numeric[len(cells) :]):
            return False
        filled = [c for c, numeric in zip(cells, self.numeric, strict=False) if numeric and c]
        # A dash marks a gap too, but at the top it is more likely a column that has no unit.
        fitting = [is_quantity(c) or (is_gap(c) and bool(c.strip("-–—"))) for c in filled]
        return 2 * sum(fitting) >= sum(self.numeric) and fitting[0]

    def is_numbering(self, cells: list[str]) -> bool:
        """pandas names columns 0, 1, 2, … One or two such cells could be data, if others are."""
        names = cells[1:] if cells[:1] == [""] else cells
        if not names or names != list(map(str, range(len(names)))):
            return False
        return len(names) > 2 or len(names) < len(cells) or not any(map(_has_whole, self.columns))

    def may_be_names(self, cells: list[str]) -> bool:
        """Whether whole numbers, such as wavelengths, stand above much smaller fractions."""
        pairs = [(cell, column) for cell, column in zip(cells, self.columns, strict=False) if cell]
        return len(pairs) > 1 and all(
            cell.isdecimal()
            and not _has_whole(column)
            and all(len(re.split("[.,]", each.lstrip("-0"))[0]) < len(cell) for each in column)
            and len(cell) > 2
            for cell, column in pairs
        )

    def names(self, line: str, cells: list[str], spaced: bool) -> list[str]:
        """Those that a line above the data gives. A title does not fit the table, and has none."""
        width = self.filled_width
        if spaced and len(cells) > width:  # the names have spaces of their own
            cells = re.split(r"\s{2,}|\t", line.strip())
            return cells if len(cells) == width else []
        counted = all(cell.isdecimal() for cell in self.columns[0])
        if counted and line.startswith('"') and len(cells) == width - 1:
            return ["", *cells]  # R leaves its row numbers without a name
        return cells if len(cells) >= width else []


def _form(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _has_whole(column: tuple[str, ...]) -> bool:
    return any(cell.lstrip("-").isdecimal() for cell in column)
