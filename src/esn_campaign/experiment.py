"""A task, a reservoir and a readout put together: the top of the model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .errors import CellError
from .files import Files
from .numerics.arrays import Array, Float32
from .numerics.seeds import Purpose, substream
from .readouts.base import Readout, States
from .reservoirs.base import Reservoir
from .reservoirs.histogram import Histogram
from .tasks.base import Outcome, Rig, Task

ROUNDING_REACHES_FULL_SIZE = 23 * math.log(2)
_WORKING_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Experiment:
    task: Task
    reservoir: Reservoir
    readout: Readout | None
    files: Files
    histogram: bool = False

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

    def memory_bytes(self) -> int:
        """An estimate of the peak, beyond what the interpreter itself needs."""
        units, rows = self.reservoir.size, self.task.split(self.files).train
        return (
            _WORKING_BYTES
            + self.reservoir.memory_bytes()
            + self.task.memory_bytes(units, self.files)
            + (self.readout.memory_bytes(units, rows) if self.readout else 0)
        )

    def run(
        self,
        seed: int,
        validation: bool = False,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Outcome:
        """One replicate. Raises `CellError` if it has no result."""
        from .reservoirs.stream import StateStream

        histogram = Histogram(self.reservoir.activation.band()) if self.histogram else None
        driven: list[StateStream] = []

        def watch(sums: Float32) -> None:
            progress(0.0)  # no headway to report, but a chance to be stopped
            if histogram:
                histogram.add(sums, driven[0].activation)

        def drive(inputs: Array) -> States:
            driven.append(StateStream(self.reservoir, seed, inputs, self.files, watch=watch))
            return driven[0]

        data_seed, readout_seed = substream(seed, Purpose.DATA), substream(seed, Purpose.READOUT)
        values, traces, tolerance = self.task.evaluate(
            Rig(drive, self.readout, data_seed, readout_seed, self.files, validation, progress)
        )
        growth = driven[0].log_growth()
        values["realized_radius"] = driven[0].wiring.realized_radius
        # A perturbation that vanishes outright has no finite exponent.
        values["lyapunov"] = growth / driven[0].position if math.isfinite(growth) else None
        values["chaotic"] = int(growth > ROUNDING_REACHES_FULL_SIZE)
        if histogram:
            values.update(histogram.values())
            traces["histogram"] = histogram.trace()
        for name, value in values.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise CellError(f"{name} is not finite")
        return Outcome(values, traces, tolerance)
