"""The training rows, in pieces that are small enough to hold."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..numerics.arrays import Array
from .base import States


def pieces(
    states: States, targets: Array, parts: Sequence[Array]
) -> Iterator[tuple[int, Array, Array]]:
    """From one pass: the number of a mask in `parts`, some states in it, and their targets."""
    start = 0
    for chunk in states.chunks(len(targets)):
        rows = slice(start, start + len(chunk))
        for number, part in enumerate(parts):
            if len(chosen := np.flatnonzero(part[rows])):
                # A slice spares the copy that picking rows would make.
                unbroken = chosen[-1] - chosen[0] == len(chosen) - 1
                at = slice(chosen[0], chosen[-1] + 1) if unbroken else chosen
                yield number, chunk[at], targets[rows][at]
        start = rows.stop
