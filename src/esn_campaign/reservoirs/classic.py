"""What the classic control reservoirs share."""

import functools

from pydantic import Field

from ..numerics.arrays import Array, aligned_zeros, round_up
from ..numerics.seeds import Purpose, substream
from ..settings import Whole
from .base import Feed, Reservoir, Wiring


class Classic(Reservoir):
    """s[v] = Σ_k weights[v,k]·x_{t−1}[sources[v,k]] + Σ_c input_weights[c,v]·u[c]"""

    units: Whole = Field(256, ge=1, le=65536, description="The number of units.")

    @property
    def size(self) -> int:
        return self.units

    def connections(self, seed: int) -> tuple[Array, Array, float | None]:
        """sources[v, k], weights[v, k] and their spectral radius."""
        raise NotImplementedError

    def input_weights(self, seed: int, channels: int) -> Array:
        raise NotImplementedError

    def memory_bytes(self) -> int:
        return 1024 * self.units

    def wire(self, seed: int, channels: int, tracks: int) -> Wiring:
        from ..numerics.twister import uniform64, unit_length
        from .sparse_kernels import RECURRENCE, arrange

        sources, weights, radius = self.connections(seed)
        probe = unit_length(uniform64(substream(seed, Purpose.PROBE), self.units))
        memory = arrange(sources, weights)
        return Wiring(RECURRENCE, memory, 1, probe, self._feed(seed, channels), radius)

    def _feed(self, seed: int, channels: int) -> Feed:
        from .engine import PADDING, feed_dense

        weights = aligned_zeros(channels, round_up(self.units, PADDING))
        weights[:, : self.units] = self.input_weights(seed, channels)
        return functools.partial(feed_dense, weights)
