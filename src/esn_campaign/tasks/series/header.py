"""Tell the lines at the top of a table apart: titles, names of columns, and data."""

import re

from .numbers import is_gap, is_number


def starts_the_data(cells: list[str], sample: list[list[str]], numeric: list[bool]) -> bool:
    looks_like_data = _is_data(cells, numeric) or _has_a_stamp(cells, sample, numeric)
    return looks_like_data and not _numbers_the_columns(cells, sample)


def column_names(line: str, cells: list[str], sample: list[list[str]], spaced: bool) -> list[str]:
    """Those that a line above the data gives. A title does not fit the table, and gives none."""
    width = _filled_width(sample)
    if spaced and len(cells) > width:  # the names have spaces of their own
        cells = re.split(r"\s{2,}|\t", line.strip())
        return cells if len(cells) == width else []
    counted = all(row[0].isdecimal() for row in sample)
    if spaced and counted and line.startswith('"') and len(cells) == width - 1:
        return ["", *cells]  # R leaves its row numbers without a name
    return cells if len(cells) >= width else []


def _numbers_the_columns(cells: list[str], sample: list[list[str]]) -> bool:
    """pandas names columns 0, 1, 2, … One or two such cells could be data, if others are whole."""
    names = cells[1:] if cells[:1] == [""] else cells
    if not names or names != list(map(str, range(len(names)))):
        return False
    fractions = not any(cell.lstrip("-").isdecimal() for row in sample for cell in row)
    return fractions or len(names) > 2 or len(names) < len(cells)


def _filled_width(sample: list[list[str]]) -> int:
    return max(at + 1 for cells in sample for at, cell in enumerate(cells) if cell)


def _is_data(cells: list[str], numeric: list[bool]) -> bool:
    """Whether at least half of the cells in the columns of numbers are numbers or marked gaps."""
    if len(cells) <= max(at for at, is_numeric in enumerate(numeric) if is_numeric):
        return False
    filled = [cell for cell, wanted in zip(cells, numeric, strict=False) if wanted and cell]
    # A dash marks a gap too, but at the top it is more likely a column that has no unit.
    fitting = [is_number(cell) or (is_gap(cell) and cell.strip("-–—")) for cell in filled]
    return 2 * sum(map(bool, fitting)) >= sum(numeric)


def _has_a_stamp(cells: list[str], sample: list[list[str]], numeric: list[bool]) -> bool:
    """Whether a row is dated like the others: then it is data, whatever it lacks."""

    def form(cell: str) -> str:
        return re.sub(r"\d+", "0", cell)

    return len(cells) >= _filled_width(sample) and any(
        form(cell).count("0") > 1 and not is_numeric and form(cell) == form(usual)
        for cell, usual, is_numeric in zip(cells, sample[0], numeric, strict=False)
    )
