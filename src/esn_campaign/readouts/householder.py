"""Least squares by Householder's QR, which does not square the condition number.

Rows are absorbed into the triangle R a block at a time, so memory does not grow with them. Lanes
run along the columns and every sum runs down the rows, so the bits are the same on every CPU.
"""

import numpy as np

from ..numerics.arrays import Array, Float64, aligned_copy, aligned_zeros, round_up
from ..numerics.elementary import fma
from ..numerics.jit import inline, kernel
from ..numerics.tiles import GROUP, GROUP_ROWS, WIDTH, load, spread, store

_BLOCK = 96  # rows; a strip of them, GROUP columns wide, stays in the fastest cache


@inline
def _project(r: Float64, at: int, vectors: Float64, j: int, strip: Float64) -> Array:
    """Row j of R plus reflector j times the strip."""
    total = load(r, at, WIDTH, GROUP_ROWS)
    for i in range(_BLOCK):
        row = load(strip, i * GROUP, WIDTH, GROUP_ROWS)
        total = fma(spread(vectors, j * _BLOCK + i, 0, 1), row, total)
    return total  # type: ignore[no-any-return]


@inline
def _reflect(
    r: Float64, column: int, vectors: Float64, taus: Float64, first: int, stop: int, strip: Float64
) -> None:
    """Apply the reflectors from `first` to `stop` to the strip that starts at `column`.

    One pass over the strip both applies a reflector and projects on the next.
    """
    size = len(r)
    total = _project(r, first * size + column, vectors, first, strip)
    for j in range(first, stop):
        change, following = total * -taus[j], min(j + 1, stop - 1)
        store(r, j * size + column, WIDTH, load(r, j * size + column, WIDTH, GROUP_ROWS) + change)
        total = load(r, following * size + column, WIDTH, GROUP_ROWS)
        for i in range(_BLOCK):
            row = load(strip, i * GROUP, WIDTH, GROUP_ROWS)
            row = fma(spread(vectors, j * _BLOCK + i, 0, 1), change, row)
            store(strip, i * GROUP, WIDTH, row)
            total = fma(spread(vectors, following * _BLOCK + i, 0, 1), row, total)


@inline
def _new_reflector(r: Float64, vectors: Float64, taus: Float64, j: int, strip: Float64) -> None:
    """The one that moves column j of the block into the diagonal of R. Its first entry is 1."""
    square, diagonal = 0.0, r[j, j]
    for i in range(_BLOCK):
        square += strip[i, j % GROUP] ** 2
    length = np.copysign(np.sqrt(diagonal * diagonal + square), diagonal)
    taus[j] = (length + diagonal) / length if square > 0 else 0.0
    scale = 1 / (diagonal + length) if square > 0 else 0.0
    for i in range(_BLOCK):
        vectors[j, i] = strip[i, j % GROUP] * scale


@kernel
def _absorb(
    r: Float64, block: Float64, first: int, vectors: Float64, taus: Float64, strip: Float64
) -> None:
    """The columns of the block before `first`, a multiple of GROUP, are all 0."""
    size = len(r)
    for column in range(first, size, GROUP):
        for i in range(_BLOCK):
            store(strip, i * GROUP, WIDTH, load(block, i * size + column, WIDTH, GROUP_ROWS))
        if column > first:
            _reflect(r, column, vectors, taus, first, column, strip)
        for j in range(column, column + GROUP):
            _new_reflector(r, vectors, taus, j, strip)
            _reflect(r, column, vectors, taus, j, j + 1, strip)
            for done in range(column, j):  # what is left there is rounding
                r[j, done] = 0


@kernel
def _back_substitute(r: Float64, solution: Float64) -> None:
    outputs, unknowns = solution.shape
    for o in range(outputs):
        for j in range(unknowns - 1, -1, -1):
            rest = r[j, unknowns + o]
            for later in range(j + 1, unknowns):
                rest -= r[j, later] * solution[o, later]
            solution[o, j] = rest / r[j, j]


class Triangle:
    """The factor R of all the rows that were added: |rows @ v| = |R @ v| for every v."""

    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._r = aligned_zeros(*[round_up(columns, GROUP)] * 2, dtype=float)

    @property
    def r(self) -> Float64:
        return self._r[: self._columns, : self._columns]

    def add(self, rows: Float64) -> None:
        size = len(self._r)
        block = aligned_zeros(_BLOCK, size, dtype=float)
        scratch = (
            np.zeros((size, _BLOCK)),
            np.zeros(size),
            aligned_zeros(_BLOCK, GROUP, dtype=float),
        )
        for start in range(0, len(rows), _BLOCK):
            part = rows[start : start + _BLOCK]
            block[: len(part), : self._columns], block[len(part) :] = part, 0
            first = 0 if part[0, 0] else int(part.any(axis=0).argmax())
            _absorb(self._r, block, first - first % GROUP, *scratch)

    def solve(self, penalties: Float64, centre: Float64 | float = 0.0) -> Float64:
        """Fit the first len(penalties) columns to the others, at Σ penalty·(weight − centre)²."""
        penalised = Triangle(self._columns)
        penalised._r = aligned_copy(self._r, float)
        rows = np.eye(len(penalties), self._columns)
        rows[:, len(penalties) :] = centre
        penalised.add(rows * np.sqrt(penalties)[:, None])
        solution = np.empty((self._columns - len(penalties), len(penalties)))
        _back_substitute(penalised._r, solution)
        return solution.T
