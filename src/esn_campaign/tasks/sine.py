"""The archive's one-step prediction of a sine wave."""

from typing import Literal

import numpy as np

from ..files import Files
from .base import Sampled, Samples, TrainFraction, Warmup
from .scores import NRMSE_DEFINITION
from .split import Split
from .supervised import Dataset, Supervised
from .waves import phase, sine


class Sine(Sampled, Supervised):
    """Predict the next value of u[t] = sin(0.1·t)"""

    kind: Literal["sine"] = "sine"
    warmup: Warmup = 200
    samples: Samples = 2000
    train_fraction: TrainFraction = 0.7

    def metrics(self) -> tuple[str, ...]:
        return "nrmse", "r2"

    def describe(self) -> str:
        return f"next-step prediction of sin(0.1·t) ({self._describe_rows()}; {NRMSE_DEFINITION})"

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        u = sine(phase(0.1, np.arange(self.warmup + self.samples + 1)))[:, None]
        return Dataset(u[:-1], self.warmup, u[self.warmup + 1 :], target_names=["u"], horizon=1)
