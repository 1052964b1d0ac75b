from typing import Any, Literal

import numpy as np
from pydantic import Field

from ..files import Files
from ..numerics.seeds import Purpose, substream
from ..settings import Whole
from .classic import MAX_UNITS, Classic
from .memo import remembered


class RandomSparse(Classic):
    """The classic echo state network: sparse random weights, scaled to an exact radius

    Every unit hears the same number of others. The graph then always has a cycle, so that even
    a tiny reservoir has a radius to scale.
    """

    kind: Literal["random"] = "random"
    units: Whole = Field(256, ge=1, le=MAX_UNITS, description="The number of units.")
    spectral_radius: float = Field(
        0.95, gt=0, le=100, title="radius", description="The largest |eigenvalue| of the weights."
    )
    connectivity: float = Field(
        0.1, gt=0, le=1, description="The share of the units that each hears (at least one)."
    )

    @property
    def fan_in(self) -> int:
        return max(1, round(self.connectivity * self.units))

    def width(self, channels: int, files: Files) -> int:
        return self.units

    def memory_bytes(self, channels: int, files: Files) -> int:
        return self.units * (1024 + 64 * self.fan_in)

    def describe(self) -> str:
        return (
            f"a random sparse reservoir of {self.units} units, each with {self.fan_in} uniform "
            f"weights, scaled to spectral radius {self.spectral_radius:g}, {self._describe_units()}"
        )

    def recurrent_weights(self, seed: int, files: Files) -> tuple[Any, float]:
        from scipy.sparse import csr_array

        from .eigenvalues import spectral_radius

        generator = np.random.default_rng(substream(seed, Purpose.CONNECTIONS))
        shape = (self.units, self.fan_in)
        sources = np.sort([generator.choice(*shape, replace=False) for _ in range(self.units)])
        weights = self._uniform(seed, Purpose.RECURRENT, sources.size, 1)
        starts = np.arange(self.units + 1, dtype=np.int32) * self.fan_in
        matrix = csr_array((weights, sources.ravel().astype(np.int32), starts), (self.units,) * 2)
        radius = remembered((self.kind, shape, seed), lambda: spectral_radius(matrix))
        # Rounding the scale hides the eigensolver's last digits, which differ between CPUs.
        scale = np.float32(self.spectral_radius / radius)
        return matrix * scale, float(scale) * radius
