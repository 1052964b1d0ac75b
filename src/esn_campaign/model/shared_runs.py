"""The runs of a batch of cells, which are computed once or side by side, and then replayed.

Sharing never changes a result. A run is replayed only for the very inputs that it had, and
whatever cannot be shared is left to the cell itself.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import CellError
from ..files import Files
from ..numerics.arrays import Array
from ..reservoirs.base import MOST_LANES, Dynamics, Reservoir, Run
from .stream import StateStream

KEPT_BYTES = 2**29
"""The most that the states of one batch may take up."""


@dataclass(eq=False)
class _Member:
    """One of the batch's distinct reservoirs."""

    reservoir: Reservoir
    dynamics: Dynamics | None = None
    runs: list[tuple[Array, Run | None]] = field(default_factory=list)  # each after its inputs


class SharedRuns:
    """The cells have one seed, and reservoirs that differ at most in their `lane_settings`."""

    def __init__(self, reservoirs: Sequence[Reservoir], seed: int, channels: int, files: Files):
        """There is a reservoir for each cell, in the order in which the cells are computed."""
        self._seed, self._channels, self._files = seed, channels, files
        members: dict[str, _Member] = {}
        self._waiting = [members.setdefault(repr(r), _Member(r)) for r in reservoirs]
        self._memo: tuple[Run, dict[Any, Any]] | None = None
        self.latest: dict[str, tuple[object, Any]] = {}  # for `Replicate.once`

    def dynamics(self) -> Dynamics:
        """The reservoir of the current cell."""
        return self._built(self._waiting[0])

    def next_cell(self) -> None:
        finished = self._waiting.pop(0)
        if finished not in self._waiting:
            self._memo = None

    def run(self, inputs: Array, heartbeat: Callable[[], None]) -> Run | None:
        """The current cell's run, unless sharing it gains nothing or it fails."""
        member = self._waiting[0]
        for earlier, run in member.runs:
            if earlier.dtype == inputs.dtype and np.array_equal(earlier, inputs):
                return run
        members = list(dict.fromkeys(self._waiting))  # the current one comes first
        kept = sum(run.states.nbytes for each in members for _, run in each.runs if run)
        room = (KEPT_BYTES - kept) // (8 * len(inputs) * self.dynamics().size)
        group = members[: min(room, MOST_LANES)]
        runs: list[Run | None] = [None]
        if len(group) > 1:
            runs = member.reservoir.run_in_lanes([*map(self._built, group)], inputs, heartbeat)
        elif group and self._is_needed_again():
            with suppress(CellError):
                runs = [_whole_run(self.dynamics(), inputs, heartbeat)]
        for each, run in zip(group, runs, strict=False):
            each.runs.append((inputs, run))
        return runs[0]

    def memo(self, run: Run) -> dict[Any, Any] | None:
        """A place for what readouts work out from a run, if more than one cell is to read it."""
        if not (self._memo and self._memo[0] is run):
            self._memo = (run, {}) if self._is_needed_again() else None
        return self._memo[1] if self._memo else None

    def _is_needed_again(self) -> bool:
        """Whether a later cell has the current cell's reservoir."""
        return self._waiting[0] in self._waiting[1:]

    def _built(self, member: _Member) -> Dynamics:
        if member.dynamics is None:
            member.dynamics = member.reservoir.build(self._seed, self._channels, self._files)
            member.dynamics.monitor(histogram=False)
        return member.dynamics


def _whole_run(dynamics: Dynamics, inputs: Array, heartbeat: Callable[[], None]) -> Run:
    states = StateStream(dynamics, inputs, heartbeat=heartbeat).take(len(inputs))
    return Run(states, dynamics.diagnostics(dynamics.state))


class Replay(Dynamics):
    """Stands in for `dynamics` on the inputs of one of its runs. Its state is the step it is at."""

    def __init__(self, dynamics: Dynamics, inputs: Array, run: Run) -> None:
        self._dynamics, self._inputs, self._run = dynamics, inputs, run
        self.size, self.input_columns = dynamics.size, dynamics.input_columns

    def rest(self) -> list[int]:
        return [0]

    def advance(self, state: list[int], inputs: Array) -> Array:
        state[0] += len(inputs)
        return self._run.states[state[0] - len(inputs) : state[0]]

    def diagnostics(self, state: list[int]) -> tuple[dict[str, Any], dict[str, Any]]:
        if state[0] == len(self._inputs):
            return self._run.diagnostics
        return _whole_run(self._dynamics, self._inputs[: state[0]], lambda: None).diagnostics
