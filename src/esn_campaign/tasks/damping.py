"""Shrink a forecast of changes towards "no change", unless held-out rows show that it has skill.

Changes over a long horizon overlap, so a short series has few independent ones, and a readout
easily overfits a random walk.
"""

from dataclasses import replace

import numpy as np

from ..model.model import Model
from ..model.scaling import Scaling
from ..numerics.arrays import Array, Float64
from .dataset import Dataset

_MIN_TRUST = 1e-6  # above 0, so that the scaling can be inverted


def trust_in(data: Dataset, fitted_rows: int, rows: Array, predictions: Float64) -> Float64:
    """Return a weight from 0 to 1 for each target: how clearly it beats the mean change.

    `predictions` are for the held-out `rows`.
    """
    assert data.changes
    changes = data.model_targets(int(rows[-1]) + 1)
    predicted = data.changes.of_targets(predictions, data.inputs[data.steps_of(rows)])
    mean_error, model_error = (
        np.mean((changes[rows] - each) ** 2, axis=0) + np.finfo(float).tiny
        for each in (changes[:fitted_rows].mean(axis=0), predicted)
    )
    trust = _weight(len(rows) / data.horizon * (np.log(mean_error) - np.log(model_error)))
    return np.where(data.changes.sources < 0, 1.0, trust)


def damped(model: Model, trust: Float64, independent_changes: float) -> Model:
    """Shrink the model's output towards the mean change, by `trust`.

    The mean change is itself shrunk towards 0, unless it is larger than chance would make it.
    """
    mean, spread = model.output_scaling
    # The scaling of a constant has a spread of exactly 1. A constant change is kept in full.
    size = np.divide(mean, spread, out=np.full(len(mean), np.inf), where=spread != 1)
    drift = _weight(independent_changes * size**2)
    scaling = Scaling(mean * (trust + (1 - trust) * drift), spread * np.maximum(trust, _MIN_TRUST))
    return replace(model, output_scaling=scaling)


def _weight(deviance: Float64) -> Float64:
    """Turn twice a log likelihood ratio into a weight from 0 to 1.

    As in Akaike's criterion, the first 2 are put down to chance.
    """
    weight: Float64 = -np.expm1(-np.maximum(deviance - 2, 0) / 2)
    return weight
