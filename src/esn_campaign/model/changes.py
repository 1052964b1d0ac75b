"""From levels to changes and back, for series that leave the range of their training rows."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, Float64

LEVEL, ABSOLUTE = -1.0, 0.0
_LARGEST = 1e100  # a free run that compounds its growth is held here


class Changes(NamedTuple):
    """Time runs along the first axis of each array, and the columns along the last.

    An input's floor is `LEVEL` if it stays as it is, and `ABSOLUTE` if its change is a difference.
    Any other floor makes the change a share of the level, or of the floor if that is larger.
    """

    floors: Float64
    sources: Array  # for each output, the input whose change it is, or −1

    def of_inputs(self, levels: Array, firsts: Array | int = 0) -> Float64:
        """Each step's change from the one before. It is 0 at the first step of a series."""
        before = np.roll(levels, 1, axis=0)
        before[firsts] = levels[firsts]
        changes = (levels - before) / _unit(before, self.floors)
        return np.where(self.floors == LEVEL, levels, changes)

    def of_targets(self, targets: Array, inputs: Array) -> Float64:
        """`inputs` has the levels at the steps from which the targets are predicted."""
        present = self.levels_in(inputs)
        changes = (targets - present) / _unit(present, self.floors[self.sources])
        return np.where(self.sources < 0, targets, changes)

    def levels_in(self, inputs: Array) -> Array:
        """The levels from which the outputs count their changes."""
        levels: Array = inputs[..., self.sources]
        return levels

    def undo(self, outputs: Float64, present: Array) -> Float64:
        levels = present + outputs * _unit(present, self.floors[self.sources])
        return np.where(self.sources < 0, outputs, levels)

    def add_up(self, outputs: Float64, present: Array) -> Float64:
        """The levels of a free run, in which each step goes on from the forecast before it."""
        levels = np.empty_like(outputs)
        for step, changes in enumerate(outputs):
            present = levels[step] = self.undo(changes, present).clip(-_LARGEST, _LARGEST)
        return levels


def _unit(levels: Array, floors: Float64) -> Float64:
    return np.where(floors > ABSOLUTE, np.maximum(np.abs(levels), floors), 1.0)
