"""Whether a long free run behaves as the system does, although it has lost track of it."""

import numpy as np

from ...numerics.arrays import Float64

_LONGEST_SEGMENT, _LEAST_SEGMENTS = 512, 4


def spectral_distance(one: Float64, other: Float64) -> float:
    """The Hellinger distance of two series' power spectra, as a mean over their variables.

    It is 0 for equal spectra, and 1 if they share nothing or a series has come to rest.
    """
    length = max(2, min(_LONGEST_SEGMENT, min(len(one), len(other)) // _LEAST_SEGMENTS))
    p, q = _power(one, length), _power(other, length)
    moving = p.sum(axis=0) > 1e-12 * q.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        overlap = np.sqrt(p * q).sum(axis=0) / np.sqrt(p.sum(axis=0) * q.sum(axis=0))
    return float(np.sqrt(np.maximum(0, 1 - np.where(moving, np.nan_to_num(overlap), 0))).mean())


def _power(series: Float64, length: int) -> Float64:
    """Welch's estimate, [frequency, variable]. SciPy's takes a second to import."""
    centred = series - series.mean(axis=0)
    segments = np.lib.stride_tricks.sliding_window_view(centred, length, axis=0)[:: length // 2]
    power: Float64 = np.mean(np.abs(np.fft.rfft(segments * np.hanning(length))) ** 2, axis=0).T
    return power
