"""A trained linear readout."""

from dataclasses import dataclass
from functools import cached_property

from ..numerics.arrays import Array, Float64
from .base import Fitted


@dataclass(frozen=True)
class Linear(Fitted):
    weights: Float64  # (states, outputs)
    intercept: Float64

    def predict(self, states: Array) -> Array:
        from ..numerics.linear import affine

        return affine(states, self._laid_out, self.intercept)

    @cached_property
    def _laid_out(self) -> Float64:
        from ..numerics.linear import padded

        return padded(self.weights.T)

    def plus(self, other: Fitted) -> "Linear":
        assert isinstance(other, Linear)
        return Linear(self.weights + other.weights, self.intercept + other.intercept)

    def arrays(self) -> dict[str, Array]:
        return {"weights": self.weights, "intercept": self.intercept}
