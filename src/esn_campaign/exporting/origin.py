"""Where a task's steps came from: the rows of the user's table, or a generator."""

import numpy as np

from ..files import Files
from ..numerics.arrays import Array
from ..reading import read_table
from ..reading.dates import date_columns
from ..saving.description import Input, Reading
from ..saving.times import Named, times_at
from ..tasks.base import Task
from ..tasks.input_file import CanReadInput
from ..tasks.series import Series
from ..tasks.supervised import Dataset


def places_of(task: Task, files: Files, steps: Array) -> Named:
    """Each step's row, counted from 1, and its date. Step 0 is the first of the warm-up."""
    if isinstance(task, CanReadInput) and (origin := task.origin(files)):
        table, rows = read_table(files[origin.path], origin.layout), np.asarray(origin.rows)[steps]
        return [("row", rows + 1), *times_at(table, origin.inputs, rows)]
    if not isinstance(task, Series):
        return [("row", steps + 1)]
    table, columns = read_table(files[task.path], task._layout()), task.columns(files)
    rows, used = steps + columns.rows.start, [*columns.input_places, *columns.target_places]
    return [("row", rows + 1), *times_at(table, used, rows)]


def reading_of(task: Task, files: Files, data: Dataset) -> Reading:
    if not isinstance(task, Series):
        generated = [Input(name=name, position=at) for at, name in enumerate(data.input_names)]
        return Reading(inputs=generated, width=len(generated), named=False)
    table, columns = read_table(files[task.path], task._layout()), task.columns(files)
    positions = columns.input_places
    described = zip(columns.input_names, positions, columns.categories, strict=True)
    return Reading(
        inputs=[Input(name=name, position=at, categories=own) for name, at, own in described],
        width=table.width,
        named=all(table.names[at] for at in positions),
        dates=date_columns(table),
        layout=task._layout(),
        missing=task.missing,
        fill=task.fill,
        match_case=task.match_case,
        check_dates=task.check_dates,
    )
