"""A hypercube CNN with fixed weights, and how states are placed on its cube."""

import numpy as np

from ...errors import CellError
from ...numerics.arrays import Array, Float32
from ..base import Fitted
from .kernels import prediction_kernel
from .layout import Shape, new_scratch
from .parameters import Parameters, pack


def on_cube(states: Array, slices: int) -> Float32:
    """Arrange rows of x[t], x[t−1], … on the cube, in the library's order.

    The library takes the states in groups of four, and orders each group 0, 2, 3, 1.
    """
    if slices >= 4:
        fours = states.reshape(len(states), slices // 4, 4, states.shape[1] // slices)
        states = fours[:, :, [0, 2, 3, 1]].reshape(states.shape)
    return np.ascontiguousarray(states, np.float32)


def outputs_at(rows: Array, states: Float32, weights: Float32, shape: Shape) -> Float32:
    """Return the outputs for some rows of `states`, from `on_cube`, with packed weights."""
    predictions = np.empty((len(rows), shape.outputs), np.float32)
    prediction_kernel(shape)(weights, new_scratch(shape), states, rows, predictions)
    return predictions


class Network(Fitted):
    def __init__(self, parameters: Parameters, slices: int = 1) -> None:
        self._parameters, self._slices = parameters, slices
        self._shape, self._weights = parameters.shape, pack(parameters)

    def predict(self, states: Array) -> Array:
        corners = 1 << self._shape.dim
        if states.shape[1] != corners:  # the kernel does not check its bounds
            raise CellError(f"the readout reads {corners} values a row, not {states.shape[1]}")
        rows = np.arange(len(states))
        return outputs_at(rows, on_cube(states, self._slices), self._weights, self._shape)

    def arrays(self) -> dict[str, Array]:
        return self._parameters._asdict()
