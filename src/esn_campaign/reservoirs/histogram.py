"""The histogram of the units' pre-activations s, which shows what part of the curve they use."""

import numpy as np

from ..activations.base import Compiled
from ..numerics.arrays import Array

# Bins of |s|: each doubling from 2⁻¹⁶ to 2⁴ is split in four, so float bits give the bin exactly.
_LOWEST, _HIGHEST, _SPLITS = -16, 4, 4
_BINS = (_HIGHEST - _LOWEST) * _SPLITS
# Shifting a float32 by 21 bits leaves its exponent, offset by 127, and two bits of its mantissa.
_FIRST = (127 + _LOWEST) * _SPLITS


class Histogram:
    """Counts |s| over a run. `band` is the half-width of the activation's boost, if it has one."""

    def __init__(self, band: float | None) -> None:
        self._band = band
        self._counts = np.zeros(_BINS, np.int64)
        self._slope_sum, self._inside = 0.0, 0

    def add(self, sums: Array, activation: Compiled) -> None:
        sizes = np.abs(sums, dtype=np.float32).ravel()
        bins = np.clip((sizes.view(np.int32) >> 21) - _FIRST, 0, _BINS - 1)
        self._counts += np.bincount(bins, minlength=_BINS)
        self._slope_sum += float(activation(sums)[1].sum(dtype=np.float64))
        self._inside += int(np.count_nonzero(sizes < (self._band or 0)))

    def values(self) -> dict[str, float]:
        total = int(self._counts.sum())
        inside = {} if self._band is None else {"share_in_band": self._inside / total}
        return {"mean_slope": self._slope_sum / total, **inside}

    def trace(self) -> dict[str, list[float]]:
        edges = ((np.arange(_BINS + 1, dtype=np.int32) + _FIRST) << 21).view(np.float32)
        used = np.flatnonzero(self._counts)
        return {
            "edges": edges[used[0] : used[-1] + 2].tolist(),
            "shares": (self._counts[used[0] : used[-1] + 1] / self._counts.sum()).tolist(),
            "band": [] if self._band is None else [self._band],
        }
