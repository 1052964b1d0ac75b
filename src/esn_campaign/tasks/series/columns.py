"""A file's columns as evenly spaced rows, with every gap trimmed, filled or refused."""

import functools
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...files import File
from ...numerics.arrays import Array, Float64
from .cells import Cells, read_array, read_text
from .request import Request

__all__ = ["Columns", "Request", "read_columns"]

_LARGEST = 1e100  # squares of anything larger could overflow


@dataclass(frozen=True)
class Columns:
    inputs: Float64
    targets: Float64
    known: Array  # False where a target was filled
    target_names: list[str]
    target_is_input: bool
    classes: list[str]
    remarks: list[str]


@functools.lru_cache(maxsize=8)
def read_columns(file: File, request: Request) -> Columns:
    if file.name.lower().endswith(
        (".xlsx", ".xls", ".ods", ".npz", ".gz", ".zip", ".mat", ".parquet")
    ):
        raise InputError(f"{file.name}: This format is not read. Save it as CSV or .npy.")
    cells = (read_array if file.name.lower().endswith(".npy") else read_text)(file, request)
    roles, remarks = cells.roles, cells.remarks
    values = np.column_stack([cells.values[at] for at in roles.used])
    if (np.abs(values) > _LARGEST).any():
        raise _refusal(
            file, cells, np.abs(values) > _LARGEST, "has an infinite or huge value. Correct it."
        )

    complete = np.flatnonzero(~np.isnan(values).any(axis=1))
    if not len(complete):
        raise InputError(f"{file.name}: No row has a value in every column used. Choose others.")
    first, stop = complete[0], complete[-1] + 1
    if first or stop < len(values):
        remarks.append(
            f"Trimmed gaps: {first} row(s) at the start, {len(values) - stop} at the end."
        )
    values, cells.places = values[first:stop], cells.places[first:stop]

    inputs, targets = ([roles.used.index(at) for at in group] for group in roles[:2])
    gaps = np.isnan(values)
    known = np.count_nonzero(gaps[:, targets], axis=1) == 0
    if gaps.any() and not request.fill:
        raise _refusal(
            file,
            cells,
            gaps,
            f"has a gap inside the series ({gaps.any(axis=1).sum()} row(s) in all). Dropping rows "
            "would shift time: set `fill: previous`, or delete the line if it is no step.",
        )
    if gaps.any():
        latest = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(values))[:, None]))
        values = np.take_along_axis(values, latest, axis=0)
        remarks.append(
            f"Filled {gaps.sum()} gap(s) with the value before. The {np.count_nonzero(~known)} "
            "row(s) where a target was filled are neither trained on nor scored."
        )

    for column, at in zip(values.T, roles.used, strict=True):
        uses = [
            use
            for use, group in (("input", roles.inputs), ("target", roles.targets))
            if at in group
        ]
        span = f"from {column.min():g} to {column.max():g}"
        extent = f"{len(cells.classes)} classes" if cells.classes and at in roles.targets else span
        remarks.append(f"{' and '.join(uses).capitalize()}: {roles.names[at]}, {extent}.")
    return Columns(
        inputs=values[:, inputs],
        targets=values[:, targets],
        known=known,
        target_names=[roles.names[at] for at in roles.targets],
        target_is_input=bool({*inputs} & {*targets}),
        classes=cells.classes,
        remarks=remarks,
    )


def _refusal(file: File, cells: Cells, faults: Array, message: str) -> InputError:
    row, column = np.argwhere(faults)[0]
    name = cells.roles.names[cells.roles.used[column]]
    return InputError(f"{file.name}, {cells.place_word} {cells.places[row]}: The {name} {message}")
