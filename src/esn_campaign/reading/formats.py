"""Open each file format with its usual library, never unpickling or exceeding the size limit."""

import gzip
import io
import math
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from .. import files
from ..errors import InputError, quoted, suggestion
from ..files import File
from . import Layout
from .dates import date_columns
from .delimited import parse_delimited
from .table import Table

_ARRAYS = (".npy", ".npz", ".mat")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_NOT_READ = (".zip", ".bz2", ".xz", ".h5", ".hdf5", ".nc", ".pkl", ".pickle", ".pt", ".json")


def parse_table(file: File, layout: Layout) -> Table:
    suffix = _suffix(file)
    if layout.sheet and suffix not in _WORKBOOKS:
        raise InputError(f"{file.name}: Only a workbook has sheets. Remove `sheet`.")
    if suffix in _ARRAYS:
        return Table.of(file.parsed(parse_array, layout.key), file.name)
    if layout.key:
        raise InputError(f"{file.name}: Only .npz and .mat files have keys. Remove `key`.")
    if suffix in _NOT_READ:
        raise InputError(f"{file.name}: This format is not read. Save it as CSV, Parquet or .npy.")
    content = unpacked(file)
    if suffix in (".parquet", ".pq"):
        return Table.of(_parquet(file.name, content), file.name)
    if suffix in _WORKBOOKS:
        # A sheet may have titles and units just as a CSV file does, so it is read as one.
        sheet = _sheet(file.name, content, layout.sheet)
        content = sheet.to_csv(header=False, index=False).encode()
        layout = layout._replace(separator=",", decimal=layout.decimal or ".")
    table = parse_delimited(file.name, content, layout)
    # In a table with dates an empty line is dropped. In any other table it is a gap.
    return table.without_empty_rows() if date_columns(table) else table


def parse_array(file: File, key: str | None) -> Any:
    suffix = _suffix(file)
    if suffix not in _ARRAYS:
        table = file.parsed(parse_table, Layout(key=key))
        return np.column_stack([table.numbers(at) for at in table.filled_columns()])
    load = _matlab if suffix == ".mat" else _numpy
    remedy = "save -v7" if suffix == ".mat" else "numpy.save"
    with _opening(file.name, f"an array of numbers. Save one with `{remedy}`"):
        array = load(file.name, unpacked(file), key)
        if array.dtype.kind not in "fiub" or 0 in array.shape:
            raise ValueError
    return array


def unpacked(file: File) -> bytes:
    """Return the file's content, decompressed if it is a gzip file."""
    if not file.content.startswith(b"\x1f\x8b"):
        return file.content
    with _opening(file.name, "a whole gzip file. Copy or compress it again"):
        content = gzip.GzipFile(fileobj=io.BytesIO(file.content)).read(files.MAX_BYTES + 1)
    _check_size(file.name, len(content))
    return content


def _suffix(file: File) -> str:
    return PurePath(file.name.lower().removesuffix(".gz")).suffix


def _numpy(name: str, content: bytes, key: str | None) -> Any:
    from scipy import sparse

    _check_archive(name, content)
    loaded = np.load(io.BytesIO(content), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return loaded
    if {"format", "shape", "data"} <= {*loaded.files}:
        return _checked_sparse(sparse.load_npz(io.BytesIO(content)))
    return loaded[_choose(name, "key", key, loaded.files)]


def _matlab(name: str, content: bytes, key: str | None) -> Any:
    from scipy.io import loadmat, whosmat

    listed = whosmat(io.BytesIO(content))
    numeric = ("double", "single", "int", "uint", "logical", "sparse")
    sizes = {
        variable: max(shape) if kind == "sparse" else math.prod(shape)
        for variable, shape, kind in listed
        if kind.startswith(numeric)
    }
    key = _choose(name, "key", key, list(sizes))
    _check_size(name, 8 * sizes[key])
    array = loadmat(io.BytesIO(content), variable_names=[key])[key]
    return array if isinstance(array, np.ndarray) else _checked_sparse(array)


def _checked_sparse(matrix: Any) -> Any:
    from scipy import sparse

    if hasattr(matrix, "check_format"):  # SciPy would follow a damaged index out of bounds
        matrix.check_format()
    return sparse.csr_array(matrix)


def _parquet(name: str, content: bytes) -> pd.DataFrame:
    with _opening(name, "a Parquet file. Save it again", extra="parquet"):
        from pyarrow.parquet import ParquetFile  # type: ignore[import-untyped, unused-ignore]

        parquet = ParquetFile(io.BytesIO(content))
        about = parquet.metadata
        stored = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        _check_size(name, max(stored, 8 * about.num_rows * about.num_columns))
        frame: pd.DataFrame = parquet.read().to_pandas()
    return frame


def _sheet(name: str, content: bytes, sheet: str | None) -> pd.DataFrame:
    with _opening(name, "a workbook. Save it again as .xlsx or CSV", extra="excel"):
        _check_archive(name, content)
        sheets = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    filled = [title for title, cells in sheets.items() if cells.size]
    return sheets[_choose(name, "sheet", sheet, filled)]


def _choose(name: str, setting: str, wanted: str | None, choices: Sequence[str]) -> str:
    """Return the sheet or array that `setting` names, or the only one that there is."""
    if not choices:
        raise InputError(f"{name}: It holds no table or plain array of numbers. Save one in it.")
    if wanted is None and len(choices) == 1:
        return choices[0]
    if wanted is None:
        raise InputError(f"{name}: Set `{setting}` to say what to read. {suggestion('', choices)}")
    if wanted not in choices:
        raise InputError(f"{name} has no {setting} {quoted(wanted)}. {suggestion(wanted, choices)}")
    return wanted


def _check_archive(name: str, content: bytes) -> None:
    if content.startswith(b"PK"):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        _check_size(name, sum(member.file_size for member in members))


def _check_size(name: str, size: int) -> None:
    if size > files.MAX_BYTES:
        raise InputError(
            f"{name}: Unpacked, it is over the limit of {files.MAX_BYTES:,} bytes. Shorten it."
        )


@contextmanager
def _opening(name: str, expected: str, extra: str = "") -> Iterator[None]:
    """Turn any error from opening a damaged file into "This is not `expected`"."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if extra and isinstance(error, ImportError):
            raise InputError(
                f'{name}: This format needs the extra `{extra}`: pip install ".[{extra}]".'
            ) from None
        raise InputError(f"{name}: This is not {expected}.") from None
