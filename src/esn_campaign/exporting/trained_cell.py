"""Train a cell as its task does, and keep the predictions and the model."""

from collections.abc import Sequence
from importlib import metadata
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..model.model import Model
from ..numerics.arrays import Array, Float64
from ..reservoirs.recorded import recording_in
from ..saving.description import Description
from ..saving.model_file import Saved, needed_files, with_relative_files
from ..saving.output import frame_of
from ..saving.predicting import predicted
from ..saving.times import NamedColumns
from ..tasks.free_run import CanRunFree, FreeRun
from ..tasks.free_run.evaluation import scored_starts, train_for_free_runs
from ..tasks.input_file import CanReadInput
from ..tasks.replicate import Replicate
from ..tasks.supervised import Dataset
from .cells import Chosen, only_one
from .origin import places_of, reading_of


class TrainedCell(NamedTuple):
    predictions: pd.DataFrame  # those that were scored, beside the true values
    saved: Saved


def cell_for_a_model(cells: Sequence[Chosen]) -> Chosen:
    """Return the one selected cell, or refuse if its model could not be used on other data."""
    tasks = [cell.supervised for cell in cells]
    cell = only_one(cells, "A model")
    if recording_in(cell.experiment.reservoir):
        raise InputError(
            "A recorded reservoir gives no model, since only the device could respond to other "
            "inputs. Its predictions and states can be exported."
        )
    if isinstance(tasks[0], CanReadInput) and tasks[0].input:
        raise InputError(
            "This task rescales its `input`, so its model would not take the file's units. "
            "Remove `input`, or put the target in the file and use the task `series`."
        )
    return cell


def train(cell: Chosen) -> TrainedCell:
    """Train and test the cell. With `folds`, the model is the last fold's, which saw most rows."""
    task, tables = cell.supervised, []
    with cell.running() as replicate:
        if isinstance(task, CanRunFree) and task.free_run:
            data = task.prepare(replicate.files, replicate.data_seed, replicate.split)
            model, columns = _free_runs(cell, task.free_run, replicate, data)
            tables.append(frame_of([*cell.labels.items(), *columns]))
        else:
            has_folds = len(task.splits(replicate)) > 1
            for fold, (data, trained, tested) in enumerate(task.parts(replicate), 1):
                model, columns = trained.model, _with_true_values(cell, data, *tested)
                labels = cell.labels | ({"fold": fold} if has_folds else {})
                tables.append(frame_of([*labels.items(), *columns]))
    return TrainedCell(pd.concat(tables, ignore_index=True), _saved(cell, data, model))


def _free_runs(
    cell: Chosen, settings: FreeRun, replicate: Replicate, data: Dataset
) -> tuple[Model, NamedColumns]:
    model = train_for_free_runs(settings, replicate, data).model
    starts = scored_starts(settings, replicate, data)
    forecasts, diverged = starts.warmed_up(model).forecast(starts.steps, starts.known_inputs)
    run, step = np.divmod(np.arange(diverged.size), starts.steps)
    rows = starts.rows[run] + step
    return model, [
        ("start", run + 1),
        ("lead", step + 1),
        ("diverged", diverged[step, run].astype(int)),
        *_with_true_values(cell, data, rows, forecasts[step, run]),
    ]


def _with_true_values(cell: Chosen, data: Dataset, rows: Array, outputs: Float64) -> NamedColumns:
    """Return the true and predicted values, each at the row and date of the true one."""
    truth = data.targets[rows]
    if data.classes:
        truth = np.array(data.classes, object)[truth.astype(int)]
    else:
        known = data.known_among(0, len(data.targets))[rows]
        truth = np.where(known[:, None], truth.astype(float), np.nan)
    experiment = cell.experiment
    places = places_of(experiment.task, experiment.files, data.steps_of(rows) + data.horizon)
    is_pooled = data.sequences and data.sequences.pooling
    return [
        *(places[:1] if is_pooled else places),
        *zip(data.target_names, truth.T, strict=True),
        *predicted(outputs, list(data.target_names), list(data.classes)),
    ]


def _saved(cell: Chosen, data: Dataset, model: Model) -> Saved:
    experiment, settings = cell.experiment, cell.experiment.settings()
    assert experiment.readout is not None
    plugins = needed_files(experiment.reservoir, experiment.readout, experiment.files)
    description = Description(
        release=metadata.version("esn-campaign"),
        cell=cell.name,
        methods=f"{experiment.reservoir.describe()}; {experiment.readout.describe()}",
        seed=cell.seed,
        reservoir=with_relative_files(settings["reservoir"]),
        readout=with_relative_files(settings["readout"]),
        plugins=list(plugins),
        reading=reading_of(experiment.task, experiment.files, data),
        targets=list(data.target_names),
        classes=list(data.classes),
        horizon=data.horizon,
        warmup=data.warmup,
    )
    return Saved(description, model, plugins)
