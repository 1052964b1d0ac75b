"""About how many seeds would turn an inconclusive comparison into a verdict."""

import math

import numpy as np

from .uncertainty import Uncertainty

MOST_SEEDS = 1000
_COUNTS = np.array([*range(6, 20), *range(20, 50, 5), *range(50, 200, 10), *range(200, 1001, 50)])
_FOUR_TIMES_IN_FIVE = 0.84  # the standard normal quantile


def seeds_to_settle(
    difference: float,
    margin: float | None,
    seeds: int,
    from_seeds: Uncertainty,
    from_blocks: Uncertainty,
    comparisons: int,
) -> float:
    """Enough to succeed four times in five, if the true difference is the one that was found.

    It is infinite if `MOST_SEEDS` would not do: more seeds leave the test period as it is.
    """
    counts = _COUNTS[seeds < _COUNTS]
    total = Uncertainty(from_seeds.variance * seeds / counts, counts - 1.0).plus(from_blocks)
    needed = total.half_width(comparisons) + _FOUR_TIMES_IN_FIVE * np.sqrt(total.variance)
    room = max(abs(difference), (margin or 0) - abs(difference))
    return next(iter(counts[needed < room].tolist()), math.inf)
