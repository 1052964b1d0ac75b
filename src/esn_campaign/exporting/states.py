"""The states of a cell's reservoir, at every step from the first of the warm-up on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..model.scaling import Scaling
from ..model.sequences import Sequences, SequenceStream
from ..model.stream import StateStream
from ..numerics.arrays import Array
from ..saving.output import frame_of
from ..tasks.replicate import Replicate
from ..tasks.series import Series
from ..tasks.supervised import Supervised
from .cells import Chosen
from .origin import places_of

MAX_VALUES = 2**28


class States(NamedTuple):
    cell: Chosen
    values: Array  # (steps, units)
    parts: Array  # for each step: warm-up, train, gap or test

    def table(self) -> pd.DataFrame:
        experiment = self.cell.experiment
        places = places_of(experiment.task, experiment.files, np.arange(len(self.values)))
        units = [(f"x{unit}", own) for unit, own in enumerate(self.values.T, 1)]
        return frame_of([*self.cell.labels.items(), *places, ("part", self.parts), *units])


def refuse_too_many(cells: Sequence[Chosen]) -> None:
    count = 0
    for cell in cells:
        task, files = cell.experiment.task, cell.experiment.files
        units = cell.experiment.bound_reservoir().width(task.channels(files), files)
        steps = len(task.columns(files).inputs) if isinstance(task, Series) else 0
        count += (units or 0) * max(steps, sum(task.split(files)))
    if count > MAX_VALUES:
        raise InputError(
            f"These states are over {count:,} numbers, and the limit is {MAX_VALUES:,}. "
            "Select fewer cells, or use fewer units or samples."
        )


def states_of(cell: Chosen) -> States:
    """Return the states as the cell's saved model has them, which is without `training_noise`."""
    task = cell.experiment.task
    with cell.running() as replicate:
        split = replicate.split
        if isinstance(task, Supervised):
            data = task.prepare(replicate.files, replicate.data_seed, task.splits(replicate)[-1])
            scaling = data.input_scaling or Scaling.none(replicate.channels)
            inputs, warmup = scaling.apply(data.model_inputs(sum(split))), data.warmup
            if data.sequences:
                return _of_sequences(cell, replicate, inputs, data.sequences)
        else:  # this task makes its inputs only as it is evaluated, so they are captured then
            given = {f.name: getattr(replicate, f.name) for f in fields(replicate) if f.init}
            capture = _InputCapture(**given)
            task.evaluate(capture)
            inputs, warmup = capture.driven
        values = StateStream(replicate.dynamics, inputs).take(warmup + sum(split))
    return States(cell, values, np.repeat(["warm-up", "train", "gap", "test"], [warmup, *split]))


def _of_sequences(
    cell: Chosen, replicate: Replicate, inputs: Array, sequences: Sequences
) -> States:
    """Return the states at every step of every sequence. Each sequence starts from rest."""
    stream = SequenceStream(
        replicate.dynamics, inputs, Sequences(np.diff(sequences.first_steps, append=len(inputs)))
    )
    owners = np.repeat(np.arange(len(sequences.lengths)), sequences.lengths)[: len(inputs)]
    parts = np.where(sequences.row_edges[owners] < replicate.split.train, "train", "test")
    warming = np.arange(len(inputs)) - sequences.first_steps[owners] < sequences.warmup
    return States(cell, stream.take(len(inputs)), np.where(warming, "warm-up", parts))


@dataclass
class _InputCapture(Replicate):
    """A replicate that keeps the inputs with which its task drives it, and adds no noise."""

    def with_training_noise(self, inputs: Array, steps: int) -> Array:
        return inputs

    def drive(self, inputs: Array, warmup: int) -> StateStream:
        self.driven = inputs, warmup
        return super().drive(inputs, warmup)
