from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, NamedTuple, TypeAlias

from pydantic import Field

from ..errors import Problem
from ..files import File, Files, Reader
from ..numerics.arrays import Array
from ..readouts.base import Readout, States
from ..settings import Component, Seed, Whole

Value: TypeAlias = float | int | str | None

MAX_STEPS = 10**8
VALIDATION_SHARE = 0.8
"""While tuning, this share of the training rows trains and the rest stand in for the test rows."""
_LEAST_TRAIN, _LEAST_TEST = 5, 2

Warmup: TypeAlias = Annotated[
    Whole, Field(ge=0, le=MAX_STEPS, description="First steps, whose states are dropped.")
]
Samples: TypeAlias = Annotated[
    Whole, Field(ge=1, le=MAX_STEPS, description="Steps after the warm-up.")
]
TrainFraction: TypeAlias = Annotated[
    float, Field(gt=0, lt=1, description="The first share of the rows trains; the rest test.")
]
DataSeed: TypeAlias = Annotated[Seed | None, Field(description="Pins the data for all replicates.")]


class Outcome(NamedTuple):
    values: dict[str, Value]
    traces: dict[str, Any]  # what figures plot
    tolerance: float = 0.0  # how far another BLAS library could move the scores


class Rig(NamedTuple):
    """What a task is run on."""

    drive: Callable[[Array], States]
    readout: Readout | None
    data_seed: int
    readout_seed: int
    files: Files
    validation: bool  # score on the end of the training rows, and never look at the test rows
    progress: Callable[[float], None]


class Split(NamedTuple):
    """Row counts, in time order."""

    train: int
    gap: int
    test: int

    @classmethod
    def of(cls, rows: int, train_fraction: float, gap: int = 0) -> "Split":
        train = int(rows * train_fraction)
        return cls(train, gap, rows - train - gap)

    def within_training(self) -> "Split":
        return Split.of(self.train, VALIDATION_SHARE, self.gap)

    def shortfall(self, key: str, remedy: str) -> Iterator[Problem]:
        if self.train < _LEAST_TRAIN or self.test < _LEAST_TEST:
            yield Problem(
                (key,),
                f"Too few rows: this leaves {max(self.train, 0)} training rows and "
                f"{max(self.test, 0)} test rows, where at least {_LEAST_TRAIN} and "
                f"{_LEAST_TEST} are needed. {remedy}",
            )


class Task(Component):
    has_readout: ClassVar[bool] = True

    def metrics(self) -> tuple[str, ...]:
        """The values that get a table, the main one first."""
        raise NotImplementedError

    def split(self, files: Files) -> Split:
        raise NotImplementedError

    def evaluate(self, rig: Rig) -> Outcome:
        raise NotImplementedError

    def memory_bytes(self, units: int, files: Files) -> int:
        return 200 * sum(self.split(files))

    def sources(self, read: Reader) -> list[File]:
        """The user's data files. Raises if they cannot serve this task."""
        return []

    def remarks(self, files: Files) -> list[str]:
        """What was read, and what was done about its flaws."""
        return []

    def replicates_differ(self) -> bool:
        """Whether the data is drawn from the replicate's seed."""
        return False


class Drawn(Task):
    """A task whose data is drawn at random."""

    seed: DataSeed = None

    def replicates_differ(self) -> bool:
        return self.seed is None

    def _seed(self, rig: Rig) -> int:
        return rig.data_seed if self.seed is None else self.seed

    def _describe_seed(self) -> str:
        return "drawn afresh for each seed" if self.seed is None else f"data seed {self.seed}"


class Sampled(Task):
    """A task that generates `samples` rows after a warm-up, and splits them in time order."""

    warmup: Warmup = 300
    samples: Samples = 8000
    train_fraction: TrainFraction = 0.8

    def split(self, files: Files) -> Split:
        return Split.of(self.samples, self.train_fraction)

    def conflicts(self) -> Iterator[Problem]:
        return self.split({}).shortfall("samples", "Raise `samples` or change `train_fraction`.")

    def memory_bytes(self, units: int, files: Files) -> int:
        return 200 * (self.warmup + self.samples)

    def _describe_rows(self) -> str:
        split = self.split({})
        return f"{self.warmup} warm-up steps, {split.train} training and {split.test} test rows"
