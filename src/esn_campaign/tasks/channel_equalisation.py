"""Nonlinear channel equalisation."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..files import Files
from ..numerics.arrays import Float64
from .base import Outcome, Sampled, Samples, Seeded, TrainFraction
from .scores import regression_outcome
from .split import Split
from .supervised import Dataset, Supervised, Tested

_SYMBOLS = np.array([-3.0, -1.0, 1.0, 3.0])
_TAPS = (0.08, -0.12, 1, 0.18, -0.1, 0.091, -0.05, 0.04, 0.03, 0.01)  # of d[n+2] to d[n−7]
_TARGET = 4  # the index of d[n−2] among them


class ChannelEqualisation(Sampled, Seeded, Supervised):
    """Recover the symbols d, from {−3, −1, 1, 3}, that were sent through a noisy radio channel

    q[n] = 0.08d[n+2] − 0.12d[n+1] + d[n] + 0.18d[n−1] − 0.1d[n−2] + 0.091d[n−3]
           − 0.05d[n−4] + 0.04d[n−5] + 0.03d[n−6] + 0.01d[n−7]
    The input is q[n] + 0.036q[n]² − 0.011q[n]³ + Gaussian noise, and the target is d[n−2].
    """

    kind: Literal["channel_equalisation"] = "channel_equalisation"
    samples: Samples = 25000
    train_fraction: TrainFraction = 0.2
    snr: float = Field(20, ge=-100, le=300, description="The signal-to-noise ratio, in dB.")

    def metrics(self) -> tuple[str, ...]:
        return "symbol_error_rate", "nrmse"

    def tuning_metric(self) -> str:
        """Tune on NRMSE, since the validation rows have too few wrong symbols to rank models."""
        return "nrmse"

    def describe(self) -> str:
        return (
            f"nonlinear channel equalisation at a signal-to-noise ratio of {self.snr:g} dB "
            f"({self._describe_rows()}; {self._describe_seed()}; the target is the symbol of two "
            "steps before, and each output is rounded to the nearest symbol)"
        )

    def signals(self, seed: int) -> tuple[Float64, Float64]:
        """Return the signal that is received at each step, and the symbol to be recovered there."""
        generator, steps = np.random.default_rng(seed), self.warmup + self.samples
        sent = generator.choice(_SYMBOLS, steps + len(_TAPS) - 1)
        delayed = np.lib.stride_tricks.sliding_window_view(sent, steps)[::-1]
        q = np.zeros(steps)
        for tap, symbols in zip(_TAPS, delayed, strict=True):
            q += tap * symbols
        clean = q + 0.036 * q * q - 0.011 * q * q * q
        noise = np.sqrt(np.mean(clean * clean) / 10 ** (self.snr / 10))
        return clean + generator.normal(0, noise, steps), delayed[_TARGET]

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        received, symbols = self.signals(self._seed(seed))
        return Dataset(
            received[:, None], self.warmup, symbols[self.warmup :, None], target_names=["symbol"]
        )

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        outcome = regression_outcome(data, tested)
        nearest = _SYMBOLS[np.abs(tested.predictions - _SYMBOLS).argmin(axis=1)]
        wrong = nearest != data.targets[tested.rows, 0]
        outcome.values["symbol_error_rate"] = float(wrong.mean())
        return outcome
