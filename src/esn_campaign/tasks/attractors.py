"""Forecasting the two standard chaotic systems."""

import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ..files import Files
from ..numerics.arrays import Float64
from ..settings import Whole
from .base import MAX_STEPS, Outcome, Sampled, Seeded
from .forecast import forecast_data, forecast_outcome
from .scores import NRMSE_DEFINITION
from .split import Split
from .supervised import Dataset, Supervised, Tested


class _Attractor(Sampled, Seeded, Supervised):
    horizon: Whole = Field(10, ge=1, le=MAX_STEPS, description="Samples ahead to predict.")

    variables: ClassVar[tuple[str, ...]] = ("x",)

    def series(self, seed: int, length: int) -> Float64:
        """(length, variables), from a random start, after the approach to the attractor."""
        raise NotImplementedError

    def metrics(self) -> tuple[str, ...]:
        return "nrmse", "r2"

    def split(self, files: Files) -> Split:
        return Split.of(self.samples, self.train_fraction, self.horizon)

    def channels(self, files: Files) -> int:
        return len(self.variables)

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        series = self.series(self._seed(seed), self.warmup + self.samples + self.horizon)
        known, names = np.ones(len(series), bool), self.variables
        return forecast_data(series, series, known, self.warmup, split, names, names)

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        return forecast_outcome(data, tested)

    def _describe_forecast(self) -> str:
        return (
            f"{self.horizon} samples ahead ({self._describe_rows()}; {self._describe_seed()}; "
            f"{NRMSE_DEFINITION})"
        )


class MackeyGlass(_Attractor):
    """Forecast the Mackey-Glass series, sampled once per unit of time

    dx/dt = 0.2·x(t−τ) / (1 + x(t−τ)¹⁰) − 0.1·x
    """

    kind: Literal["mackey_glass"] = "mackey_glass"
    tau: Whole = Field(17, ge=1, le=1000, description="The delay τ; chaos begins at 17.")

    def describe(self) -> str:
        system = f"Mackey-Glass (τ = {self.tau}, sampled at unit time)"
        return f"forecasting {system} {self._describe_forecast()}"

    def series(self, seed: int, length: int) -> Float64:
        from ..numerics.twister import uniform32
        from .recurrences import mackey_glass

        substeps, approach = 10, 1000 + self.tau
        x = np.empty((approach + length) * substeps)
        x[: self.tau * substeps + 1] = uniform32(seed, 1, 0.5, 1.3)
        mackey_glass(x, self.tau * substeps, 1 / substeps)
        return x[approach * substeps :: substeps, None].copy()


class Lorenz(_Attractor):
    """Forecast all three variables of Lorenz-63 (σ = 10, ρ = 28, β = 8/3) from all three"""

    kind: Literal["lorenz"] = "lorenz"
    interval: float = Field(0.02, ge=1e-3, le=1, description="The time between samples.")

    variables: ClassVar[tuple[str, ...]] = ("x", "y", "z")

    def describe(self) -> str:
        return (
            f"forecasting Lorenz-63 (sampled every {self.interval:g}) {self._describe_forecast()}"
        )

    def series(self, seed: int, length: int) -> Float64:
        from ..numerics.twister import uniform32
        from .recurrences import lorenz

        substeps, approach = math.ceil(self.interval / 0.005), math.ceil(30 / self.interval)
        path = np.empty((approach + length, 3))
        path[0] = uniform32(seed, 3, 1, 15)
        lorenz(path, self.interval / substeps, substeps)
        return path[approach:]
