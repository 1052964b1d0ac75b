"""Train a model for free runs, and score them."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ...model.free_runs import FreeRuns
from ...model.model import Model
from ...model.scaling import Scaling
from ...numerics.arrays import Array, Float64
from ...readouts.base import TrainingSet
from .. import blocks
from ..base import Outcome, Value
from ..replicate import Replicate
from ..supervised import Dataset, Trained, train, with_training_report
from .climate import spectral_distance
from .starts import Starts, free_run_error, valid_steps

if TYPE_CHECKING:
    from . import FreeRun

_CLIMATE_STEPS = 10_000
_SHOWN_POINTS, _SHOWN_ORBIT, _SHOWN_VARIABLES = 400, 1500, 3


def train_for_free_runs(settings: "FreeRun", replicate: Replicate, data: Dataset) -> Trained:
    rows = replicate.split.train
    training = TrainingSet(data.targets[:rows], data.known_among(0, rows), classify=False)
    held_out = range(int(training.fitting_and_validation()[1].argmax()), rows)
    starts = Starts.for_validation(data, held_out, settings.steps, _spread(data, held_out.start))
    runs: list[FreeRuns] = []  # the warm-up is the same for every readout

    def validation_error(model: Model) -> float:
        runs[:] = runs or [starts.warmed_up(model)]
        errors = np.empty((0, len(starts.rows)))
        for forecasts, _ in runs[0].bursts(starts.steps, starts.known_inputs, model.readout):
            replicate.heartbeat()
            errors = np.vstack([errors, starts.errors(forecasts, len(errors))])
            if (errors > settings.threshold).any(axis=0).all():
                break
        return free_run_error(errors, settings.threshold, starts.steps)

    return train(replicate, data, validation_error)


def scored_starts(settings: "FreeRun", replicate: Replicate, data: Dataset) -> Starts:
    train, gap, test = replicate.split
    rows, spread = range(train + gap, train + gap + test), _spread(data, train)
    if replicate.validation:
        return Starts.for_validation(data, rows, settings.steps, spread)
    return Starts.within(data, rows, settings.starts, settings.steps, spread)


def evaluate(
    settings: "FreeRun",
    replicate: Replicate,
    data: Dataset,
    exponent: float | None,
    fixed_data: bool,
) -> Outcome:
    """`exponent` is the Lyapunov exponent for one step, if it is known."""
    model, fit, _ = train_for_free_runs(settings, replicate, data)
    starts = scored_starts(settings, replicate, data)
    forecasts, diverged = starts.warmed_up(model).forecast(starts.steps, starts.known_inputs)
    errors = starts.errors(forecasts)
    valid = valid_steps(errors, settings.threshold)

    def scores(kept: Array) -> dict[str, Value]:
        at_step = errors[min(settings.reported_step, starts.steps) - 1, kept]
        at_step = at_step[~np.isnan(at_step)]
        return {
            **({"valid_time": float(valid[kept].mean()) * exponent} if exponent else {}),
            "valid_steps": float(valid[kept].mean()),
            "diverged": float(diverged[-1, kept].mean()),
            f"nrmse_{settings.reported_step}": (
                float(np.sqrt(np.mean(at_step**2))) if len(at_step) else None
            ),
            "free_run_error": free_run_error(errors[:, kept], settings.threshold, starts.steps),
            "still_valid": float(np.mean(valid[kept] == starts.steps)),
        }

    values, effects = scores(np.ones(len(valid), bool)), None
    if fixed_data and not replicate.validation:
        # Starts that lie within one valid time of each other meet the same hard stretch.
        spacing = (starts.rows[-1] - starts.rows[0] + 1) / len(valid)
        numbers = blocks.in_time_order(len(valid), math.ceil(valid.mean() / spacing))
        effects = blocks.effects(numbers, list(values), scores)
    traces = {}
    if not replicate.validation:
        traces["free_run"] = _typical_run(starts, forecasts, valid) | {"exponent": exponent}
        traces["lead_time"] = _error_growth(errors, settings.threshold) | {"exponent": exponent}
        climate, traces["attractor"] = _climate(model, replicate, starts)
        values |= climate
    outcome = with_training_report(Outcome(values, traces), data, fit)._replace(blocks=effects)
    if replicate.same_bits_everywhere:
        return outcome
    # Other last bits make other forecasts, as other starts would.
    standard_error = valid.std() / np.sqrt(len(valid)) / max(valid.mean(), 1)
    return outcome._replace(tolerance=float(4 * standard_error))


def _spread(data: Dataset, rows: int) -> Float64:
    return Scaling.standardising(data.targets[:rows][data.known_among(0, rows)]).spread


def _climate(
    model: Model, replicate: Replicate, starts: Starts
) -> tuple[dict[str, Value], dict[str, Any]]:
    """From the second half of one long run. The two halves of the truth give the floor."""
    data, first = starts.data, starts.rows[:1]
    truth = data.targets[: sum(replicate.split)]
    if model.forecasts_all_inputs:
        steps, known_inputs = max(_CLIMATE_STEPS, starts.steps), None
    else:
        steps = len(truth) - int(first[0])
        known_inputs = Starts(data, first, steps, starts.spread).known_inputs
    runs = Starts(data, first, steps, starts.spread).warmed_up(model)
    forecasts, diverged = runs.forecast(steps, known_inputs)
    generated, half = forecasts[steps // 2 :, 0], len(truth) // 2
    values: dict[str, Value] = {
        "climate": 1.0 if diverged.any() else spectral_distance(generated, truth),
        "climate_floor": spectral_distance(truth[half:], truth[:half]),
    }
    orbits = {"truth": truth[-_SHOWN_ORBIT:], "generated": generated[-_SHOWN_ORBIT:]}
    shown = _shown_variables(data)[[0, -1]] if truth.shape[1] > 1 else [0]
    trace = {name: orbit[:, shown].T.tolist() for name, orbit in orbits.items()}
    return values, trace | {"names": [data.target_names[at] for at in shown]}


def _shown_variables(data: Dataset) -> Array:
    return np.arange(min(_SHOWN_VARIABLES, data.targets.shape[1]))


def _thinned(steps: int, points: int) -> Array:
    return np.unique(np.linspace(0, steps - 1, points).round().astype(int))


def _typical_run(starts: Starts, forecasts: Float64, valid: Array) -> dict[str, Any]:
    """The first variable of the start with the median valid time, until well after it ends."""
    start = np.argsort(valid, kind="stable")[len(valid) // 2]
    shown = _thinned(min(starts.steps, max(50, int(1.4 * valid[start]))), _SHOWN_POINTS)
    return {
        "name": starts.data.target_names[0],
        "steps": (shown + 1).tolist(),
        "truth": starts.data.targets[starts.rows[start] + shown, 0].tolist(),
        "forecast": forecasts[shown, start, 0].tolist(),
        "valid": int(valid[start]),
    }


def _error_growth(errors: Float64, threshold: float) -> dict[str, Any]:
    shown = _thinned(len(errors), _SHOWN_POINTS // 4)
    shown = shown[~np.isnan(errors[shown]).all(axis=1)]
    low, median, high = np.nanquantile(errors[shown], [0.1, 0.5, 0.9], axis=1).reshape(3, -1)
    bands = {"low": low.tolist(), "median": median.tolist(), "high": high.tolist()}
    return {"steps": (shown + 1).tolist(), **bands, "threshold": threshold}
