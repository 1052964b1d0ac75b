"""Read numbers as people write them, with either decimal mark, grouped thousands or a unit."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from ..errors import quoted
from ..numerics.arrays import Float64

GAP_MARKS = frozenset({"", "na", "n/a", "nan", "null", "none", "?", "-", "--", "–", "—"})
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0¡¿]+[!?])|Err:\d{3}", re.I)
# Typographic minus signs, spaces and points become plain ones, and apostrophes are dropped.
_TIDY = str.maketrans("−–\u00a0\u202f\uff0e", "--  .", "'’")
_UNIT = re.compile(
    r"[$€£¥₹] ?|(?<=\d) ?(%|‰|[$€£¥₹]|°[CF]?)$|(?<=\d) ?[A-Za-zµμΩ][A-Za-z/²³]{0,4}$"
)
# For each decimal mark, the pattern of a number. The other mark may group thousands.
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{group} ]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


class BadCellError(Exception):
    """A cell is not a number. The arguments are the cell and what is wrong with it."""


def is_gap(cell: str) -> bool:
    return cell.casefold() in GAP_MARKS or bool(_SPREADSHEET_ERROR.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(_WITH_MARK["."].fullmatch(cell) or _possible_marks(cell))


@lru_cache(maxsize=4096)  # the same sample of a column is asked about many times
def is_quantity(cell: str) -> bool:
    """Whether it is a number, with or without a unit."""
    return is_number(cell) or is_number(_without_unit(cell))


def is_word(cell: str) -> bool:
    return cell.lstrip("([°")[:1].isalpha() and not is_gap(cell)


def mostly_numbers(cells: Iterable[str]) -> bool:
    votes = [is_quantity(cell) for cell in cells if not is_gap(cell)]
    return 2 * sum(votes) > len(votes)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark of the first number that can be read in only one way."""
    telling = (_possible_marks(_without_unit(c)) for c in cells if "," in c or "." in c)
    return next((marks[0] for marks in telling if len(marks) == 1), None)


def marked_values(missing: Iterable[str]) -> list[float]:
    """Return the numbers among the values that mark a gap, so that -1 also matches -1.0."""
    return [_read(each, _possible_marks(each)[0], "") for each in missing if is_number(each)]


def to_numbers(cells: Sequence[str], stated: str | None, usual: str | None) -> Float64:
    """Convert a column's cells, or raise `BadCellError`.

    `stated` is the decimal mark that the user gave, and `usual` is that of the file's other
    numbers. Either may be None.
    """
    mark = stated or decimal_mark(cells) or usual
    # 1.002 is taken as a fraction, unless the column also has 998, when it could mean 1002.
    if mark is None:
        hundreds = any(re.fullmatch(r"[-+]?\d{3}", cell) for cell in cells)
        for cell in filter(is_quantity, cells):
            if "," in cell or ("." in cell and hundreds):
                raise BadCellError(
                    cell,
                    f"has {quoted(cell)}, where the {'comma' if ',' in cell else 'point'} could be "
                    'a decimal mark or group thousands. Set `decimal: ","` or `decimal: "."`.',
                )
    unit = _unit(cells[0]) if cells and all(map(_unit, cells[:3])) else ""
    return np.array([_read(cell, mark or ".", unit) for cell in cells], np.float64)


def _possible_marks(cell: str) -> list[str]:
    return [mark for mark, form in _WITH_MARK.items() if form.fullmatch(cell.translate(_TIDY))]


def _without_unit(cell: str) -> str:
    return _UNIT.sub("", cell.translate(_TIDY), count=1)


def _unit(cell: str) -> str:
    found = _UNIT.search(cell.translate(_TIDY))
    return found[0].strip() if found else ""


def _read(cell: str, mark: str, unit: str) -> float:
    bare = _without_unit(cell) if unit else cell.translate(_TIDY)
    if unit and is_number(bare) and _unit(cell) != unit:
        fault = f"has {quoted(cell)}, but the unit here is {unit!r}. Use one throughout."
    elif _WITH_MARK[mark].fullmatch(bare):
        digits = bare.replace(" ", "").replace("," if mark == "." else ".", "")
        return float(digits.replace(",", "."))
    elif is_number(bare):
        fault = f"has {quoted(cell)}, but the decimal mark here is {mark!r}. Use one throughout."
    else:
        fault = (
            f"has the text {quoted(cell)} where a number belongs. Correct it, list it under "
            "`missing` if it marks a gap, or set `skip_lines` if the table starts below it."
        )
    raise BadCellError(cell, fault)
