"""The textbook activations. Each is a few lines, and stable at any finite argument."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..numerics.arrays import Float64
from ..numerics.elementary import Values, at_least, exp_negative, log1p_unit, tanh_and_slope, where
from .base import Activation


class Linear(Activation):
    """f(s) = s"""

    kind: Literal["linear"] = "linear"

    @staticmethod
    def curve(s: Values, a: Values, b: Values) -> tuple[Values, Values]:
        return s, s * 0.0 + 1.0


class Tanh(Activation):
    """f(s) = tanh s, or tanh(gain·s)"""

    kind: Literal["tanh"] = "tanh"
    gain: float | None = Field(None, gt=0, le=1e6, description="The slope at 0; 1 unless given.")

    @staticmethod
    def curve(s: Values, a: Values, b: Values) -> tuple[Values, Values]:
        value, slope = tanh_and_slope(s * a)
        return value, slope * a

    def coefficients(self) -> tuple[float, float]:
        return self.gain or 1.0, 0.0

    def describe(self) -> str:
        return f"the activation tanh({self.gain:g}·s)" if self.gain else super().describe()


class Sigmoid(Activation):
    """f(s) = 1 / (1 + exp(−s))"""

    kind: Literal["sigmoid"] = "sigmoid"

    @staticmethod
    def curve(s: Values, a: Values, b: Values) -> tuple[Values, Values]:
        decay = exp_negative(-abs(s))
        upper = 1.0 / (decay + 1.0)
        return where(s < 0.0, decay * upper, upper), decay * upper * upper


class Relu(Activation):
    """f(s) = max(s, 0)"""

    kind: Literal["relu"] = "relu"

    @staticmethod
    def curve(s: Values, a: Values, b: Values) -> tuple[Values, Values]:
        return at_least(s, 0.0), where(-s < 0.0, 1.0, 0.0)


class LeakyRelu(Activation):
    """f(s) = s above 0, and negative_slope·s below"""

    kind: Literal["leaky_relu"] = "leaky_relu"
    negative_slope: float = Field(0.01, ge=-1e6, le=1e6, description="The slope below 0.")

    @staticmethod
    def curve(s: Values, a: Values, b: Values) -> tuple[Values, Values]:
        slope = where(-s < 0.0, 1.0, a)
        return s * slope, slope

    def coefficients(self) -> tuple[float, float]:
        return self.negative_slope, 0.0

    def describe(self) -> str:
        return f"leaky ReLU activation (negative slope {self.negative_slope:g})"


class Softplus(Activation):
    """f(s) = ln(1 + exp s)"""

    kind: Literal["softplus"] = "softplus"

    @staticmethod
    def curve(s: Values, a: Values, b: Values) -> tuple[Values, Values]:
        decay = exp_negative(-abs(s))
        return at_least(s, 0.0) + log1p_unit(decay), where(s < 0.0, decay, 1.0) / (decay + 1.0)


def softmax(scores: Float64) -> Float64:
    """Return class probabilities along the last axis. A unit cannot use this on its own."""
    weights: Float64 = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def softmax_jacobian(scores: Float64) -> Float64:
    """∂p_i/∂score_j = p_i·(δ_ij − p_j), for one vector of scores."""
    probabilities = softmax(scores)
    return np.diag(probabilities) - np.outer(probabilities, probabilities)
