"""How well a linear readout recalls each of very many targets from one set of states."""

import numpy as np

from ..numerics.arrays import Float64
from ..readouts.base import States
from .base import Split

TARGET_BLOCK = 128  # enough for matrix products at full speed, few enough to stop soon after a cut


def probe_bytes(units: int, split: Split) -> int:
    return 8 * (units + 4 * TARGET_BLOCK) * sum(split) + 32 * units**2


class LinearProbe:
    """Factors the training rows once. Without centring there is no intercept."""

    def __init__(self, states: States, split: Split, ridge: float, centre: bool) -> None:
        from ..readouts.normal_equations import factor

        rows, filled = np.empty((split.train + split.test, states.size)), 0
        for chunk in states.chunks(len(rows)):
            rows[filled : (filled := filled + len(chunk))] = chunk
        if centre:
            rows -= rows[: split.train].mean(axis=0)
        self._train, self._test = rows[: split.train], rows[split.train :]
        self._solve = factor(self._train.T @ self._train, ridge)

    def r2(self, targets: Float64) -> Float64:
        """The squared correlation on the test rows, for each row of (targets, time)."""
        count = len(self._train)
        weights = self._solve((targets[:, :count] @ self._train).T)
        predictions, truth = weights.T @ self._test.T, targets[:, count:]
        predictions -= predictions.mean(axis=1, keepdims=True)
        truth = truth - truth.mean(axis=1, keepdims=True)
        covariance = np.vecdot(predictions, truth)
        variances = np.vecdot(predictions, predictions) * np.vecdot(truth, truth)
        scores: Float64 = np.zeros(len(targets))
        np.divide(covariance**2, variances, out=scores, where=variances > 0)
        return scores
