"""Find the table in a text file: its separator, its header, and the cells of its rows."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...errors import InputError, quoted
from ...files import File
from ...text import decode
from .header import column_names, starts_the_data
from .numbers import decimal_mark, is_gap, is_number

_SAMPLE_LINES = 200
_SEPARATORS = [",", ";", "\t", "|", " "]
_SUMMARIES = {"total", "totals", "sum", "mean", "average"}
_NAMED_SEPARATORS = {"tab": "\t", "space": " "}


@dataclass(frozen=True)
class Table:
    name: str
    lines: list[str]
    separator: str
    first: int  # the index of the first line of data
    headers: list[list[str]]  # the nearest first, since a row of units may follow the names
    numeric: list[bool]
    sample: list[list[str]]

    @property
    def width(self) -> int:
        return len(self.numeric)

    def usual_decimal_mark(self) -> str | None:
        return decimal_mark(itertools.chain.from_iterable(self.sample))

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each line's number and cells: none for a blank line, else one for each column."""
        for number, cells in _split(self.name, self.lines, self.separator, self.first):
            if self.lines[number - 1].startswith("#") and not (cells and is_gap(cells[0])):
                continue
            if cells and self.numeric[0] and cells[0].casefold().rstrip(":") in _SUMMARIES:
                raise InputError(f"{self.name}, line {number}: This row is a summary. Remove it.")
            extra = any(cells[self.width :])
            # Without separators, nothing shows which cell a short row lacks.
            if extra or (self.separator == " " and 0 < len(cells) < self.width):
                raise InputError(
                    f"{self.name}, line {number}: This row has {len(cells)} cells where the others "
                    f"have {self.width}: {quoted(self.lines[number - 1])}. Correct or remove it."
                )
            yield number, cells and cells + [""] * (self.width - len(cells))


def find_table(file: File, separator: str | None, skip_lines: int) -> Table:
    lines = re.split(r"\r*\n|\r", decode(file.content, file.name).rstrip("\x1a \t\r\n"))
    body = [line for line in lines[skip_lines:] if line.strip(",;| \t") and line[0] != "#"]
    if not body:
        raise InputError(f"{file.name}: The file has no rows. Save a table with one row a step.")
    # Titles lie at the top and notes at the bottom, so the rest shows the table's form.
    middle = body[len(body) // 4 : len(body) - len(body) // 10]
    sample_lines = middle[:: len(middle) // _SAMPLE_LINES + 1]
    separator = _NAMED_SEPARATORS.get(separator or "", separator)
    stated, separator = separator is not None, separator or _detect_separator(sample_lines)
    sample = [cells for _, cells in _split(file.name, sample_lines, separator)]
    width = Counter(map(len, sample)).most_common(1)[0][0] if sample else 0
    sample = [cells for cells in sample if len(cells) == width]
    numeric = [_mostly_numbers(column) for column in zip(*sample, strict=True)]
    if not any(numeric):
        raise InputError(
            f"{file.name}: No column of numbers was found. Save a table with one row a step, "
            "and set `separator` if its cells are divided by something unusual."
        )

    headers: list[list[str]] = []
    uncommented = [line.lstrip("# ") for line in lines[: skip_lines + _SAMPLE_LINES]]
    first = skip_lines
    for number, cells in _split(file.name, uncommented, separator, skip_lines):
        first = number - 1
        if starts_the_data(cells, sample, numeric) and not lines[first].startswith("#"):
            break
        if any(names := column_names(uncommented[first], cells, sample, separator == " ")):
            headers.insert(0, names)
    if not stated and separator == "," and _comma_may_be_decimal(headers, sample):
        raise InputError(
            f"{file.name}, line {first + 1}: {quoted(lines[first])} could be one number with a "
            'decimal comma, or two columns. Say which: `separator: ";"` for one, or `","` for two.'
        )
    return Table(file.name, lines, separator, first, headers, numeric, sample)


def _detect_separator(lines: list[str]) -> str:
    import clevercsv

    if all(
        is_number(cell := line.strip(' \t"')) and " " not in cell and "," not in cell
        for line in lines
    ):
        return "\t"
    # Runs of spaces align columns, and would read as empty cells.
    text = "\n".join(
        re.sub(r" *([,;|\t]) *| +", lambda m: m[1] or " ", line.strip(" ")) for line in lines
    )
    # A comma beside a firmer separator on every line is part of a number or a date.
    firm = [each for each in ";\t|" if all(each in line for line in lines)]
    dialect = clevercsv.Detector().detect(text, delimiters=firm or _SEPARATORS)
    found = dialect.delimiter if dialect else ""
    return str(found or next(iter(firm), "\t"))


def _split(
    name: str, lines: list[str], separator: str, start: int = 0
) -> Iterator[tuple[int, list[str]]]:
    rest: Iterable[str] = itertools.islice(lines, start, None)
    if separator == " ":
        rest = (line.replace("\t", " ").strip() for line in rest)
    reader = csv.reader((line + "\n" for line in rest), delimiter=separator, skipinitialspace=True)
    number = start + 1
    try:
        for cells in reader:
            swallowed = lines[number : start + reader.line_num]
            if any(
                is_number(cell) for line in swallowed for cell in _within_quote(line, separator)
            ):
                raise csv.Error  # an open quote has taken in rows of data
            yield number, [cell.strip() for cell in cells] if lines[number - 1].strip(" ") else []
            number = start + reader.line_num + 1
    except csv.Error:
        raise InputError(f"{name}, line {number}: A quote is never closed. Correct it.") from None


def _within_quote(line: str, separator: str) -> list[str]:
    return line.partition('"')[0].split(separator)


def _mostly_numbers(cells: Iterable[str]) -> bool:
    votes = [is_number(cell) for cell in cells if not is_gap(cell)]
    return 2 * sum(votes) > len(votes)


def _comma_may_be_decimal(headers: list[list[str]], sample: list[list[str]]) -> bool:
    pairs = all(re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", ",".join(cells)) for cells in sample)
    return pairs and len(sample[0]) == 2 and not (headers and len(headers[0]) == 2)
