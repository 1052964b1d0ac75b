"""How the kernels of the hypercube CNN arrange their work.

The network is a convolution, an activation (the *curve*), max pooling, and a linear layer (the
*head*). These words are used throughout:

    position   a pair of opposite corners that are pooled: v is *near*, and N−1−v is *far*
    tap        one of the values that a filter reads, which is a neighbour of a corner
    block      `WIDTH` consecutive positions, one in each lane of a vector
    quad       four channels, which are computed together
    tile       one block of one quad
    stretch    as many blocks as are worked on at once, so that they stay in the cache
    held rows  rows whose activations are kept, so that their ∂loss/∂H is added in one sweep

The curve is monotone, so pooling is done before it, on z. That leaves a mask of the lanes where the
far corner won, and the filters' gradient then uses only the winner's taps.

The curve is stored at 9 times its value, z + 24·z/(3 + z²) for |z| ≤ 3, which takes fewer steps.

Arrays are flat, in the order in which the loops walk them:

    weights   head [quad, block, output, channel in quad, lane],
              then filters [quad, tap or bias, channel in quad], then the outputs' biases
    taps      [block in stretch, far or near, tap, lane]
    pooled    [mask, then the curve of each held row][quad, block, channel in quad, lane]
"""

import math
from typing import NamedTuple

from ...numerics.arrays import Float32, aligned_zeros, round_up
from ...numerics.tiles import GROUP, WIDTH

QUAD = 4
TILE = QUAD * WIDTH
STRETCH = 128  # pooled positions worked on at once, so that their scratch stays in cache


class Shape(NamedTuple):
    """The sizes that a kernel is compiled for."""

    dim: int
    taps: int  # one for each neighbour; the library's design adds one for the corner itself
    quads: int
    outputs: int
    held: int = 1  # rows whose ∂loss/∂H is added in one sweep

    @property
    def blocks(self) -> int:
        return (1 << self.dim) // 2 // WIDTH

    @property
    def stretch(self) -> int:
        return min(self.blocks, STRETCH // WIDTH)

    @property
    def span(self) -> int:
        """The number of taps whose gradients are summed at once: as many as fit in registers."""
        return math.ceil(self.taps / math.ceil(self.taps / (5 if WIDTH == 16 else 2)))

    @property
    def padded_taps(self) -> int:
        return round_up(self.taps, self.span)

    @property
    def features(self) -> int:
        return self.quads * self.blocks * TILE

    @property
    def filters_at(self) -> int:
        return self.features * self.outputs

    @property
    def biases_at(self) -> int:
        return self.filters_at + self.quads * (self.taps + 1) * QUAD


class Scratch(NamedTuple):
    taps: Float32
    pooled: Float32
    stretch: Float32  # forward: z; backward: ∂loss/∂z
    output_sums: Float32
    outputs: Float32
    errors: Float32  # the output errors of the held rows, divided by 9
    filter_sums: Float32  # [quad, part, tap or bias, channel in quad, lane], until the batch ends


def new_scratch(shape: Shape) -> Scratch:
    return Scratch(
        aligned_zeros(shape.stretch * 2 * shape.padded_taps * WIDTH),
        aligned_zeros((1 + shape.held) * shape.features),
        aligned_zeros(QUAD * STRETCH),
        aligned_zeros(shape.outputs * GROUP),
        aligned_zeros(round_up(shape.outputs, GROUP)),
        aligned_zeros(shape.held * shape.outputs),
        aligned_zeros(shape.quads * (shape.padded_taps + 1) * QUAD * GROUP),
    )
