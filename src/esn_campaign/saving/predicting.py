"""A saved model's predictions and forecasts for a table, as named columns."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..model.free_runs import FreeRuns
from ..numerics.arrays import Array, Float64
from ..runner.blas import pin_blas
from .inputs import Inputs
from .model_file import Saved
from .times import Named, times_after, times_at

MAX_FORECAST_VALUES = 10**8


class Predictions(NamedTuple):
    times: Named  # the dates of the rows, if they have any
    outputs: Named
    diverged: Array | None = None  # for each step of a free run
    warnings: tuple[str, ...] = ()


def predicted(outputs: Float64, targets: list[str], classes: list[str]) -> Named:
    """Classes are given by name. A row of NaN has no prediction."""
    if not classes:
        return [(f"predicted_{name}", own) for name, own in zip(targets, outputs.T, strict=True)]
    chosen = np.array(classes, object)[outputs.argmax(axis=1)]
    chosen[np.isnan(outputs[:, 0])] = None
    return [(f"predicted_{targets[0]}", chosen)]


def predict(saved: Saved, inputs: Inputs) -> Predictions:
    """One for each row of the table, made from that row and those before it."""
    description, model, _ = saved
    outputs = np.full((len(inputs.table.lines), len(model.output_scaling.mean)), np.nan)
    with pin_blas():
        outputs[inputs.rows] = model.predict(inputs.values)
    return Predictions(
        times_at(inputs.table, inputs.columns, slice(None)),
        predicted(outputs, description.targets, description.classes),
        warnings=_short_history(saved, inputs),
    )


def forecast(saved: Saved, inputs: Inputs, steps: int) -> Predictions:
    """The rows that would follow the table's last, with each forecast fed back as an input."""
    description, model, _ = saved
    refuse_open_loop(saved, steps)
    if inputs.rows.stop < len(inputs.table.lines):
        raise inputs.table.refusal(
            inputs.rows.stop,
            "The inputs end in a gap. Fill it in, or remove the rows from here on.",
        )
    with pin_blas():
        outputs, diverged = FreeRuns(model, inputs.values[:, None]).forecast(steps)
    warnings = _short_history(saved, inputs)
    if diverged.any():
        warnings += (
            f"The forecast diverged at step {diverged.argmax() + 1} of {steps}, and means nothing "
            "from there on. Train with `free_run` or `training_noise` for a steadier model.",
        )
    return Predictions(
        times_after(inputs.table, inputs.columns, steps),
        predicted(outputs[:, 0], description.targets, []),
        diverged[:, 0],
        warnings,
    )


def refuse_open_loop(saved: Saved, steps: int) -> None:
    description, model, _ = saved
    most = MAX_FORECAST_VALUES // max(len(description.targets), 10)
    if not isinstance(steps, int | np.integer) or not 1 <= steps <= most:
        raise InputError(f"{steps} steps cannot be forecast. Give a whole number, 1 to {most:,}.")
    if model.forecasts_all_inputs:
        return
    others = [c.name for c in description.reading.inputs if c.name not in description.targets]
    if description.classes:
        cause = "it gives classes"
    elif others:
        cause = f"it does not forecast its input {', '.join(others[:6])}"
    else:
        cause = f"it predicts {description.horizon} rows ahead"
    raise InputError(
        f"This model cannot run free, since {cause}. Leave out the steps, or train one whose "
        "targets include all its inputs, with `horizon: 1`."
    )


def _short_history(saved: Saved, inputs: Inputs) -> tuple[str, ...]:
    rows, warmup = len(inputs.values), saved.description.warmup
    if rows > warmup:
        return ()
    return (
        f"{inputs.table.name} has {rows} rows, and the model was trained to predict after a "
        f"warm-up of {warmup}. Give more of the rows before them.",
    )
