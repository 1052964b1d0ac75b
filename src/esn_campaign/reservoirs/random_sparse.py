import functools
import math
from typing import Any, Literal

import numpy as np
from pydantic import Field

from ..files import Files
from ..numerics.seeds import Purpose, substream
from ..settings import Whole
from .classic import MAX_UNITS, Classic
from .memo import remembered

_KEPT_UP_TO = 100_000  # weights; the trials of a search all draw the same few matrices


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
        from .eigenvalues import spectral_radius

        shape = (self.units, self.fan_in)
        matrix = (_kept_matrix if math.prod(shape) <= _KEPT_UP_TO else _matrix)(seed, *shape)
        radius = remembered((self.kind, shape, seed), lambda: spectral_radius(matrix))
        # Rounding the scale hides the eigensolver's last digits, which differ between CPUs.
        scale = np.float32(self.spectral_radius / radius)
        return matrix * scale, float(scale) * radius


def _matrix(seed: int, units: int, fan_in: int) -> Any:
    """Before it is scaled."""
    from scipy.sparse import csr_array

    from ..numerics.twister import uniform64

    generator = np.random.default_rng(substream(seed, Purpose.CONNECTIONS))
    sources = np.sort([generator.choice(units, fan_in, replace=False) for _ in range(units)])
    weights = uniform64(substream(seed, Purpose.RECURRENT), sources.size)
    starts = np.arange(units + 1, dtype=np.int32) * fan_in
    return csr_array((weights, sources.ravel().astype(np.int32), starts), (units, units))


_kept_matrix = functools.lru_cache(maxsize=64)(_matrix)
