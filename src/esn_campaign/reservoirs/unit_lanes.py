"""Reservoirs whose recurrent weights are multiples of one matrix, each in a lane of the vector."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..numerics.arrays import Array, aligned_empty
from .base import Run
from .kernels import sparse
from .unit_dynamics import State, UnitDynamics, Wiring


class ScaledLanes(UnitDynamics):
    """All lanes hear the same inputs. Each has its own input weights, biases and leak rate."""

    def __init__(self, members: Sequence[UnitDynamics], matrix: Any, scales: Array) -> None:
        first, lanes = members[0], 1 << (len(members) - 1).bit_length()
        seeds = [member.seeds[0] for member in members]
        super().__init__(first.settings, first.weights, first.activation, seeds, lanes)
        self.monitor(histogram=False)
        self._members = members
        connections = sparse.arrange(matrix, self.dtype, 2 * lanes, np.resize(scales, lanes))
        self.wiring = Wiring(sparse.recurrence(lanes, 2, True), connections)

    def run_all(self, inputs: Array, heartbeat: Callable[[], None]) -> list[Run | None]:
        """A member whose states are not finite gets None."""
        state, heard = self.rest(), np.ascontiguousarray(inputs[:, :, None], self.dtype)
        padded = aligned_empty(len(self._members), len(inputs), self.padded, dtype=self.dtype)
        self.advance_lanes(state, heard, padded, heartbeat)
        states = padded[:, :, : self.size]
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
