"""Read users' data files as arrays or tables. Each file is parsed once, and keeps the result.

`formats` opens a file with its usual library, and gives a `table`. Text goes through `delimited`,
which uses `lines`, `sample` and `header`. A table reads its columns with `numbers` and `dates`, and
`order` checks that its rows are the steps of one series.

The work is imported on demand, since pandas and SciPy are slow to load.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

from ..files import File

if TYPE_CHECKING:
    from .table import Table


class Layout(NamedTuple):
    """Where in a file its table is, and how it is written. What is not given is detected."""

    separator: str | None = None
    decimal: str | None = None
    skip_lines: int = 0
    sheet: str | None = None
    key: str | None = None


def read_table(file: File, layout: Layout | None = None) -> "Table":
    """Return the file's table. It is shared between callers, so do not change it."""
    from .formats import parse_table

    return file.parsed(parse_table, layout or Layout())


def read_array(file: File, key: str | None = None) -> Any:
    """Return the file's NumPy array, or its SciPy sparse array.

    Do not change it. A table gives an array shaped (rows, columns), with NaN for gaps.
    """
    from .formats import parse_array

    return file.parsed(parse_array, key)
