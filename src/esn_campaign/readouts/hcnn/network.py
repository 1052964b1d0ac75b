"""One hypercube CNN: its starting weights in the kernels' layout, an epoch, a prediction."""

import math

import numpy as np

from ...numerics.arrays import Array, Float32, aligned_zeros, round_up
from ...numerics.tiles import GROUP, WIDTH
from ...numerics.twister import stretch, unit_draws
from ..base import Fitted
from .adam import new_adam
from .layout import QUAD, Shape, new_scratch
from .walk import Pass, walker


def starting_weights(dim: int, channels: int, outputs: int, seed: int) -> tuple[Float32, Float32]:
    """Glorot-uniform filters k[c, j] and head H[o, c, v], drawn in that order from one stream."""
    features = channels << dim - 1
    draws = unit_draws(seed, channels * dim + outputs * features, bits=32)
    filter_bound = math.sqrt(6 / (dim + channels * dim))
    head_bound = math.sqrt(6 / (features + outputs))
    return (
        stretch(draws[: channels * dim], -filter_bound, filter_bound).reshape(channels, dim),
        stretch(draws[channels * dim :], -head_bound, head_bound).reshape(outputs, channels, -1),
    )


class Network(Fitted):
    def __init__(self, dim: int, channels: int, outputs: int, seed: int, batch_size: int) -> None:
        filters, head = starting_weights(dim, channels, outputs, seed)
        # Channels that fill the last quad start at zero, get no gradient, and so stay there.
        idle = -channels % QUAD
        # With many outputs, storing ∂loss/∂H is the cost, so several rows share a sweep.
        held = 1 if outputs == 1 else min(batch_size, 4)
        self._shape = shape = Shape(dim, (channels + idle) // QUAD, outputs, held)
        head = np.pad(head, ((0, 0), (0, idle), (0, 0))).reshape(
            outputs, -1, QUAD, shape.blocks, WIDTH
        )
        filters = np.pad(filters, ((0, idle), (0, 1))).reshape(-1, QUAD, dim + 1)
        self.weights = aligned_zeros(round_up(shape.biases_at + outputs, GROUP))
        self.weights[: shape.filters_at] = head.transpose(1, 3, 0, 2, 4).ravel()
        self.weights[shape.filters_at : shape.biases_at] = filters.transpose(0, 2, 1).ravel()
        self._adam, self._scratch = new_adam(len(self.weights)), new_scratch(shape)

    def train(self, job: Pass) -> float:
        """The mean squared error at the outputs over the pass."""
        return self._walk(job) / (len(job.order) * self._shape.outputs)

    def predict(self, states: Float32) -> Array:
        outputs = np.empty((len(states), self._shape.outputs), np.float32)
        self._walk(
            Pass(np.ascontiguousarray(states), outputs, np.arange(len(states)), 0, 0.0, False)
        )
        return outputs

    def _walk(self, job: Pass) -> float:
        return walker(self._shape)(self.weights, self._adam, self._scratch, job)
