from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from ..files import Files
from ..numerics.arrays import Array, Float64
from ..settings import fold
from .base import Fit, Fitted, Readout, States, TrainingSet

_FIT_SHARE = 0.8
_CANDIDATES = 10.0 ** np.arange(-13, 1)  # as shares of the states' total sum of squares


class Ridge(Readout):
    """Linear regression with an intercept, in float64; classes are learnt as one-hot targets

    w minimises Σ (y − d − x·w)² + strength·|w|²
    """

    kind: Literal["ridge"] = "ridge"
    strength: float | None = Field(
        None, ge=0, description="Unless given, chosen on the last fifth of the training rows."
    )

    @field_validator("strength", mode="before")
    @classmethod
    def _auto(cls, value: Any) -> Any:
        return None if fold(value) == "auto" else value

    def memory_bytes(self, units: int, rows: int) -> int:
        return 56 * units**2 + 20 * units * min(rows, max(2048, 2**22 // units))

    def describe(self) -> str:
        chosen = "chosen on the last 20% of the training rows"
        strength = chosen if self.strength is None else f"{self.strength:g}"
        return f"a ridge readout with an intercept (strength {strength})"

    def fit(
        self,
        states: States,
        training: TrainingSet,
        seed: int,
        files: Files,
        progress: Callable[[float], None],
    ) -> Fit:
        from .normal_equations import factor

        usable, rows = np.flatnonzero(training.usable), len(training.targets)
        if self.strength is None:
            split = usable[int(len(usable) * _FIT_SHARE)]
            fitting = _accumulate(states, training, 0, split)
            validation = _accumulate(states, training, split, rows)
            progress(0.5)
            strength = _choose_strength(fitting, validation, states.size)
            moments = fitting.merge(validation)
        else:
            strength, moments = self.strength, _accumulate(states, training, 0, rows)
        size = states.size
        weights = factor(moments.scatter[:size, :size], strength)(moments.scatter[:size, size:])
        centre, intercept = moments.mean[:size], moments.mean[size:]

        return Fit(Linear(centre, weights, intercept), {"ridge_strength": strength}, {})


@dataclass
class Linear(Fitted):
    centre: Float64
    weights: Float64
    intercept: Float64

    def predict(self, states: Array) -> Array:
        outputs: Array = (states - self.centre) @ self.weights + self.intercept
        return outputs


@dataclass
class _Moments:
    """Of states and targets side by side, centred, so that a large mean costs no digits."""

    count: int
    mean: Float64
    scatter: Float64

    def merge(self, other: "_Moments") -> "_Moments":
        """Take in another set of rows (the update of Chan et al.), reusing this one's memory."""
        total, gap = self.count + other.count, other.mean - self.mean
        self.scatter += other.scatter
        self.scatter += np.outer(gap * (self.count * other.count / total), gap)
        return _Moments(total, self.mean + gap * (other.count / total), self.scatter)


def _accumulate(states: States, training: TrainingSet, start: int, stop: int) -> _Moments:
    moments = None
    for chunk in states.chunks(stop - start):
        rows = slice(start, start := start + len(chunk))
        both = np.concatenate([chunk, training.targets[rows]], axis=1, dtype=np.float64)
        if not training.usable[rows].all():
            both = both[training.usable[rows]]
        if len(both):
            mean = both.mean(axis=0)
            both -= mean
            new = _Moments(len(both), mean, both.T @ both)
            moments = moments.merge(new) if moments else new
    assert moments is not None, "tasks leave usable rows on both sides of the split"
    return moments


def _choose_strength(fitting: _Moments, validation: _Moments, size: int) -> float:
    """The candidate with the least squared error on the validation rows."""
    from .normal_equations import factor

    gram, cross = fitting.scatter[:size, :size], fitting.scatter[:size, size:]
    gap = validation.mean - fitting.mean

    def error(strength: float) -> float:
        residual = np.vstack([factor(gram, strength)(cross), -np.eye(cross.shape[1])])
        spread = np.sum(residual * (validation.scatter @ residual))
        return float(spread + validation.count * np.sum((gap @ residual) ** 2))

    # Whole powers of ten are the same on every CPU, and easy to quote.
    scale = 10.0 ** np.ceil(np.log10(np.trace(gram) or 1.0))
    return min((float(f"{scale * share:.0e}") for share in _CANDIDATES[::-1]), key=error)
