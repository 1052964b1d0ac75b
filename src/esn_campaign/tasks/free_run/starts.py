"""Where free runs start, and how far they stray from the truth."""

import functools
from dataclasses import dataclass

import numpy as np

from ...model.free_runs import FreeRuns
from ...model.model import Model
from ...numerics.arrays import Array, Float64
from ..supervised import Dataset

_VALIDATION_STARTS = 16
_LEAST_ERROR = 1e-17


@dataclass(frozen=True)
class Starts:
    """Arrays are [step, start, column]. A forecast begins at the target of its start's row."""

    data: Dataset
    rows: Array
    steps: int
    spread: Float64  # of each target, on the training rows

    @classmethod
    def within(
        cls, data: Dataset, rows: range, count: int, steps: int, spread: Float64
    ) -> "Starts":
        """Evenly spread, so that every forecast ends within `rows`."""
        places = np.linspace(rows.start, rows.stop - steps, count).round().astype(int)
        return cls(data, np.unique(places), steps, spread)

    @classmethod
    def for_validation(cls, data: Dataset, rows: range, steps: int, spread: Float64) -> "Starts":
        """Validation rows are few, so the forecasts are shortened if need be."""
        steps = max(1, min(steps, 3 * len(rows) // 4))
        return cls.within(data, rows, _VALIDATION_STARTS, steps, spread)

    def warmed_up(self, model: Model) -> FreeRuns:
        history = np.arange(self.data.warmup + 1)[:, None] + self.rows
        return FreeRuns(model, self.data.inputs[history])

    @functools.cached_property
    def truth(self) -> Float64:
        """NaN where a target was missing."""
        rows = np.arange(self.steps)[:, None] + self.rows
        truth: Float64 = self.data.targets[rows]
        if self.data.known is not None:
            truth[~self.data.known[rows]] = np.nan
        return truth

    @functools.cached_property
    def known_inputs(self) -> Array:
        return self.data.inputs[self.data.warmup + 1 + np.arange(self.steps)[:, None] + self.rows]

    def errors(self, forecasts: Float64, first: int = 0) -> Float64:
        """[step, start]: the root mean square over the targets, in stds, from step `first` on."""
        gaps = (forecasts - self.truth[first : first + len(forecasts)]) / self.spread
        errors: Float64 = np.sqrt(np.mean(gaps * gaps, axis=2))
        return errors


def valid_steps(errors: Float64, threshold: float) -> Array:
    """For each start, the steps before the first whose error exceeds the threshold."""
    counts: Array = np.count_nonzero(~np.logical_or.accumulate(errors > threshold), axis=0)
    return counts


def free_run_error(errors: Float64, threshold: float, steps: int) -> float:
    """The mean of log₁₀ error over all steps, with the threshold in place of it once it is crossed.

    It falls as the valid time grows, and still tells forecasts apart that never cross.
    `errors` may end early if all have crossed.
    """
    valid = ~np.logical_or.accumulate(errors > threshold) & ~np.isnan(errors)
    below = np.log10(np.maximum(errors[valid], _LEAST_ERROR) / threshold).sum()
    return float(np.log10(threshold) + below / (steps * errors.shape[1]))
