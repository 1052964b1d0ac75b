"""The settings of the task `series`."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from ...errors import Problem
from ...reading.table_file import Name, Names, TableFile
from ...settings import FOLDED, Whole
from ..base import MAX_STEPS, TrainFraction
from ..free_run import CanRunFree

_EXCLUSIVE = [
    ("label", "target", "Give `label` to classify or `target` to predict, not both."),
    ("free_run", "label", "Classes cannot be fed back. Remove this, or `label`."),
    ("folds", "free_run", "A free run has its own starts in the test rows. Remove this."),
]


class SeriesSettings(TableFile, CanRunFree):
    kind: Literal["series"] = "series"
    test: str | None = Field(None, description="A file to test on; all of `path` then trains.")
    target: Names = Field((), description="Columns to predict, by name, number or pattern.")
    inputs: Names = Field((), description="Columns that drive the reservoir; else the targets.")
    label: Name | None = Field(None, description="A column of classes, in place of `target`.")
    sequence: Name | None = Field(None, description="A column that tells several series apart.")
    pooling: Annotated[Literal["mean", "last"], FOLDED] | None = Field(
        None, description="Which state stands for a whole sequence: `mean`, the default, or `last`."
    )
    horizon: Whole | None = Field(
        None, ge=0, le=MAX_STEPS, description="Rows ahead; 1 if a target is an input, else 0."
    )
    warmup: Whole | None = Field(
        None, ge=0, le=MAX_STEPS, description="Rows whose states are dropped; a fifth, up to 100."
    )
    train_fraction: TrainFraction = 0.8
    folds: Whole | None = Field(
        None, ge=1, le=1000, description="Cut the test rows into folds, each trained on its past."
    )
    changes: bool | None = Field(
        None, description="Model changes in place of levels; by default, if the target drifts."
    )
    season: float | None = Field(
        None, ge=2, le=MAX_STEPS, description="Rows in a season, for a baseline; else from dates."
    )
    fill: Annotated[Literal["previous"], FOLDED] | None = Field(
        None, description="`previous` fills a gap with the last value before it."
    )
    match_case: bool | None = Field(None, description="Whether `A` and `a` are different classes.")
    samples_per_input: Whole | None = Field(
        None, ge=1, le=MAX_STEPS, description="Rows that make one step; the last of them is read."
    )

    tunable: ClassVar[frozenset[str]] = frozenset({"pooling", "changes"})

    def conflicts(self) -> Iterator[Problem]:
        yield from super().conflicts()
        for name, other, message in _EXCLUSIVE:
            if getattr(self, name) and getattr(self, other):
                yield Problem((name,), message)
        if self.test and self.train_fraction != type(self).model_fields["train_fraction"].default:
            yield Problem(("train_fraction",), "With `test`, all of `path` trains. Remove this.")
