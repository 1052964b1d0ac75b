from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from ..errors import Problem
from ..numerics.arrays import Array, Float32
from ..settings import Component


class States(Protocol):
    """A reservoir's states, each handed out once and in order."""

    size: int

    def take(self, count: int) -> Float32: ...
    def chunks(self, count: int) -> Iterator[Float32]: ...
    def skip(self, count: int) -> None: ...


class Lesson(NamedTuple):
    """What to learn from the next len(targets) states."""

    targets: Array  # (rows, outputs); one-hot for classes
    usable: Array  # False for rows whose target is unknown
    classify: bool


class Trained(NamedTuple):
    predict: Callable[[Float32], Array]
    values: dict[str, float]
    traces: dict[str, Any]


class Readout(Component):
    def fit(
        self, states: States, lesson: Lesson, seed: int, progress: Callable[[float], None]
    ) -> Trained:
        raise NotImplementedError

    def memory_bytes(self, units: int, rows: int) -> int:
        raise NotImplementedError

    def unfit_for(self, units: int) -> Iterator[Problem]:
        return iter(())

    def replicates_differ(self) -> bool:
        """Whether the readout draws anything from the replicate's seed."""
        return False
