from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ...errors import InputError, Problem, SettingsError
from ...files import File, Files, Reader
from ...model.scaling import Scaling
from ...settings import FOLDED, Whole, fold
from ..base import MAX_STEPS, Outcome, TrainFraction, Warmup
from ..forecast import forecast_data, forecast_outcome, rmse_names
from ..scores import NRMSE_DEFINITION
from ..split import Split
from ..supervised import Dataset, Supervised, Tested

if TYPE_CHECKING:
    from .columns import Columns


def _texts(value: Any) -> Any:
    return [str(each) for each in (value if isinstance(value, list | tuple) else [value])]


_Name = Annotated[str, BeforeValidator(str, json_schema_input_type=str | int)]
_Names = Annotated[
    tuple[str, ...], BeforeValidator(_texts, json_schema_input_type=str | float | list[str | float])
]


class Series(Supervised):
    """Your own data: forecast columns, map some columns to others, or classify by a label column"""

    kind: Literal["series"] = "series"
    path: str = Field(description="A CSV, TSV, text or .npy file, relative to the campaign file.")
    target: _Names = Field((), description="Columns to predict, by name or number (from 1).")
    inputs: _Names = Field((), description="Columns that drive the reservoir; else the targets.")
    label: _Name | None = Field(None, description="A column of classes, in place of `target`.")
    horizon: Whole | None = Field(
        None, ge=0, le=MAX_STEPS, description="Rows ahead; 1 if a target is an input, else 0."
    )
    warmup: Warmup = 100
    train_fraction: TrainFraction = 0.8
    missing: _Names = Field((), description="Further values that mark a gap, such as -1.")
    fill: Annotated[Literal["previous"], FOLDED] | None = Field(
        None, description="`previous` fills a gap with the last value before it."
    )
    separator: str | None = Field(None, description="One character, `tab` or `space`; else found.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark; else found.")
    skip_lines: Whole = Field(0, ge=0, description="Lines to ignore at the top.")
    check_dates: bool = Field(True, description="Refuse dates that repeat or run backwards.")

    def conflicts(self) -> Iterator[Problem]:
        if self.label and self.target:
            yield Problem(("label",), "Give `label` to classify or `target` to predict, not both.")
        if self.separator not in (None, "tab", "space") and len(self.separator or "") != 1:
            yield Problem(("separator",), 'Write one character in quotes (";"), `tab` or `space`.')

    def metrics(self) -> tuple[str, ...]:
        return ("accuracy",) if self.label else ("nrmse", *rmse_names(len(self.target) or 1))

    def sources(self, read: Reader) -> list[File]:
        file = read(self.path)
        columns, split = self._columns({self.path: file}), self.split({self.path: file})
        if columns.target_is_input and not split.gap:
            message = "At horizon 0 the target is its own input. Use 1 or more, or other `inputs`."
            raise SettingsError(Problem(("horizon",), message))
        remedy = f"{self.path} has {len(columns.inputs)} rows; lower `warmup` or use more data."
        if problems := list(split.shortfall("path", remedy)):
            raise SettingsError(*problems)
        first = self.warmup + split.gap
        training = columns.targets[first : first + split.train]
        for name, values in zip(columns.target_names, training.T, strict=True):
            if (values == values[0]).all():
                raise InputError(
                    f"{self.path}: The target, {name}, is constant over the training rows, so "
                    "there is nothing to learn. Choose another column."
                )
        return [file]

    def split(self, files: Files) -> Split:
        columns = self._columns(files)
        horizon = int(columns.target_is_input) if self.horizon is None else self.horizon
        return Split.of(len(columns.inputs) - self.warmup - horizon, self.train_fraction, horizon)

    def memory_bytes(self, units: int, files: Files) -> int:
        columns = self._columns(files)
        width = columns.inputs.shape[1] + columns.targets.shape[1] + len(columns.classes)
        return 48 * len(columns.inputs) * (int(width) + 1)

    def remarks(self, files: Files) -> list[str]:
        train, horizon, test = self.split(files)
        use = f"Horizon {horizon}; {self.warmup} warm-up, {train} training and {test} test rows."
        return [f"{self.path}: {remark}" for remark in (*self._columns(files).remarks, use)]

    def describe(self) -> str:
        aim = "classification" if self.label else "prediction"
        target = self.label or ", ".join(self.target)
        details = [
            *([f"from column {', '.join(self.inputs)}"] if self.inputs else []),
            f"horizon {self._describe_horizon()}",
            f"{self.warmup} warm-up rows",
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
        return "0" if alike else "1 if a target is an input, else 0"

    def channels(self, files: Files) -> int:
        return int(self._columns(files).inputs.shape[1])

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        columns = self._columns(files)
        inputs, targets, known = columns.inputs, columns.targets, columns.known
        names = [f"input {at + 1}" for at in range(inputs.shape[1])], columns.target_names
        if not self.label:
            return forecast_data(inputs, targets, known, self.warmup, split, *names)
        first = self.warmup + split.gap
        return Dataset(
            inputs=inputs,
            warmup=self.warmup,
            targets=targets[first:],
            input_scaling=Scaling.standardising(inputs[self.warmup : self.warmup + split.train]),
            known=known[first:],
            classes=columns.classes,
            input_names=names[0],
            target_names=names[1],
            horizon=split.gap,
        )

    def score(self, data: Dataset, tested: Tested) -> Outcome:
        return super().score(data, tested) if self.label else forecast_outcome(data, tested)

    def _columns(self, files: Files) -> "Columns":
        from .columns import Request, read_columns

        return read_columns(files[self.path], Request(*(getattr(self, n) for n in Request._fields)))
