import functools
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from ...errors import CellError
from ...numerics.arrays import Float32, aligned_zeros
from ...numerics.seeds import Purpose, substream
from ...settings import FOLDED, Whole
from ..base import Reservoir, Wiring
from ..memo import remembered

_ARCHIVE_OFFSETS = {Purpose.RECURRENT: 0, Purpose.INPUT: 0x9E3779B9, Purpose.PROBE: 12345}


class Hypercube(Reservoir):
    """2^dim units on a hypercube's corners, each hearing its neighbours at M past steps

    s[v] = Σ_j Win[v,j]·u[channel(v ^ 2ʲ)] + Σ_a Σ_j W[v,a,j]·x_{t−1−a}[v ^ 2ʲ]
    """

    kind: Literal["hypercube"] = "hypercube"
    dim: Whole = Field(8, ge=5, le=16, description="The hypercube's dimension.")
    history_depth: Whole = Field(16, ge=1, le=64, title="M", description="Past steps heard, M.")
    spectral_radius: float = Field(
        0.95, gt=0, le=100, title="radius", description="Of the map on all remembered states."
    )
    seeding: Annotated[Literal["library", "archive"], FOLDED] = Field(
        "library", description="Draw weights as `hypercube-esn` 2.0 does, or as the archive did."
    )

    default_readout: ClassVar[str] = "hcnn"

    @property
    def size(self) -> int:
        return 1 << self.dim

    def memory_bytes(self) -> int:
        return 20 * self.size * self.history_depth * self.dim  # drawing them is the peak

    def describe(self) -> str:
        return (
            f"a hypercube reservoir of dimension {self.dim} ({self.size} units, "
            f"{self.seeding} seeding) with history depth {self.history_depth}, "
            f"spectral radius {self.spectral_radius:g}, {self._describe_units()}"
        )

    def wire(self, seed: int, channels: int, tracks: int) -> Wiring:
        from ..engine import feed_dense
        from .recurrence import RECURRENCE, arrange

        if channels > self.size:
            raise CellError(f"{channels} input channels need as many units; raise dim")
        weights, radius = self.recurrent_weights(seed)
        feed = functools.partial(feed_dense, self._input_weights(seed, channels))
        memory = arrange(weights, tracks)
        return Wiring(RECURRENCE, memory, self.history_depth, self._probe(seed), feed, radius)

    def recurrent_weights(self, seed: int) -> tuple[Float32, float]:
        """The calibrated W[v, age, j], and its realized radius."""
        from .calibration import calibrate

        depth, dim = self.history_depth, self.dim
        weights = self._draw(seed, Purpose.RECURRENT, self.size, depth, dim)
        weights *= np.float32(1) / np.sqrt(np.float32(dim * depth))
        # Arms that differ only in activation or input share the calibration.
        scale, realized_radius = remembered(
            (self.kind, dim, depth, self.spectral_radius, self.seeding, seed),
            lambda: calibrate(weights, self._probe(seed), self.spectral_radius),
        )
        weights *= np.float32(scale)
        return weights, realized_radius

    def _input_weights(self, seed: int, channels: int) -> Float32:
        """[channel, v]: a unit's weights for neighbours of one channel are added up beforehand."""
        drawn = self._draw(seed, Purpose.INPUT, self.size, self.dim)
        drawn *= np.float32(self.input_scaling) / np.sqrt(np.float32(self.dim))
        weights, units = aligned_zeros(channels, self.size), np.arange(self.size)
        for j in range(self.dim):
            weights[(units ^ 1 << j) * channels // self.size, units] += drawn[:, j]
        return weights

    def _probe(self, seed: int) -> Float32:
        from ...numerics.twister import unit_length

        return unit_length(self._draw(seed, Purpose.PROBE, self.size))

    def _draw(self, seed: int, stream: Purpose, *shape: int) -> Float32:
        from ...numerics.twister import uniform64

        archive = self.seeding == "archive"
        start = seed + _ARCHIVE_OFFSETS[stream] if archive else substream(seed, stream)
        return uniform64(start, int(np.prod(shape))).reshape(shape)
