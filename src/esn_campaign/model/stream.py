"""A reservoir driven by one input series, handing out its states in order."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..numerics.arrays import Array, aligned_empty
from ..reservoirs.base import Dynamics

CHUNK_VALUES = 2**22


class StateStream:
    def __init__(
        self,
        dynamics: Dynamics,
        inputs: Array,
        warmup: int = 0,
        heartbeat: Callable[[], None] = lambda: None,
        memo: dict[Any, Any] | None = None,
    ) -> None:
        """It starts from rest and skips the warm-up. `heartbeat` is called before each chunk."""
        self.size, self.position = dynamics.size, 0
        self._dynamics, self._inputs = dynamics, inputs.reshape(len(inputs), -1)
        self._warmup, self._heartbeat, self._memo = warmup, heartbeat, memo
        self.rewind()

    def rewind(self) -> None:
        """Go back to the end of the warm-up."""
        self._dynamics.reset()
        self.position = 0
        self.skip(self._warmup)

    def memo(self) -> dict[Any, Any] | None:
        """The part of the memo that is about the rows from here on."""
        return None if self._memo is None else self._memo.setdefault((self.position, self.size), {})

    def chunks(self, count: int) -> Iterator[Array]:
        """The states after each of the next `count` inputs, in pieces of bounded size."""
        stop, rows = self.position + count, max(CHUNK_VALUES // self.size, min(self.size, 2048))
        if stop > len(self._inputs):
            raise ValueError("more states were asked for than there are inputs")
        for first in range(self.position, stop, rows):
            self._heartbeat()
            self.position = min(first + rows, stop)
            yield self._dynamics.run(self._inputs[first : self.position])

    def take(self, count: int) -> Array:
        """The next `count` states in one array."""
        states, first = np.empty((0, self.size)), self.position
        for chunk in self.chunks(count):
            if len(chunk) == count:
                return chunk
            if not len(states):
                states = aligned_empty(count, self.size, dtype=chunk.dtype)
            states[self.position - first - len(chunk) : self.position - first] = chunk
        return states

    def skip(self, count: int) -> None:
        for _ in self.chunks(count):
            pass
