"""Test whether inputs are independent, and make polynomials that are orthogonal over them."""

from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Float64

_LAGS, _DEGREE = 50, 3
_SIGNIFICANT = 25  # steps · r² exceeds this by chance once in two million
_SERIOUS_SHARE = 0.05  # the most that each recalled input may wrongly add to a capacity
_MIN_OVERLAP = 100  # steps
_REPEAT_CORRELATION = 0.9
_REMEDY = "Play independent random values into the device, none of them twice."


class Dependence(NamedTuple):
    share: float  # the sum over the lags of the r² between two inputs
    cause: str
    remedy: str = _REMEDY

    @property
    def is_serious(self) -> bool:
        return self.share > _SERIOUS_SHARE


def orthonormal_polynomials(values: Float64, degree: int) -> Float64:
    """Return an array whose entry [d, t] is the polynomial of degree d at values[t].

    The values should lie near [−1, 1]. An input with n levels has no polynomial above degree n − 1,
    and those rows are 0.
    """
    highest = min(degree, len(np.unique(values)) - 1)
    polynomials = np.zeros((degree + 1, len(values)))
    basis = np.linalg.qr(np.polynomial.legendre.legvander(values, highest)).Q
    polynomials[: highest + 1] = basis.T * np.sqrt(len(values))
    return polynomials


def dependence(values: Float64) -> Dependence | None:
    """Return how the inputs depend on each other, or None if chance could explain it."""
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    # Ranks keep a few extreme values from passing for a pattern.
    ranks = 2 * (np.cumsum(counts) - counts / 2)[levels] / len(values) - 1
    polynomials = orthonormal_polynomials(ranks, _DEGREE)[1:]
    near = _between_neighbours(polynomials)
    return near if near and near.is_serious else _repetition(polynomials[0]) or near


def _between_neighbours(polynomials: Float64) -> Dependence | None:
    """Look for correlations between polynomials of nearby inputs.

    Polynomials also reveal a chaotic map, whose plain values are uncorrelated.
    """
    steps = polynomials.shape[1]
    lags = range(1, min(_LAGS, steps // 2) + 1)
    r = np.array([polynomials[:, lag:] @ polynomials[:, :-lag].T for lag in lags]) / steps
    r2 = np.where(steps * r**2 > _SIGNIFICANT, r**2, 0)  # [lag, later degree, earlier degree]
    if not r2.any():
        return None
    by_lag = r2.max(axis=(1, 2))
    share, at = float(by_lag.sum()), int(by_lag.argmax())
    if r2[at, 0, 0] < by_lag[at] / 2:
        cause = f"inputs {at + 1} step(s) apart depend on each other nonlinearly"
        return Dependence(share, f"{cause} (r² = {by_lag[at]:.2g})")
    cause = f"inputs {at + 1} step(s) apart have a rank correlation of {r[at, 0, 0]:.2g}"
    held = " If each value is held for several rows, set `samples_per_input`."
    return Dependence(share, cause, _REMEDY + (held if r[0, 0, 0] > 0.4 else ""))


def _repetition(centred: Float64) -> Dependence | None:
    """Look for a sequence that is played again, which lets a readout memorise its test rows."""
    steps = len(centred)
    products = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * steps)) ** 2)
    energy = np.cumsum(centred**2)
    lags = np.arange(1, steps - max(_MIN_OVERLAP, steps // 10))
    scale = np.sqrt(energy[steps - lags - 1] * (energy[-1] - energy[lags - 1]))
    if not len(periods := lags[products[lags] > _REPEAT_CORRELATION * scale]):
        return None
    remedy = "Set `rows` to one pass through it, or play a longer sequence."
    return Dependence(1.0, f"the sequence repeats after {periods[0]} steps", remedy)
