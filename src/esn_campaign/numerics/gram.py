"""Gram matrices and cross products of rows of states, in float64.

BLAS would need a centred float64 copy of the states. Here a few rows at a time are converted and
centred while they are in the cache. Every sum runs down the rows, in an order that is the same on
every CPU.
"""

import numpy as np

from .arrays import Array, Float64, aligned_empty, aligned_zeros, round_up
from .elementary import fma
from .jit import inline, kernel
from .tiles import WIDTH, load, prefetch, spread, store, zeros_for

_DEPTH = 192  # rows that are converted at a time; WIDTH columns of them fit the fastest cache
_TILE = WIDTH // 2  # rows of the result whose sums stay in registers
_BAND = 192  # rows of the result whose left factors stay in the second cache


@inline
def _pack(values: Array, stride: int, first: int, depth: int, mean: Float64, to: Float64) -> None:
    """Copy centred rows to [panel, row, column in panel]. A panel is WIDTH columns wide."""
    whole = len(mean) // WIDTH
    for row in range(depth):
        start = (first + row) * stride
        for panel in range(whole):
            centred = load(values, start + panel * WIDTH, 0, 1) - load(mean, panel * WIDTH, 0, 1)
            store(to, (panel * _DEPTH + row) * WIDTH, 0, centred)
        for column in range(whole * WIDTH, len(mean)):
            to[whole, row, column - whole * WIDTH] = values[start + column] - mean[column]


@inline
def _multiply(left: Float64, right: Float64, depth: int, sums: Float64, upper: bool) -> None:
    """Add leftᵀ·right to `sums`. With `upper`, tiles below the diagonal are left out."""
    rows, columns = sums.shape
    for band in range(0, rows, _BAND):
        for column in range(band if upper else 0, columns, WIDTH):
            stop = min(band + _BAND, column + WIDTH if upper else rows, rows)
            for row in range(band, stop, _TILE):
                at, from_left = row * columns + column, row // WIDTH * WIDTH * _DEPTH + row % WIDTH
                for line in range(_TILE):
                    prefetch(sums, at + line * columns)
                    prefetch(sums, at + line * columns + WIDTH - 1)
                total = zeros_for(sums, _TILE)
                for k in range(0, depth * WIDTH, WIDTH):
                    factors = spread(left, from_left + k, 1, _TILE)
                    total = fma(factors, load(right, column * _DEPTH + k, 0, 1), total)
                store(sums, at, columns, load(sums, at, columns, _TILE) + total)


@kernel
def _add_products(
    count: int,
    left: tuple[Array, int, Float64, Float64],
    right: tuple[Array, int, Float64, Float64],
    cross: Float64,
    gram: Float64,
) -> None:
    for first in range(0, count, _DEPTH):
        depth = min(_DEPTH, count - first)
        _pack(left[0], left[1], first, depth, left[2], left[3])
        _pack(right[0], right[1], first, depth, right[2], right[3])
        for upper in (False, True):
            _multiply(
                right[3] if upper else left[3], right[3], depth, gram if upper else cross, upper
            )


@kernel
def _add_columns(count: int, values: Array, stride: int, sums: Float64) -> None:
    for row in range(count):
        own = values[row * stride : row * stride + len(sums)]
        for column in range(len(sums)):
            sums[column] += own[column]


def _flat(rows: Array) -> tuple[Array, int]:
    """The memory that the rows span, and the distance from one row to the next."""
    if rows.strides[1] != rows.itemsize or rows.strides[0] < 0 or not rows.flags.writeable:
        rows = rows.copy()
    stride = rows.strides[0] // rows.itemsize
    span = max(0, (len(rows) - 1) * stride + rows.shape[1])
    return np.lib.stride_tricks.as_strided(rows, (span,), (rows.itemsize,)), stride


def _operand(rows: Array, mean: Float64 | None) -> tuple[Array, int, Float64, Float64]:
    columns = rows.shape[1]
    panels = aligned_empty(round_up(columns, WIDTH) // WIDTH, _DEPTH, WIDTH, dtype=float)
    panels[-1:] = 0
    return *_flat(rows), np.zeros(columns) if mean is None else mean, panels


def column_means(rows: Array) -> Float64:
    sums = np.zeros(rows.shape[1])
    _add_columns(len(rows), *_flat(rows), sums)
    return sums / len(rows)


def empty_gram(columns: int) -> Float64:
    """Zeros for `cross_products` to add to. They have some spare rows and columns."""
    size = round_up(columns, WIDTH)
    return aligned_zeros(size, size, dtype=float)


def cross_products(
    left: Float64, right: Array, mean: Float64 | None = None, gram: Float64 | None = None
) -> Float64:
    """leftᵀ·(right − mean). In the same pass, the Gram matrix of right − mean is added to `gram`.

    Only the upper triangle of `gram` is kept up to date.
    """
    rows, columns = left.shape[1], right.shape[1]
    cross = aligned_zeros(round_up(rows, _TILE), round_up(columns, WIDTH), dtype=float)
    operands = _operand(left, None), _operand(right, mean)
    _add_products(len(left), *operands, cross, cross[:0] if gram is None else gram)
    return cross[:rows, :columns]
