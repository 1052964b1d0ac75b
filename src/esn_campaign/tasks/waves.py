"""The archive's sine waves: a float32 phase, with its sine taken in float64 and then rounded."""

import numpy as np

from ..numerics.arrays import Array, Float32


def phase(rate: float | Array, times: Array) -> Float32:
    return np.asarray(rate, np.float32) * times.astype(np.float32)


def sine(angle: Array) -> Float32:
    # NumPy's float32 sine differs between CPUs. Rounding hides the differences of its float64 one.
    rounded: Float32 = np.sin(angle.astype(np.float64)).astype(np.float32)
    return rounded
