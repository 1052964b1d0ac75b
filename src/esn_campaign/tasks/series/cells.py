"""The wanted columns of a text or .npy file, as numbers with NaN for gaps."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...errors import InputError
from ...files import File
from ...numerics.arrays import Array, Float64
from .dates import check_order, date_columns, refuse_newest_first
from .numbers import GAP_MARKS, BadCellError, is_gap, to_numbers
from .request import Request, Roles, choose_roles
from .table import find_table

_MAX_CLASSES = 100


@dataclass
class Cells:
    roles: Roles
    values: dict[int, Float64]  # a label column holds class numbers
    places: Array  # each row's line or row number
    place_word: str
    classes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def read_array(file: File, request: Request) -> Cells:
    try:
        array = np.load(io.BytesIO(file.content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError):
        array = None
    if (
        not isinstance(array, np.ndarray)
        or array.dtype.kind not in "fiub"
        or array.ndim not in (1, 2)
        or not array.size
    ):
        raise InputError(
            f"{file.name}: This is not an array of numbers shaped (rows,) or (rows, columns). "
            "Save one with numpy.save."
        )
    array = array.reshape(len(array), -1).astype(np.float64)
    roles = choose_roles(file.name, request, [], [True] * array.shape[1])
    cells = Cells(roles, {at: array[:, at] for at in roles.used}, np.arange(len(array)) + 1, "row")
    try:
        array[np.isin(array, to_numbers(request.missing, None, None, ()))] = np.nan
    except BadCellError:
        raise InputError(f"{file.name}: An array has no text. List numbers in `missing`.") from None
    if request.label:
        labels = [f"{value:.15g}" for value in cells.values[roles.targets[0]]]
        cells.values[roles.targets[0]], cells.classes = _number_classes(file, labels, ())
    cells.remarks.append(f"Read {len(array)} rows of {array.shape[1]} column(s).")
    return cells


def read_text(file: File, request: Request) -> Cells:
    table = find_table(file, request.separator, request.skip_lines)
    dates = date_columns(table)
    candidates = [numeric and at not in dates for at, numeric in enumerate(table.numeric)]
    roles = choose_roles(file.name, request, table.headers, candidates)
    texts: dict[int, list[str]] = {at: [] for at in (*roles.used, *dates)}
    numbers, passed_over = [], 0
    for number, row in table.rows():
        # Where dates or separators mark the rows, an empty line is no row. Else it is a gap.
        if not any(row) and (dates or (not row and sum(table.numeric) > 1)):
            passed_over += 1
            continue
        numbers.append(number)
        for at, column in texts.items():
            column.append(row[at] if row else "")

    cells = Cells(roles, {}, np.array(numbers), "line")
    start = f"from line {table.first + 1}, {'with a' if table.headers else 'with no'} header"
    cells.remarks.append(f"Read {len(numbers)} rows of {table.width} column(s) {start}.")
    if passed_over:
        cells.remarks.append(f"Passed over {passed_over} empty line(s).")
    for at in roles.used:
        if request.label and at in roles.targets:
            cells.values[at], cells.classes = _number_classes(file, texts[at], request.missing)
            continue
        try:
            usual = table.usual_decimal_mark()
            cells.values[at] = to_numbers(texts[at], request.decimal, usual, request.missing)
        except BadCellError as error:
            place = f"{file.name}, line {numbers[error.row]}"
            raise InputError(f"{place}: The {roles.names[at]} {error}") from None
    if dates and request.check_dates:
        cells.remarks += check_order(file.name, cells.places, [texts[at] for at in dates])
    elif request.check_dates:
        refuse_newest_first(table, roles.used)
    return cells


def _number_classes(
    file: File, labels: list[str], missing: Sequence[str]
) -> tuple[Float64, list[str]]:
    """Numbered as they first appear, without regard to case."""
    # Words such as "none" make good class names, so fewer of them mark a gap here.
    marks = GAP_MARKS - {"none", "-"} | {each.casefold() for each in missing}
    spellings = {label.casefold(): label for label in labels if not is_gap(label, marks)}
    if len(spellings) > _MAX_CLASSES:
        raise InputError(
            f"{file.name}: The label column has {len(spellings)} different values, and the limit "
            f"is {_MAX_CLASSES} classes. To predict a quantity, name it as `target`."
        )
    numbers = {label: at for at, label in enumerate(spellings)}
    values = np.array([numbers.get(label.casefold(), np.nan) for label in labels], np.float64)
    return values, list(spellings.values())
