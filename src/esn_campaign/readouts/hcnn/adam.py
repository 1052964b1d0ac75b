"""Adam with bias correction, ε outside the square root, and no weight decay."""

from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Float32, Float64, aligned_zeros
from ...numerics.elementary import fma
from ...numerics.jit import inline
from ...numerics.tiles import WIDTH, load, sqrt, store, zeros

_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8


class Adam(NamedTuple):
    gradient: Float32  # summed over the batch so far
    mean: Float32
    square: Float32
    decay: Float64  # β₁ᵗ and β₂ᵗ


def new_adam(size: int) -> Adam:
    return Adam(aligned_zeros(size), aligned_zeros(size), aligned_zeros(size), np.ones(2))


@inline
def adam_step(weights: Float32, adam: Adam, rate: float, rows: int) -> None:
    """Move the weights by the mean gradient of `rows` rows, and clear it."""
    # The floor keeps the powers from becoming denormal, which is slow and changes nothing.
    adam.decay[0] = max(adam.decay[0] * _BETA1, 1e-30)
    adam.decay[1] = max(adam.decay[1] * _BETA2, 1e-30)
    correction = np.sqrt(1 - adam.decay[1])
    step, floor = -rate * correction / (1 - adam.decay[0]), _EPSILON * correction
    for at in range(0, len(weights), WIDTH):
        gradient = load(adam.gradient, at, 0, 1)
        mean = fma(gradient, (1 - _BETA1) / rows, load(adam.mean, at, 0, 1) * _BETA1)
        square = load(adam.square, at, 0, 1) * _BETA2
        square = fma(gradient * gradient, (1 - _BETA2) / (rows * rows), square)
        store(weights, at, 0, fma(mean / (sqrt(square) + floor), step, load(weights, at, 0, 1)))
        store(adam.mean, at, 0, mean)
        store(adam.square, at, 0, square)
        store(adam.gradient, at, 0, zeros(1))
