"""The states of a cell's reservoir, at every step from the first of the warm-up on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..model.stream import StateStream
from ..numerics.arrays import Array
from ..saving.output import frame_of
from ..tasks.replicate import Replicate
from ..tasks.supervised import Supervised
from .cells import Chosen
from .origin import places_of

MAX_VALUES = 2**28


class States(NamedTuple):
    cell: Chosen
    values: Array  # (steps, units)
    parts: Array  # what the task does with each step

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
        count += (units or 0) * sum(task.split(files))
    if count > MAX_VALUES:
        raise InputError(
            f"These states are over {count:,} numbers, and the limit is {MAX_VALUES:,}. "
            "Select fewer cells, or use fewer units or samples."
        )


def states_of(cell: Chosen) -> States:
    """Without `training_noise`, as a trained model has them."""
    with cell.running() as replicate:
        inputs, warmup = _inputs(cell, replicate)
        steps = warmup + sum(replicate.split)
        values = StateStream(replicate.dynamics, inputs).take(steps)
    parts = np.repeat(["warm-up", "train", "gap", "test"], [warmup, *replicate.split])
    return States(cell, values, parts)


def _inputs(cell: Chosen, replicate: Replicate) -> tuple[Array, int]:
    """As the reservoir gets them, and the length of the warm-up."""
    task = cell.experiment.task
    if isinstance(task, Supervised):
        data = task.prepare(replicate.files, replicate.data_seed, replicate.split)
        scaling = data.input_scaling
        return scaling.apply(data.inputs) if scaling else data.inputs.astype(float), data.warmup
    # A task without a readout makes its inputs as it is evaluated.
    watched = _Watched(**{f.name: getattr(replicate, f.name) for f in fields(replicate) if f.init})
    task.evaluate(watched)
    return watched.driven


@dataclass
class _Watched(Replicate):
    def with_training_noise(self, inputs: Array, steps: int) -> Array:
        return inputs

    def drive(self, inputs: Array, warmup: int) -> StateStream:
        self.driven = inputs, warmup
        return super().drive(inputs, warmup)
