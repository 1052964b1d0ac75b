"""Find where a text table's data starts, and which line above it names the columns."""

import re
from itertools import compress

from .numbers import is_number, is_word
from .sample import Sample, split
from .time_columns import is_time_name


def find_header(sample: Sample, top: list[str]) -> tuple[int, list[list[str]]]:
    """Return the number of lines above the data, and the possible headers, likeliest first."""
    headers: list[list[str]] = []
    above = 0
    for line in top:
        comment = sample.is_comment(line)
        text = line.lstrip("# ") if comment else line
        cells = split(text, sample.separator)
        if not comment and sample.is_data(cells) and not _is_numbering(sample, cells):
            break
        above += 1
        if any(names := _names(sample, text, cells)):
            headers.insert(0, names)
    # Prefer a line that names a time, then the one with most words. Units are often not words.
    headers.sort(key=lambda h: (-any(map(is_time_name, h)), -sum(c[:1].isalpha() for c in h)))
    return above, headers


def find_ambiguity(
    sample: Sample, top: list[str], above: int, headers: list[list[str]], separator_stated: bool
) -> tuple[int, str] | None:
    """Find a line near the start of the data that can be read in two ways.

    Returns its index in `top` and the rest of a message about it, or None.
    """
    pairs = all(re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", ",".join(row)) for row in sample.rows)
    is_decided = separator_stated or any(len(names) == 2 for names in headers)
    if pairs and sample.separator == "," and len(sample.columns) == 2 and not is_decided:
        return above, (
            "could be one number with a decimal comma, or two columns. "
            'Say which: `separator: ";"` for one, or `","` for two.'
        )
    if not headers and _may_be_names(sample, split(top[above], sample.separator)):
        return above, (
            "could be the names of the columns, or data. Pass over names with `skip_lines`, "
            "or write data with a decimal mark."
        )
    rows = [at for at in range(above) if top[at].strip() and not sample.is_comment(top[at])]
    if rows and _may_be_data(sample, split(top[rows[-1]], sample.separator), headers):
        return rows[-1], (
            "has numbers like a row of data, but does not fit the others. Correct it, or pass "
            "over it with `skip_lines` if it is no data."
        )
    return None


def _may_be_data(sample: Sample, cells: list[str], headers: list[list[str]]) -> bool:
    """Whether what was taken for a header or a title could be the first row, damaged."""
    named = [cells] == headers[:1]
    if len(cells) < sample.filled_width:  # a title, unless it has numbers and no words
        words = " ".join(cells).split()
        in_place = bool(headers) or len(words) >= sample.filled_width
        return in_place and any(map(is_number, words)) and not any(map(is_word, words))
    if _is_numbering(sample, cells) or (named and any(map(is_time_name, cells))):
        return False

    def like_data(cell: str, column: tuple[str, ...]) -> bool:
        if not cell.isdecimal():
            return is_number(cell)
        # A whole number could also be a column's name, and 1 could be a unit.
        alike = any(each.isdecimal() and len(each) == len(cell) for each in column)
        return alike or not (named or cell == "1")

    pairs = compress(zip(cells, sample.columns, strict=False), sample.numeric)
    return sum(like_data(*pair) for pair in pairs) >= max(sum(sample.numeric) - 1, 1)


def _is_numbering(sample: Sample, cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, …, which pandas writes for unnamed columns.

    One or two such cells are taken as data if the columns below hold whole numbers too.
    """
    names = cells[1:] if cells[:1] == [""] else cells
    if not names or names != list(map(str, range(len(names)))):
        return False
    return len(names) > 2 or len(names) < len(cells) or not any(map(_has_whole, sample.columns))


def _may_be_names(sample: Sample, cells: list[str]) -> bool:
    """Whether the cells are whole numbers, such as wavelengths, above smaller fractions."""
    pairs = [(cell, column) for cell, column in zip(cells, sample.columns, strict=False) if cell]
    return len({cell for cell, _ in pairs}) > 1 and all(
        cell.isdecimal()
        and not _has_whole(column)
        and all(len(re.split("[.,]", each.lstrip("-"))[0]) < len(cell) for each in column)
        for cell, column in pairs
    )


def _names(sample: Sample, line: str, cells: list[str]) -> list[str]:
    """Return the column names in a line above the data. A title is too short, and gives none."""
    width = sample.filled_width
    if sample.separator == " " and len(cells) > width:  # the names have spaces of their own
        cells = re.split(r"\s{2,}|\t", line.strip())
        return cells if len(cells) == width else []
    counted = all(cell.isdecimal() for cell in sample.columns[0])
    if sample.separator == " " and counted and line.startswith('"') and len(cells) == width - 1:
        return ["", *cells]  # R leaves its row numbers without a name
    return cells if len(cells) >= width else []


def _has_whole(column: tuple[str, ...]) -> bool:
    return any(cell.lstrip("-").isdecimal() for cell in column)
