"""The gradient for one row, given its forward pass and its errors."""

from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Float32
from ...numerics.elementary import fma
from ...numerics.jit import inline
from ...numerics.tiles import GROUP_ROWS, WIDTH, group_sum, load, outer_where, spread, store, zeros
from .gather import gathering
from .layout import QUAD, TILE, Scratch, Shape


def head_gradient(shape: Shape) -> Callable[..., None]:
    """Return a function that adds the held rows' ∂loss/∂H to one tile of the gradient."""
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
    """Return `backward`, for each row, and `finish_batch`, which completes the gradient."""
    (_, taps, quads, outputs, _), blocks, padded = shape, shape.blocks, shape.padded_taps
    filters_at, features = shape.filters_at, shape.features
    gather, add_head_gradient = gathering(shape), head_gradient(shape)
    block_taps, part_sums = 2 * padded * WIDTH, (padded + 1) * TILE
    stretch = shape.stretch
    steps, span, span_rows = stretch // GROUP_ROWS, shape.span, shape.span * QUAD

    @inline
    def through_head(weights: Float32, scratch: Scratch, first: int, sums: int, slot: int) -> None:
        """Compute 9·∂loss/∂z. The curve's slope is taken as 1 − y², as the original does."""
        bias = load(scratch.filter_sums, sums + padded * TILE, WIDTH, QUAD)
        for i in range(steps):
            tile = first + i * GROUP_ROWS
            head = tile * outputs * TILE
            g = load(weights, head, WIDTH, QUAD) * spread(scratch.errors, slot * outputs, 0, 1)
            for o in range(1, outputs):
                row = load(weights, head + o * TILE, WIDTH, QUAD)
                g = fma(row, spread(scratch.errors, slot * outputs + o, 0, 1), g)
            curve = load(scratch.pooled, (1 + slot) * features + tile * TILE, WIDTH, QUAD)
            g = g * fma(-curve, curve, 81.0)
            store(scratch.stretch, i * TILE, WIDTH, g)
            bias = bias + g
        store(scratch.filter_sums, sums + padded * TILE, WIDTH, bias)

    @inline
    def through_filters(scratch: Scratch, first: int, part: int, sums: int) -> None:
        """Add ∂loss/∂z times the taps of the winning corner to the filters' sums."""
        for j in range(0, taps, span):
            total = load(scratch.filter_sums, sums + j * TILE, WIDTH, span_rows)
            for i in range(steps):
                at = (part + i * GROUP_ROWS) * block_taps + j * WIDTH
                far = load(scratch.taps, at, WIDTH, span)
                near = load(scratch.taps, at + padded * WIDTH, WIDTH, span)
                far_won = load(scratch.pooled, (first + i * GROUP_ROWS) * TILE, WIDTH, QUAD)
                g = load(scratch.stretch, i * TILE, WIDTH, QUAD)
                total = outer_where(g, far_won, far, near, total)
            store(scratch.filter_sums, sums + j * TILE, WIDTH, total)

    @inline
    def backward(weights: Float32, scratch: Scratch, states: Float32, row: int, slot: int) -> None:
        for first in range(0, blocks, stretch):
            if blocks > stretch:  # gathering again is faster than keeping all taps out of cache
                gather(scratch, states, row, row, first)
            for quad in range(quads):
                for part in range(GROUP_ROWS):
                    sums = (quad * GROUP_ROWS + part) * part_sums
                    tile = quad * blocks + first + part
                    through_head(weights, scratch, tile, sums, slot)
                    through_filters(scratch, tile, part, sums)

    @inline
    def finish_batch(gradient: Float32, scratch: Scratch, slot: int) -> None:
        for unused in range((slot + 1) * outputs, len(scratch.errors)):
            scratch.errors[unused] = 0
        for tile in range(quads * blocks):
            add_head_gradient(gradient, scratch, tile)
        for quad in range(quads):
            for j in range(taps + 1):
                sums = quad * GROUP_ROWS * part_sums + (j if j < taps else padded) * TILE
                for c in range(QUAD):
                    total = group_sum(scratch.filter_sums, sums + c * WIDTH, part_sums)
                    at = filters_at + (quad * (taps + 1) + j) * QUAD + c
                    gradient[at] = total * np.float32(1 / 9)
        for at in range(0, len(scratch.filter_sums), WIDTH):
            store(scratch.filter_sums, at, 0, zeros(1))

    return backward, finish_batch
