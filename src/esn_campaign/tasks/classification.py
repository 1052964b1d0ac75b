"""The archive's classification of four waveforms."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..files import Files
from ..numerics.arrays import Array, Float32
from .base import Sampled, Samples, Seeded, TrainFraction
from .split import Split
from .supervised import Dataset, Supervised
from .waves import phase, sine

_RATES = {"sine": 0.11, "square": 0.13, "triangle": 0.12, "chirp": 0.10}  # radians a step
_BLOCK = 40  # steps of one waveform before the next begins


class Classification(Sampled, Seeded, Supervised):
    """Tell at every step whether a noisy signal is a sine, a square, a triangle or a chirp"""

    kind: Literal["classification"] = "classification"
    samples: Samples = 12000
    train_fraction: TrainFraction = 0.7
    noise: float = Field(0.15, ge=0, le=1e6, description="Uniform noise within ± this is added.")

    def metrics(self) -> tuple[str, ...]:
        return ("accuracy",)

    def describe(self) -> str:
        return (
            f"classification of four waveforms in blocks of {_BLOCK} steps with uniform noise of "
            f"±{self.noise:g} ({self._describe_rows()}; {self._describe_seed()})"
        )

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        from ..numerics.twister import uniform32

        steps = np.arange(self.samples)
        labels = steps // _BLOCK % len(_RATES)
        lead_in = sine(phase(_RATES["sine"], np.arange(self.warmup)))
        signal = np.concatenate([lead_in, _waves(labels, steps % _BLOCK)])
        signal += uniform32(self._seed(seed), len(signal), -self.noise, self.noise)
        return Dataset(
            signal[:, None], self.warmup, labels[:, None], classes=[*_RATES], target_names=["wave"]
        )


def _waves(labels: Array, positions: Array) -> Float32:
    angle = phase(np.array([*_RATES.values()])[labels], positions)
    half_turns = angle % np.float32(2 * np.pi) / np.float32(np.pi)
    shapes = [
        sine(angle),
        np.where(sine(angle) >= 0, 0.9, -0.9),
        np.where(half_turns < 1, 2 * half_turns - 1, 3 - 2 * half_turns),
        sine(angle + 0.3 * angle * angle),
    ]
    return np.asarray(np.choose(labels, shapes), np.float32)
