"""A reservoir driven by many sequences, each from rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array
from ..reservoirs.base import Dynamics
from .stream import CHUNK_VALUES, StateStream

_RUNS = 64  # sequences that are driven side by side
_BURST_VALUES = 2**20


def first_steps(lengths: Array) -> Array:
    """Where each sequence begins, if they lie end to end."""
    firsts: Array = np.cumsum(lengths) - lengths
    return firsts


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sequences whose steps lie end to end in one array, and the rows that they give a readout.

    With pooling, each gives one row. Without, each step that is past the warm-up and has a target
    `horizon` steps on gives one.
    """

    lengths: Array
    warmup: int = 0
    horizon: int = 0
    pooling: str | None = None  # "mean" or "last"

    @cached_property
    def first_steps(self) -> Array:
        return first_steps(self.lengths)

    @cached_property
    def row_edges(self) -> Array:
        """Each sequence's first row, and then the number of all rows."""
        if self.pooling:
            return np.arange(len(self.lengths) + 1)
        return np.append(0, np.cumsum(self.lengths - self.warmup - self.horizon))

    @cached_property
    def owners(self) -> Array:
        """Each row's sequence."""
        return np.repeat(np.arange(len(self.lengths)), np.diff(self.row_edges))

    @cached_property
    def steps(self) -> Array:
        """The last step that each row has seen."""
        shifts = self.first_steps - self.row_edges[:-1]
        shifts += self.lengths - 1 if self.pooling else self.warmup
        steps: Array = np.arange(len(self.owners)) + shifts[self.owners]
        return steps


class SequenceStream(StateStream):
    """The rows of `sequences`, in order."""

    def __init__(
        self,
        dynamics: Dynamics,
        inputs: Array,
        sequences: Sequences,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        self._sequences = sequences
        self._side_by_side: dict[int, Dynamics] = {}
        super().__init__(dynamics, inputs, heartbeat=heartbeat)

    def rewind(self) -> None:
        self.position = 0

    def skip(self, count: int) -> None:
        self.position += count

    def chunks(self, count: int) -> Iterator[Array]:
        edges, stop = self._sequences.row_edges, self.position + count
        while self.position < stop:
            first, start = int(self._sequences.owners[self.position]), self.position
            room = min(stop, edges[first] + 2 * CHUNK_VALUES // self.size)
            end = int(np.searchsorted(edges, room, side="right")) - 1
            if self._sequences.pooling or end > first + 1:
                pieces = iter([self._rows_of(np.arange(first, end))[start - edges[first] :]])
            else:  # a long sequence is not held whole
                pieces = self._part_of(first, start, min(stop, int(edges[first + 1])))
            for piece in pieces:
                self.position += len(piece)
                yield piece

    def _part_of(self, sequence: int, start: int, stop: int) -> Iterator[Array]:
        first = self._sequences.first_steps[sequence]
        skipped = int(self._sequences.steps[start] - first)
        alone = StateStream(self._dynamics, self._inputs[first:], skipped, self._heartbeat)
        return alone.chunks(stop - start)

    def _rows_of(self, group: Array) -> Array:
        """All rows of some consecutive sequences."""
        sequences, edges = self._sequences, self._sequences.row_edges
        rows, dtype = np.zeros((edges[group[-1] + 1] - edges[group[0]], self.size)), np.dtype(float)
        for batch, steps, states in self._bursts(group):
            lengths, dtype = sequences.lengths[batch], states.dtype
            first_rows, used = edges[batch] - edges[group[0]], steps - sequences.warmup
            wanted = (used >= 0) & (steps < lengths - sequences.horizon)
            if sequences.pooling == "last":
                wanted &= steps == lengths - 1
                rows[first_rows[wanted.nonzero()[1]]] = states[wanted]
            elif sequences.pooling:
                where = True if wanted.all() else wanted[:, :, None]
                rows[first_rows] += states.sum(axis=0, dtype=float, where=where)
            else:
                rows[(first_rows + used)[wanted]] = states[wanted]
        if sequences.pooling == "mean":
            rows /= (sequences.lengths[group] - sequences.warmup)[:, None]
        return rows.astype(dtype)

    def _bursts(self, group: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Some sequences, a column of steps, and the states there as [step, sequence, unit]."""
        lengths = self._sequences.lengths - self._sequences.horizon  # the last steps give no row
        firsts = self._sequences.first_steps
        waiting = group[np.argsort(-lengths[group], kind="stable")]
        while len(waiting):
            # All run as long as the longest, so much shorter ones wait for the next batch.
            longest = int(lengths[waiting[0]])
            runs = int(np.count_nonzero(2 * lengths[waiting[:_RUNS]] >= longest))
            batch, waiting = waiting[:runs], waiting[runs:]
            if runs not in self._side_by_side:
                self._side_by_side[runs] = self._dynamics.side_by_side(runs)
            dynamics = self._side_by_side[runs]
            state, burst = dynamics.rest(), max(1, _BURST_VALUES // (runs * self.size))
            for start in range(0, longest, burst):
                self._heartbeat()
                steps = np.arange(start, min(start + burst, longest))[:, None]
                inputs = self._inputs[firsts[batch] + np.minimum(steps, lengths[batch] - 1)]
                yield batch, steps, dynamics.advance(state, inputs)
