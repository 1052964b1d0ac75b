"""What every readout is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from ..errors import Problem
from ..files import File, Files, Reader
from ..numerics.arrays import Array
from ..settings import Component

FITTING_SHARE = 0.8
"""To choose a setting, this share of the training rows is fitted and the rest validates."""


class States(Protocol):
    """A reservoir's states, handed out in order."""

    size: int

    def take(self, count: int) -> Array: ...
    def chunks(self, count: int) -> Iterator[Array]: ...
    def rewind(self) -> None: ...

    def memo(self) -> dict[Any, Any] | None:
        """A place to keep work for other readouts, if any are to be given the same states."""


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
    free_run_error: Callable[[Fitted], float] | None = None  # on the validation rows

    def fitting_and_validation(self) -> tuple[Array, Array]:
        """Two masks. The last fifth validates; that of each class, if classes are bunched."""
        validation = _last_fifth(self.usable)
        if self.classify:
            shares = self.targets[validation].mean(axis=0)
            if (2 * shares < self.targets[self.usable].mean(axis=0)).any():
                by_class = [_last_fifth(self.usable & (rows > 0)) for rows in self.targets.T]
                validation = np.any(by_class, axis=0) if np.any(by_class) else validation
        return self.usable & ~validation, validation


def _last_fifth(rows: Array) -> Array:
    mask: Array = rows & (np.cumsum(rows) > max(1, int(np.count_nonzero(rows) * FITTING_SHARE)))
    return mask


class Fit(NamedTuple):
    """A trained readout, and what it reports of its training."""

    readout: Fitted
    values: dict[str, float]
    traces: dict[str, Any]
    tolerance: float = 0.0  # how far another BLAS library could move the scores


class Readout(Component):
    is_linear: ClassVar[bool] = False  # whether `fit` gives a `Linear`

    @property
    def ages(self) -> int:
        """How many states it sees in one row: x[t], x[t−1], … side by side, newest first."""
        return 1

    @property
    def sees_inputs(self) -> bool:
        """Whether the inputs follow the states in a row."""
        return False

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

    def sources(self, read: Reader) -> list[File]:
        """The user's files that this readout is made of. Nothing in them is run."""
        return []

    def memory_bytes(self, units: int, rows: int) -> int:
        raise NotImplementedError

    def unfit_for(self, units: int) -> Iterator[Problem]:
        """Why it cannot read a reservoir with this many units."""
        return iter(())

    def replicates_differ(self) -> bool:
        """Whether the readout draws anything from the replicate's seed."""
        return False
