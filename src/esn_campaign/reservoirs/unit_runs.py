"""Many runs of one reservoir made of units, in groups that fill a vector each."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..numerics.arrays import Array, Float64, aligned_empty, aligned_zeros
from ..numerics.tiles import GROUP
from .base import Dynamics, Feedback
from .kernels.closed_loop import Loop, loop_closer

if TYPE_CHECKING:
    from .unit_dynamics import State, UnitDynamics


class UnitRuns(Dynamics):
    def __init__(self, groups: list["UnitDynamics"]) -> None:
        self._groups, self.size = groups, groups[0].size
        settings = groups[0].settings
        self.closes_loops = "Win" in groups[0].weights and not (
            settings.noise_before or settings.noise_after
        )

    def rest(self) -> list["State"]:
        return [group.rest() for group in self._groups]

    def advance(self, state: list["State"], inputs: Array) -> Array:
        first, (steps, runs, _) = self._groups[0], inputs.shape
        states = aligned_empty(runs, steps, first.padded, dtype=first.dtype)
        for group, own, share in self._shares(state):
            group.advance_lanes(own, group.in_lanes(inputs[:, share]), states[share])
        return states[:, :, : self.size].transpose(1, 0, 2)

    def close_loop(
        self,
        state: list["State"],
        weights: Float64,
        intercept: Float64,
        feedback: Feedback,
        inputs: Float64,
    ) -> Float64:
        first, (rows, _, channels) = self._groups[0], inputs.shape
        loop = Loop(
            first.laid_out(weights[: self.size].T[:, :, None], float),
            weights[self.size :].T.copy(),
            intercept,
            *first.input_weights,
            first.offsets,
            aligned_zeros(GROUP * first.lanes, dtype=float),
            aligned_zeros(1, channels, first.lanes, dtype=first.dtype),
            aligned_zeros(first.padded * first.lanes, dtype=first.dtype),
        )
        close = loop_closer(first.wiring.recurrence)
        outputs = np.empty((rows - 1, inputs.shape[1], len(intercept)))
        in_lanes = np.empty((rows - 1, len(intercept), first.lanes))
        for group, own, runs in self._shares(state):
            fed = group.in_lanes(inputs[:, runs], float)
            changing = (own.history, own.registers, own.steps)
            close(first.wiring.weights, first.units, *changing, loop, feedback, fed, in_lanes)
            own.steps += len(outputs)
            outputs[:, runs] = in_lanes.transpose(0, 2, 1)[:, : len(group.seeds)]
            inputs[:, runs] = fed.transpose(0, 2, 1)[:, : len(group.seeds)]
        return outputs

    def _shares(self, state: list["State"]) -> Iterator[tuple["UnitDynamics", "State", slice]]:
        for at, (group, own) in enumerate(zip(self._groups, state, strict=True)):
            yield group, own, slice(at * group.lanes, (at + 1) * group.lanes)
