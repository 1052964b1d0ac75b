from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ..errors import Problem
from ..files import Files
from ..numerics.arrays import Float64
from ..settings import Whole
from .base import Drawn, Outcome, Rig, Sampled, Samples, Split, TrainFraction, Value, Warmup
from .linear_probe import TARGET_BLOCK, LinearProbe, probe_bytes

_FAINT, _PATIENCE = 0.01, 20
_LANDMARKS = {"k50": 0.5, "k10": 0.1, "k01": 0.01}
_SHOWN_LAGS = 150


class MemoryCapacity(Sampled, Drawn):
    """Jaeger's linear memory capacity: how many past inputs a linear readout can recall

    TotalMC = Σ_k r²(k), for u[t−k], up to and including the first 20 lags in a row below 0.01
    """

    kind: Literal["memory_capacity"] = "memory_capacity"
    warmup: Warmup = 2000
    samples: Samples = 15000
    train_fraction: TrainFraction = 0.7
    max_lag: Whole = Field(2000, ge=1, description="The last lag; as many samples give no row.")
    ridge: float = Field(1e-4, ge=0, description="The strength of the ridge regression.")

    has_readout: ClassVar[bool] = False

    def metrics(self) -> tuple[str, ...]:
        return ("total_mc",)

    def split(self, files: Files) -> Split:
        return Split.of(self.samples - self.max_lag, self.train_fraction)

    def conflicts(self) -> Iterator[Problem]:
        return self.split({}).shortfall("samples", "Raise `samples` or lower `max_lag`.")

    def memory_bytes(self, units: int, files: Files) -> int:
        return super().memory_bytes(units, files) + probe_bytes(units, self.split(files))

    def describe(self) -> str:
        return (
            f"linear memory capacity ({self._describe_rows()}; {self._describe_seed()}; TotalMC "
            f"sums the squared test correlation of a ridge regression of strength {self.ridge:g} "
            f"over lags from 1, until 20 in a row are below 0.01 or lag {self.max_lag} is reached)"
        )

    def evaluate(self, rig: Rig) -> Outcome:
        from ..numerics.twister import uniform32

        split = self.split({}).within_training() if rig.validation else self.split({})
        start, rows = self.warmup + self.max_lag, sum(split)
        u = uniform32(self._seed(rig), start + rows, -1, 1)
        states = rig.drive(u)
        states.skip(start)
        probe = LinearProbe(states, split, self.ridge, centre=False)
        by_lag = np.lib.stride_tricks.sliding_window_view(u, rows)[start::-1]
        curve, end = np.zeros(0), None
        while end is None and len(curve) < self.max_lag:
            rig.progress(0.7)
            lags = slice(len(curve) + 1, min(len(curve) + TARGET_BLOCK, self.max_lag) + 1)
            curve = np.append(curve, probe.r2(np.array(by_lag[lags], np.float64, order="C")))
            end = _end_of_memory(curve)
        curve = curve[:end]
        values: dict[str, Value] = {"total_mc": float(curve.sum())}
        for name, level in _LANDMARKS.items():
            values[name] = int(np.flatnonzero(curve > level).max(initial=-1)) + 1
        values["cut_off"] = int(end is None)
        shown = np.unique(np.linspace(0, len(curve) - 1, _SHOWN_LAGS).round().astype(int))
        return Outcome(
            values, {"memory": {"lags": (shown + 1).tolist(), "r2": curve[shown].tolist()}}
        )


def _end_of_memory(curve: Float64) -> int | None:
    """How many lags count, if the stop rule has been met."""
    faint_in_a_row = 0
    for lag, r2 in enumerate(curve.tolist(), 1):
        faint_in_a_row = faint_in_a_row + 1 if r2 < _FAINT else 0
        if faint_in_a_row == _PATIENCE:
            return lag
    return None
