from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from ...errors import Problem, SettingsError
from ...files import Files
from ...numerics.arrays import Float32
from ...numerics.seeds import Purpose, substream
from ...settings import FOLDED, Whole, fold
from ..base import Weights
from ..memo import remembered
from ..units import Recurrent

if TYPE_CHECKING:
    from ..unit_dynamics import Wiring

_ARCHIVE_OFFSETS = {Purpose.RECURRENT: 0, Purpose.INPUT: 0x9E3779B9, Purpose.PROBE: 12345}


class Hypercube(Recurrent):
    """2^dim units on a hypercube's corners, each hearing its neighbours at M past steps

    s[v] = Σ_j Win[v,j]·u[channel(v ^ 2ʲ)] + Σ_a Σ_j W[v,a,j]·x_{t−1−a}[v ^ 2ʲ] + bias[v]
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

    @classmethod
    def parse(cls, data: Any) -> Self:
        given = {key: value for key, value in data.items() if key != "precision"}
        if fold(data.get("precision", "single")) != "single":
            message = "The hypercube computes in single precision only. Remove this."
            raise SettingsError(Problem(("precision",), message))
        if "seeding" in given:  # it asks for an exact model of the original, which has no such bias
            given.setdefault("input_bias", 0.0)
        return super().parse(given)

    @property
    def size(self) -> int:
        return 1 << self.dim

    def width(self, channels: int, files: Files) -> int:
        return self.size

    def memory_bytes(self, channels: int, files: Files) -> int:
        return 20 * self.size * self.history_depth * self.dim  # drawing them is the peak

    def describe(self) -> str:
        return (
            f"a hypercube reservoir of dimension {self.dim} ({self.size} units, "
            f"{self.seeding} seeding) with history depth {self.history_depth}, "
            f"spectral radius {self.spectral_radius:g}, {self._describe_units()}"
        )

    def unfit_for(self, channels: int, files: Files) -> Iterator[Problem]:
        yield from super().unfit_for(channels, files)
        if channels > self.size:
            yield Problem(("dim",), f"{channels} input channels need as many units. Raise this.")

    def wiring(self, weights: Weights, lanes: int, tracks: int) -> "Wiring":
        from ..unit_dynamics import Wiring
        from .recurrence import RECURRENCE, arrange

        return Wiring(RECURRENCE, arrange(weights["W"]), self.history_depth)

    def recurrent_weights(self, seed: int, files: Files) -> tuple[Float32, float]:
        """The calibrated W[v, age, j], and its realized radius."""
        from .calibration import calibrate

        depth, dim = self.history_depth, self.dim
        weights = self._draw(seed, Purpose.RECURRENT, self.size, depth, dim)
        weights *= np.float32(1) / np.sqrt(np.float32(dim * depth))
        # Arms that differ only in activation or input share the calibration.
        scale, realized_radius = remembered(
            (self.kind, dim, depth, self.spectral_radius, self.seeding, seed),
            lambda: calibrate(weights, self.perturbation(seed, self.size), self.spectral_radius),
        )
        weights *= np.float32(scale)
        return weights, realized_radius

    def draw_input_weights(self, seed: int, units: int, channels: int) -> Float32:
        """A unit's weights for the neighbours that belong to one channel are added up."""
        drawn = self._draw(seed, Purpose.INPUT, units, self.dim)
        scales = self._input_scales(channels) / np.sqrt(np.float32(self.dim))
        weights, corners = np.zeros((units, channels), np.float32), np.arange(units)
        for j in range(self.dim):
            heard = (corners ^ 1 << j) * channels // units
            weights[corners, heard] += drawn[:, j] * scales[heard]
        return weights

    def perturbation(self, seed: int, units: int) -> Float32:
        from ...numerics.twister import unit_length

        return unit_length(self._draw(seed, Purpose.PROBE, self.size))

    def _draw(self, seed: int, purpose: Purpose, *shape: int) -> Float32:
        from ...numerics.twister import uniform64

        archive = self.seeding == "archive"
        start = seed + _ARCHIVE_OFFSETS[purpose] if archive else substream(seed, purpose)
        return uniform64(start, int(np.prod(shape))).reshape(shape)
