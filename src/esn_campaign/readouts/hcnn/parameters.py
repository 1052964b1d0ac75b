"""The weights as the equations name them, and their conversion to and from the kernels' layout."""

import math
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Float32, aligned_zeros, round_up
from ...numerics.tiles import GROUP, WIDTH
from ...numerics.twister import to_interval, unit_draws
from .layout import QUAD, Shape


class Parameters(NamedTuple):
    filters: Float32  # k[c, j]
    biases: Float32  # b[c]
    head: Float32  # H[o, c, v]
    output_biases: Float32  # d[o]

    @property
    def shape(self) -> Shape:
        (channels, taps), (outputs, _, positions) = self.filters.shape, self.head.shape
        return Shape(positions.bit_length(), taps, math.ceil(channels / QUAD), outputs)


def glorot_uniform(dim: int, taps: int, channels: int, outputs: int, seed: int) -> Parameters:
    """Draw the filters and then the head from one random stream. The biases start at 0."""
    features = channels << dim - 1
    draws = unit_draws(seed, channels * taps + outputs * features, bits=32)
    filter_bound = math.sqrt(6 / (taps + channels * taps))
    head_bound = math.sqrt(6 / (features + outputs))
    filters = to_interval(draws[: channels * taps], -filter_bound, filter_bound)
    head = to_interval(draws[channels * taps :], -head_bound, head_bound)
    return Parameters(
        filters.reshape(channels, taps),
        np.zeros(channels, np.float32),
        head.reshape(outputs, channels, -1),
        np.zeros(outputs, np.float32),
    )


def pack(parameters: Parameters) -> Float32:
    """Return the weights as the flat array that the kernels read."""
    shape = parameters.shape
    # Channels that fill the last quad start at zero, get no gradient, and so stay there.
    idle = -len(parameters.filters) % QUAD
    head = np.pad(parameters.head, ((0, 0), (0, idle), (0, 0)))
    head = head.reshape(shape.outputs, shape.quads, QUAD, shape.blocks, WIDTH)
    filters = np.pad(np.column_stack([parameters.filters, parameters.biases]), ((0, idle), (0, 0)))
    filters = filters.reshape(shape.quads, QUAD, shape.taps + 1)
    weights = aligned_zeros(round_up(shape.biases_at + shape.outputs, GROUP))
    weights[: shape.filters_at] = head.transpose(1, 3, 0, 2, 4).ravel()
    weights[shape.filters_at : shape.biases_at] = filters.transpose(0, 2, 1).ravel()
    weights[shape.biases_at :][: shape.outputs] = parameters.output_biases
    return weights


def unpack(weights: Float32, shape: Shape, channels: int) -> Parameters:
    head = weights[: shape.filters_at].reshape(shape.quads, shape.blocks, -1, QUAD, WIDTH)
    head = head.transpose(2, 0, 3, 1, 4).reshape(shape.outputs, shape.quads * QUAD, -1)
    quads = weights[shape.filters_at : shape.biases_at].reshape(shape.quads, -1, QUAD)
    filters = quads.transpose(0, 2, 1).reshape(-1, shape.taps + 1)
    return Parameters(
        filters[:channels, :-1].copy(),
        filters[:channels, -1].copy(),
        head[:, :channels].copy(),
        weights[shape.biases_at :][: shape.outputs].copy(),
    )
