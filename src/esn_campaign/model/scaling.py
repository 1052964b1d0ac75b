"""Between the data's units and the model's."""

from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Array, Float64


class Scaling(NamedTuple):
    """For each column, what is subtracted and what the rest is divided by."""

    mean: Float64
    spread: Float64

    @classmethod
    def none(cls, columns: int) -> Self:
        return cls(np.zeros(columns), np.ones(columns))

    @classmethod
    def standardising(cls, training_rows: Float64) -> Self:
        """To mean 0 and std 1. A constant column keeps its size."""
        constant = (training_rows == training_rows[0]).all(axis=0)
        return cls(training_rows.mean(axis=0), np.where(constant, 1.0, training_rows.std(axis=0)))

    def apply(self, values: Array) -> Float64:
        scaled: Float64 = (values - self.mean) / self.spread
        return scaled

    def undo(self, scaled: Array) -> Float64:
        values: Float64 = scaled * self.spread + self.mean
        return values
