"""A task, a reservoir and a readout put together: the top of the model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .errors import CellError
from .files import Files
from .model.shared_runs import KEPT_BYTES, SharedRuns
from .readouts.base import Readout
from .reservoirs.base import Reservoir
from .reservoirs.recorded import bound_to, recording_in
from .tasks.base import Outcome, Task
from .tasks.replicate import Replicate

_WORKING_BYTES = 64 * 2**20
_GUESSED_WIDTH = 1000  # for a reservoir whose width is known only once it runs


@dataclass(frozen=True)
class Experiment:
    task: Task
    reservoir: Reservoir
    readout: Readout | None
    files: Files
    histogram: bool = False

    def __post_init__(self) -> None:
        if self.files:  # on its way to a worker it has none, and is settled already
            object.__setattr__(self, "task", self.task.settled(self.files))

    def settings(self) -> dict[str, Any]:
        """Every setting that is in force, defaults included."""
        sections = {"task": self.task, "reservoir": self.reservoir, "readout": self.readout}
        return {
            name: section.model_dump(mode="json", exclude_none=True)
            for name, section in sections.items()
            if section
        } | ({"histogram": True} if self.histogram else {})

    def digests(self) -> dict[str, str]:
        return {name: file.digest for name, file in sorted(self.files.items())}

    def bound_reservoir(self) -> Reservoir:
        """The reservoir, ready to be built: a recording must know the task's file and rows."""
        if not recording_in(self.reservoir):
            return self.reservoir
        return bound_to(self.reservoir, self.task.origin(self.files))

    def remarks(self) -> list[str]:
        """What was read from data files."""
        recording = recording_in(self.bound_reservoir())
        states = recording.read(self.files).remarks if recording else []
        return [*self.task.remarks(self.files), *states]

    def memory_bytes(self) -> int:
        """An estimate of the peak, beyond what the interpreter itself needs."""
        channels, rows = self.task.channels(self.files), self.task.split(self.files).train
        reservoir = self.bound_reservoir()
        units = reservoir.width(channels, self.files) or _GUESSED_WIDTH
        return (
            _WORKING_BYTES
            + reservoir.memory_bytes(channels, self.files)
            + self.task.memory_bytes(units, self.files)
            + (self.readout.memory_bytes(units, rows) if self.readout else 0)
        )

    def shared_bytes(self) -> int:
        """An estimate of what a batch keeps of this experiment for its other cells."""
        units = self.reservoir.width(self.task.channels(self.files), self.files) or _GUESSED_WIDTH
        return min(8 * units * (sum(self.task.split(self.files)) + 8 * units), KEPT_BYTES)

    def replicate(
        self,
        seed: int,
        validation: bool = False,
        progress: Callable[[float], None] = lambda share: None,
        shared: SharedRuns | None = None,
    ) -> Replicate:
        """With `validation`, the task is scored within its training rows, and sees no test row."""
        split = self.task.split(self.files)
        return Replicate(
            reservoir=self.bound_reservoir(),
            readout=self.readout,
            seed=seed,
            files=self.files,
            split=split.within_training() if validation else split,
            channels=self.task.channels(self.files),
            validation=validation,
            histogram=self.histogram,
            progress=progress,
            shared=shared,
        )

    def run(
        self,
        seed: int,
        validation: bool = False,
        progress: Callable[[float], None] = lambda share: None,
        shared: SharedRuns | None = None,
    ) -> Outcome:
        """Score one replicate. Raises `CellError` if it has no result."""
        replicate = self.replicate(seed, validation, progress, shared)
        outcome = self.task.evaluate(replicate)
        values, traces = replicate.diagnostics()
        outcome.values.update(values)
        outcome.traces.update(traces)
        for name, value in outcome.values.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise CellError(f"{name} is not finite")
        return outcome
