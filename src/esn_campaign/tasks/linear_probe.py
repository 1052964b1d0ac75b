"""How well a linear readout recalls each of very many targets from one set of states."""

import numpy as np

from ..numerics.arrays import Array, Float64
from . import blocks
from .replicate import Replicate
from .split import Split

TARGET_BLOCK = 128  # enough for matrix products at full speed, few enough to stop soon after a cut
# As a share of the states' sum of squares: just enough to hide the rounding of float32 states.
_DEFAULT_RIDGE = 1e-13


def probe_bytes(units: int, split: Split) -> int:
    return 8 * (2 * units + 4 * TARGET_BLOCK) * sum(split) + 32 * units**2


class LinearProbe:
    """Factors the training rows once. They begin at step `start` of the inputs.

    Without centring there is no intercept. A ridge of None follows the size of the states.
    """

    def __init__(
        self, replicate: Replicate, inputs: Array, start: int, ridge: float | None, centre: bool
    ) -> None:
        from ..numerics.gram import column_means, cross_products, empty_gram
        from ..readouts.normal_equations import factor, rounding_error

        split = replicate.split
        states = replicate.drive(replicate.with_training_noise(inputs, start + split.train), start)
        self._train = states.take(split.train)
        self._test = _transposed(states.take(split.test))
        self._mean = column_means(self._train) if centre else None
        gram = empty_gram(states.size)
        cross_products(np.zeros((split.train, 0)), self._train, self._mean, gram)
        strength = _DEFAULT_RIDGE * np.trace(gram) if ridge is None else ridge
        self._solve = factor(gram[: states.size, : states.size], strength)
        self.tolerance = rounding_error(np.trace(gram), strength)

    def r2(self, targets: Float64) -> Float64:
        """The squared correlation on the test rows, for each row of (targets, time)."""
        return _squared_correlations(*self._on_test_rows(targets))

    def robustly_recalled(self, targets: Float64, bar: float) -> Array:
        """Whether each target's slope on its prediction has a t² above the bar.

        The standard error is White's, so a correlation that a few extreme rows make does not pass.
        """
        predicted, truth = (
            each - each.mean(axis=1, keepdims=True) for each in self._on_test_rows(targets)
        )
        covariance = np.vecdot(predicted, truth)
        slopes = covariance / np.vecdot(predicted, predicted)
        influence = predicted * (truth - slopes[:, None] * predicted)
        return np.asarray(covariance**2 > bar * np.vecdot(influence, influence))

    def effects(self, targets: Float64) -> Float64:
        """What each block of test time adds to the sum of these targets' r².

        The effects of several sets of targets add up, as their r² do.
        """
        predictions, truth = self._on_test_rows(targets)

        def total(kept: Array) -> dict[str, float]:
            return {"r2": _squared_correlations(predictions[:, kept], truth[:, kept]).sum()}

        return np.array(blocks.effects(blocks.in_time_order(truth.shape[1]), ["r2"], total)["r2"])

    def _on_test_rows(self, targets: Float64) -> tuple[Float64, Float64]:
        """The predictions, apart from a constant, and the truth."""
        from ..numerics.gram import cross_products

        count = len(self._train)
        weights = self._solve(cross_products(targets[:, :count].T, self._train, self._mean).T)
        return cross_products(weights, self._test), targets[:, count:]


def _transposed(rows: Array) -> Array:
    """A few rows at a time, which stay in the cache. NumPy's own copy takes five times as long."""
    columns = np.empty(rows.shape[::-1], rows.dtype)
    for first in range(0, len(rows), 8):
        columns[:, first : first + 8] = rows[first : first + 8].T
    return columns


def _squared_correlations(predictions: Float64, truth: Float64) -> Float64:
    """For each row. The predictions are centred in place."""
    predictions -= predictions.mean(axis=1, keepdims=True)
    truth = truth - truth.mean(axis=1, keepdims=True)
    covariance = np.vecdot(predictions, truth)
    variances = np.vecdot(predictions, predictions) * np.vecdot(truth, truth)
    scores: Float64 = np.zeros(len(truth))
    np.divide(covariance**2, variances, out=scores, where=variances > 0)
    return scores
