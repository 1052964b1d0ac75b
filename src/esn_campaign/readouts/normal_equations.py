"""Ridge regression from a Gram matrix, in float64."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg import blas, lapack

from ..numerics.arrays import Float64
from ..numerics.gram import cross_products

Solver: TypeAlias = Callable[[Float64], Float64]

_WHOLE_UP_TO, _BLOCK = 448, 128

RELATIVE_FLOOR = 1e-14
"""Rounding blurs a Gram matrix's eigenvalues by up to about this share of its trace."""


def rounding_error(trace: float, strength: float) -> float:
    """How far the order in which a BLAS library adds could move a score: 1e-3 at the floor."""
    return 1e-17 * trace / max(strength, RELATIVE_FLOOR * trace) if trace else 0.0


def factor(gram: Float64, strength: float) -> Solver:
    """Factor once; the result solves (gram + strength·I)·w = right for any right-hand sides.

    Only the upper triangle of `gram` is read.
    """
    floor = RELATIVE_FLOOR * np.trace(gram)
    if strength >= floor and strength > 0:
        lower = _cholesky(gram, strength).T  # this is the layout that LAPACK solves with
        return lambda right: lapack.dpotrs(lower, right, lower=True)[0]
    # The strength is too weak to lift collinear directions above rounding, so they are left out.
    values, vectors = np.linalg.eigh(gram, UPLO="U")
    kept = values > floor
    vectors, inverse = vectors[:, kept], 1 / (values[kept, None] + strength)
    return lambda right: vectors @ (inverse * (vectors.T @ right))


def _cholesky(gram: Float64, strength: float) -> Float64:
    """The upper triangle U with Uᵀ·U = gram + strength·I.

    A large one is found a block of rows at a time. That is twice as fast as NumPy's way, and LAPACK
    alone would hold the GIL throughout.
    """
    size = len(gram)
    if size <= _WHOLE_UP_TO:
        return _factor_whole(gram, strength)
    upper = np.zeros((size, size))
    for first in range(0, size, _BLOCK):
        rows = slice(first, first + _BLOCK)
        block = gram[rows, first:] - cross_products(upper[:first, rows], upper[:first, first:])
        corner = _factor_whole(block[:, :_BLOCK], strength)
        upper[rows, first:] = blas.dtrsm(1, corner, block.T, side=1, overwrite_b=True).T
        upper[rows, rows] = corner
    return upper


def _factor_whole(matrix: Float64, strength: float) -> Float64:
    shifted = matrix.copy()
    shifted.ravel()[:: len(shifted) + 1] += strength
    lower, failed_at = lapack.dpotrf(shifted.T, lower=True, overwrite_a=True)
    if failed_at:
        raise np.linalg.LinAlgError("Matrix is not positive definite")
    return np.asarray(lower.T)
