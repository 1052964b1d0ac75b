"""Turn the steps of a task's files into training and test rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...files import File
from ...model.changes import Changes
from ...model.sequences import Sequences
from ...numerics.arrays import Array, Float64
from .. import baselines, seasons
from ..dataset import Dataset
from ..split import Split
from . import trends
from .settings import SeriesSettings

if TYPE_CHECKING:
    from .columns import Columns
    from .sequences import Grouped

_WARMUP = 100


def read_shape(file: File, test: File | None, task: SeriesSettings) -> "Shape":
    from .columns import Request, read_columns
    from .grouping import stacked_in
    from .sequences import read_grouped

    layout, request = task.layout(), Request(*(getattr(task, name) for name in Request._fields))
    if not (test or task.sequence or stacked_in(file, layout, request)):
        return Shape(task, file.parsed(read_columns, layout, request))
    grouped = file.parsed(read_grouped, test, layout, request, task.sequence, task.train_fraction)
    return Shape(task, grouped.columns, grouped)


@dataclass(frozen=True, eq=False)
class Shape:
    """A task's settings, applied to its data. All cells of the task share one."""

    task: SeriesSettings
    columns: "Columns"
    grouped: "Grouped | None" = None

    @property
    def pooling(self) -> str | None:
        return (self.task.pooling or "mean") if self.grouped and self.grouped.pooled else None

    @property
    def horizon(self) -> int:
        return int(self.columns.target_is_input) if self.task.horizon is None else self.task.horizon

    @cached_property
    def warmup(self) -> int:
        if self.task.warmup is not None or self.pooling:
            return self.task.warmup or 0
        shortest = self.grouped.lengths.min() if self.grouped else len(self.columns.inputs)
        return min(_WARMUP, int(shortest) // 5)

    @cached_property
    def sequences(self) -> Sequences | None:
        if not self.grouped:
            return None
        return Sequences(self.grouped.lengths, self.warmup, self.horizon, self.pooling)

    @cached_property
    def split(self) -> Split:
        if self.grouped and self.sequences:
            train, rows = self.sequences.row_edges[[self.grouped.training, -1]].tolist()
            return Split(train, 0, rows - train)
        rows = len(self.columns.inputs) - self.warmup - self.horizon
        return Split.of(rows, self.task.train_fraction, self.horizon)

    def between_sequences(self, split: Split) -> Split:
        """Return the nearest split that cuts no sequence, unless there is only one to cut."""
        assert self.sequences
        edges, rows = self.sequences.row_edges, sum(split)
        if not len(edges := edges[(edges > 0) & (edges < rows)]):
            return Split(split.train, self.horizon, rows - split.train - self.horizon)
        train = int(edges[np.abs(edges - split.train).argmin()])
        return Split(train, 0, rows - train)

    @cached_property
    def training_steps(self) -> list[slice]:
        """The steps of each training sequence, with its warm-up."""
        if not (self.grouped and self.sequences):
            return [slice(0, self.warmup + self.split.train)]
        spans = zip(self.sequences.first_steps.tolist(), self.grouped.lengths.tolist(), strict=True)
        return [slice(first, first + length) for first, length in spans][: self.grouped.training]

    @property
    def is_forecast(self) -> bool:
        return self.horizon > 0 and not self.columns.classes

    @property
    def can_change(self) -> bool:
        """Whether changes can be modelled. A change starts from the target, so that is an input."""
        return self.is_forecast and self.columns.target_is_input

    @cached_property
    def drifts(self) -> bool:
        return self.can_change and trends.a_target_drifts(self.columns, self.training_steps)

    @cached_property
    def changes(self) -> Changes | None:
        wanted = self.drifts if self.task.changes is None else self.task.changes
        return trends.changes_for(self.columns, self.training_steps) if wanted else None

    @cached_property
    def seasons(self) -> list[seasons.Season]:
        if self.task.season:
            positions = np.arange(len(self.columns.inputs))
            if self.sequences:
                positions -= np.repeat(self.sequences.first_steps, self.sequences.lengths)
            return [seasons.counted(self.task.season, positions)]
        dates = self.columns.dates
        return [] if dates is None else seasons.from_dates(dates, self.training_steps[-1].stop)

    def index(self, rows: Array) -> dict[str, Array]:
        """Say where the targets of these rows are: their `sequence`, `row` from 1 and `date`."""
        steps, index = self.unscaled.steps_of(rows) + self.horizon, {}
        if self.grouped and self.sequences:
            index["sequence"] = self.grouped.names[self.sequences.owners[rows]]
        if self.pooling:
            return index
        places = self.grouped.places[steps] if self.grouped else self.columns.table_rows(steps)
        index["row"] = places + 1
        return index if self.columns.dates is None else index | {"date": self.columns.dates[steps]}

    @cached_property
    def unscaled(self) -> Dataset:
        columns = self.columns
        at: Array | slice = slice(self.warmup + self.horizon, None)  # the step of each row's target
        if self.sequences:
            at = self.sequences.steps + self.horizon
        return Dataset(
            inputs=columns.inputs,
            warmup=self.warmup,
            targets=columns.targets[at],
            known=columns.known[at],
            classes=columns.classes,
            input_names=columns.channel_names,
            target_names=columns.target_names,
            horizon=self.horizon,
            history=columns.targets,
            changes=self.changes,
            sequences=self.sequences,
            index=self.index,
        )

    def baselines(self, split: Split) -> dict[str, Float64]:
        if split not in self._baselines:
            self._baselines[split] = self._compute_baselines(split)
        return self._baselines[split]

    @cached_property
    def _baselines(self) -> dict[Split, dict[str, Float64]]:
        return {}

    def _compute_baselines(self, split: Split) -> dict[str, Float64]:
        if self.columns.classes:
            return {"majority": baselines.majority(self.unscaled, split)}
        return baselines.forecasts(self.unscaled, split, self.seasons) if self.horizon else {}
