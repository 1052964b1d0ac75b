"""A saved model's predictions and forecasts for a table, as named columns."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..model.free_runs import FreeRuns
from ..numerics.arrays import Array, Float64
from ..runner.blas import pin_blas
from .inputs import Inputs
from .model_file import Saved
from .times import NamedColumns, times_after, times_at

MAX_FORECAST_VALUES = 10**8


class Predictions(NamedTuple):
    places: NamedColumns  # the sequence and the date of each row, as far as it has them
    outputs: NamedColumns
    per_sequence: bool = False  # whether each row is the answer for a whole sequence
    diverged: Array | None = None  # for each step of a free run
    warnings: tuple[str, ...] = ()


def predicted(outputs: Float64, targets: list[str], classes: list[str]) -> NamedColumns:
    """Return a column for each target, or one of class names. A row of NaN has no prediction."""
    if not classes:
        return [(f"predicted_{name}", own) for name, own in zip(targets, outputs.T, strict=True)]
    chosen = np.array(classes, object)[outputs.argmax(axis=1)]
    chosen[np.isnan(outputs[:, 0])] = None
    return [(f"predicted_{targets[0]}", chosen)]


def predict(saved: Saved, inputs: Inputs) -> Predictions:
    """Predict at each row from that row and those before it, or once for each sequence."""
    description, model, _ = saved
    count = len(inputs.runs) if model.pooling else len(inputs.table.lines)
    outputs = np.full((count, len(model.output_scaling.mean)), np.nan)
    with pin_blas():
        for number, run in enumerate(inputs.runs):
            outputs[[number] if model.pooling else run.rows] = model.predict(run.values)
    places = times_at(inputs.table, inputs.columns, slice(None))
    if model.pooling:
        places = [("sequence", [run.name for run in inputs.runs])]
    elif inputs.sequences is not None:
        places = [("sequence", inputs.sequences), *places]
    named = predicted(outputs, description.targets, description.classes)
    return Predictions(places, named, bool(model.pooling), warnings=_warnings(saved, inputs))


def forecast(saved: Saved, inputs: Inputs, steps: int) -> Predictions:
    """Forecast the steps after the table's last, feeding each forecast back as an input."""
    description, model, _ = saved
    _check_can_forecast(saved, steps)
    table, (run, *others) = inputs.table, inputs.runs
    if others:
        raise InputError(f"{table.name} holds several sequences. Give one to forecast from.")
    if run.rows[-1] + 1 < len(table.lines):
        message = "The inputs end in a gap. Fill it in, or remove the rows from here on."
        raise table.refusal(run.rows[-1] + 1, message)
    with pin_blas():
        outputs, diverged = FreeRuns(model, run.values[:, None]).forecast(steps)
    warnings = _warnings(saved, inputs)
    if diverged.any():
        warnings += (
            f"The forecast diverged at step {diverged.argmax() + 1} of {steps}, and means nothing "
            "from there on. Train with `free_run` or `training_noise` for a steadier model.",
        )
    stride = description.reading.samples_per_input
    times = times_after(table, inputs.columns, steps * stride)
    return Predictions(
        [(name, values[stride - 1 :: stride]) for name, values in times],
        predicted(outputs[:, 0], description.targets, []),
        diverged=diverged[:, 0],
        warnings=warnings,
    )


def _check_can_forecast(saved: Saved, steps: int) -> None:
    description, model, _ = saved
    most = MAX_FORECAST_VALUES // max(len(description.targets), 10)
    if not isinstance(steps, int | np.integer) or not 1 <= steps <= most:
        raise InputError(f"{steps} steps cannot be forecast. Give a whole number, 1 to {most:,}.")
    if model.forecasts_all_inputs:
        return
    others = [c.name for c in description.reading.inputs if c.name not in description.targets]
    if description.classes:
        cause = "it gives classes"
    elif model.pooling:
        cause = "it gives one value for a whole sequence"
    elif others:
        cause = f"it does not forecast its input {', '.join(others[:6])}"
    else:
        cause = f"it predicts {description.horizon} rows ahead"
    raise InputError(
        f"This model cannot run free, since {cause}. Leave out the steps, or train one whose "
        "targets include all its inputs, with `horizon: 1`."
    )


def _warnings(saved: Saved, inputs: Inputs) -> tuple[str, ...]:
    name, messages = inputs.table.name, []
    steps, warmup = min(len(run.rows) for run in inputs.runs), saved.description.warmup
    if steps <= warmup:
        messages.append(
            f"{name} has a series of {steps} step(s), and the model was trained to predict after "
            f"a warm-up of {warmup}. Give more of the rows before them."
        )
    column = saved.description.reading.sequence
    if column and inputs.sequences is None and inputs.table.headers:
        messages.append(
            f"{name} has no column {column.name or column.position + 1!r} to tell sequences "
            "apart, so it is taken as one."
        )
    return tuple(messages)
