from typing import Literal

import numpy as np
from pydantic import Field

from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from .classic import Classic
from .memo import remembered


class RandomSparse(Classic):
    """The classic echo state network: sparse random weights, scaled to an exact radius

    Every unit hears the same number of others. The graph then always has a cycle, so that even
    a tiny reservoir has a radius to scale.
    """

    kind: Literal["random"] = "random"
    spectral_radius: float = Field(
        0.95, gt=0, le=100, title="radius", description="The largest |eigenvalue| of the weights."
    )
    connectivity: float = Field(
        0.1, gt=0, le=1, description="The share of the units that each hears (at least one)."
    )

    @property
    def fan_in(self) -> int:
        return max(1, round(self.connectivity * self.units))

    def memory_bytes(self) -> int:
        return super().memory_bytes() + 56 * self.units * self.fan_in

    def describe(self) -> str:
        return (
            f"a random sparse reservoir of {self.units} units, each with {self.fan_in} uniform "
            f"weights, scaled to spectral radius {self.spectral_radius:g}, {self._describe_units()}"
        )

    def connections(self, seed: int) -> tuple[Array, Array, float]:
        from ..numerics.twister import uniform64
        from .eigenvalues import spectral_radius

        generator = np.random.default_rng(substream(seed, Purpose.CONNECTIONS))
        shape = (self.units, self.fan_in)
        sources = np.sort([generator.choice(*shape, replace=False) for _ in range(self.units)])
        weights = uniform64(substream(seed, Purpose.RECURRENT), sources.size).reshape(shape)
        radius = remembered((self.kind, shape, seed), lambda: spectral_radius(sources, weights))
        # Rounding the scale hides the eigensolver's last digits, which differ between CPUs.
        scale = np.float32(self.spectral_radius / radius)
        return sources, weights * scale, float(scale) * radius

    def input_weights(self, seed: int, channels: int) -> Array:
        from ..numerics.twister import uniform64

        draws = uniform64(substream(seed, Purpose.INPUT), channels * self.units)
        return draws.reshape(channels, self.units) * self.input_scaling
