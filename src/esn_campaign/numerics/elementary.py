"""Elementary functions with the same bits on every CPU.

The system's libm differs between machines, so tanh, exp and log1p are spelt out here. Each
function runs as it stands on NumPy arrays, and inside kernels on the tiles of `tiles.py`, which
supplies the vector form of the primitives. Nothing here imports numba, which is slow to load.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

Values: TypeAlias = Any  # an array, a number or a tile
_Function = TypeVar("_Function", bound=Callable[..., Any])

_INVERSE_FACTORIALS = tuple(1 / math.factorial(k) for k in range(13, 1, -1))
_INVERSE_ODDS = tuple(1 / k for k in range(35, 1, -2))

PORTABLE: list[Callable[..., Any]] = []


def portable(function: _Function) -> _Function:
    """List a function of the primitives below, for `tiles.py` to make callable from kernels."""
    PORTABLE.append(function)
    return function


def is_double(x: Values) -> bool:
    return bool(np.asarray(x).dtype == np.float64)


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
    """2ⁿ, for whole n within the range of normal numbers."""
    return np.exp2(n)


@portable
def _least_exponent(x: Values) -> float:
    """Below this, eˣ leaves the range of normal numbers."""
    return -708.0 if is_double(x) else -87.0


@portable
def _polynomial(x: Values, coefficients: tuple[float, ...]) -> Values:
    """By Horner's rule, with the coefficient of the highest power first."""
    total = fma(x, coefficients[0], coefficients[1])
    for at in range(2, len(coefficients)):
        total = fma(total, x, coefficients[at])
    return total


@portable
def _split_exp(x: Values) -> tuple[Values, Values]:
    """(2ⁿ, eʳ − 1), where x = n·ln 2 + r. The Taylor series of eʳ is good to the last bit."""
    x = at_least(x, _least_exponent(x))
    n = nearest(x * 1.4426950408889634)
    # ln 2 is taken in two parts, the first exact in few bits, so that r loses no digits.
    if is_double(x):
        r = fma(n, -1.9082149292705877e-10, fma(n, -0.6931471803691238, x))
        series = _polynomial(r, _INVERSE_FACTORIALS)
    else:
        r = fma(n, 2.1219444005469057e-4, fma(n, -0.693359375, x))
        series = _polynomial(r, _INVERSE_FACTORIALS[-6:])
    return power_of_two(n), fma(series * r, r, r)


@portable
def exp_negative(x: Values) -> Values:
    """eˣ for x ≤ 0; 0 where the result would leave the range of normal numbers."""
    scale, rest = _split_exp(x)
    return where(x < _least_exponent(x), 0.0, fma(scale, rest, scale))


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
    if is_double(x):
        series = _polynomial(square, _INVERSE_ODDS)
    else:
        series = _polynomial(square, _INVERSE_ODDS[-7:])
    return fma(series * square, t, t) * 2.0
