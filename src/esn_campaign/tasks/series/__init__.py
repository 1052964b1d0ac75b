import hashlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from ...errors import InputError, Problem, SettingsError, quoted
from ...files import File, Files, Reader
from ...model.scaling import Scaling
from ...reading import Layout
from ...reading.origin import Origin
from ...settings import FOLDED, Whole, fold
from ..base import MAX_STEPS, Outcome, Task, TrainFraction
from ..forecast import forecast_data, forecast_outcome, rmse_names
from ..free_run import CanRunFree
from ..scores import NRMSE_DEFINITION
from ..split import Split
from ..supervised import Dataset, Tested
from .checks import free_run_problems

if TYPE_CHECKING:
    from .columns import Columns

_WARMUP = 100


def _texts(value: Any) -> Any:
    return [str(each) for each in (value if isinstance(value, list | tuple) else [value])]


_Name = Annotated[str, BeforeValidator(str, json_schema_input_type=str | int)]
_Names = Annotated[
    tuple[str, ...], BeforeValidator(_texts, json_schema_input_type=str | float | list[str | float])
]


class Series(CanRunFree):
    """Your own data: forecast columns, map some columns to others, or classify by a label column"""

    kind: Literal["series"] = "series"
    path: str = Field(description="A table or an array, relative to the campaign file.")
    target: _Names = Field((), description="Columns to predict, by name, number or pattern.")
    inputs: _Names = Field((), description="Columns that drive the reservoir; else the targets.")
    label: _Name | None = Field(None, description="A column of classes, in place of `target`.")
    horizon: Whole | None = Field(
        None, ge=0, le=MAX_STEPS, description="Rows ahead; 1 if a target is an input, else 0."
    )
    warmup: Whole | None = Field(
        None, ge=0, le=MAX_STEPS, description="Rows whose states are dropped; a fifth, up to 100."
    )
    train_fraction: TrainFraction = 0.8
    missing: _Names = Field((), description="Further values that mark a gap, such as -1.")
    fill: Annotated[Literal["previous"], FOLDED] | None = Field(
        None, description="`previous` fills a gap with the last value before it."
    )
    separator: str | None = Field(None, description="One character, `tab` or `space`; else found.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark; else found.")
    skip_lines: Whole = Field(0, ge=0, description="Lines to ignore at the top.")
    check_dates: bool = Field(True, description="Refuse dates that repeat or run backwards.")
    sheet: _Name | None = Field(None, description="The sheet of a workbook that has several.")
    key: _Name | None = Field(None, description="The array of a .npz or .mat file with several.")
    rows: tuple[Whole, ...] | None = Field(
        None, description="The first and the last row to use, counted from 1 below the header."
    )
    match_case: bool | None = Field(None, description="Whether `A` and `a` are different classes.")

    def conflicts(self) -> Iterator[Problem]:
        if self.label and self.target:
            yield Problem(("label",), "Give `label` to classify or `target` to predict, not both.")
        if self.label and self.free_run:
            yield Problem(("free_run",), "Classes cannot be fed back. Remove this, or `label`.")
        if self.separator not in (None, "tab", "space") and len(self.separator or "") != 1:
            yield Problem(("separator",), 'Write one character in quotes (";"), `tab` or `space`.')
        if self.rows is not None and not (len(self.rows) == 2 and 1 <= self.rows[0] < self.rows[1]):
            yield Problem(("rows",), "Give the first and the last row, such as [1, 500].")

    def has_fixed_data(self) -> bool:
        return True

    def origin(self, files: Files) -> Origin:
        if self.free_run:
            message = "A recording cannot run free, since the device never saw these inputs."
            raise SettingsError(Problem(("free_run",), f"{message} Remove this, or that arm."))
        columns, training = self.columns(files), self._warmup(files) + self.split(files).train
        rows = range(columns.rows.start, columns.rows.stop)
        places = tuple(columns.input_places), tuple(columns.target_places)
        return Origin(self.path, self._layout(), rows, training, *places, self.missing)

    def metrics(self) -> tuple[str, ...]:
        if self.free_run:
            return self.free_run_metrics(self.free_run)
        if self._has_pattern(self.target):  # only the file can say how many targets there are
            return ("nrmse",)
        return ("accuracy",) if self.label else ("nrmse", *rmse_names(len(self.target) or 1))

    def sources(self, read: Reader) -> list[File]:
        file = read(self.path)
        files = {self.path: file}
        columns, split = self.columns(files), self.split(files)
        if columns.target_is_input and not split.gap:
            message = "At horizon 0 the target is its own input. Use 1 or more, or other `inputs`."
            raise SettingsError(Problem(("horizon",), message))
        remedy = f"{self.path} has {len(columns.inputs)} rows; lower `warmup` or use more data."
        if problems := list(split.shortfall("path", remedy)):
            raise SettingsError(*problems)
        if self.free_run and (problems := [*free_run_problems(self.free_run, columns, split.test)]):
            raise SettingsError(*problems)
        first = self._warmup(files) + split.gap
        training = columns.targets[first : first + split.train]
        for name, values in zip(columns.target_names, training.T, strict=True):
            if (values == values[0]).all():
                raise InputError(
                    f"{self.path}: The target, {quoted(name)}, is constant over the training "
                    "rows, so there is nothing to learn. Choose another column."
                )
        return [file]

    def split(self, files: Files) -> Split:
        columns = self.columns(files)
        horizon = int(columns.target_is_input) if self.horizon is None else self.horizon
        rows = len(columns.inputs) - self._warmup(files) - horizon
        return Split.of(rows, self.train_fraction, horizon)

    def scored(self, files: Files) -> Any:
        columns, test = self.columns(files), self.split(files).test
        targets = columns.targets[-test:][columns.known[-test:]]
        content = (targets + 0.0).tobytes()  # the sum makes −0 and 0 alike
        if self.label:
            content = "\n".join(columns.classes[int(at)] for at in targets[:, 0]).encode()
        return {"shape": targets.shape, "targets": hashlib.sha256(content).hexdigest()}

    def settled(self, files: Files) -> Self:
        if not self.free_run:
            return self
        return self.model_copy(update={"free_run": self.free_run.within(self.split(files).test)})

    def aligned_with(self, others: Sequence[tuple[Task, Files]]) -> Self:
        """`others` includes this task. Only those that read the same table can share its rows."""
        spans = [
            task.columns(files).rows
            for task, files in others
            if isinstance(task, Series)
            and (task.path, task._layout(), task.rows) == (self.path, self._layout(), self.rows)
        ]
        if all(span == spans[0] for span in spans):
            return self
        first, last = max(span.start for span in spans) + 1, min(span.stop for span in spans)
        return self.model_copy(update={"rows": (first, last)}) if first < last else self

    def memory_bytes(self, units: int, files: Files) -> int:
        columns = self.columns(files)
        width = columns.inputs.shape[1] + columns.targets.shape[1] + len(columns.classes)
        return 48 * len(columns.inputs) * (int(width) + 1)

    def remarks(self, files: Files) -> list[str]:
        train, horizon, test = self.split(files)
        warmup = self._warmup(files)
        use = f"Horizon {horizon}; {warmup} warm-up, {train} training and {test} test rows."
        return [f"{self.path}: {remark}" for remark in (*self.columns(files).remarks, use)]

    def describe(self) -> str:
        aim = "classification" if self.label else "prediction"
        target = self.label or ", ".join(self.target)
        details = [
            *([f"from column {', '.join(self.inputs)}"] if self.inputs else []),
            self.free_run.describe() if self.free_run else f"horizon {self._describe_horizon()}",
            *([f"rows {self.rows[0]} to {self.rows[1]}"] if self.rows else []),
            f"{self.warmup} warm-up rows"
            if self.warmup is not None
            else f"a warm-up of {_WARMUP} rows, or a fifth of the rows if that is less",
            f"the first {self.train_fraction:.0%} of the rest for training and scaling",
            *(["gaps filled with the previous value and not scored"] if self.fill else []),
            *([] if self.label else [NRMSE_DEFINITION]),
        ]
        subject = f"column {target}" if target else "the series"
        return f"{aim} of {subject} in {self.path} ({'; '.join(details)})"

    def _describe_horizon(self) -> str:
        inputs, targets = ({fold(name) for name in group} for group in (self.inputs, self.target))
        if self.horizon is not None or self.label:
            return str(self.horizon or 0)
        if not inputs or inputs & targets:
            return "1"
        # Only the file can say whether a number and a name mean the same column.
        alike = targets and len({name.isdecimal() for name in inputs | targets}) == 1
        certain = alike and not self._has_pattern((*self.inputs, *self.target))
        return "0" if certain else "1 if a target is an input, else 0"

    def channels(self, files: Files) -> int:
        return int(self.columns(files).inputs.shape[1])

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        columns, warmup = self.columns(files), self._warmup(files)
        inputs, targets, known = columns.inputs, columns.targets, columns.known
        names = columns.channel_names, columns.target_names
        if not self.label:
            return forecast_data(inputs, targets, known, warmup, split, *names)
        first = warmup + split.gap
        return Dataset(
            inputs=inputs,
            warmup=warmup,
            targets=targets[first:],
            input_scaling=Scaling.standardising(inputs[warmup : warmup + split.train]),
            known=known[first:],
            classes=columns.classes,
            input_names=names[0],
            target_names=names[1],
            horizon=split.gap,
        )

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        return super().score(data, tested) if self.label else forecast_outcome(data, tested)

    def columns(self, files: Files) -> "Columns":
        """The inputs and targets, with their names, categories and dates."""
        from .columns import Request, read_columns

        request = Request(*(getattr(self, name) for name in Request._fields))
        return files[self.path].parsed(read_columns, self._layout(), request)

    def _layout(self) -> Layout:
        return Layout(*(getattr(self, name) for name in Layout._fields))

    def _warmup(self, files: Files) -> int:
        if self.warmup is not None:
            return self.warmup
        return min(_WARMUP, len(self.columns(files).inputs) // 5)

    @staticmethod
    def _has_pattern(names: Sequence[str]) -> bool:
        return any("*" in name or "?" in name for name in names)
