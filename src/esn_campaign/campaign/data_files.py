"""Turn an array, a sparse matrix or a DataFrame into a file in memory, named by its digest."""

import hashlib
import io
import pickle
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import MAX_BYTES, File


def data_file(setting: str, value: Any) -> File:
    """Turn an array, a sparse matrix or a DataFrame into a file in memory."""
    import pandas as pd
    from scipy import sparse

    content = io.BytesIO()
    if isinstance(value, pd.DataFrame | pd.Series):
        file: File = _Frame.of(value)
    elif sparse.issparse(value):
        sparse.save_npz(content, sparse.csr_array(value), compressed=False)
        file = _named("matrix", content.getvalue(), ".npz")
    else:
        np.save(content, _numbers(setting, value))
        file = _named("array", content.getvalue(), ".npy")
    if len(file.content) > MAX_BYTES:
        raise InputError(f"{setting}: It is over the limit of {MAX_BYTES:,} bytes. Shorten it.")
    return file


def padded(value: Any) -> Any:
    """Stack a list of (steps, channels) arrays, with NaN after the end of the shorter ones.

    Any other value is returned as it is.
    """
    if not (isinstance(value, list | tuple) and value and all(np.ndim(a) == 2 for a in value)):
        return value
    longest = max(map(len, value))
    ends = [((0, longest - len(each)), (0, 0)) for each in value]
    pairs = zip(value, ends, strict=True)
    return np.stack([np.pad(np.asarray(a, float), end, constant_values=np.nan) for a, end in pairs])


def _numbers(setting: str, value: Any) -> Any:
    try:
        value = padded(value)
        array = np.asarray(value)
        if array.dtype.kind not in "fiubO" or not array.ndim or not array.size:
            raise ValueError
        if np.ma.is_masked(value) or array.dtype.hasobject:
            array = np.ma.filled(np.ma.array(value, float), np.nan)
    except (TypeError, ValueError):
        raise InputError(
            f"{setting}: This {type(value).__name__} is not an array of real numbers. Give one "
            "whose rows are of one length, a DataFrame, or the name of a file."
        ) from None
    return np.ascontiguousarray(array)


def _named(word: str, content: bytes, suffix: str) -> File:
    return File(f"<{word} {hashlib.sha256(content).hexdigest()[:8]}>{suffix}", content)


@dataclass(frozen=True)
class _Frame(File):
    """A DataFrame as a file. Its content is a pickle, which only our own workers are sent."""

    fingerprint: str = ""

    @classmethod
    def of(cls, data: Any) -> "_Frame":
        from pandas.util import hash_pandas_object

        from ..reading.table import Table

        table = Table.of(data, "The DataFrame")
        heading = repr([table.headers, list(map(str, table.cells.dtypes))]).encode()
        rows = hash_pandas_object(table.cells, index=False).to_numpy().tobytes()
        digest = hashlib.sha256(heading + rows).hexdigest()
        return cls(f"<table {digest[:8]}>", pickle.dumps(data), fingerprint=digest)

    @cached_property
    def digest(self) -> str:
        return self.fingerprint

    def parsed(self, parse: Callable[..., Any], *options: Hashable) -> Any:
        from ..reading.formats import parse_table

        return super().parsed(_table) if parse is parse_table else super().parsed(parse, *options)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Frame, (self.name, self.content), {"fingerprint": self.fingerprint}


def _table(file: File) -> Any:
    from ..reading.table import Table

    return Table.of(pickle.loads(file.content), file.name)
