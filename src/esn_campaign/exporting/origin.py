"""Trace a task's steps back to the rows of the user's table, if it has one."""

import numpy as np

from ..files import Files
from ..numerics.arrays import Array
from ..reading import read_table
from ..reading.dates import date_columns
from ..saving.description import Input, Reading
from ..saving.times import NamedColumns, times_at
from ..tasks.base import Task
from ..tasks.input_file import CanReadInput
from ..tasks.series import Series
from ..tasks.series.columns import Request
from ..tasks.series.grouping import groups_of
from ..tasks.supervised import Dataset


def places_of(task: Task, files: Files, steps: Array) -> NamedColumns:
    """Return each step's sequence, row from 1, and date. Step 0 is the first of the warm-up."""
    if isinstance(task, CanReadInput) and (origin := task.origin(files)):
        table, rows = read_table(files[origin.path], origin.layout), np.asarray(origin.rows)[steps]
        return [("row", rows + 1), *times_at(table, origin.inputs, rows)]
    if not isinstance(task, Series):
        return [("row", steps + 1)]
    columns, grouped = task.columns(files), task.shape(files).grouped
    if grouped:  # its steps may be from two files
        names = np.repeat(grouped.names, grouped.lengths)[steps]
        dates = [] if columns.dates is None else [("date", columns.dates[steps])]
        return [("sequence", names), ("row", grouped.places[steps] + 1), *dates]
    rows, used = columns.table_rows(steps), [*columns.input_places, *columns.target_places]
    return [("row", rows + 1), *times_at(read_table(files[task.path], task.layout()), used, rows)]


def reading_of(task: Task, files: Files, data: Dataset) -> Reading:
    """Describe how the task read its data, so that a saved model can read other data alike."""
    if not isinstance(task, Series):
        generated = [Input(name=name, position=at) for at, name in enumerate(data.input_names)]
        return Reading(inputs=generated, width=len(generated), named=False)
    request = Request(target=task.target, label=task.label)
    groups = groups_of(files[task.path], task.layout(), request, task.sequence)
    table, columns, sequence = groups.table, task.columns(files), None
    if groups.column is not None:
        sequence = Input(name=table.names[groups.column], position=groups.column)
    described = zip(columns.input_names, columns.input_places, columns.categories, strict=True)
    return Reading(
        inputs=[Input(name=name, position=at, categories=own) for name, at, own in described],
        width=groups.channels or table.width,
        named=not groups.channels and all(table.names[at] for at in columns.input_places),
        dates=date_columns(table),
        sequence=sequence,
        samples_per_input=task.samples_per_input or 1,
        layout=task.layout(),
        missing=task.missing,
        fill=task.fill,
        match_case=task.match_case,
        check_dates=task.check_dates,
    )
