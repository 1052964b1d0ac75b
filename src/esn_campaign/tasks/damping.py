"""Keep a forecast of changes near "no change", unless held-out rows show that it has skill.

Changes over a long horizon overlap, so a short series has few independent ones, and a readout
easily fits a random walk's accidents.
"""

from dataclasses import replace

import numpy as np

from ..model.model import Model
from ..model.scaling import Scaling
from ..numerics.arrays import Array, Float64
from .dataset import Dataset

_LEAST_TRUST = 1e-6  # a scaling must stay reversible


def trust_in(data: Dataset, fitted_rows: int, rows: Array, predictions: Float64) -> Float64:
    """For each target, from 0 to 1: whether these held-out predictions beat the mean change."""
    assert data.changes
    changes = data.model_targets(int(rows[-1]) + 1)
    predicted = data.changes.of_targets(predictions, data.inputs[data.steps_of(rows)])
    plain, own = (
        np.mean((changes[rows] - each) ** 2, axis=0) + np.finfo(float).tiny
        for each in (changes[:fitted_rows].mean(axis=0), predicted)
    )
    trust = _belief(len(rows) / data.horizon * (np.log(plain) - np.log(own)))
    return np.where(data.changes.sources < 0, 1.0, trust)


def damped(model: Model, trust: Float64, independent_changes: float) -> Model:
    """What is not trusted gives way to the mean change, as far as that stands out from chance."""
    mean, spread = model.output_scaling
    size = np.divide(mean, spread, out=np.full(len(mean), np.inf), where=spread != 1)  # 1: constant
    drift = _belief(independent_changes * size**2)
    scaling = Scaling(
        mean * (trust + (1 - trust) * drift), spread * np.maximum(trust, _LEAST_TRUST)
    )
    return replace(model, output_scaling=scaling)


def _belief(evidence: Float64) -> Float64:
    """`evidence` is twice a log likelihood ratio. As in Akaike's criterion, 2 of it is luck."""
    belief: Float64 = -np.expm1(-np.maximum(evidence - 2, 0) / 2)
    return belief
