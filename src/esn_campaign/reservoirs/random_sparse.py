import functools
from typing import Literal

import numpy as np
from pydantic import Field

from ..numerics.arrays import Array
from ..numerics.seeds import Stream, substream
from .classic import Classic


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
        sources, weights = _draw(self.units, self.fan_in, seed)
        radius = _drawn_radius(self.units, self.fan_in, seed)
        # Rounding the scale hides the eigensolver's last digits, which differ between CPUs.
        scale = np.float32(self.spectral_radius / radius)
        return sources, weights * scale, float(scale) * radius

    def input_weights(self, seed: int, channels: int) -> Array:
        from ..numerics.streams import wide

        draws = wide(substream(seed, Stream.INPUT), channels * self.units)
        return draws.reshape(channels, self.units) * self.input_scaling


def _draw(units: int, fan_in: int, seed: int) -> tuple[Array, Array]:
    from ..numerics.streams import wide

    generator = np.random.default_rng(substream(seed, Stream.CONNECTIONS))
    sources = np.sort([generator.choice(units, fan_in, replace=False) for _ in range(units)])
    return sources, wide(substream(seed, Stream.RECURRENT), sources.size).reshape(sources.shape)


@functools.lru_cache(maxsize=4096)
def _drawn_radius(units: int, fan_in: int, seed: int) -> float:
    """Shared by all cells with the same draw. The matrices are too large to keep."""
    from .eigenvalues import spectral_radius

    return spectral_radius(*_draw(units, fan_in, seed))
