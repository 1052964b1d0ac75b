"""The exact spectral radius of a sparse matrix."""

import numpy as np
from scipy.sparse import csgraph, csr_array, linalg

from ..errors import CellError
from ..numerics.arrays import Float64, aligned_zeros
from ..numerics.jit import kernel
from .kernels import sparse

_DENSE_UP_TO = 64  # below this, all eigenvalues cost less than ARPACK's few
_DENSE_AT_MOST, _LEAST_RESTARTS = 8000, 10
_POWER = 12
_LARGE = 1000  # from this size on, a larger basis saves more products than it costs
_PRODUCT = sparse.recurrence(1, 1)
_remember, _sum_up = _PRODUCT.remember, _PRODUCT.sum_up


def spectral_radius(weights: csr_array, dense_up_to: int = _DENSE_UP_TO) -> float:
    matrix = weights.astype(float)
    # Units on no cycle add only zero eigenvalues, but ill-conditioned ones that mislead solvers.
    count, labels = csgraph.connected_components(matrix, connection="strong")
    sizes = np.bincount(labels)
    parts = [np.flatnonzero(labels == part) for part in np.flatnonzero(sizes > 1)]
    radii = [
        _largest(matrix[part][:, part] if count > 1 else matrix, dense_up_to) for part in parts
    ]
    return float(max([*radii, *np.abs(matrix.diagonal()[sizes[labels] == 1])]))


def _largest(matrix: csr_array, dense_up_to: int) -> float:
    size = matrix.shape[0]
    if matrix.nnz == size:  # a bare cycle, whose eigenvalues all tie
        return float(np.exp(np.log(np.abs(matrix.data)).mean()))
    if size <= dense_up_to:
        return float(np.abs(np.linalg.eigvals(matrix.toarray())).max())
    # Eigenvalues crowd the rim of a disc. A power spreads them, and asking for several
    # keeps ARPACK from settling on a runner-up.
    power, start = _power_of(matrix), np.cos(np.arange(size))
    # It is given about as long as finding all eigenvalues would take.
    restarts = max(_LEAST_RESTARTS, size**3 // (100 * matrix.nnz))
    try:
        values = linalg.eigs(
            power,
            k=4,
            ncv=40 if size < _LARGE else 60,
            v0=start,
            tol=1e-10,
            maxiter=restarts,
            return_eigenvectors=False,
        )
    except linalg.ArpackError:
        if size <= _DENSE_AT_MOST:  # many eigenvalues tie, as in an orthogonal matrix
            return _largest(matrix, size)
        raise CellError("the spectral radius could not be found; use fewer units") from None
    return float(np.abs(values).max() ** (1 / _POWER))


def _power_of(matrix: csr_array) -> linalg.LinearOperator:
    """With the reservoirs' own kernel, which is faster than SciPy's and releases the GIL."""
    size, connections = matrix.shape[0], sparse.arrange(matrix, float, 1)
    history = _PRODUCT.new_history(connections, 1)
    padded = aligned_zeros(1, connections.units, dtype=float)

    def apply(vector: Float64) -> Float64:
        padded[0, :size] = vector.ravel()
        _multiply_repeatedly(connections, history, padded)
        return padded[0, :size].copy()

    return linalg.LinearOperator(matrix.shape, apply, dtype=float)


@kernel
def _multiply_repeatedly(
    connections: sparse.Connections, history: sparse.History, vector: Float64
) -> None:
    for _ in range(_POWER):
        _remember(history, 0, vector)
        _sum_up(connections, history, 0, vector)
