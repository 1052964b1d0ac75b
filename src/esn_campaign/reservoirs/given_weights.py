"""Check the weights that a user gives."""

import hashlib
from typing import Any

import numpy as np

from ..errors import Problem, SettingsError
from ..files import File
from ..numerics.arrays import Float64
from ..reading import read_array
from .classic import MAX_UNITS
from .memo import remembered

_DENSE_EIGENVALUES_UP_TO = 600  # units; equal eigenvalues, common here, slow a sparse solver
_NEGLIGIBLE = 1e-6  # a radius below this share of the largest weight is only rounding error


class UnusableError(Exception):
    """A matrix cannot be used. The message continues a sentence that starts "The matrix"."""


def read_matrix(file: File, key: str | None) -> tuple[Any, float]:
    return checked(read_array(file, key))


def checked(given: Any) -> tuple[Any, float]:
    """Check recurrent weights. Returns a CSR array with sorted indices, and its spectral radius."""
    from scipy import sparse

    from .eigenvalues import spectral_radius

    array = given if sparse.issparse(given) else np.asarray(given)
    if array.dtype.kind not in "fiub":
        raise UnusableError("is not an array of real numbers; give a NumPy or SciPy array")
    if array.ndim != 2 or array.shape[0] != array.shape[1] or not array.shape[0]:
        raise UnusableError(
            f"has the shape {array.shape}, which is not square; "
            "give a row and a column for each unit"
        )
    if array.shape[0] > MAX_UNITS:
        raise UnusableError(f"has {array.shape[0]:,} rows, and the limit is {MAX_UNITS:,}")
    matrix = sparse.csr_array(array.astype(float))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if len(faults := np.flatnonzero(~np.isfinite(matrix.data))):
        row, column = np.searchsorted(matrix.indptr, faults[0], "right"), matrix.indices[faults[0]]
        raise UnusableError(
            f"is not finite in row {row}, column {column + 1}; write 0 where there is no connection"
        )
    if not matrix.nnz:
        return matrix, 0.0
    largest = float(np.abs(matrix.data).max())
    digest = hashlib.sha256(b"".join(map(bytes, (matrix.data, matrix.indices, matrix.indptr))))
    share = remembered(
        digest.digest(), lambda: spectral_radius(matrix / largest, _DENSE_EIGENVALUES_UP_TO)
    )
    return matrix, share * largest if share > _NEGLIGIBLE else 0.0


def read_columns(setting: str, file: File, units: int, columns: int) -> Float64:
    """Read an array with a row for each unit. A single column may be saved as a row."""
    saved = read_array(file)
    array: Float64 = np.array(saved.toarray() if hasattr(saved, "toarray") else saved, float)
    if columns == 1 and array.shape in ((units,), (1, units)):
        array = array.reshape(units, 1)
    if array.shape != (units, columns):
        remedy = "Transpose it." if array.shape == (columns, units) else "Correct the file."
        message = f"{file.name} has the shape {array.shape}, not {(units, columns)}. {remedy}"
        raise SettingsError(Problem((setting,), message))
    if not np.isfinite(array).all():
        raise SettingsError(Problem((setting,), f"{file.name} is not finite. Correct the file."))
    return array
