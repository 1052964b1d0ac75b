"""Two summaries of training rows, from which ridge regression can be solved for any strength.

Each takes rows of states and targets side by side. `Moments` is the faster, but squares the
condition number, so it serves only strengths that lift the weak directions above rounding.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Protocol, Self, TypeVar

import numpy as np

from ..numerics.arrays import Array, Float64
from .base import States
from .householder import Triangle
from .linear import Linear
from .normal_equations import factor

_WEAKEST_SHARE = 1e-26  # stands in for a strength of 0, so that equal columns share their weight


class Summary(Protocol):
    @property
    def trace(self) -> float:
        """The states' sum of squares about their means."""

    def add(self, rows: Float64) -> None: ...
    def merge(self, other: Self) -> None: ...
    def solve(self, strength: float) -> Linear: ...
    def squared_error(self, readout: Linear) -> float: ...


_Summary = TypeVar("_Summary", bound=Summary)


def summarise(
    kind: type[_Summary],
    states: States,
    targets: Array,
    parts: Sequence[Array],
    less: Linear | None = None,
) -> list[_Summary]:
    """A summary for each mask of rows in `parts`, from one pass over the states.

    With `less`, it is of what that readout leaves of the targets.
    """
    summaries = [kind(states.size, targets.shape[1]) for _ in parts]  # type: ignore[call-arg]
    for chunk, rows in _chunks(states, len(targets)):
        wanted = targets[rows] - less.predict(chunk) if less else targets[rows]
        for summary, part in zip(summaries, parts, strict=True):
            if len(chosen := np.flatnonzero(part[rows])):
                # A slice spares the copy that picking rows would make.
                unbroken = chosen[-1] - chosen[0] == len(chosen) - 1
                at = slice(chosen[0], chosen[-1] + 1) if unbroken else chosen
                summary.add(np.concatenate([chunk[at], wanted[at]], axis=1, dtype=float))
    return summaries


def _chunks(states: States, count: int) -> Iterator[tuple[Array, slice]]:
    start = 0
    for chunk in states.chunks(count):
        yield chunk, slice(start, start + len(chunk))
        start += len(chunk)


def _residual_weights(readout: Linear) -> Float64:
    return np.vstack([readout.weights, -np.eye(len(readout.intercept))])


class Moments:
    """The mean and the centred Gram matrix, so that a large mean costs no digits."""

    def __init__(self, size: int, outputs: int) -> None:
        self._size, self._count = size, 0
        self._mean, self._scatter = np.zeros(size + outputs), np.zeros((0, 0))

    @property
    def trace(self) -> float:
        return float(self._scatter.diagonal()[: self._size].sum())

    def add(self, rows: Float64) -> None:
        mean = rows.mean(axis=0)
        rows -= mean
        self._take_in(len(rows), mean, rows.T @ rows)

    def merge(self, other: Self) -> None:
        self._take_in(other._count, other._mean, other._scatter)

    def solve(self, strength: float) -> Linear:
        size = self._size
        weights = factor(self._scatter[:size, :size], strength)(self._scatter[:size, size:])
        return Linear(weights, self._mean[size:] - self._mean[:size] @ weights)

    def squared_error(self, readout: Linear) -> float:
        residual = _residual_weights(readout)
        spread = np.sum(residual * (self._scatter @ residual))
        return float(
            spread + self._count * np.sum((self._mean @ residual + readout.intercept) ** 2)
        )

    def _take_in(self, count: int, mean: Float64, scatter: Float64) -> None:
        """The update of Chan, Golub and LeVeque."""
        total, gap = self._count + count, mean - self._mean
        if self._count:
            scatter += self._scatter
            scatter += np.outer(gap * (self._count * count / total), gap)
        self._count, self._mean, self._scatter = total, self._mean + gap * (count / total), scatter


class Factor:
    """The QR factor of the rows, with a column of ones in front for the intercept."""

    def __init__(self, size: int, outputs: int) -> None:
        self._size, self._triangle = size, Triangle(1 + size + outputs)

    @property
    def trace(self) -> float:
        return float(np.square(self._triangle.r[1:, 1 : 1 + self._size]).sum())

    def add(self, rows: Float64) -> None:
        self._triangle.add(np.column_stack([np.ones(len(rows)), rows]))

    def merge(self, other: Self) -> None:
        self._triangle.add(other._triangle.r)

    def solve(self, strength: float, less: Linear | None = None) -> Linear:
        """If the summary is of what `less` left, this is the correction to `less`."""
        about_zero = math.fsum(self._triangle.r[0, 1 : 1 + self._size] ** 2) + self.trace
        penalty = strength or _WEAKEST_SHARE * about_zero or 1.0
        centre = -np.vstack([less.intercept, less.weights]) if less else 0.0
        solution = self._triangle.solve(np.append(0, np.full(self._size, penalty)), centre)
        return Linear(solution[1:], solution[0].copy())

    def squared_error(self, readout: Linear) -> float:
        coefficients = np.vstack([readout.intercept, _residual_weights(readout)])
        return float(np.square(self._triangle.r @ coefficients).sum())
