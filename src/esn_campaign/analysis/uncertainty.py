"""The standard error of a paired difference, from the choice of seeds and of the test period."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, Float64

CONFIDENCE = 0.95
# The estimated correlation of neighbouring blocks is kept within this range. Ten blocks often hide
# a correlation, so some is always assumed. docs/statistics.md has the simulations.
_CORRELATION_RANGE = 0.2, 0.8


class Uncertainty(NamedTuple):
    variance: Float64  # of the mean difference
    freedom: Float64  # its degrees of freedom

    def at(self, *place: int) -> "Uncertainty":
        return Uncertainty(self.variance[place], self.freedom[place])

    def plus(self, other: "Uncertainty") -> "Uncertainty":
        """Return the uncertainty of the sum of two independent errors (Welch–Satterthwaite)."""
        variance = self.variance + other.variance
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = sum((part.variance / variance) ** 2 / part.freedom for part in (self, other))
            return Uncertainty(variance, np.where(variance > 0, 1 / shares, self.freedom))

    def half_width(self, comparisons: int | Array) -> Float64:
        """Return the half-width of a t interval, with Bonferroni's correction for `comparisons`."""
        from scipy.special import stdtrit  # scipy.stats takes a second to import

        level = 1 - (1 - CONFIDENCE) / (2 * np.maximum(comparisons, 1))
        widths: Float64 = stdtrit(self.freedom, level) * np.sqrt(self.variance)
        return widths


def over_seeds(differences: Float64) -> Uncertainty:
    """Estimate the uncertainty from the seeds, which are the last axis. One seed gives 0."""
    seeds, shape = differences.shape[-1], differences.shape[:-1]
    variance = differences.var(axis=-1, ddof=1) / seeds if seeds > 1 else np.zeros(shape)
    return Uncertainty(variance, np.full(shape, max(seeds - 1.0, 1)))


def over_blocks(effects: Float64) -> Uncertainty:
    """Estimate the uncertainty from the blocks of the test period.

    The last axis holds the differences between two arms' block effects in time order, padded with
    NaN. Without any, the variance is 0. Neighbouring blocks of a persistent series are correlated,
    so the variance is raised as it would be for a first-order autoregression.
    """
    blocks = np.maximum(np.count_nonzero(~np.isnan(effects), axis=-1), 2)
    centred = np.nan_to_num(effects)  # effects sum to 0
    squares = np.sum(centred**2, axis=-1)
    neighbours = np.sum(centred[..., 1:] * centred[..., :-1], axis=-1)
    found = neighbours / np.where(squares > 0, squares, 1)
    # So few blocks understate their correlation, by about this much (Kendall 1954).
    correlation = np.clip(found + (1 + 3 * found) / blocks, *_CORRELATION_RANGE)
    variance = squares / (blocks * (blocks - 1)) * (1 + correlation) / (1 - correlation)
    return Uncertainty(variance, np.maximum((blocks - 1) * (1 - correlation), 2))
