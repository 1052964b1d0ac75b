"""Write a table as CSV, with every digit. This is several times as fast as pandas' writer."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..errors import printable

_CHUNK_VALUES = 2**18
_FORMULA = re.compile(r"[=+\-@](?![\d.]+$)")  # a spreadsheet would run it; -1 is only a number
_NEEDS_CARE = re.compile(r'[,"]| [=+\-@]')


def csv_chunks(frame: pd.DataFrame) -> Iterator[str]:
    yield ",".join(map(_field, frame.columns)) + "\n"
    rows = max(100, _CHUNK_VALUES // frame.shape[1])
    for first in range(0, len(frame), rows):
        columns = [_fields(column) for _, column in frame.iloc[first : first + rows].items()]
        yield "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def _fields(column: "pd.Series[Any]") -> list[str]:
    if column.dtype == np.float32:
        fields = list(map("{:.9g}".format, column.tolist()))
    elif column.dtype.kind in "fiu":
        fields = list(map(str, column.tolist()))
    else:
        fields = column.astype(str).fillna("").tolist()
        together = " " + " ".join(fields)
        if _NEEDS_CARE.search(together) or not together.isprintable():
            fields = list(map(_field, fields))
    for row in np.flatnonzero(column.isna()):
        fields[row] = ""
    return fields


def _field(text: str) -> str:
    text = f"'{printable(text)}" if _FORMULA.match(text) else printable(text)
    return '"{}"'.format(text.replace('"', '""')) if "," in text or '"' in text else text
