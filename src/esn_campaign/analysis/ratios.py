"""The logarithm of the ratio of two mean scores, with its interval, and the mean of several."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Float64
from .uncertainty import Uncertainty, over_blocks, over_seeds

_NO_SPREAD = 1e-9  # values are recorded to ten digits, so less than this is rounding


class LogRatio(NamedTuple):
    value: float
    jackknife: Float64  # for each seed, its pseudo-value less a constant
    by_seed: Float64  # each seed's own log ratio
    by_block: Float64  # the block effects, with NaN where there is no block

    @classmethod
    def of(cls, scores: Float64, effects: Float64) -> Self:
        """Of the first row's mean over the second's. Columns are seeds, or blocks of test time.

        A score of 0 counts as half the smallest other score, and a mean of 0 as one such score.
        """
        seeds = scores.shape[1]
        least = scores[scores > 0].min() / 2 if scores.any() else 1.0
        means = np.maximum(scores.mean(axis=1, keepdims=True), least / seeds)
        others = (scores.sum(axis=1, keepdims=True) - scores) / max(seeds - 1, 1)
        parts = (
            np.log(means),
            (1 - seeds) * np.log(np.maximum(others, least / seeds)),
            np.log(np.maximum(scores, least)),
            effects / means,
        )
        value, *rest = (part[0] - part[1] for part in parts)
        return cls(float(value[0]), *rest)

    @classmethod
    def mean(cls, ratios: Sequence["LogRatio"]) -> Self:
        """Tasks share seeds, and may share test time, so they are averaged within each first."""
        values, jackknife, by_seed, by_block = map(np.array, zip(*ratios, strict=True))
        unknown = np.isnan(by_block).all(axis=0)
        blocks = np.where(unknown, np.nan, np.nan_to_num(by_block).mean(axis=0))
        return cls(float(values.mean()), jackknife.mean(axis=0), by_seed.mean(axis=0), blocks)

    def estimates(self) -> Iterator[tuple[float, Uncertainty, Uncertainty]]:
        """The ratio of the means, then the typical seed's; each with the luck of seeds and time."""
        blocks = over_blocks(self.by_block)
        yield self.value, over_seeds(self.jackknife), blocks
        yield float(self.by_seed.mean()), over_seeds(self.by_seed), blocks

    def has_spread(self) -> bool:
        return any(a.variance + b.variance > _NO_SPREAD**2 for _, a, b in self.estimates())

    def interval(self, comparisons: int) -> tuple[float, float]:
        """It spans both estimates' t intervals, since two wild seeds can fool the first alone."""
        ends = [
            value + side * float(seeds.plus(blocks).half_width(comparisons))
            for value, seeds, blocks in self.estimates()
            for side in (-1, 1)
        ]
        return min(ends), max(ends)
