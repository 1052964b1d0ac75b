from typing import Literal

import numpy as np
from pydantic import Field

from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from .classic import Classic

_MAX_DRAWS = 64


class Cycle(Classic):
    """The simple cycle reservoir: a ring with one weight, and inputs of one size and random sign

    s[v] = spectral_radius·x_{t−1}[v − 1] ± input_scaling·u
    """

    kind: Literal["cycle"] = "cycle"
    spectral_radius: float = Field(
        0.95, gt=0, le=100, title="radius", description="The weight along the ring."
    )

    def describe(self) -> str:
        return (
            f"a simple cycle reservoir of {self.units} units with weight "
            f"{self.spectral_radius:g}, {self._describe_units()}"
        )

    def connections(self, seed: int) -> tuple[Array, Array, float]:
        sources = np.roll(np.arange(self.units), 1)[:, None]
        return sources, np.full(sources.shape, self.spectral_radius), self.spectral_radius

    def input_weights(self, seed: int, channels: int) -> Array:
        generator = np.random.default_rng(substream(seed, Purpose.INPUT))
        return np.array([self._signs(generator) * self.input_scaling for _ in range(channels)])

    def _signs(self, generator: np.random.Generator) -> Array:
        """Signs that excite every mode of the ring: each zero in their spectrum loses a unit."""
        for _ in range(_MAX_DRAWS):
            signs = generator.choice([-1.0, 1.0], self.units)
            if np.abs(np.fft.rfft(signs)).min() > 0.1:
                break
        return signs
