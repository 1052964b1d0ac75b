from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeAlias

from pydantic import Field

from ..errors import Problem
from ..files import File, Files, Reader
from ..reading.origin import Origin
from ..settings import Component, Seed, Whole
from .blocks import Effects
from .replicate import Replicate
from .split import Split

Value: TypeAlias = float | int | str | None

MAX_STEPS = 10**8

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
    blocks: Effects | None = None  # for data from a file: the luck of the test period


class Task(Component):
    has_readout: ClassVar[bool] = True
    tunable: ClassVar[frozenset[str]] = frozenset()
    """The settings that do not change what is scored."""

    def metrics(self) -> tuple[str, ...]:
        """The values that get a table, the main one first."""
        raise NotImplementedError

    def tuning_metric(self) -> str:
        """The value by which a search ranks its trials, unless the campaign names another."""
        return self.metrics()[0]

    def split(self, files: Files) -> Split:
        raise NotImplementedError

    def evaluate(self, replicate: Replicate) -> Outcome:
        raise NotImplementedError

    def channels(self, files: Files) -> int:
        """The number of inputs at each step."""
        return 1

    def scored(self, files: Files) -> Any:
        """A value for JSON that is equal for tasks that score the same targets, seed by seed."""
        return self.model_dump(mode="json", exclude=set(self.tunable))

    def settled(self, files: Files) -> Self:
        """This task, with a value for each default that depends on its files."""
        return self

    def aligned_with(self, others: Sequence[tuple["Task", Files]]) -> Self:
        """This task, kept to the rows that the other arms' tasks have too."""
        return self

    def memory_bytes(self, units: int, files: Files) -> int:
        return 200 * sum(self.split(files))

    def sources(self, read: Reader) -> list[File]:
        """The user's data files. Raises if they cannot serve this task."""
        return []

    def remarks(self, files: Files) -> list[str]:
        """What was read, and what was done about its flaws."""
        return []

    def origin(self, files: Files) -> Origin | None:
        """The file and the rows that the inputs are read from, for a `recorded` reservoir.

        Raises `SettingsError` if the task does something that a recording cannot follow.
        """
        return None

    def has_fixed_data(self) -> bool:
        """Whether the data comes from a file, and so has the same test rows for all seeds."""
        return False

    def replicates_differ(self) -> bool:
        """Whether the data is drawn from the replicate's seed."""
        return False


class Seeded(Task):
    """A task whose data is drawn at random."""

    seed: DataSeed = None

    def replicates_differ(self) -> bool:
        return self.seed is None

    def _seed(self, replicate_seed: int) -> int:
        return replicate_seed if self.seed is None else self.seed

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
        return 200 * (self.warmup + max(self.samples, sum(self.split(files))))

    def _describe_rows(self) -> str:
        split = self.split({})
        return f"{self.warmup} warm-up steps, {split.train} training and {split.test} test rows"
