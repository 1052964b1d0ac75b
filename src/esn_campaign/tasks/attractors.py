"""Forecasting the standard chaotic systems."""

import functools
import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ..errors import CellError
from ..files import Files
from ..numerics.arrays import Float64, round_up
from ..reservoirs.memo import remembered
from ..settings import Whole
from .base import MAX_STEPS, Outcome, Sampled, Seeded
from .forecast import forecast_data, forecast_outcome
from .free_run import CanRunFree
from .scores import NRMSE_DEFINITION
from .split import Split
from .supervised import Dataset, Tested

_START_SPACING = 100  # test rows for each start of a free run
# Benettin's method follows a perturbation of this size, and renormalises it this many times.
_PERTURBATION, _RENORMALISATIONS = 1e-9, 1000
_SHORT_SERIES, _SPARE_STEPS = 2**16, 256


class _Attractor(CanRunFree, Sampled, Seeded):
    horizon: Whole = Field(10, ge=1, le=MAX_STEPS, description="Samples ahead to predict.")
    scaling: Literal["raw"] | None = Field(
        None, description="`raw` gives the model the values as they are, not standardised."
    )

    tunable: ClassVar[frozenset[str]] = frozenset({"scaling"})
    renormalisation_time: ClassVar[int]  # short enough for a perturbation to stay small

    @property
    def variables(self) -> list[str]:
        return ["x", "y", "z"]

    def system(self) -> str:
        """Return the system's name and constants, for the methods paragraph."""
        raise NotImplementedError

    def series(self, seed: int, length: int) -> Float64:
        """Return a series shaped (length, variables), from a random start, past the transient."""
        raise NotImplementedError

    def is_chaotic(self) -> bool:
        return True

    def metrics(self) -> tuple[str, ...]:
        return self.free_run_metrics(self.free_run) if self.free_run else ("nrmse", "r2")

    def split(self, files: Files) -> Split:
        split = Split.of(self.samples, self.train_fraction, self.horizon)
        if not self.free_run:
            return split
        # Any length can be generated, so there are enough test rows to keep the starts apart.
        room = max(split.test, _START_SPACING * self.free_run.starts)
        return split._replace(test=room + self.free_run.steps)

    def channels(self, files: Files) -> int:
        return len(self.variables)

    def describe(self) -> str:
        aim = f"{self.horizon} samples ahead"
        details = [self._describe_rows(), self._describe_seed(), NRMSE_DEFINITION]
        if self.free_run:
            aim, details = f"by {self.free_run.describe()}", details[:2]
        if self.scaling:
            details.append("not standardised")
        return f"forecasting {self.system()} {aim} ({'; '.join(details)})"

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        length, seed = self.warmup + sum(split) + self.horizon, self._seed(seed)
        if length * len(self.variables) > _SHORT_SERIES:
            series = self.series(seed, length)
        else:
            system = self.model_copy(update={"horizon": 1})
            series = _short_series(system, seed, round_up(length, _SPARE_STEPS))[:length]
        if not np.isfinite(series).all():
            raise CellError(f"{self.system()} has no bounded solution; use other constants")
        data = forecast_data(series, self.warmup, split, self.variables)
        return data.unscaled() if self.scaling else data

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        return forecast_outcome(data, tested)

    def lyapunov_exponent(self) -> float:
        """Return the largest Lyapunov exponent per unit of time, by Benettin's method."""

        def measure() -> float:
            state, growth = self._state_on_attractor(), 0.0
            perturbation = np.full(len(state), _PERTURBATION / math.sqrt(len(state)))
            for _ in range(_RENORMALISATIONS):
                perturbed = self._evolved(state + perturbation)
                state = self._evolved(state)
                size = math.dist(perturbed, state) or _PERTURBATION * 1e-9
                growth += math.log(size / _PERTURBATION)
                perturbation = (perturbed - state) * (_PERTURBATION / size)
            return float(f"{growth / (_RENORMALISATIONS * self.renormalisation_time):.4g}")

        return remembered(self._constants(), measure)

    def _constants(self) -> tuple[str | float, ...]:
        return (self.kind,)

    def _state_on_attractor(self) -> Float64:
        raise NotImplementedError

    def _evolved(self, state: Float64) -> Float64:
        """Return the state one `renormalisation_time` later."""
        raise NotImplementedError


@functools.lru_cache(maxsize=64)
def _short_series(system: _Attractor, seed: int, length: int) -> Float64:
    """Tuning trials, and the points of a sweep over the horizon, all need the same series."""
    return system.series(seed, length)


