"""Which rows train, and which are scored."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..errors import Problem
from ..numerics.arrays import Float64
from ..readouts.base import FITTING_SHARE

_LEAST_TRAIN = 5


def scattered(count: int) -> Float64:
    """Points between 0 and 1 that are evenly spread, yet fall in step with no period."""
    return np.arange(count) * (5**0.5 - 1) / 2 % 1


class Split(NamedTuple):
    """Row counts, in time order."""

    train: int
    gap: int
    test: int

    @classmethod
    def of(cls, rows: int, train_fraction: float, gap: int = 0) -> "Split":
        train = int(rows * train_fraction)
        return cls(train, gap, rows - train - gap)

    def within_training(self) -> "Split":
        """For tuning: the end of the training rows stands in for the test rows."""
        return Split.of(self.train, FITTING_SHARE, self.gap)

    def in_folds(self, count: int) -> list["Split"]:
        """A rolling origin: each fold tests a share of the test rows, and trains on its past."""
        edges = [self.test * fold // count for fold in range(count + 1)]
        return [
            Split(self.train + start, self.gap, stop - start) for start, stop in pairwise(edges)
        ]

    def shortfall(self, key: str, remedy: str, least_test: int = 2) -> Iterator[Problem]:
        if self.train < _LEAST_TRAIN or self.test < least_test:
            yield Problem(
                (key,),
                f"Too few rows: this leaves {max(self.train, 0)} training rows and "
                f"{max(self.test, 0)} test rows, where at least {_LEAST_TRAIN} and "
                f"{least_test} are needed. {remedy}",
            )
