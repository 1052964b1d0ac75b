"""Read a text table. CleverCSV finds the separator, and pandas the cells and their types."""

import io
import re
import warnings
from collections import Counter
from typing import Any

import clevercsv
import pandas as pd

from ..errors import InputError, quoted
from . import Layout
from .header import Sample, split
from .lines import Lines
from .numbers import is_number
from .table import Table

_SAMPLE_LINES, _SAMPLE_BYTES = 200, 50_000
_USUAL_GAPS = ["NA", "N/A", "NaN", "nan", "null", "NULL"]


def parse_delimited(name: str, content: bytes, layout: Layout) -> Table:
    lines = Lines.of(content, name, layout.skip_lines)
    top = [lines.text(at) for at in range(min(len(lines.ends), _SAMPLE_LINES))]
    middle = _middle(lines)
    if not middle:
        raise InputError(f"{name}: The file has no rows. Save a table with one row a step.")
    stated = {"tab": "\t", "space": " "}.get(layout.separator or "", layout.separator)
    separator = stated or _find_separator(middle, top)
    rows = [split(line, separator) for line in middle]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    sample = Sample([cells for cells in rows if len(cells) == width], separator)
    above, headers = sample.find_header(top) if any(sample.numeric) else (len(top), [])
    if above == len(top):
        raise InputError(
            f"{name}: No column of numbers was found. Save a table with one row a step. Set "
            "`separator` if something unusual divides its cells, or `skip_lines` if it starts late."
        )
    if doubt := sample.doubt(top[above], headers, bool(stated)):
        raise InputError(f"{name}, line {lines.numbers[above]}: {quoted(top[above])} {doubt}")

    def unless_comment(line: re.Match[bytes]) -> bytes:
        text = line[0].decode().strip()
        return line[0] if text and not sample.is_comment(text) else b""

    # Among rows of several numbers an empty line is no row. Beside a single one it is a gap.
    lines = lines.after(above)
    pattern = rb"\n(?:#.*| *(?=\n))" if sum(sample.numeric) > 1 else rb"\n#.*"
    if lines.any_starts_with(b"# \n"):
        lines = lines.replace(pattern, unless_comment)
    cells = _parse(name, lines, sample, layout.decimal or sample.decimal)
    return Table(name, cells, lines.numbers, headers, "line", layout.decimal, sample.decimal)


def _middle(lines: Lines) -> list[str]:
    """Titles lie at the top and notes at the bottom, so the rest shows the table's form."""
    count = len(lines.ends)
    wanted = min(max(_SAMPLE_BYTES * count // (len(lines.data) + 1), 20), _SAMPLE_LINES)
    texts = map(lines.text, range(0, count, count // wanted | 1))
    filled = [line for line in texts if line.strip(",;| \t")]
    rows = [line for line in filled if line[0] != "#"]
    if len(rows) < 2:  # every row may start with a label such as #1
        rows = [line for line in filled if not line.startswith("# ")]
    return rows[len(rows) // 4 : len(rows) - len(rows) // 10]


def _find_separator(middle: list[str], top: list[str]) -> str:
    if all(is_number(cell := line.strip(' \t"')) and not {*" ,"} & {*cell} for line in middle):
        return "\t"
    # A separator that nearly every line has outranks the commas and spaces in numbers and dates.
    usual = [mark for mark in ";\t|," if sum(mark in s for s in middle) > 0.9 * len(middle)]
    words = [word for line in top if line[:1] != "#" for word in line.split() if "," in word[:-1]]
    if usual == [","] and words and all(map(is_number, words)):
        cells = " ".join(middle).split()  # every comma could be a decimal mark
        only_numbers = len(cells) > len(middle) and all(map(is_number, cells))
        usual = [" "] if only_numbers else [",", " "]
    # Runs of spaces align columns, and would read as empty cells.
    text = "\n".join(
        re.sub(r" *([,;|\t]) *| +", lambda m: m[1] or " ", line.strip(" ")) for line in middle
    )
    candidates = [mark for mark in usual if mark in ";\t|"] or usual or list(",;\t| ")
    dialect = clevercsv.Detector().detect(text, delimiters=candidates)
    return str((dialect and dialect.delimiter) or next(iter(usual), "\t"))


def _parse(name: str, lines: Lines, sample: Sample, mark: str | None) -> pd.DataFrame:
    """Columns of plain numbers are converted at once. The others stay text until they are used."""
    width, separator = len(sample.columns), sample.separator
    decimal = "," if mark == "," and separator != "," else "."

    def refusal(row: int | None = None) -> InputError:
        if row is None:
            row, fault = next(iter(lines.open_quotes()), 0), "A quote is never closed"
        else:
            count = len(split(lines.text(row), separator))
            fault = f"This row has {count} cells where the others have {width}"
        return InputError(f"{name}, line {lines.numbers[row]}: {fault}. Correct or remove it.")

    def well_typed(column: "pd.Series[Any]", numeric: bool) -> bool:
        if not numeric:
            return bool(column.dtype == "str")
        if column.dtype.kind == "f":  # while the decimal mark is in doubt, so is 1.002
            return mark == decimal or not (column % 1 > 0).any()
        return column.dtype.kind in "iu"

    numeric = {at for at in range(width) if sample.numeric[at]}
    as_text: set[int] = set()
    columns = max(width, len(split(lines.text(0), separator)))
    while True:
        try:
            cells = _read_csv(lines, separator, decimal, columns, numeric, as_text)
        except pd.errors.ParserError as error:
            if "out of memory" in str(error):
                raise MemoryError from None
            longer = re.search(r"in line (\d+), saw (\d+)", str(error))
            if not longer or int(longer[2]) > 2 * width + 20:
                raise refusal(int(longer[1]) - 1 if longer else None) from None
            columns = int(longer[2])  # further cells do no harm if they are empty
            continue
        wrongly_typed = {at for at in range(columns) if not well_typed(cells[at], at in numeric)}
        if wrongly_typed <= as_text:
            break
        as_text |= wrongly_typed
        numeric -= wrongly_typed

    if len(cells) != len(lines.numbers):
        raise refusal()
    for at in {*range(columns)} - numeric:
        cells[at] = cells[at].fillna("").str.strip()
    wrong = (cells.iloc[:, width:] != "").any(axis=1)
    if separator == " ":  # without separators, nothing shows which cell a short row lacks
        wrong |= (cells[width - 1] == "") & (cells[0] != "")
    if wrong.any():
        raise refusal(int(wrong.argmax()))
    return cells.iloc[:, :width]


def _read_csv(
    lines: Lines, separator: str, decimal: str, width: int, numeric: set[int], as_text: set[int]
) -> pd.DataFrame:
    gaps = _USUAL_GAPS if separator == " " else ["", *_USUAL_GAPS]
    na_values: dict[Any, list[str]] = dict.fromkeys(numeric, gaps)
    stream = io.BytesIO(lines.data)
    stream.seek(lines.start)
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            stream,
            sep=r"\s+" if separator == " " else separator,
            decimal=decimal,
            names=range(width),
            dtype=dict.fromkeys(as_text, str),
            na_values=na_values,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
