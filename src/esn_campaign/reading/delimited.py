"""Read a text table, such as a CSV file.

A sample of its rows shows the separator and which columns hold numbers. That tells where the data
starts, and pandas then reads it.
"""

import io
import re
import warnings
from itertools import islice
from typing import Any

import pandas as pd

from ..errors import InputError, quoted
from . import Layout
from .header import find_ambiguity, find_header
from .lines import Lines
from .sample import Sample, split
from .table import Table

_SAMPLE_LINES, _SAMPLE_BYTES = 200, 50_000
_USUAL_GAPS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "?"]


def parse_delimited(name: str, content: bytes, layout: Layout) -> Table:
    lines = Lines.of(content, name, layout.skip_lines)
    top, middle = list(islice(lines.texts(), _SAMPLE_LINES)), _middle(lines)
    if not middle:
        raise InputError(f"{name}: The file has no rows. Save a table with one row a step.")
    stated = {"tab": "\t", "space": " "}.get(layout.separator or "", layout.separator)
    sample = Sample.of(middle, stated) if stated else Sample.with_any_separator(middle, top)
    above, headers = find_header(sample, top) if any(sample.numeric) else (len(top), [])
    if above == len(top):
        raise InputError(
            f"{name}: No column of numbers was found. Save a table with one row a step. Set "
            "`separator` if something unusual divides its cells, or `skip_lines` if it starts late."
        )
    if ambiguity := find_ambiguity(sample, top, above, headers, bool(stated)):
        row, fault = ambiguity
        raise InputError(f"{name}, line {lines.numbers[row]}: {quoted(top[row])} {fault}")
    if sample.separator == " ":  # pandas does not split at a no-break space
        lines = lines._replace(data=lines.data.replace("\u00a0".encode(), b" "))
    lines = _without_comments(lines.after(above), sample)
    cells = _cells(name, lines, sample, layout.decimal or sample.decimal)
    return Table(name, cells, lines.numbers, headers, "line", layout.decimal, sample.decimal)


def _middle(lines: Lines) -> list[str]:
    """Return lines from the middle of the file, away from titles above and notes below."""
    affordable = _SAMPLE_BYTES * len(lines.numbers) // (len(lines.data) + 1)
    texts = lines.spread(min(max(affordable, 20), _SAMPLE_LINES))
    filled = [line for line in texts if line.strip(",;| \t")]
    rows = [line for line in filled if line[0] != "#"]
    if len(rows) < 2:  # every row may start with a label such as #1
        rows = [line for line in filled if not line.startswith("# ")]
    return rows[len(rows) // 4 : len(rows) - len(rows) // 10]


def _without_comments(lines: Lines, sample: Sample) -> Lines:
    def unless_comment(line: re.Match[bytes]) -> bytes:
        text = line[0].decode().strip()
        return line[0] if text and not sample.is_comment(text) else b""

    if sum(sample.numeric) > 1:  # drop empty lines too; with one column of numbers they are gaps
        return lines.replace(rb"\n(?:#.*| *(?=\n))", unless_comment)
    return lines.replace(rb"\n#.*", unless_comment) if b"#" in lines.data else lines


def _cells(name: str, lines: Lines, sample: Sample, mark: str | None) -> pd.DataFrame:
    """Read the data's lines, and refuse any that do not give one cell for each column."""
    width, separator = len(sample.columns), sample.separator

    def refusal(row: int | None = None) -> InputError:
        if row is None:
            row, fault = lines.open_quote() or 0, "A quote is never closed"
        else:
            count = len(split(lines.text(row), separator))
            fault = f"This row has {count} cells where the others have {width}"
        return InputError(f"{name}, line {lines.numbers[row]}: {fault}. Correct or remove it.")

    cells, columns = None, max(width, len(split(lines.text(0), separator)))
    while cells is None:
        try:
            cells = _read_csv(lines, sample, mark, columns)
        except pd.errors.ParserError as error:
            if "out of memory" in str(error):
                raise MemoryError from None
            longer = re.search(r"in line (\d+), saw (\d+)", str(error))
            if not longer or int(longer[2]) > 2 * width + 20:
                raise refusal(int(longer[1]) - 1 if longer else None) from None
            columns = int(longer[2])  # further cells do no harm if they are empty
    if len(cells) != len(lines.numbers):
        raise refusal()
    wrong = (cells.iloc[:, width:] != "").to_numpy().any(axis=1)
    if separator == " ":  # without separators, nothing shows which cell a short row lacks
        wrong |= ((cells[width - 1] == "") & (cells[0] != "")).to_numpy()
    if wrong.any():
        raise refusal(int(wrong.argmax()))
    return cells.iloc[:, :width]


def _read_csv(lines: Lines, sample: Sample, mark: str | None, width: int) -> pd.DataFrame:
    """Convert the columns of plain numbers, and leave the others as text until they are used."""
    spaced = sample.separator == " "
    decimal = "," if mark == "," and sample.separator != "," else "."

    def read(numeric: set[int], as_text: set[int]) -> pd.DataFrame:
        gaps: dict[Any, list[str]] = dict.fromkeys(numeric, _USUAL_GAPS + ([] if spaced else [""]))
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(lines.data),
                sep=r"\s+" if spaced else sample.separator,
                decimal=decimal,
                names=range(width),
                dtype=dict.fromkeys(as_text, str),
                na_values=gaps,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )

    def is_well_typed(column: "pd.Series[Any]", numeric: bool) -> bool:
        if not numeric:
            return bool(column.dtype == "str")
        if column.dtype.kind == "f":  # if the decimal mark is unknown, 1.002 may mean 1002
            return mark == decimal or not (column % 1 > 0).any()
        return column.dtype.kind in "iu"

    numeric = {at for at, is_numeric in enumerate(sample.numeric) if is_numeric}
    cells = read(numeric, set())  # pandas reads text much faster without `dtype=str`
    if wrong := {at for at in range(width) if not is_well_typed(cells[at], at in numeric)}:
        numeric -= wrong
        cells = read(numeric, wrong)
    for at in {*range(width)} - numeric:
        cells[at] = cells[at].fillna("").str.strip()
    return cells
