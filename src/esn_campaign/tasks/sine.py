from typing import Literal

import numpy as np

from .base import Outcome, Rig, Sampled, Samples, TrainFraction, Warmup
from .supervised import NRMSE_DEFINITION, Dataset, regression_outcome, train_and_test
from .waves import phase, sine


class Sine(Sampled):
    """Predict the next value of u[t] = sin(0.1·t)"""

    kind: Literal["sine"] = "sine"
    warmup: Warmup = 200
    samples: Samples = 2000
    train_fraction: TrainFraction = 0.7

    def metrics(self) -> tuple[str, ...]:
        return "nrmse", "r2"

    def describe(self) -> str:
        return f"next-step prediction of sin(0.1·t) ({self._describe_rows()}; {NRMSE_DEFINITION})"

    def evaluate(self, rig: Rig) -> Outcome:
        u = sine(phase(0.1, np.arange(self.warmup + self.samples + 1)))
        data = Dataset(u[:-1], self.warmup, u[self.warmup + 1 :, None], self.split({}))
        return regression_outcome(train_and_test(rig, data), data.targets)
