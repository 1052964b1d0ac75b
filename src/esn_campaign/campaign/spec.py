"""The parts of a campaign file that are about the comparison, not the model."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field

from ..errors import Problem
from ..settings import FOLDED, Seed, Settings, Whole
from . import limits

DESCRIPTIONS = {
    "title": "Shown above the tables.",
    "task": "What the reservoir is tested on.",
    "tasks": "In place of `task`: several tasks by name, or `standard`, with one verdict on all.",
    "reservoir": "The reservoir of every arm, unless an arm overrides it.",
    "readout": "Unless given: `hcnn` if every arm is a hypercube, else `ridge`.",
    "seeds": "One replicate each: a list, or {start, count}.",
    "sweep": "Values for any settings, by dotted path. Several make a grid.",
    "arms": "What is compared. Each overrides any part of task, reservoir or readout.",
    "baseline": "The arm that the others are compared with; the first, unless given.",
    "margin": "For each metric, the largest difference that counts as equivalent; or `5%`.",
    "tune": "Ranges to search, with the same budget for each arm; `true` for the usual ones.",
    "histogram": "Record where the pre-activations lie, and the activation's mean slope there.",
    "expect": "Published figures or bounds, for `check`.",
    "record_tolerance": "For each metric, how far a cell may differ from its record.",
}

_Positive = Annotated[float, Field(gt=0)]


class Options(Settings):
    title: str | None = Field(None, max_length=10 * limits.NAME_LENGTH)
    baseline: str | None = None
    margin: dict[str, _Positive] = Field(default_factory=dict)
    record_tolerance: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    histogram: bool = False


class SeedRange(Settings):
    start: Seed = 1
    count: Whole = Field(ge=1, le=limits.CELLS)


class SeedList(Settings):
    seeds: list[Seed] = Field(min_length=1)


class Range(Settings):
    """Where one setting is searched. Exactly one of the four is given."""

    linear: tuple[float, float] | None = None
    log: tuple[_Positive, _Positive] | None = None
    integer: tuple[Whole, Whole] | None = None
    choice: list[Any] | None = Field(None, min_length=2)

    @property
    def ends(self) -> tuple[float, float] | None:
        return self.linear or self.log or self.integer

    @property
    def extremes(self) -> list[Any]:
        """Both ends, or every choice."""
        return list(self.ends or self.choice or ())

    def covers(self, value: Any) -> bool:
        if self.ends:
            return isinstance(value, int | float) and self.ends[0] <= value <= self.ends[1]
        return value in (self.choice or ())

    def conflicts(self) -> Iterator[Problem]:
        if len(self.model_dump(exclude_none=True)) != 1:
            yield Problem(
                (), "Give one of `linear`, `log`, `integer` or `choice`: {log: [0.01, 1]}."
            )
        elif self.ends and self.ends[0] >= self.ends[1]:
            yield Problem((), "The range is empty. Write it as [low, high].")


class Tune(Settings):
    budget: Whole = Field(
        24, ge=1, le=10_000, description="The trials of each search; 96 with the usual ranges."
    )
    metric: Annotated[str, FOLDED] | None = Field(None, description="Else the task's main one.")
    seeds: Any = Field(
        None, description="The seeds of a search that serves all reported ones; two by default."
    )
    per_seed: bool | None = Field(
        None,
        description="Tune each seed by itself, so that intervals cover the luck of the search. "
        "It is on, except with `seeds`, or with `ranges` for a single `task`.",
    )
    ranges: dict[str, Any] | None = Field(
        None, min_length=1, description="A range for each dotted path; else the usual ones."
    )


class Expectation(Settings):
    """A published figure with its tolerance, or bounds, for every row and arm that match."""

    metric: Annotated[str, FOLDED] | None = None  # in a suite, each task's main one unless given
    of: Annotated[Literal["mean", "geometric_mean", "std", "delta", "ratio", "cell"], FOLDED] = (
        "mean"
    )
    arm: str | None = None
    at: dict[str, str] | Literal["mean", "overall"] = Field(default_factory=dict)
    seed: Seed | None = None
    value: Decimal | None = None  # a Decimal keeps the digits as they were published
    values: dict[str, Decimal] | None = None
    reference: Decimal | None = None  # shown beside bounds, and not compared
    windows: list[Whole] | None = None
    tolerance: float | None = Field(None, ge=0)
    min: float | None = None
    max: float | None = None
    note: str | None = None

    def conflicts(self) -> Iterator[Problem]:
        figure = self.value is not None or self.values is not None
        bounded = self.min is not None or self.max is not None
        if (self.metric == "flagged_windows") != (self.windows is not None):
            yield Problem((), "`metric: flagged_windows` and `windows` go together. Give both.")
        elif self.value is not None and self.values is not None:
            yield Problem(("values",), "Give `value` or `values`, not both.")
        elif self.tolerance is not None and not figure:
            yield Problem(("tolerance",), "A tolerance needs a figure. Add `value` or `values`.")
        elif figure and self.tolerance is None:
            yield Problem((), "Without a `tolerance` this figure could never fail. Add one.")
        elif self.windows is None and not figure and not bounded:
            yield Problem((), "This could never fail. Add `value` and `tolerance`, `min` or `max`.")
        if self.seed is not None and self.of != "cell":
            yield Problem(("seed",), "A seed picks single cells. Add `of: cell`.")
