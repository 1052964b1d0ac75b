"""The means and centred products of training rows, which give ridge regression at any strength.

This is faster than a QR factorisation, but it squares the condition number. So it serves only
strengths that lift the weak directions above rounding.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import scipy.linalg

from ..numerics.arrays import Array, Float64
from ..numerics.gram import column_means, cross_products, empty_gram
from .base import States
from .linear import Linear
from .normal_equations import Solver, factor
from .training_rows import pieces

_KEPT_FACTOR_BYTES = 2**28
_NUDGE = 0.01  # the share by which a strength is lowered to see which way the error goes


@dataclass
class Gram:
    """The part that does not depend on the targets. Readouts of the same states share it."""

    matrix: Float64  # the upper triangle, with the spare rows and columns of `empty_gram`
    is_shared: bool
    solvers: dict[float, Solver] = field(default_factory=dict)
    merged: "Gram | None" = None  # with the other part of the same pass

    def solver(self, size: int, strength: float) -> Solver:
        if strength not in self.solvers:
            if not self.is_shared or len(self.solvers) * self.matrix.nbytes > _KEPT_FACTOR_BYTES:
                self.solvers.clear()
            self.solvers[strength] = factor(self.matrix[:size, :size], strength)
        return self.solvers[strength]


@dataclass
class Moments:
    """All products are taken about the means, so that a large mean costs no digits."""

    gram: Gram
    count: int
    state_mean: Float64
    target_mean: Float64
    cross: Float64  # (states, outputs)
    target_squares: float = 0.0

    @classmethod
    def of(cls, states: States, targets: Array, parts: Sequence[Array]) -> list["Moments"]:
        """One for each mask of rows in `parts`, from one pass over the states."""
        size, outputs, memo = states.size, targets.shape[1], states.memo()
        key = tuple(part.tobytes() for part in parts)
        known = memo.get(key) if memo else None
        grams = known or [Gram(empty_gram(size), memo is not None) for _ in parts]
        summaries = [
            cls(gram, 0, np.zeros(size), np.zeros(outputs), np.zeros((size, outputs)))
            for gram in grams
        ]
        for number, rows, wanted in pieces(states, targets, parts):
            summaries[number]._add(rows, wanted, None if known else grams[number].matrix)
        if memo is not None:
            memo[key] = grams
        return summaries

    @property
    def trace(self) -> float:
        """The states' sum of squares about their means."""
        return float(np.trace(self.gram.matrix))

    def merged(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows. These ones may not be used afterwards."""
        matrix = None
        if self.gram.merged is None:
            matrix = empty_gram(len(self.cross)) if self.gram.is_shared else self.gram.matrix
            np.add(self.gram.matrix, other.gram.matrix, out=matrix)
            self.gram.merged = Gram(matrix, self.gram.is_shared)
        both = replace(self, gram=self.gram.merged)
        both._take_in(other, matrix)
        return both

    def solve(self, strength: float) -> Linear:
        return self._readout(self.gram.solver(len(self.cross), strength)(self.cross))

    def solve_slightly_weaker(self, strength: float, readout: Linear) -> Linear:
        """From the `readout` at this strength, to first order. It needs no new factorisation."""
        change = self.gram.solver(len(self.cross), strength)(readout.weights)
        return self._readout(readout.weights + _NUDGE * strength * change)

    def squared_error(self, readout: Linear) -> float:
        weights = np.zeros((len(self.gram.matrix), len(readout.intercept)), order="F")
        weights[: len(self.cross)] = readout.weights
        explained = np.vdot(weights, _symmetric_product(self.gram.matrix, weights))
        spread = explained - 2 * np.vdot(readout.weights, self.cross) + self.target_squares
        offset = self.state_mean @ readout.weights + readout.intercept - self.target_mean
        return float(spread + self.count * np.vdot(offset, offset))

    def _readout(self, weights: Float64) -> Linear:
        return Linear(weights, self.target_mean - self.state_mean @ weights)

    def _add(self, rows: Array, targets: Array, matrix: Float64 | None) -> None:
        """`matrix` is None if the Gram matrix already holds these rows."""
        state_mean, target_mean = column_means(rows), targets.mean(axis=0, dtype=float)
        centred = targets - target_mean
        cross = cross_products(centred, rows, state_mean, matrix).T
        squares = float(np.vdot(centred, centred))
        self._take_in(
            Moments(self.gram, len(rows), state_mean, target_mean, cross, squares), matrix
        )

    def _take_in(self, other: "Moments", matrix: Float64 | None) -> None:
        """By Chan, Golub and LeVeque's update, the gap between the means is one more row."""
        total = self.count + other.count
        state_gap, target_gap = (
            other.state_mean - self.state_mean,
            other.target_mean - self.target_mean,
        )
        self.cross = self.cross + other.cross
        self.target_squares += other.target_squares
        if self.count:
            root = (self.count * other.count / total) ** 0.5
            states, targets = root * state_gap[None], root * target_gap[None]
            self.cross += cross_products(targets, states, gram=matrix).T
            self.target_squares += float(np.vdot(targets, targets))
        self.state_mean = self.state_mean + state_gap * (other.count / total)
        self.target_mean = self.target_mean + target_gap * (other.count / total)
        self.count = total


def _symmetric_product(upper: Float64, columns: Float64) -> Float64:
    if columns.shape[1] == 1:  # BLAS would copy the whole matrix for a product of matrices
        return np.asarray(scipy.linalg.blas.dsymv(1, upper.T, columns[:, 0], lower=1)[:, None])
    return np.asarray(scipy.linalg.blas.dsymm(1, upper.T, columns, lower=1))
