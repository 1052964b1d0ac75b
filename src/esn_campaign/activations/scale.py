"""How large a sum an activation needs before it responds, beside tanh."""

import math

import numpy as np

from .base import Compiled

_SUM = 0.25
_LEAST, _MOST = 0.02, 50


def input_scale(activation: Compiled) -> float:
    """The half-width over which it varies as much as tanh does over ±0.25, divided by 0.25.

    That is 1 for tanh, and 1/g for tanh(g·s). It is also 1 if no scale will do, as for a step.
    """
    sums = _SUM * np.geomspace(_LEAST, _MOST, 20_000)
    values = np.stack([activation(side * sums)[0] for side in (1, -1)]).astype(float)
    values[~np.isfinite(values)] = np.nan
    highest = np.fmax.accumulate(np.fmax.reduce(values))
    lowest = np.fmin.accumulate(np.fmin.reduce(values))
    reached = np.flatnonzero(highest - lowest >= 2 * math.tanh(_SUM))
    return float(f"{sums[reached[0]] / _SUM:.3g}") if len(reached) and reached[0] else 1.0
