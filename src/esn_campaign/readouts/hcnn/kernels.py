"""The two kernels: one trains for an epoch, and the other predicts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array, Float32
from ...numerics.elementary import at_most, exp_negative
from ...numerics.jit import inline, kernel, once
from ...numerics.tiles import WIDTH, load, store
from .adam import Adam, adam_step
from .backward import backward_pass
from .forward import forward_pass
from .layout import Scratch, Shape


@inline
def _softmax(values: Float32, count: int) -> None:
    top = values[0]
    for o in range(count):
        top = max(top, values[o])
    for at in range(0, count, WIDTH):
        store(values, at, 0, exp_negative(at_most(load(values, at, 0, 1) - top, 0.0)))
    total = np.float32(0)
    for o in range(count):
        total += values[o]
    for o in range(count):
        values[o] /= total


class Epoch(NamedTuple):
    states: Float32
    targets: Float32
    order: Array  # the rows to train on
    batch_size: int
    rate: float
    classify: bool


@once
def training_kernel(shape: Shape) -> Callable[[Float32, Adam, Scratch, Epoch], float]:
    """Return a kernel that trains for one epoch, and returns the sum of squared errors."""
    outputs, held, biases_at = shape.outputs, shape.held, shape.biases_at
    forward, (backward, finish_batch) = forward_pass(shape), backward_pass(shape)

    def train(weights: Float32, adam: Adam, scratch: Scratch, epoch: Epoch) -> float:
        loss, in_batch, last = 0.0, 0, len(epoch.order) - 1
        for i, row in enumerate(epoch.order):
            upcoming, slot = epoch.order[min(i + 1, last)], in_batch % held
            forward(weights, adam.gradient, scratch, epoch.states, row, upcoming, in_batch)
            if epoch.classify:
                _softmax(scratch.outputs, outputs)
            for o in range(outputs):
                error = scratch.outputs[o] - epoch.targets[row, o]
                scratch.errors[slot * outputs + o] = error * np.float32(1 / 9)
                adam.gradient[biases_at + o] += error
                loss += error * error
            backward(weights, scratch, epoch.states, row, slot)
            in_batch += 1
            if in_batch == epoch.batch_size or i == last:
                finish_batch(adam.gradient, scratch, slot)
                adam_step(weights, adam, epoch.rate, in_batch)
                in_batch = 0
        return loss

    return kernel(train, shape)


@once
def prediction_kernel(shape: Shape) -> Callable[[Float32, Scratch, Float32, Array, Float32], None]:
    """Return a kernel that writes the outputs for states[rows[i]] to predictions[i]."""
    outputs, forward = shape.outputs, forward_pass(shape)

    def predict(
        weights: Float32, scratch: Scratch, states: Float32, rows: Array, predictions: Float32
    ) -> None:
        no_gradient, last = weights[:0], len(rows) - 1  # a batch's first row adds no gradient
        for i, row in enumerate(rows):
            forward(weights, no_gradient, scratch, states, row, rows[min(i + 1, last)], 0)
            for o in range(outputs):
                predictions[i, o] = scratch.outputs[o]

    return kernel(predict, shape)
