import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from ..files import Files
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from ..settings import Whole
from .base import Run
from .classic import MAX_UNITS, Classic
from .memo import remembered

_SMALL = 30_000  # weights
_LANES_UP_TO = 0.3  # from this connectivity on, the dense kernel is as fast as a lane
_LANE_SETTINGS = frozenset(
    (
        "spectral_radius",
        "input_scaling",
        "input_bias",
        "input_connectivity",
        "bias_scaling",
        "leak_rate",
    )
)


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
        matrix, scale, radius = self._unscaled(seed)
        return matrix * scale, float(scale) * radius

    def lane_settings(self) -> frozenset[str]:
        # In double precision a lane would not round its scaled weights to float32, as W is.
        gains = self.precision == "single" and self.connectivity < _LANES_UP_TO
        return _LANE_SETTINGS if gains else frozenset()

    def run_in_lanes(
        self, members: Sequence[Any], inputs: Array, heartbeat: Callable[[], None]
    ) -> list[Run | None]:
        from .unit_lanes import ScaledLanes

        matrices, scales, _ = zip(*(m.settings._unscaled(m.seeds[0]) for m in members), strict=True)
        return ScaledLanes(members, matrices[0], np.array(scales)).run_all(inputs, heartbeat)

    def _unscaled(self, seed: int) -> tuple[Any, np.float32, float]:
        """The matrix as it is drawn, the factor that gives it our radius, and its own radius."""
        from .eigenvalues import spectral_radius

        shape = (self.units, self.fan_in)
        matrix = (_small_matrix if math.prod(shape) <= _SMALL else _large_matrix)(seed, *shape)
        radius = remembered((self.kind, shape, seed), lambda: spectral_radius(matrix))
        # Rounding the scale hides the eigensolver's last digits, which differ between CPUs.
        return matrix, np.float32(self.spectral_radius / radius), radius


def _matrix(seed: int, units: int, fan_in: int) -> Any:
    """Before it is scaled."""
    from scipy.sparse import csr_array

    from ..numerics.twister import uniform64

    generator = np.random.default_rng(substream(seed, Purpose.CONNECTIONS))
    sources = np.sort([generator.choice(units, fan_in, replace=False) for _ in range(units)])
    weights = uniform64(substream(seed, Purpose.RECURRENT), sources.size)
    starts = np.arange(units + 1, dtype=np.int32) * fan_in
    return csr_array((weights, sources.ravel().astype(np.int32), starts), (units, units))


# The trials of a search, and the points of a sweep, draw the same matrices again and again.
_small_matrix = functools.lru_cache(maxsize=256)(_matrix)
_large_matrix = functools.lru_cache(maxsize=2)(_matrix)
