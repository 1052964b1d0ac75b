"""A trained linear readout."""

from dataclasses import dataclass

from ..numerics.arrays import Array, Float64
from .base import Fitted


@dataclass(frozen=True)
class Linear(Fitted):
    weights: Float64  # (states, outputs)
    intercept: Float64

    def predict(self, states: Array) -> Array:
        from ..numerics.linear import affine

        return affine(states, self.weights, self.intercept)

    def arrays(self) -> dict[str, Array]:
        return {"weights": self.weights, "intercept": self.intercept}
