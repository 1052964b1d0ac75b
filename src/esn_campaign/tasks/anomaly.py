"""The archive's streaming anomaly detection."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ..errors import CellError
from ..files import Files
from ..numerics.arrays import Float32
from .base import Outcome, Seeded, Value
from .split import Split
from .supervised import Dataset, Supervised, Tested
from .waves import phase, sine

_WARMUP, _TRAIN, _BASELINE, _WINDOW = 500, 2800, 1200, 200  # steps
_WINDOWS = 30
_NORMAL = (0.01, 0.0, 1.0)  # noise, offset, speed
_FAULTS = {
    **dict.fromkeys((6, 7, 8), (0.12, 0.0, 1.0)),
    **dict.fromkeys((14, 15, 16), (0.01, 0.3, 1.0)),
    **dict.fromkeys((22, 23, 24), (0.01, 0.0, 1.3)),
}


class Anomaly(Seeded, Supervised):
    """Learn to predict a normal signal, then flag the windows in which prediction fails

    u = 0.6·sin φ + 0.2·sin 3φ + offset + noise, with φ = 0.1·speed·t. Of 30 windows, 6–8 have
    more noise, 14–16 an offset and 22–24 more speed.
    """

    kind: Literal["anomaly"] = "anomaly"
    threshold: float = Field(10, gt=0, description="Flag a window above this × the baseline RMSE.")

    tunable: ClassVar[frozenset[str]] = frozenset({"threshold"})

    def metrics(self) -> tuple[str, ...]:
        return ("baseline_rmse",)

    def split(self, files: Files) -> Split:
        return Split(_TRAIN, 0, _BASELINE + _WINDOWS * _WINDOW)

    def describe(self) -> str:
        return (
            f"streaming anomaly detection ({_WARMUP} warm-up steps, {_TRAIN} training rows, "
            f"{_BASELINE} rows for the baseline RMSE, then {_WINDOWS} windows of {_WINDOW}, each "
            f"flagged above {self.threshold:g} times the baseline; {self._describe_seed()})"
        )

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        segments = _segments(self._seed(seed))
        inputs = np.concatenate([segment[:-1] for segment in segments])
        targets = np.concatenate([segment[1:] for segment in segments])[_WARMUP:, None]
        return Dataset(inputs[:, None], _WARMUP, targets, target_names=["u"], horizon=1)

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        squares = (tested.predictions - data.targets[tested.rows]).ravel() ** 2
        baseline = float(np.sqrt(squares[:_BASELINE].mean()))
        if baseline == 0:
            raise CellError("the baseline RMSE is 0, so no window has a ratio")
        window_rmses = np.sqrt(squares[_BASELINE:].reshape(-1, _WINDOW).mean(axis=1))
        ratios = (window_rmses / baseline).tolist()
        flagged = [window for window, ratio in enumerate(ratios, 1) if ratio > self.threshold]
        values: dict[str, Value] = {
            "baseline_rmse": baseline,
            "flags": len(flagged),
            "flagged_windows": " ".join(map(str, flagged)),
            **{f"window_ratio_{window}": ratio for window, ratio in enumerate(ratios, 1)},
        }
        windows = {"ratios": ratios, "threshold": self.threshold, "faults": list(_FAULTS)}
        return Outcome(values, {"windows": windows})


def _segments(seed: int) -> list[Float32]:
    """Return the normal signal, then each window. Each ends with a sample that is only a target."""
    from ..numerics.twister import uniform32

    normal_steps = _WARMUP + _TRAIN + _BASELINE
    draws = uniform32(seed, normal_steps + 1 + _WINDOWS * (_WINDOW + 1), -1, 1)
    segments, start = [], 0
    for window, steps in enumerate([normal_steps] + [_WINDOW] * _WINDOWS):
        noise, offset, speed = _FAULTS.get(window, _NORMAL)
        angle = phase(float(np.float32(0.1) * np.float32(speed)), start + np.arange(steps + 1))
        fresh, draws = draws[: steps + 1], draws[steps + 1 :]
        segments.append(0.6 * sine(angle) + 0.2 * sine(3 * angle) + offset + noise * fresh)
        start += steps
    return segments
