from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ..errors import Problem
from ..files import Files
from ..numerics.arrays import Float64
from ..settings import FOLDED, Whole
from .base import Outcome, Samples, TrainFraction, Value, Warmup
from .input_file import LEAST_DROPPED, CanReadInput
from .linear_probe import TARGET_BLOCK, LinearProbe, probe_bytes
from .replicate import Replicate
from .split import Split

_FAINT, _PATIENCE = 0.01, 20
_LANDMARKS = {"k50": 0.5, "k10": 0.1, "k01": 0.01}
_SHOWN_LAGS, _REPORTED_LAGS = 150, 10
# By chance, test rows · r² is χ² with one degree of freedom, and passes 12 once in 2,000.
_CHANCE_BAR = 12


class MemoryCapacity(CanReadInput):
    """Jaeger's linear memory capacity: how many past inputs a linear readout can recall

    TotalMC = Σ_k r²(k), for u[t−k], up to and including the first 20 lags in a row below 0.01
    """

    kind: Literal["memory_capacity"] = "memory_capacity"
    warmup: Warmup = 2000
    samples: Samples = 15000
    train_fraction: TrainFraction = 0.7
    max_lag: Whole = Field(
        2000,
        ge=1,
        description="The longest lag that is tested. The first `max_lag` samples are not scored "
        "(30 at most, for a file).",
    )
    ridge: float | None = Field(
        None, ge=0, description="Its strength; else 1e-13 of the states' sum of squares."
    )
    sum_over: Annotated[Literal["significant", "until_faint", "all"], FOLDED] = Field(
        "significant", description="The lags that count: above chance, up to the stop, or all."
    )

    has_readout: ClassVar[bool] = False
    tunable: ClassVar[frozenset[str]] = frozenset({"ridge"})
    needs_independence: ClassVar[bool] = True
    least_test: ClassVar[int] = 100

    def metrics(self) -> tuple[str, ...]:
        return ("total_mc",)

    def split(self, files: Files) -> Split:
        return Split.of(self.samples - self._unscored(), self.train_fraction)

    def memory_bytes(self, units: int, files: Files) -> int:
        return super().memory_bytes(units, files) + probe_bytes(units, self.split(files))

    def describe(self) -> str:
        regression = "a least-squares fit with an intercept"
        if self.ridge is not None:
            regression = f"a ridge regression of strength {self.ridge:g}"
        lags = f", until 20 in a row are below 0.01 or lag {self.max_lag} is reached"
        if self.sum_over == "all":
            lags = f" to {self.max_lag}"
        if chance := self._chance(self.split({})):
            lags += f"; values below {chance:.2g}, which chance could explain, count as 0"
        return (
            f"linear memory capacity ({self._describe_rows()}; {self._describe_seed()}; TotalMC "
            f"sums the squared test correlation of {regression} over lags from 1{lags})"
        )

    def evaluate(self, replicate: Replicate) -> Outcome:
        split = replicate.split
        start, rows = self.warmup + self._unscored(), sum(split)
        u = self.uniform_or_played(replicate, start)
        centre = self.ridge is None or self.has_fixed_data()  # a file's input may have any mean
        probe = LinearProbe(replicate, u, start, self.ridge, centre)
        # In the first training rows of a file, a long lag reaches back to an input at rest.
        past = np.pad(u, (max(self.max_lag - start, 0), 0))
        by_lag = np.lib.stride_tricks.sliding_window_view(past, rows)[::-1]
        curve, end = np.zeros(0), None
        while end is None and len(curve) < self.max_lag:
            replicate.progress(0.7)
            lags = slice(len(curve) + 1, min(len(curve) + TARGET_BLOCK, self.max_lag) + 1)
            curve = np.append(curve, probe.r2(np.array(by_lag[lags], np.float64, order="C")))
            curve[curve < self._chance(split)] = 0
            end = None if self.sum_over == "all" else _end_of_memory(curve)
        curve = curve[:end]
        values: dict[str, Value] = {"total_mc": float(curve.sum())}
        for name, level in _LANDMARKS.items():
            values[name] = int(np.flatnonzero(curve > level).max(initial=-1)) + 1
        values["cut_off"] = int(_end_of_memory(curve) is None)
        shown = np.unique(np.linspace(0, len(curve) - 1, _SHOWN_LAGS).round().astype(int))
        memory = {"lags": (shown + 1).tolist(), "r2": curve[shown].tolist()}
        outcome = Outcome(values, {"memory": memory}, probe.tolerance)
        if replicate.validation or not self.input:
            return outcome
        first = probe.r2(by_lag[1 : min(self.max_lag, _REPORTED_LAGS) + 1].copy())
        values |= {f"memory_{lag}": r2 for lag, r2 in enumerate(first.tolist(), 1)}
        counted = np.array_split(np.flatnonzero(curve) + 1, len(curve) // TARGET_BLOCK + 1)
        effects = np.sum([probe.effects(by_lag[lags]) for lags in counted], axis=0)
        return outcome._replace(blocks={"total_mc": effects.tolist()})

    def _lengths_for(self, steps: int) -> dict[str, Any]:
        return self._lengths_with_delays(steps, "max_lag") | {"train_fraction": 0.8}

    def _unscored(self) -> int:
        """A recording is too short to spare a row for every lag, so it loses 30, as in RCbench."""
        return min(self.max_lag, LEAST_DROPPED) if self.input else self.max_lag

    def _too_few_rows(self, key: str, remedy: str) -> Iterator[Problem]:
        problems, train = list(super()._too_few_rows(key, remedy)), self.split({}).train
        if not problems and self.max_lag - self._unscored() > self.warmup + train // 2:
            message = f"This reaches too far back for {train} training rows. Lower it."
            problems.append(Problem(("max_lag",), message))
        return iter(problems)

    def _other_remedy(self) -> str:
        return "lower `max_lag`"

    def _chance(self, split: Split) -> float:
        """The r² below which a lag counts as 0, if chance could defeat the stop rule."""
        bar = _CHANCE_BAR / split.test
        return bar if self.sum_over == "significant" and bar > _FAINT else 0.0


def _end_of_memory(curve: Float64) -> int | None:
    """How many lags count, if the stop rule has been met."""
    faint_in_a_row = 0
    for lag, r2 in enumerate(curve.tolist(), 1):
        faint_in_a_row = faint_in_a_row + 1 if r2 < _FAINT else 0
        if faint_in_a_row == _PATIENCE:
            return lag
    return None
