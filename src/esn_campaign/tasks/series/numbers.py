"""Numbers as people write them: either decimal mark, grouped thousands, marked gaps."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ...errors import quoted
from ...numerics.arrays import Float64

GAP_MARKS = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "?", "-", "--", "–", "—"})

_TIDY = str.maketrans({"−": "-", "–": "-", "\u00a0": "", "\u202f": "", "'": "", "’": ""})
_EXPONENT = r"([eE][-+]?\d+)?"
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{group} ]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+){_EXPONENT}"
    )
    for mark, group in (".,", ",.")
}


class BadCellError(Exception):
    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


def is_gap(cell: str, marks: frozenset[str] = GAP_MARKS) -> bool:
    return cell.casefold() in marks


def is_number(cell: str) -> bool:
    return bool(_possible_marks(cell))


def _possible_marks(cell: str) -> list[str]:
    return [mark for mark, form in _WITH_MARK.items() if form.fullmatch(cell.translate(_TIDY))]


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first number that can be read only one way."""
    telling = (_possible_marks(cell) for cell in cells if "," in cell or "." in cell)
    return next((marks[0] for marks in telling if len(marks) == 1), None)


def to_numbers(
    cells: Sequence[str], stated: str | None, usual: str | None, missing: Sequence[str]
) -> Float64:
    """NaN for gaps. `usual` is the decimal mark of the file's other numbers, if they show one."""
    mark = stated or decimal_mark(cells) or usual
    marks = GAP_MARKS | {each.casefold() for each in missing}
    if mark is None:
        _refuse_doubtful_points(cells, marks)
    values = np.array([_read(row, cell, mark, marks) for row, cell in enumerate(cells)])
    for each in filter(is_number, missing):  # so that -1 also finds -1.0
        values[values == _read(0, each, _possible_marks(each)[0], GAP_MARKS)] = np.nan
    return values


def _refuse_doubtful_points(cells: Sequence[str], gap_marks: frozenset[str]) -> None:
    """A lone 1.002 is taken as a fraction, but not in a column that also has 998."""
    row = next((row for row, cell in enumerate(cells) if "." in cell and is_number(cell)), None)
    if row is not None and any(re.fullmatch(r"[-+]?\d{3}", cell) for cell in {*cells} - gap_marks):
        raise BadCellError(row, _doubt(cells[row], "point"))


def _doubt(cell: str, sign: str) -> str:
    return (
        f"has {quoted(cell)}, where the {sign} could be a decimal mark or group thousands. "
        'Give the decimal mark: `decimal: ","` or `decimal: "."`.'
    )


def _read(row: int, cell: str, mark: str | None, gap_marks: frozenset[str]) -> float:
    if is_gap(cell, gap_marks):
        return np.nan
    if mark is None and "," in cell and is_number(cell):
        raise BadCellError(row, _doubt(cell, "comma"))
    mark, tidy = mark or ".", cell if cell.isascii() and "'" not in cell else cell.translate(_TIDY)
    if _WITH_MARK[mark].fullmatch(tidy):
        bare = tidy.replace(" ", "").replace("," if mark == "." else ".", "")
        return float(bare.replace(",", "."))
    if is_number(cell):
        raise BadCellError(
            row, f"has {quoted(cell)}, but the decimal mark here is {mark!r}. Use one throughout."
        )
    raise BadCellError(
        row,
        f"has the text {quoted(cell)} where a number belongs. Correct it, or list it under "
        "`missing` if it marks a gap.",
    )