class MackeyGlass(_Attractor):
    """Forecast the Mackey-Glass series, sampled once per unit of time

    dx/dt = 0.2·x(t−τ) / (1 + x(t−τ)¹⁰) − 0.1·x
    """

    kind: Literal["mackey_glass"] = "mackey_glass"
    tau: Whole = Field(17, ge=1, le=1000, description="The delay τ; chaos begins at 17.")

    renormalisation_time: ClassVar[int] = 500
    substeps: ClassVar[int] = 10

    @property
    def variables(self) -> list[str]:
        return ["x"]

    def system(self) -> str:
        return f"Mackey-Glass (τ = {self.tau}, sampled at unit time)"

    def is_chaotic(self) -> bool:
        return self.tau >= 17

    def exponent_per_step(self) -> float:
        return self.lyapunov_exponent()

    def series(self, seed: int, length: int) -> Float64:
        from ..numerics.twister import uniform32

        past = np.full(self.tau * self.substeps + 1, uniform32(seed, 1, 0.5, 1.3), float)
        x = self._continued(past, 1000 + length)
        return x[len(past) - 1 + 1000 * self.substeps : -1 : self.substeps, None].copy()

    def _continued(self, past: Float64, time: int) -> Float64:
        from .recurrences import mackey_glass

        x = np.concatenate([past, np.empty(time * self.substeps)])
        mackey_glass(x, len(past) - 1, 1 / self.substeps)
        return x

    def _constants(self) -> tuple[str | float, ...]:
        return self.kind, self.tau

    def _state_on_attractor(self) -> Float64:
        return self._evolved(np.full(self.tau * self.substeps + 1, 1.2))

    def _evolved(self, state: Float64) -> Float64:
        return self._continued(state, self.renormalisation_time)[-len(state) :]


class _Flow(_Attractor):
    """A system of ordinary differential equations, all of whose variables are observed."""

    interval: float

    longest_step: ClassVar[float] = 0.005
    transient_time: ClassVar[float] = 30  # dropped, while the system reaches its attractor
    start_between: ClassVar[tuple[float, float]] = (1, 15)

    def exponent_per_step(self) -> float:
        return self.lyapunov_exponent() * self.interval

    def series(self, seed: int, length: int) -> Float64:
        from ..numerics.twister import uniform32

        start = uniform32(seed, len(self.variables), *self.start_between)
        dropped = math.ceil(self.transient_time / self.interval)
        return self._trajectory(start.astype(float), dropped + length, self.interval)[dropped:]

    def _trajectory(self, start: Float64, rows: int, interval: float) -> Float64:
        from .recurrences import integrator

        path, substeps = np.empty((rows, len(start))), math.ceil(interval / self.longest_step)
        path[0], forcing = start, float(getattr(self, "forcing", 0))
        scratch = np.empty((3, len(start)))
        integrator(self.kind)(path, interval / substeps, substeps, forcing, scratch)
        return path

    def _state_on_attractor(self) -> Float64:
        state: Float64 = self.model_copy(update={"interval": 1.0}).series(1, 1)[0]
        return state

    def _evolved(self, state: Float64) -> Float64:
        later: Float64 = self._trajectory(state, 2, self.renormalisation_time)[1]
        return later


class Lorenz(_Flow):
    """Forecast all three variables of Lorenz-63 (σ = 10, ρ = 28, β = 8/3) from all three"""

    kind: Literal["lorenz"] = "lorenz"
    interval: float = Field(0.02, ge=1e-3, le=1, description="The time between samples.")

    renormalisation_time: ClassVar[int] = 10

    def system(self) -> str:
        return f"Lorenz-63 (sampled every {self.interval:g})"


class Rossler(_Flow):
    """Forecast all three variables of Rössler's system (a = b = 0.2, c = 5.7) from all three"""

    kind: Literal["rossler"] = "rossler"
    interval: float = Field(0.25, ge=1e-3, le=10, description="The time between samples.")

    renormalisation_time: ClassVar[int] = 50
    longest_step: ClassVar[float] = 0.025
    transient_time: ClassVar[float] = 300
    start_between: ClassVar[tuple[float, float]] = (0, 4)

    def system(self) -> str:
        return f"Rössler's system (sampled every {self.interval:g})"


class Lorenz96(_Flow):
    """Forecast all variables of Lorenz-96, which lie on a ring

    dx[i]/dt = (x[i+1] − x[i−2])·x[i−1] − x[i] + forcing
    """

    kind: Literal["lorenz96"] = "lorenz96"
    interval: float = Field(0.02, ge=1e-3, le=1, description="The time between samples.")
    sites: Whole = Field(10, ge=4, le=1000, description="The number of variables.")
    forcing: float = Field(8, ge=0, le=30, description="The constant F; 8 gives chaos.")

    renormalisation_time: ClassVar[int] = 2
    longest_step: ClassVar[float] = 0.01
    start_between: ClassVar[tuple[float, float]] = (-2, 6)

    @property
    def variables(self) -> list[str]:
        return [f"x{site + 1}" for site in range(self.sites)]

    def system(self) -> str:
        return (
            f"Lorenz-96 ({self.sites} sites, F = {self.forcing:g}, sampled every {self.interval:g})"
        )

    def is_chaotic(self) -> bool:
        return self.forcing >= 8 and self.sites >= 5

    def _constants(self) -> tuple[str | float, ...]:
        return self.kind, self.sites, self.forcing
