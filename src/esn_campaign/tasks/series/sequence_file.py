"""Read the sequences of one file, with each one's gaps trimmed, filled or refused."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError, quoted
from ...files import File
from ...model.sequences import first_steps
from ...numerics.arrays import Array, Float64
from ...reading import Layout
from ...reading.table import Table
from .columns import GAP_INSIDE, Request, cell_values, filled, refusal
from .grouping import Groups, groups_of
from .roles import Roles, same_roles


@dataclass(frozen=True)
class SequenceFile:
    table: Table
    roles: Roles
    values: Float64  # of the used columns, sequence after sequence
    categories: dict[int, list[str]]
    known: Array  # False where a target was filled
    places: Array  # each step's row in the table, or its position in a whole sequence
    dates: Array | None
    names: Array
    lengths: Array
    pooled: bool  # whether each sequence has one class or value, and not one for each step
    remarks: list[str]

    @property
    def first_steps(self) -> Array:
        return first_steps(self.lengths)

    @property
    def answers(self) -> Float64:
        """Each sequence's class or first target, if it has only one."""
        answers: Float64 = self.values[self.first_steps, 0]
        return answers


def read_sequence_file(
    file: File,
    layout: Layout,
    request: Request,
    sequence: str | None,
    like: SequenceFile | None = None,
) -> SequenceFile:
    """Read a file's sequences. For a test file, `like` is the training file."""
    groups = groups_of(file, layout, request, sequence)
    table = groups.table
    roles = same_roles(like.roles, like.table, table) if like else groups.roles(request)
    values, categories = cell_values(table, roles, request)
    values, outputs = values[groups.rows], len({*roles.targets})
    remarks = groups.check_order(roles.used) if request.check_dates else []

    constant = groups.is_constant(values[:, :outputs])
    could_pool = len(groups.names) > 1 and not {*roles.targets} & {*roles.inputs}
    pooled = like.pooled if like else could_pool and bool(constant.all())
    if pooled and not constant.all():
        name = quoted(groups.names[constant.argmin()])
        raise InputError(
            f"{table.name}: The target changes within the sequence {name}, but each training "
            "sequence has only one. Correct it."
        )
    if pooled:  # the target need be given on only one row of its sequence
        values[:, :outputs] = np.fmax.reduceat(values[:, :outputs], groups.firsts)[groups.owners]

    gaps = np.isnan(values)
    kept = _without_ends(groups, np.asarray(gaps.any(axis=1)))
    rows, lengths = groups.rows[kept], np.bincount(groups.owners[kept])
    if gaps[kept].any() and not request.fill:
        raise refusal(replace(table, lines=table.lines[rows]), roles.used, gaps[kept], GAP_INSIDE)
    values, known, filling = filled(values[kept], slice(None), outputs)
    span = " to ".join(map(str, sorted({lengths.min(), lengths.max()})))
    remarks = [f"Read {len(lengths)} sequence(s) of {span} steps.", *remarks, *filling]
    if not kept.all():
        remarks.append(f"Trimmed {np.count_nonzero(~kept)} step(s) of gaps from their ends.")
    dates = None if groups.channels else table.dates
    return SequenceFile(
        table=table,
        roles=roles,
        values=values,
        categories=categories,
        known=known,
        places=(groups.rows - groups.firsts[groups.owners])[kept] if groups.channels else rows,
        dates=None if dates is None else dates[rows],
        names=groups.names,
        lengths=lengths,
        pooled=pooled,
        remarks=remarks,
    )


def _without_ends(groups: Groups, has_gap: Array) -> Array:
    """Return a mask of the steps from each sequence's first complete one to its last."""
    steps = np.arange(len(has_gap))
    first = np.minimum.reduceat(np.where(has_gap, len(steps), steps), groups.firsts)
    last = np.maximum.reduceat(np.where(has_gap, -1, steps), groups.firsts)
    if (last < 0).any():
        empty = np.argmax(last < 0)
        raise groups.table.refusal(
            groups.rows[groups.firsts[empty]],
            f"No step of the sequence {quoted(groups.names[empty])} has a value in every column "
            "used. Complete or remove it.",
        )
    kept: Array = (steps >= first[groups.owners]) & (steps <= last[groups.owners])
    return kept
