"""The products of a nonlinear vector autoregression."""

from ...numerics.arrays import Array, Float64
from ...numerics.jit import kernel


@kernel
def multiply(features: Float64, pairs: Array) -> None:
    """Fill the last len(pairs) columns, each with the product of a pair of earlier ones."""
    first = features.shape[1] - len(pairs)
    for row in range(len(features)):
        for at in range(len(pairs)):
            features[row, first + at] = features[row, pairs[at, 0]] * features[row, pairs[at, 1]]
