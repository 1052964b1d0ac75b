"""Elementary functions with the same bits on every CPU.

The system's libm differs between machines, so tanh, exp and log1p are spelt out here. Each
function runs as it stands on NumPy arrays, and inside kernels on the tiles of `tiles.py`, which
supplies the vector form of the primitives. Nothing here imports numba, which is slow to load.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

Values: TypeAlias = Any  # an array, a number or a tile
_Function = TypeVar("_Function", bound=Callable[..., Any])

PORTABLE: list[Callable[..., Any]] = []


def portable(function: _Function) -> _Function:
    """List a function of the primitives below, for `tiles.py` to make callable from kernels."""
    PORTABLE.append(function)
    return function


def fma(a: Values, b: Values, c: Values) -> Values:
    return a * b + c


def where(condition: Values, a: Values, b: Values) -> Values:
    """In a kernel, the condition must be the result of `<`."""
    return np.where(condition, a, b)


def at_most(x: Values, limit: Values) -> Values:
    """The smaller of the two. A NaN in x stays, so that failures are seen."""
    return np.minimum(x, limit)


def at_least(x: Values, limit: Values) -> Values:
    return np.maximum(x, limit)


def nearest(x: Values) -> Values:
    return np.rint(x)


def power_of_two(n: Values) -> Values:
    """2ⁿ, for whole n from −126 to 127."""
    return np.exp2(n)


@portable
def _split_exp(x: Values) -> tuple[Values, Values]:
    """(2ⁿ, eʳ − 1), where x = n·ln 2 + r. The Taylor series of eʳ is good to 2e-8."""
    x = at_least(x, -87.0)
    n = nearest(x * 1.4426950408889634)
    # ln 2 in two parts, the first exact in few bits, so that r loses no digits.
    r = fma(n, 2.1219444005469057e-4, fma(n, -0.693359375, x))
    series = fma(fma(fma(r, 1 / 5040, 1 / 720), r, 1 / 120), r, 1 / 24)
    series = fma(fma(series, r, 1 / 6), r, 0.5)
    return power_of_two(n), fma(series * r, r, r)


@portable
def exp_negative(x: Values) -> Values:
    """eˣ for x ≤ 0; 0 where the result would leave the normal float32 range."""
    scale, rest = _split_exp(x)
    return where(x < -87.0, 0.0, fma(scale, rest, scale))


@portable
def tanh_and_slope(x: Values) -> tuple[Values, Values]:
    """tanh x and 1 − tanh² x, both to relative accuracy, by way of e^(−2|x|) − 1."""
    scale, rest = _split_exp(abs(x) * -2.0)
    decay = fma(scale, rest, scale)
    decay_less_one = fma(scale, rest, scale - 1.0)
    denominator = decay_less_one + 2.0
    size = abs(decay_less_one / denominator)
    return where(x < 0.0, -size, size), 4.0 * decay / (denominator * denominator)


@portable
def log1p_unit(x: Values) -> Values:
    """ln(1 + x) for 0 ≤ x ≤ 1, as the series of 2·artanh(x / (2 + x))."""
    t = x / (x + 2.0)
    square = t * t
    series = fma(fma(fma(square, 1 / 15, 1 / 13), square, 1 / 11), square, 1 / 9)
    series = fma(fma(fma(series, square, 1 / 7), square, 1 / 5), square, 1 / 3)
    return fma(series * square, t, t) * 2.0
