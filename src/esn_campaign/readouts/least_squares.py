"""Ridge regression from the rows' QR factor, for strengths that are too weak for `Moments`."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from ..numerics.arrays import Array
from .base import States
from .householder import History, Triangle
from .linear import Linear
from .training_rows import pieces

_WEAKEST_SHARE = 1e-26  # stands in for a strength of 0, so that equal columns share their weight


class Factor:
    """The QR factor of rows that hold a 1 for the intercept, the states, and the targets."""

    def __init__(self, size: int, triangle: Triangle) -> None:
        self._size, self._triangle = size, triangle

    @classmethod
    def of(
        cls, states: States, targets: Array, parts: Sequence[Array], less: Linear | None = None
    ) -> list[Self]:
        """One for each mask of rows in `parts`, from one pass over the states.

        With `less`, the targets are replaced by the errors of that readout.
        """
        # Readouts of the same states share the work on those, whatever their targets.
        memo, columns = None if less else states.memo(), 1 + states.size + targets.shape[1]
        triangles = []
        for part in parts:
            key = cls, columns, part.tobytes()
            history = None if memo is None else memo.setdefault(key, History(1 + states.size))
            triangles.append(Triangle.empty(columns, history))
        for number, rows, wanted in pieces(states, targets, parts):
            errors = wanted - less.predict(rows) if less else wanted
            triangles[number] = triangles[number].with_rows(
                "rows", np.ones((len(rows), 1)), rows, errors
            )
        return [cls(states.size, triangle) for triangle in triangles]

    @property
    def trace(self) -> float:
        """The states' sum of squares about their means."""
        return float(np.square(self._triangle.r[1:, 1 : 1 + self._size]).sum())

    def merge(self, other: Self) -> None:
        self._triangle = self._triangle.with_rows("merge", other._triangle.r)

    def solve(self, strength: float, less: Linear | None = None) -> Linear:
        """If the factor is of the errors of `less`, this is the correction to `less`."""
        about_zero = math.fsum(self._triangle.r[0, 1 : 1 + self._size] ** 2) + self.trace
        penalty = strength or _WEAKEST_SHARE * about_zero or 1.0
        centre = -np.vstack([less.intercept, less.weights]) if less else 0.0
        solution = self._triangle.solve(np.append(0, np.full(self._size, penalty)), centre)
        return Linear(solution[1:], solution[0].copy())

    def squared_error(self, readout: Linear) -> float:
        minus_targets = -np.eye(len(readout.intercept))
        coefficients = np.vstack([readout.intercept, readout.weights, minus_targets])
        return float(np.square(self._triangle.r @ coefficients).sum())
