"""Reservoirs whose recurrent weights are multiples of one matrix, each in a lane of the vector."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..numerics.arrays import Array, aligned_empty
from .base import Run
from .kernels import sparse
from .unit_dynamics import BURST_VALUES, State, UnitDynamics, Wiring


class ScaledLanes(UnitDynamics):
    """All lanes hear the same inputs. Each has its own input weights, biases and leak rate."""

    def __init__(self, members: Sequence[UnitDynamics], matrix: Any, scales: Array) -> None:
        first, lanes = members[0], 1 << (len(members) - 1).bit_length()
        seeds = [member.seeds[0] for member in members]
        super().__init__(first.settings, first.weights, first.activation, seeds, lanes)
        self.monitor(histogram=False)
        self._members = members
        connections = sparse.arrange(matrix, self.dtype, np.resize(scales, lanes))
        self.wiring = Wiring(sparse.recurrence(lanes, 2, True), connections)

    def run_all(self, inputs: Array, heartbeat: Callable[[], None]) -> list[Run | None]:
        """A member whose states are not finite gets None."""
        state, values = self.rest(), self.padded * self.lanes
        burst = max(1, min(BURST_VALUES // values, len(inputs)))
        drive, mixed = (aligned_empty(burst, values, dtype=self.dtype) for _ in range(2))
        states = aligned_empty(len(self._members), len(inputs), self.size, dtype=self.dtype)
        heard = np.ascontiguousarray(inputs[:, :, None], self.dtype)
        for first in range(0, len(inputs), burst):
            heartbeat()
            count = min(burst, len(inputs) - first)
            self._burst(state, heard[first : first + count], drive[:count], mixed[:count])
            states[:, first : first + count] = self._by_run(mixed[:count]).transpose(2, 0, 1)
        return [
            Run(own, member.diagnostics(state, lane)) if np.isfinite(own[-1]).all() else None
            for lane, (member, own) in enumerate(zip(self._members, states, strict=True))
        ]

    def _by_lane(self, value: Callable[[UnitDynamics], Any]) -> Array:
        """Spare lanes repeat the first members."""
        members = (self._members[lane % len(self._members)] for lane in range(self.lanes))
        return np.stack([value(member) for member in members], axis=-1)

    def _check(self, state: State, drive: Array, states: Array) -> None:
        """One lane's failure does not stop the others."""
