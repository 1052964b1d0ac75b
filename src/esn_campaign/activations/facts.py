"""Measure an activation's slopes and range from its curve, for the `activation` command."""

from dataclasses import dataclass

import numpy as np

from .base import Activation

_FAR = 1e9


@dataclass(frozen=True)
class Facts:
    slope_at_zero: float
    least_slope: float
    least_slope_at: float | None  # None if the least slope is in a tail, and at no one point
    monotone: bool
    lowest: float
    highest: float


def measure(activation: Activation) -> Facts:
    """Scan a logarithmic grid from ±1e-9 to ±1e9, in steps of 0.02%."""
    outward = np.geomspace(1 / _FAR, _FAR, 200_001)
    s = np.concatenate([-outward[::-1], [0.0], outward])
    values, slopes = activation.curve(s, *activation.coefficients())
    slopes = np.where(np.abs(slopes) < 1e-30, 0.0, slopes)  # exp is floored, so tails stay above 0
    least = len(s) - 1 - int(np.argmin(slopes[::-1]))
    in_a_tail = slopes[least] == min(slopes[0], slopes[-1])
    # A tail that still has a slope at the end of the grid is unbounded.
    reach = [values.min(), values.max(), *(values[end] * np.inf for end in (0, -1) if slopes[end])]
    return Facts(
        slope_at_zero=float(slopes[len(outward)]),
        least_slope=float(slopes[least]),
        least_slope_at=None if in_a_tail else float(s[least]),
        monotone=bool(slopes[least] >= 0),
        lowest=float(min(reach)),
        highest=float(max(reach)),
    )
