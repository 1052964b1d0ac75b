"""Ridge regression from a Gram matrix, in float64."""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from ..numerics.arrays import Float64

RELATIVE_FLOOR = 1e-14
"""Rounding blurs a Gram matrix's eigenvalues by up to about this share of its trace."""


def rounding_error(trace: float, strength: float) -> float:
    """How far the order in which a BLAS library adds could move a score: 1e-3 at the floor."""
    return 1e-17 * trace / max(strength, RELATIVE_FLOOR * trace) if trace else 0.0


def factor(gram: Float64, strength: float) -> Callable[[Float64], Float64]:
    """Factor once; the result solves (gram + strength·I)·w = right for any right-hand sides."""
    floor = RELATIVE_FLOOR * np.trace(gram)
    if strength >= floor and strength > 0:
        shifted = gram.copy()
        shifted[np.diag_indices_from(shifted)] += strength
        # NumPy's Cholesky releases the GIL, and its transpose is the layout LAPACK solves with.
        upper = np.linalg.cholesky(shifted).T
        return lambda right: scipy.linalg.cho_solve((upper, False), right, check_finite=False)
    # Too weak to lift collinear directions above rounding, so those are left out.
    values, vectors = np.linalg.eigh(gram)
    kept = values > floor
    vectors, inverse = vectors[:, kept], 1 / (values[kept, None] + strength)
    return lambda right: vectors @ (inverse * (vectors.T @ right))
