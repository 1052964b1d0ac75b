from typing import Any, Literal

import numpy as np
from pydantic import Field

from ..files import Files
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from ..settings import Whole
from .classic import MAX_UNITS, Classic

_MAX_DRAWS = 64


class Cycle(Classic):
    """The simple cycle reservoir: a ring with one weight, and inputs of one size and random sign

    s[v] = spectral_radius·x_{t−1}[v − 1] ± input_scaling·u + bias[v]
    """

    kind: Literal["cycle"] = "cycle"
    units: Whole = Field(256, ge=1, le=MAX_UNITS, description="The number of units.")
    spectral_radius: float = Field(
        0.95, gt=0, le=100, title="radius", description="The weight along the ring."
    )

    def describe(self) -> str:
        return (
            f"a simple cycle reservoir of {self.units} units with weight "
            f"{self.spectral_radius:g}, {self._describe_units()}"
        )

    def width(self, channels: int, files: Files) -> int:
        return self.units

    def memory_bytes(self, channels: int, files: Files) -> int:
        return 1024 * self.units

    def recurrent_weights(self, seed: int, files: Files) -> tuple[Any, float]:
        from scipy.sparse import csr_array

        units = np.arange(self.units)
        ring = (np.full(self.units, self.spectral_radius), (units, np.roll(units, 1)))
        return csr_array(ring), self.spectral_radius

    def draw_input_weights(self, seed: int, units: int, channels: int) -> Array:
        generator = np.random.default_rng(substream(seed, Purpose.INPUT))
        scales = self._input_scales(channels)
        return np.column_stack([self._signs(generator) * scale for scale in scales])

    def _signs(self, generator: np.random.Generator) -> Array:
        """Signs that excite every mode of the ring: each zero in their spectrum loses a unit."""
        for _ in range(_MAX_DRAWS):
            signs = generator.choice([-1.0, 1.0], self.units)
            if np.abs(np.fft.rfft(signs)).min() > 0.1:
                break
        return signs
