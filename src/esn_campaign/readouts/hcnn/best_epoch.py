"""Find the epoch whose weights score best, without scoring every epoch in full.

A score is a sum over rows that can only grow, so an epoch is ruled out as soon as its partial sum
exceeds the best complete one. Late epochs tend to be the best, so the weights are kept and scored
newest first. The rows that were hardest for the best epoch so far are scored first. Most epochs are
then ruled out early, and the result is the same as if all had been scored in full.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array, Float32, Float64, aligned_copy

WAITING_BYTES = 64 * 2**20  # the most that the weights of unscored epochs may take
_ROWS_AT_ONCE = 256
_BELOW_ROUNDING = 1 - 1e-9  # makes a rounded partial sum a true lower bound


class Score(NamedTuple):
    """An epoch's score. The lowest is the best, so the earlier epoch wins a tie."""

    misclassified: float
    loss: float
    epoch: int


def row_losses(outputs: Float32, targets: Float32, classify: bool) -> tuple[int, Float64]:
    """Return the number of misclassified rows, and each row's squared error or cross-entropy."""
    values = outputs.astype(np.float64)
    if not classify:
        return 0, ((values - targets) ** 2).sum(axis=1)
    labels = targets.argmax(axis=1)
    entropies = np.logaddexp.reduce(values, axis=1) - values[np.arange(len(labels)), labels]
    return int(np.count_nonzero(values.argmax(axis=1) != labels)), entropies


class BestEpoch:
    """Keeps the best of the epochs that it is offered.

    `losses(weights, rows)` must return `row_losses` for some of the scored `rows`.
    """

    def __init__(
        self, rows: Array, losses: Callable[[Float32, Array], tuple[int, Float64]]
    ) -> None:
        self._rows, self._losses = rows, losses
        self._waiting: list[tuple[int, Float32]] = []
        self._best = Score(math.inf, math.inf, 0)
        self._best_weights: Float32 | None = None

    def offer(self, epoch: int, weights: Float32) -> None:
        self._waiting.append((epoch, aligned_copy(weights)))
        if (len(self._waiting) + 1) * weights.nbytes > WAITING_BYTES:
            self._score_waiting()

    def choose(self) -> tuple[int, Float32]:
        """Return the best of the epochs that were offered, and its weights."""
        self._score_waiting()
        assert self._best_weights is not None
        return self._best.epoch, self._best_weights

    def _score_waiting(self) -> None:
        while self._waiting:
            self._score(*self._waiting.pop())

    def _score(self, epoch: int, weights: Float32) -> None:
        misclassified, partial_sum, losses = 0, 0.0, np.empty(len(self._rows))
        for first in range(0, len(losses), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            wrong, losses[part] = self._losses(weights, self._rows[part])
            misclassified += wrong
            partial_sum += losses[part].sum()
            if Score(misclassified, partial_sum * _BELOW_ROUNDING, epoch) > self._best:
                return
        # fsum is exact, so the score does not depend on the order of the rows.
        loss = math.fsum(losses.tolist()) if math.isfinite(partial_sum) else math.inf
        score = Score(misclassified, loss, epoch)
        if self._best_weights is None or score < self._best:
            self._best, self._best_weights = score, weights
            self._rows = self._rows[np.argsort(-losses)]
