"""Read a text table. CleverCSV finds the separator, and pandas parses the cells."""

import csv
import io
import re
import warnings
from collections import Counter
from itertools import chain, islice

import clevercsv
import numpy as np
import pandas as pd

from ..errors import InputError, quoted
from ..numerics.arrays import Array
from ..text import decode
from . import Layout
from .header import Sample
from .numbers import decimal_mark, is_gap, is_number
from .table import Table
from .time_columns import is_time_name

_SAMPLE_LINES = 200
_OPEN_QUOTE = "A quote is never closed. Correct it."
_USUAL_GAPS = ["NA", "N/A", "NaN", "nan", "null", "NULL"]


def parse_delimited(name: str, content: bytes, layout: Layout) -> Table:
    text = decode(content, name).rstrip("\x1a \t\r\n")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    data = text.encode()
    del text
    stream = io.BytesIO(data)
    start = sum(map(len, islice(stream, layout.skip_lines)))
    top = [line.decode().rstrip("\n") for line in islice(stream, _SAMPLE_LINES)]
    middle = _middle_lines(data, start, top)
    if not middle:
        raise InputError(f"{name}: The file has no rows. Save a table with one row a step.")
    stated = {"tab": "\t", "space": " "}.get(layout.separator or "", layout.separator)
    separator = stated or _find_separator(middle, top)
    rows = [_split(line, separator) for line in middle]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    sample = Sample([cells for cells in rows if len(cells) == width])
    if not any(sample.numeric):
        raise InputError(
            f"{name}: No column of numbers was found. Save a table with one row a step, "
            "and set `separator` if its cells are divided by something unusual."
        )
    above, headers = _find_header(top, separator, sample)
    first = layout.skip_lines + above + 1
    if doubt := _doubt(top[above : above + 1], separator, bool(stated), sample, headers):
        raise InputError(f"{name}, line {first}: {quoted(top[above])} could be {doubt}")

    stream.seek(start)
    start += sum(map(len, islice(stream, above)))
    del stream
    data = data[start:]
    data, lines = _without_comments(data, first, separator, sample)
    cells, lines = _parse(name, data, lines, separator, sample, layout.decimal)
    usual = decimal_mark(chain.from_iterable(sample.rows))
    return Table(name, cells, lines, headers, "line", layout.decimal, usual)


