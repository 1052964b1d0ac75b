"""The kernel that trains on rows, or predicts for them."""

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


class Pass(NamedTuple):
    """One walk over rows. With a batch size of 0 it predicts, and writes to `targets`."""

    states: Float32
    targets: Float32
    order: Array
    batch_size: int
    rate: float
    classify: bool


@once
def walker(shape: Shape) -> Callable[[Float32, Adam, Scratch, Pass], float]:
    """The kernel for one shape. It returns the sum of squared errors at the outputs."""
    outputs, held, biases_at = shape.outputs, shape.held, shape.biases_at
    forward, (backward, finish_batch) = forward_pass(shape), backward_pass(shape)

    def walk(weights: Float32, adam: Adam, scratch: Scratch, job: Pass) -> float:
        loss, in_batch, last = 0.0, 0, len(job.order) - 1
        for i, row in enumerate(job.order):
            upcoming, slot = job.order[min(i + 1, last)], in_batch % held
            forward(weights, adam.gradient, scratch, job.states, row, upcoming, in_batch)
            if job.batch_size == 0:
                for o in range(outputs):
                    job.targets[row, o] = scratch.outputs[o]
                continue
            if job.classify:
                _softmax(scratch.outputs, outputs)
            for o in range(outputs):
                error = scratch.outputs[o] - job.targets[row, o]
                scratch.errors[slot * outputs + o] = error * np.float32(1 / 9)
                adam.gradient[biases_at + o] += error
                loss += error * error
            backward(weights, scratch, job.states, row, slot)
            in_batch += 1
            if in_batch == job.batch_size or i == last:
                finish_batch(adam.gradient, scratch, slot)
                adam_step(weights, adam, job.rate, in_batch)
                in_batch = 0
        return loss

    return kernel(walk, shape)
