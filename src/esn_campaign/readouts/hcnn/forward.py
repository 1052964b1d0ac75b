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
    flip,
    group_sum,
    load,
    prefetch,
    spread,
    store,
    zeros,
)
from .backward import head_gradient
from .layout import QUAD, STRETCH, TILE, Scratch, Shape


def forward_pass(shape: Shape) -> Callable[..., None]:
    (dim, quads, outputs), blocks, even_taps = shape, shape.blocks, shape.even_taps
    filters_at, biases_at = shape.filters_at, shape.biases_at
    units, block_taps, stretch = 1 << dim, 2 * even_taps * WIDTH, min(blocks, STRETCH // WIDTH)
    head_rows, held, features = outputs * QUAD, shape.held, shape.features
    add_head_gradient = head_gradient(shape)

    @inline
    def gather(states: Float32, row: int, upcoming: int, taps: Float32) -> None:
        for block in range(blocks):
            for line in range(0, 2 * WIDTH, 16):
                prefetch(states, upcoming * units + 2 * block * WIDTH + line)
            for j in range(dim):
                source, lanes = (block ^ (1 << j) // WIDTH) * WIDTH, (1 << j) % WIDTH
                near = load(states, row * units + source, 0, 1)
                far = flip(load(states, (row + 1) * units - WIDTH - source, 0, 1), WIDTH - 1)
                store(taps, block * block_taps + j * WIDTH, 0, flip(far, lanes))
                store(
                    taps, block * block_taps + (even_taps + j) * WIDTH, 0, flip(near - far, lanes)
                )

    @inline
    def convolve(weights: Float32, scratch: Scratch, quad: int, first: int) -> None:
        filters = filters_at + quad * (dim + 1) * QUAD
        for i in range(stretch):
            at = (first + i) * block_taps
            far, lead = spread(weights, filters + dim * QUAD, 1, QUAD), zeros(QUAD)
            for j in range(dim):
                k = spread(weights, filters + j * QUAD, 1, QUAD)
                far = fma(k, load(scratch.taps, at + j * WIDTH, 0, 1), far)
                lead = fma(k, load(scratch.taps, at + (even_taps + j) * WIDTH, 0, 1), lead)
            store(scratch.pooled, (quad * blocks + first + i) * TILE, WIDTH, lead)
            store(scratch.stretch, i * TILE, WIDTH, far + at_least(lead, 0.0))

    @inline
    def project(
        weights: Float32, gradient: Float32, scratch: Scratch, quad: int, first: int, in_batch: int
    ) -> None:
        curves = (1 + in_batch % held) * features
        sums = load(scratch.output_sums, 0, GROUP, outputs)
        waiting = load(scratch.output_sums, GROUP - WIDTH, GROUP, outputs)
        for i in range(stretch):
            tile = quad * blocks + first + i
            z = clamp(load(scratch.stretch, i * TILE, WIDTH, QUAD), 3.0)
            curve = fma(z, 24.0 / fma(z, z, 3.0), z)
            # Earlier rows' ∂loss/∂H is added here, where the divisions leave time for it.
            if in_batch and in_batch % held == 0:
                add_head_gradient(gradient, scratch, tile)
            store(scratch.pooled, curves + tile * TILE, WIDTH, curve)
            sums = dot_rows(load(weights, tile * outputs * TILE, WIDTH, head_rows), curve, sums)
            if GROUP_ROWS == 2:  # blocks take turns at the two halves of a group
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
        gather(states, row, upcoming, scratch.taps)
        for first in range(0, blocks, stretch):
            for quad in range(quads):
                convolve(weights, scratch, quad, first)
                project(weights, gradient, scratch, quad, first, in_batch)
        for o in range(outputs):
            total = group_sum(scratch.output_sums, o * GROUP, WIDTH)
            scratch.outputs[o] = total * np.float32(1 / 9) + weights[biases_at + o]

    return forward
