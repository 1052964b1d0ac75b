"""What a supervised task hands to a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..model.changes import Changes
from ..model.scaling import Scaling
from ..model.sequences import Sequences
from ..numerics.arrays import Array
from .base import Value
from .split import Split


@dataclass(frozen=True)
class Dataset:
    """A task's data in its own units. Row 0 is the first step after the warm-up."""

    inputs: Array  # (steps, channels), from the first step of the warm-up on
    warmup: int
    targets: Array  # (rows, outputs); for classes, (rows, 1) with the number of each row's class
    input_scaling: Scaling | None = None  # found from the training rows alone
    target_scaling: Scaling | None = None
    known: Array | None = None  # False for rows whose target was missing
    classes: Sequence[str] = ()
    input_names: Sequence[str] = ("u",)
    target_names: Sequence[str] = ("y",)
    horizon: int = 0  # how many steps after its input a row's target lies
    facts: Mapping[str, Value] = field(default_factory=dict)  # reported beside the scores
    history: Array | None = None  # the target columns at each step, unless they are the inputs
    changes: Changes | None = None  # if the model works in changes, the scalings are of those
    sequences: Sequences | None = None  # if the steps are not those of one series
    index: Callable[[Array], dict[str, Array]] | None = None  # from rows to their places in a file

    def standardised(self, train: int) -> "Dataset":
        """With scalings from the first `train` rows."""
        first = 0 if self.sequences else self.warmup
        inputs = Scaling.standardising(self.model_inputs(train)[first:])
        if self.classes:
            return replace(self, input_scaling=inputs)
        targets = Scaling.standardising(self.model_targets(train)[self.known_among(0, train)])
        return replace(self, input_scaling=inputs, target_scaling=targets)

    def unscaled(self) -> "Dataset":
        return replace(self, input_scaling=None, target_scaling=None)

    def steps_of(self, rows: Array) -> Array:
        """The step whose input is the last that each row has seen."""
        return self.sequences.steps[rows] if self.sequences else self.warmup + rows

    def steps_until(self, rows: int) -> int:
        """How many steps it takes to give this many rows."""
        return int(self.steps_of(np.array([rows - 1]))[0]) + 1

    def model_inputs(self, rows: int) -> Array:
        """The inputs of the first rows and their warm-up, as they are before scaling."""
        inputs = self.inputs[: self.steps_until(rows)]
        if not self.changes:
            return inputs
        firsts = self.sequences.first_steps if self.sequences else np.zeros(1, int)
        return self.changes.of_inputs(inputs, firsts[firsts < len(inputs)])

    def model_targets(self, rows: int) -> Array:
        """The targets of the first rows, as they are before scaling."""
        if not self.changes:
            return self.targets[:rows]
        present = self.inputs[self.steps_of(np.arange(rows))]
        return self.changes.of_targets(self.targets[:rows], present)

    def fed_channels(self) -> list[int]:
        """For each target, the input that it is the next value of, or −1."""
        names = list(self.input_names) if self.horizon == 1 and not self.classes else []
        return [names.index(name) if name in names else -1 for name in self.target_names]

    def known_among(self, start: int, count: int) -> Array:
        return np.ones(count, bool) if self.known is None else self.known[start : start + count]

    def scored_rows(self, split: Split) -> Array:
        """The test rows that have a target."""
        first = split.train + split.gap
        return first + np.flatnonzero(self.known_among(first, split.test))
