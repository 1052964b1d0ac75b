"""Train a hypercube CNN, epoch by epoch."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...errors import CellError
from ...numerics.arrays import Array, Float32, Float64, aligned_zeros
from ...numerics.twister import shuffled
from ..base import States
from .adam import new_adam
from .best_epoch import BestEpoch, row_losses
from .kernels import Epoch, training_kernel
from .layout import new_scratch
from .network import on_cube, outputs_at
from .parameters import Parameters, pack, unpack


class Examples(NamedTuple):
    states: Float32  # on the cube
    targets: Float32
    classify: bool
    trained_rows: Array
    scored_rows: Array | None  # they choose the best epoch; with None, the last epoch is kept


class Trained(NamedTuple):
    parameters: Parameters
    epoch: int  # the epoch that these parameters come from, counted from 1
    losses: list[float]  # each epoch's mean squared error at the outputs, while it was trained


def collect(states: States, count: int, slices: int) -> Float32:
    """Read the next `count` states onto the cube, in chunks, so that only one copy exists."""
    collected, first = aligned_zeros(count, states.size), 0
    for chunk in states.chunks(count):
        collected[first : first + len(chunk)] = on_cube(chunk, slices)
        first += len(chunk)
    return collected


def train(
    start: Parameters,
    examples: Examples,
    batch_size: int,
    rates: Sequence[float],
    progress: Callable[[float], None],
) -> Trained:
    """Train for one epoch at each of the learning rates."""
    states, targets, classify, trained_rows, scored_rows = examples
    # With many outputs, storing ∂loss/∂H is the cost, so several rows share a sweep.
    shape = start.shape._replace(held=1 if targets.shape[1] == 1 else min(batch_size, 4))
    weights, scratch = pack(start), new_scratch(shape)
    adam, losses, share_done = new_adam(len(weights)), [], 0.0

    def losses_at(candidate: Float32, rows: Array) -> tuple[int, Float64]:
        progress(share_done)  # this lets the run be interrupted while epochs are scored
        return row_losses(outputs_at(rows, states, candidate, start.shape), targets[rows], classify)

    best = None if scored_rows is None else BestEpoch(scored_rows, losses_at)
    for number, rate in enumerate(rates, start=1):
        order = trained_rows[shuffled(len(trained_rows), number)]
        epoch = Epoch(states, targets, order, batch_size, rate, classify)
        squares = training_kernel(shape)(weights, adam, scratch, epoch)
        if not math.isfinite(squares):
            raise CellError(f"the loss is not finite in epoch {number}; lower learning_rate")
        losses.append(squares / (len(order) * shape.outputs))
        if best:
            best.offer(number, weights)
        share_done = number / len(rates)
        progress(share_done)
    if not np.isfinite(weights).all():
        raise CellError("the readout's weights are not finite; lower learning_rate")
    number, weights = best.choose() if best else (len(rates), weights)
    return Trained(unpack(weights, shape, len(start.filters)), number, losses)
