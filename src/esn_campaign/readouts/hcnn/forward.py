"""The forward pass over one row of states."""

from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Float32
from ...numerics.elementary import at_least, fma
from ...numerics.jit import inline
from ...numerics.tiles import (
    GROUP,
    GROUP_ROWS,
    WIDTH,
    clamp,
    dot_rows,
    group_sum,
    load,
    spread,
    store,
    zeros,
)
from .backward import head_gradient
from .gather import gathering
from .layout import QUAD, TILE, Scratch, Shape


def forward_pass(shape: Shape) -> Callable[..., None]:
    """Return `forward`, which writes the outputs for one row to `scratch.outputs`."""
    (_, taps, quads, outputs, held), blocks, padded = shape, shape.blocks, shape.padded_taps
    filters_at, biases_at = shape.filters_at, shape.biases_at
    block_taps, stretch = 2 * padded * WIDTH, shape.stretch
    head_rows, features = outputs * QUAD, shape.features
    gather, add_head_gradient = gathering(shape), head_gradient(shape)

    @inline
    def convolve(weights: Float32, scratch: Scratch, quad: int, first: int) -> None:
        """Apply a quad's filters to a stretch of positions, and pool the opposite corners."""
        filters = filters_at + quad * (taps + 1) * QUAD
        for i in range(stretch):
            at = i * block_taps
            far = near = spread(weights, filters + taps * QUAD, 1, QUAD)
            for j in range(taps):
                k = spread(weights, filters + j * QUAD, 1, QUAD)
                far = fma(k, load(scratch.taps, at + j * WIDTH, 0, 1), far)
                near = fma(k, load(scratch.taps, at + (padded + j) * WIDTH, 0, 1), near)
            store(scratch.pooled, (quad * blocks + first + i) * TILE, WIDTH, near < far)
            store(scratch.stretch, i * TILE, WIDTH, at_least(near, far))

    @inline
    def project(
        weights: Float32, gradient: Float32, scratch: Scratch, quad: int, first: int, in_batch: int
    ) -> None:
        """Apply the curve to a stretch, and add its part of the head's sums."""
        curves = (1 + in_batch % held) * features
        sums = load(scratch.output_sums, 0, GROUP, outputs)
        waiting = load(scratch.output_sums, GROUP - WIDTH, GROUP, outputs)
        for i in range(stretch):
            tile = quad * blocks + first + i
            z = clamp(load(scratch.stretch, i * TILE, WIDTH, QUAD), 3.0)
            curve = fma(z, 24.0 / fma(z, z, 3.0), z)
            # The held rows' ∂loss/∂H is added here, while the CPU waits for the divisions.
            if in_batch and in_batch % held == 0:
                add_head_gradient(gradient, scratch, tile)
            store(scratch.pooled, curves + tile * TILE, WIDTH, curve)
            sums = dot_rows(load(weights, tile * outputs * TILE, WIDTH, head_rows), curve, sums)
            if GROUP_ROWS == 2:  # even and odd blocks use separate sums, as 16 lanes would
                sums, waiting = waiting, sums
        store(scratch.output_sums, GROUP - WIDTH, GROUP, waiting)
        store(scratch.output_sums, 0, GROUP, sums)

    @inline
    def forward(
        weights: Float32,
        gradient: Float32,
        scratch: Scratch,
        states: Float32,
        row: int,
        upcoming: int,
        in_batch: int,
    ) -> None:
        for at in range(0, outputs * GROUP, WIDTH):
            store(scratch.output_sums, at, 0, zeros(1))
        for first in range(0, blocks, stretch):
            gather(scratch, states, row, upcoming, first)
            for quad in range(quads):
                convolve(weights, scratch, quad, first)
                project(weights, gradient, scratch, quad, first, in_batch)
        for o in range(outputs):
            total = group_sum(scratch.output_sums, o * GROUP, WIDTH)
            scratch.outputs[o] = total * np.float32(1 / 9) + weights[biases_at + o]

    return forward
