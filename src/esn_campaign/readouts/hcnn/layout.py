"""How the kernels of the hypercube CNN arrange their work.

Lanes run along pooled positions. For each position, `taps` holds the far corner's neighbours and
their difference from the near corner's. Convolving the first gives the far value, and the second
the near corner's lead over it. Pooling can then precede the curve, which is monotone.

The curve is kept at 9 times its value, z + 24·z/(3 + z²) for |z| ≤ 3, which takes fewer steps.

Arrays are flat, in the order in which the loops walk them. A quad is four channels.

    weights   head [quad, block, output, channel in quad, lane],
              then filters [quad, tap or bias, channel in quad], then the outputs' biases
    taps      [block, far or difference, tap, lane]
    pooled    [lead, then the curve of each held row][quad, block, channel in quad, lane]
"""

from typing import NamedTuple

from ...numerics.arrays import Float32, aligned_zeros, round_up
from ...numerics.tiles import GROUP, WIDTH

QUAD = 4
TILE = QUAD * WIDTH
STRETCH = 128  # pooled positions worked on at once, so that their scratch stays in cache


class Shape(NamedTuple):
    dim: int
    quads: int
    outputs: int

    @property
    def blocks(self) -> int:
        return (1 << self.dim) // 2 // WIDTH

    @property
    def even_taps(self) -> int:
        return round_up(self.dim, 2)

    @property
    def features(self) -> int:
        return self.quads * self.blocks * TILE

    @property
    def held(self) -> int:
        """Rows whose ∂loss/∂H is added in one sweep: with many outputs, its stores are the cost."""
        return 1 if self.outputs == 1 else 4

    @property
    def filters_at(self) -> int:
        return self.features * self.outputs

    @property
    def biases_at(self) -> int:
        return self.filters_at + self.quads * (self.dim + 1) * QUAD


class Scratch(NamedTuple):
    taps: Float32
    pooled: Float32
    stretch: Float32  # forward: z; backward: ∂loss/∂z and its share at near corners
    output_sums: Float32
    outputs: Float32
    errors: Float32  # of the held rows, over 9
    filter_sums: Float32  # [quad, part, tap or bias, channel in quad, lane], until the batch ends


def new_scratch(shape: Shape) -> Scratch:
    return Scratch(
        aligned_zeros(shape.blocks * 2 * shape.even_taps * WIDTH),
        aligned_zeros((1 + shape.held) * shape.features),
        aligned_zeros(2 * QUAD * STRETCH),
        aligned_zeros(shape.outputs * GROUP),
        aligned_zeros(round_up(shape.outputs, GROUP)),
        aligned_zeros(shape.held * shape.outputs),
        aligned_zeros(shape.quads * (shape.even_taps + 1) * QUAD * GROUP),
    )
