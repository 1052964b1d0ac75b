"""The gradient for one row, given its forward pass and its errors."""

from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Float32
from ...numerics.elementary import fma, where
from ...numerics.jit import inline
from ...numerics.tiles import GROUP_ROWS, WIDTH, group_sum, load, spread, store, zeros
from .layout import QUAD, STRETCH, TILE, Scratch, Shape


def head_gradient(shape: Shape) -> Callable[..., None]:
    outputs, held, features = shape.outputs, shape.held, shape.features

    @inline
    def add(gradient: Float32, scratch: Scratch, tile: int) -> None:
        for o in range(outputs):
            at = (tile * outputs + o) * TILE
            total = load(gradient, at, WIDTH, QUAD)
            for slot in range(held):
                curve = load(scratch.pooled, (1 + slot) * features + tile * TILE, WIDTH, QUAD)
                total = fma(spread(scratch.errors, slot * outputs + o, 0, 1), curve, total)
            store(gradient, at, WIDTH, total)

    return add


def backward_pass(shape: Shape) -> tuple[Callable[..., None], Callable[..., None]]:
    (dim, quads, outputs), blocks, even_taps = shape, shape.blocks, shape.even_taps
    filters_at, features = shape.filters_at, shape.features
    add_head_gradient = head_gradient(shape)
    block_taps, part_sums = 2 * even_taps * WIDTH, (even_taps + 1) * TILE
    stretch = min(blocks, STRETCH // WIDTH)
    steps = stretch // GROUP_ROWS

    @inline
    def through_head(weights: Float32, scratch: Scratch, first: int, sums: int, slot: int) -> None:
        """9·∂loss/∂z. The curve's slope is taken as 1 − y², as the original does."""
        bias = load(scratch.filter_sums, sums + even_taps * TILE, WIDTH, QUAD)
        for i in range(steps):
            tile = first + i * GROUP_ROWS
            head = tile * outputs * TILE
            g = load(weights, head, WIDTH, QUAD) * spread(scratch.errors, slot * outputs, 0, 1)
            for o in range(1, outputs):
                row = load(weights, head + o * TILE, WIDTH, QUAD)
                g = fma(row, spread(scratch.errors, slot * outputs + o, 0, 1), g)
            curve = load(scratch.pooled, (1 + slot) * features + tile * TILE, WIDTH, QUAD)
            g = g * fma(-curve, curve, 81.0)
            lead = load(scratch.pooled, tile * TILE, WIDTH, QUAD)
            store(scratch.stretch, 2 * i * TILE, WIDTH, g)
            store(scratch.stretch, (2 * i + 1) * TILE, WIDTH, where(lead, 0.0, g))
            bias = bias + g
        store(scratch.filter_sums, sums + even_taps * TILE, WIDTH, bias)

    @inline
    def through_filters(scratch: Scratch, first: int, sums: int) -> None:
        for j in range(0, even_taps, 2):
            one = load(scratch.filter_sums, sums + j * TILE, WIDTH, QUAD)
            other = load(scratch.filter_sums, sums + (j + 1) * TILE, WIDTH, QUAD)
            for i in range(steps):
                for half in range(2):
                    g = load(scratch.stretch, (2 * i + half) * TILE, WIDTH, QUAD)
                    at = (first + i * GROUP_ROWS) * block_taps + (half * even_taps + j) * WIDTH
                    one = fma(g, load(scratch.taps, at, 0, 1), one)
                    other = fma(g, load(scratch.taps, at + WIDTH, 0, 1), other)
            store(scratch.filter_sums, sums + j * TILE, WIDTH, one)
            store(scratch.filter_sums, sums + (j + 1) * TILE, WIDTH, other)

    @inline
    def backward(weights: Float32, scratch: Scratch, slot: int) -> None:
        for first in range(0, blocks, stretch):
            for quad in range(quads):
                for part in range(GROUP_ROWS):
                    sums = (quad * GROUP_ROWS + part) * part_sums
                    through_head(weights, scratch, quad * blocks + first + part, sums, slot)
                    through_filters(scratch, first + part, sums)

    @inline
    def finish_batch(gradient: Float32, scratch: Scratch, slot: int) -> None:
        for unused in range((slot + 1) * outputs, len(scratch.errors)):
            scratch.errors[unused] = 0
        for tile in range(quads * blocks):
            add_head_gradient(gradient, scratch, tile)
        for quad in range(quads):
            for j in range(dim + 1):
                sums = quad * GROUP_ROWS * part_sums + (j if j < dim else even_taps) * TILE
                for c in range(QUAD):
                    total = group_sum(scratch.filter_sums, sums + c * WIDTH, part_sums)
                    gradient[filters_at + (quad * (dim + 1) + j) * QUAD + c] = total * np.float32(
                        1 / 9
                    )
        for at in range(0, len(scratch.filter_sums), WIDTH):
            store(scratch.filter_sums, at, 0, zeros(1))

    return backward, finish_batch
