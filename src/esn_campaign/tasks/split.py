"""Which rows train, and which are scored."""

from collections.abc import Iterator
from typing import NamedTuple

from ..errors import Problem
from ..readouts.base import FITTING_SHARE

_LEAST_TRAIN = 5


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

    def shortfall(self, key: str, remedy: str, least_test: int = 2) -> Iterator[Problem]:
        if self.train < _LEAST_TRAIN or self.test < least_test:
            yield Problem(
                (key,),
                f"Too few rows: this leaves {max(self.train, 0)} training rows and "
                f"{max(self.test, 0)} test rows, where at least {_LEAST_TRAIN} and "
                f"{least_test} are needed. {remedy}",
            )