def _middle_lines(data: bytes, start: int, top: list[str]) -> list[str]:
    """Titles lie at the top and notes at the bottom, so the rest shows the table's form."""
    lines = top
    if len(top) == _SAMPLE_LINES:
        offsets = np.linspace(start, len(data), _SAMPLE_LINES, dtype=int)
        starts = sorted({data.rfind(b"\n", 0, offset) + 1 for offset in offsets})
        lines = [data[at : data.find(b"\n", at) % (len(data) + 1)].decode() for at in starts]
    lines = [line for line in lines if line.strip(",;| \t")]
    lines = [line for line in lines if line[0] != "#"] or [s for s in lines if s[1:2].isalnum()]
    return lines[len(lines) // 4 : len(lines) - len(lines) // 10]


def _find_separator(middle: list[str], top: list[str]) -> str:
    if all(is_number(cell := line.strip(' \t"')) and not {*" ,"} & {*cell} for line in middle):
        return "\t"
    # A separator that nearly every line has outranks the commas and spaces in numbers and dates.
    usual = [mark for mark in ";\t|," if sum(mark in s for s in middle) > 0.9 * len(middle)]
    words = " ".join(line for line in top if not line.startswith("#")).split()
    if usual == [","] and all(is_number(word) for word in words if "," in word[:-1]):
        usual.append(" ")  # every comma could be a decimal mark
    # Runs of spaces align columns, and would read as empty cells.
    text = "\n".join(
        re.sub(r" *([,;|\t]) *| +", lambda m: m[1] or " ", line.strip(" ")) for line in middle
    )
    candidates = [mark for mark in usual if mark in ";\t|"] or usual or list(",;\t| ")
    dialect = clevercsv.Detector().detect(text, delimiters=candidates)
    return str((dialect and dialect.delimiter) or next(iter(usual), "\t"))


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell too long to be a number or a name
        cells = [line]
    return [cell.strip() for cell in cells]


def _is_comment(line: str, separator: str, sample: Sample) -> bool:
    """A spreadsheet's error or a label may start with # too."""
    cells = _split(line, separator)
    return line.startswith("#") and not (
        is_gap(cells[0]) or (not line.startswith("# ") and len(cells) > 1 and sample.is_data(cells))
    )


def _find_header(top: list[str], separator: str, sample: Sample) -> tuple[int, list[list[str]]]:
    """The number of lines above the data, and those of them that could name the columns."""
    headers: list[list[str]] = []
    above = 0
    while above < len(top):
        line, comment = top[above], _is_comment(top[above], separator, sample)
        above += 1
        if line.count('"') % 2 and not comment and not sample.is_data(_split(line, separator)):
            rest = next((n for n, each in enumerate(top[above : above + 3], 1) if '"' in each), 0)
            line = " ".join(top[above - 1 : above + rest])  # a name with a line break in it
            above += rest
        line = line.lstrip("# ") if comment else line
        cells = _split(line, separator)
        if not comment and sample.is_data(cells) and not sample.is_numbering(cells):
            above -= 1
            break
        if any(names := sample.names(line, cells, separator == " ")):
            headers.insert(0, names)
    # Names are words, where units and an instrument's settings often are not.
    headers.sort(key=lambda h: (-any(map(is_time_name, h)), -sum(c[:1].isalpha() for c in h)))
    return above, headers


def _doubt(
    first: list[str], separator: str, stated: bool, sample: Sample, headers: list[list[str]]
) -> str | None:
    pairs = all(re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", ",".join(r)) for r in sample.rows)
    named = any(len(names) == 2 for names in headers)
    if first and pairs and separator == "," and len(sample.columns) == 2 and not (stated or named):
        return (
            "one number with a decimal comma, or two columns. "
            'Say which: `separator: ";"` for one, or `","` for two.'
        )
    if first and not headers and sample.may_be_names(_split(first[0], separator)):
        return (
            "the names of the columns, or data. Pass over names with `skip_lines`, "
            "or write data with a decimal mark."
        )
    return None


def _without_comments(
    data: bytes, first: int, separator: str, sample: Sample
) -> tuple[bytes, Array]:
    """The lines that remain, and their numbers. Beside one column, an empty line is a gap."""
    count, dropped = data.count(b"\n") + 1, []
    line, offset = 0, 0

    def replace(match: re.Match[bytes]) -> bytes:
        nonlocal line, offset
        text = match[0].decode().strip()
        if text and (text.count('"') % 2 or not _is_comment(text, separator, sample)):
            return match[0]
        line += data.count(b"\n", offset, match.end())
        offset = match.end()
        dropped.append(line)
        return b""

    pattern = rb"\n(?:#.*| *(?=\n))" if sum(sample.numeric) > 1 else rb"\n#.*"
    kept = re.sub(pattern, replace, data)
    return kept, np.delete(np.arange(first, first + count), dropped)


def _parse(
    name: str, data: bytes, lines: Array, separator: str, sample: Sample, decimal: str | None
) -> tuple[pd.DataFrame, Array]:
    """Columns of plain numbers are converted at once. The others stay text until they are used."""
    width, spaced = len(sample.columns), separator == " "
    mark = decimal or decimal_mark(chain.from_iterable(sample.rows))

    def refusal(row: int, message: str) -> InputError:
        return InputError(f"{name}, line {lines[min(row, len(lines) - 1)]}: {message}")

    def miscounted(row: int) -> InputError:
        count = len(_split(data.split(b"\n", row + 1)[row].decode(), separator))
        return refusal(
            row, f"This row has {count} cells where the others have {width}. Correct it."
        )

    def read(texts: set[int], columns: int) -> pd.DataFrame:
        gaps = _USUAL_GAPS if spaced else ["", *_USUAL_GAPS]
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if spaced else separator,
                names=range(columns),
                dtype=dict.fromkeys(texts, str),
                na_values={at: gaps for at in range(width) if at not in texts},
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                decimal="," if mark == "," and separator != "," else ".",
            )

    def converted(column: "pd.Series[float]") -> bool:
        """Where the decimal mark is in doubt, 1.002 needs a closer look."""
        if column.dtype.kind != "f":
            return column.dtype.kind in "iu"
        return mark == "." or (mark == "," and separator != ",") or not (column % 1 > 0).any()

    pointed = ["." in "".join(column) for column in sample.columns]
    texts = {at for at in range(width) if not sample.numeric[at] or (pointed[at] and mark != ".")}
    columns = max(width, len(_split(data[: data.find(b"\n")].decode(), separator)))
    while True:
        try:
            cells = read(texts | {*range(width, columns)}, columns)
        except pd.errors.ParserError as error:
            numbers = list(map(int, re.findall(r"\d+", str(error))))
            if "out of memory" in str(error):
                raise MemoryError from None
            if "Expected" not in str(error):
                raise refusal(numbers[-1] if numbers else 0, _OPEN_QUOTE) from None
            if numbers[-1] > 2 * width + 20:
                raise miscounted(numbers[-2] - 1) from None
            columns = numbers[-1]  # further cells do no harm if they are empty
            continue
        unread = {at for at in range(width) if at not in texts and not converted(cells[at])}
        if not unread:
            break
        texts |= unread

    breaks = np.zeros(len(cells), int)
    for at in (*texts, *range(width, columns)):
        cells[at] = cells[at].fillna("")
        if len(cells) < len(lines):
            breaks += cells[at].str.count("\n").to_numpy()
        cells[at] = cells[at].str.strip()
    starts = np.arange(len(cells)) + np.cumsum(breaks) - breaks
    for row in np.flatnonzero(breaks):
        within = "\n".join(map(str, cells.iloc[row])).split("\n")
        if any(separator in s and sample.is_data(_split(s, separator)) for s in within[1:]):
            raise refusal(starts[row], _OPEN_QUOTE)
    wrong = (cells.iloc[:, width:] != "").any(axis=1)
    if spaced:  # without separators, nothing shows which cell a short row lacks
        wrong |= (cells[width - 1] == "") & (cells[0] != "")
    if wrong.any():
        raise miscounted(starts[wrong.argmax()])
    return cells.iloc[:, :width], lines[starts]
