"""What every readout is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

from ..errors import Problem
from ..files import Files
from ..numerics.arrays import Array
from ..settings import Component


class States(Protocol):
    """A reservoir's states, handed out in order."""

    size: int

    def take(self, count: int) -> Array: ...
    def chunks(self, count: int) -> Iterator[Array]: ...
    def rewind(self) -> None: ...


class Fitted:
    """A trained readout. Its `arrays` are all that a saved model needs of it."""

    def predict(self, states: Array) -> Array:
        """A row of outputs for each row of states, whichever rows come with it."""
        raise NotImplementedError

    def arrays(self) -> dict[str, Array]:
        """In a layout that does not depend on the CPU."""
        raise NotImplementedError


class TrainingSet(NamedTuple):
    """What to learn from the next len(targets) states."""

    targets: Array  # (rows, outputs); one-hot for classes
    usable: Array  # False for rows whose target is unknown
    classify: bool


class Fit(NamedTuple):
    """A trained readout, and what it reports of its training."""

    readout: Fitted
    values: dict[str, float]
    traces: dict[str, Any]
    tolerance: float = 0.0  # how far another BLAS library could move the scores


class Readout(Component):
    @property
    def ages(self) -> int:
        """How many states it sees in one row: x[t], x[t−1], … side by side, newest first."""
        return 1

    def fit(
        self,
        states: States,
        training: TrainingSet,
        seed: int,
        files: Files,
        progress: Callable[[float], None],
    ) -> Fit:
        raise NotImplementedError

    def restore(self, arrays: Mapping[str, Array], seed: int, files: Files) -> Fitted:
        """The trained readout whose `arrays` these are."""
        raise NotImplementedError

    def memory_bytes(self, units: int, rows: int) -> int:
        raise NotImplementedError

    def unfit_for(self, units: int) -> Iterator[Problem]:
        """Why it cannot read a reservoir with this many units."""
        return iter(())

    def replicates_differ(self) -> bool:
        """Whether the readout draws anything from the replicate's seed."""
        return False
