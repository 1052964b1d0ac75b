"""The task `series`, which learns from the user's own data.

`roles` decides which columns are inputs and targets, and `columns` reads them. For several
sequences, `grouping`, `sequence_file` and `sequences` do that. `shape` turns the steps into
training and test rows, `checks` refuses what cannot work, and `wording` describes the result.
"""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pydantic import PrivateAttr

from ...errors import Problem, SettingsError
from ...files import File, Files, Reader
from ...numerics.arrays import Float64
from ...reading.origin import Origin
from ..base import Outcome, Task
from ..forecast import forecast_outcome, rmse_names
from ..replicate import Replicate
from ..scores import balanced_outcome
from ..split import Split
from ..supervised import Dataset, Tested
from . import wording
from .checks import check
from .settings import SeriesSettings
from .shape import Shape, read_shape

if TYPE_CHECKING:
    from .columns import Columns


class _Settled(NamedTuple):
    """What is known about the task only once its files have been read."""

    stated: "Series"  # the task before its defaults were filled in
    classifies: bool
    outputs: int
    methods: str


class Series(SeriesSettings):
    """Your own data: forecast columns, map some columns to others, or classify by a label column"""

    _settled: _Settled | None = PrivateAttr(None)

    def shape(self, files: Files) -> Shape:
        test = files[self.test] if self.test else None
        return files[self.path].parsed(read_shape, test, self)

    def columns(self, files: Files) -> "Columns":
        """Return the inputs and targets, with their names, categories and dates."""
        return self.shape(files).columns

    def sources(self, read: Reader) -> list[File]:
        files = {path: read(path) for path in (self.path, self.test) if path is not None}
        if self.test and files[self.test].digest == files[self.path].digest:
            raise SettingsError(Problem(("test",), "This is the training data. Name another file."))
        check(self.shape(files))
        return [*files.values()]

    def settled(self, files: Files) -> Self:
        return self if self._settled else self._with_defaults(files, self.shape(files).drifts)

    def _with_defaults(self, files: Files, drifts: bool) -> Self:
        """Return a copy of the task with the defaults that depend on its data filled in."""
        shape = self.shape(files)
        defaults = {
            "changes": drifts and shape.can_change if self.changes is None else self.changes,
            "pooling": shape.pooling,
            "free_run": self.free_run and self.free_run.within(shape.split.test),
        }
        task = self.model_copy(update=defaults)
        methods = wording.methods(Shape(task, shape.columns, shape.grouped))
        outputs = len(shape.columns.target_names)
        task._settled = _Settled(self, bool(shape.columns.classes), outputs, methods)
        return task

    def aligned_with(self, others: Sequence[tuple[Task, Files]]) -> Self:
        """Return this task, limited to the rows that all of `others` on the same table can use.

        `others` includes this task. If the target of any of them drifts in those rows, all of them
        model changes instead of levels, unless they set `changes` themselves.
        """
        source = self.path, self.test, self.layout(), self.rows
        alike = [
            (task._stated(), files)
            for task, files in others
            if isinstance(task, Series)
            and (task.path, task.test, task.layout(), task.rows) == source
        ]
        shapes = [task.shape(files) for task, files in alike]
        spans, shared = [shape.columns.rows for shape in shapes if not shape.grouped], {}
        if len(spans) == len(shapes) and any(span != spans[0] for span in spans):
            first, last = max(span.start for span in spans) + 1, min(span.stop for span in spans)
            shared = {"rows": (first, last)} if first < last else {}
        drifts = any(task.model_copy(update=shared).shape(files).drifts for task, files in alike)
        task, files = self._stated().model_copy(update=shared), alike[0][1]
        check(task.shape(files))
        return task._with_defaults(files, drifts)

    def _stated(self) -> Self:
        stated = self._settled.stated if self._settled else self
        assert isinstance(stated, type(self))
        return stated

    def has_fixed_data(self) -> bool:
        return True

    def origin(self, files: Files) -> Origin:
        shape = self.shape(files)
        if self.free_run:
            message = "A recording cannot run free, since the device never saw these inputs."
            raise SettingsError(Problem(("free_run",), f"{message} Remove this, or that arm."))
        if shape.grouped:
            message = (
                "A recording is one series in one file, so it has no sequences or `test` file."
            )
            raise SettingsError(Problem(("path",), f"{message} Remove the `recorded` arm."))
        columns = shape.columns
        rows = range(columns.rows.start, columns.rows.stop, self.samples_per_input or 1)
        places = tuple(columns.input_places), tuple(columns.target_places)
        training = shape.warmup + shape.split.train
        return Origin(self.path, self.layout(), rows, training, *places, self.missing)

    def metrics(self) -> tuple[str, ...]:
        if self.free_run:
            return self.free_run_metrics(self.free_run)
        classifies = self._settled.classifies if self._settled else bool(self.label)
        if classifies:
            return ("accuracy", "balanced_accuracy")
        outputs = self._settled.outputs if self._settled else len(self.target) or 1
        # A pattern or a whole array may have a great many targets, too many for a table each.
        if outputs > max(1, len(self.target)):
            return ("nrmse",)
        return ("nrmse", *rmse_names(outputs))

    def split(self, files: Files) -> Split:
        return self.shape(files).split

    def splits(self, replicate: Replicate) -> list[Split]:
        shape = self.shape(replicate.files)
        if shape.grouped:
            return [shape.between_sequences(replicate.split)]
        return replicate.split.in_folds(1 if replicate.validation else self.folds or 1)

    def channels(self, files: Files) -> int:
        return int(self.columns(files).inputs.shape[1])

    def scored(self, files: Files) -> Any:
        shape = self.shape(files)
        data = shape.unscaled
        targets = data.targets[data.scored_rows(shape.split)]
        content = (targets + 0.0).tobytes()  # adding 0 turns −0 into 0
        if data.classes:
            content = "\n".join(data.classes[int(at)] for at in targets[:, 0]).encode()
        return {"shape": targets.shape, "targets": hashlib.sha256(content).hexdigest()}

    def memory_bytes(self, units: int, files: Files) -> int:
        columns = self.columns(files)
        width = columns.inputs.shape[1] + columns.targets.shape[1] + len(columns.classes)
        return super().memory_bytes(units, files) + 48 * len(columns.inputs) * int(width)

    def remarks(self, files: Files) -> list[str]:
        return [f"{self.path}: {remark}" for remark in wording.remarks(self.shape(files))]

    def describe(self) -> str:
        return self._settled.methods if self._settled else f"learning from {self.path}"

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        return self.shape(files).unscaled.standardised(split.train)

    def baselines(self, files: Files, data: Dataset, split: Split) -> dict[str, Float64]:
        return self.shape(files).baselines(split)

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        return (balanced_outcome if data.classes else forecast_outcome)(data, tested)
