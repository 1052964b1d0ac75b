"""Choose the columns of a recording that are a device's states, and read them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import Problem, SettingsError
from ..files import File
from ..numerics.arrays import Float64
from ..reading import read_table
from ..reading.dates import date_columns
from ..reading.order import tells_time
from ..reading.origin import Origin
from ..reading.table import LARGEST, TOO_LARGE, Table

_MAX_NAMED = 4


class States(NamedTuple):
    values: Float64  # (steps, nodes), standardised by the training steps
    remarks: list[str]


def read_states(
    file: File, origin: Origin, wanted: Sequence[str], without: Sequence[str], fill: bool
) -> States:
    """Read the `wanted` columns, except those in `without`, and standardise each node."""
    table = read_table(file, origin.layout)
    columns, left_out = _choose(table, origin, wanted, without)
    samples = np.column_stack([_samples(table, origin, at) for at in columns])
    faults = np.abs(samples) > LARGEST
    fault = TOO_LARGE
    gaps = np.isnan(samples)
    if not (faults.any() or fill):
        faults = gaps
        fault = (
            "has a gap. Set `fill: previous` on the reservoir, name the column under `without`, "
            "or set `rows` to a stretch without gaps."
        )
    if faults.any():
        row, at = np.argwhere(faults)[0]
        raise table.refusal(origin.rows.start + row, f"The {table.title(columns[at])} {fault}")
    if gaps.any():
        samples = pd.DataFrame(samples).ffill().bfill().to_numpy()

    nodes = samples.reshape(len(origin.rows), -1)
    training = nodes[: origin.training]
    # Nodes are standardised, so that ridge regression treats volts and nanoamperes alike.
    spread = np.where(np.ptp(training, axis=0) > 0, training.std(axis=0), np.inf)
    virtual = f", at {origin.rows.step} samples a step" if origin.rows.step > 1 else ""
    named = table.titles(columns, _MAX_NAMED)
    remarks = [f"Recorded states: {nodes.shape[1]} node(s), from {named}{virtual}."]
    remarks += [
        f"Not a state, since it {why}: {table.titles(at, _MAX_NAMED)}."
        for why, at in left_out.items()
    ]
    if gaps.any():
        remarks.append(f"Filled {gaps.sum()} gap(s) in the states with the value before.")
    values = (nodes - training.mean(axis=0)) / spread
    return States(values, [f"{origin.path}: {remark}" for remark in remarks])


def _choose(
    table: Table, origin: Origin, wanted: Sequence[str], without: Sequence[str]
) -> tuple[list[int], dict[str, list[int]]]:
    """Return the states' columns, and the other matching columns by why they were left out."""
    unwanted = set(table.find_all(without, "without"))
    matches = dict.fromkeys(table.find_all(wanted, "states"))
    columns, left_out = [], dict[str, list[int]]()
    for at in (at for at in matches if at not in unwanted):
        if why := _why_not_a_state(table, origin, at):
            left_out.setdefault(why, []).append(at)
        else:
            columns.append(at)
    if not columns:
        causes = [f" The {table.title(at[0])} {why}." for why, at in left_out.items()]
        message = f"No column of {table.name} is left.{''.join(causes)} Name the device's nodes."
        raise SettingsError(Problem(("states",), message))
    return columns, left_out


def _why_not_a_state(table: Table, origin: Origin, at: int) -> str | None:
    if at in origin.inputs or at in origin.targets:
        return "is the input" if at in origin.inputs else "is the target"
    if at in date_columns(table) or tells_time(table, at):
        return "tells the time"
    if table.is_text(at, origin.missing):
        return "holds no numbers"
    samples = _samples(table, origin, at)
    training = samples[: origin.training * origin.rows.step]
    training = training[~np.isnan(training)]
    if not len(training):
        return "holds no numbers"
    if (training == training[0]).all():
        return "is constant"
    for target in (each for each in origin.targets if table.is_numeric(each, origin.missing)):
        if np.array_equal(samples, _samples(table, origin, target), equal_nan=True):
            return "is a copy of the target"
    return None


def _samples(table: Table, origin: Origin, at: int) -> Float64:
    first, count = origin.rows.start, len(origin.rows) * origin.rows.step
    return table.numbers(at, origin.missing)[first : first + count]
