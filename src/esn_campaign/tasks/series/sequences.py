"""Several sequences, from one file or two, in the order in which they train and are tested."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ...files import File
from ...model.sequences import first_steps
from ...numerics.arrays import Array, Float64
from ...reading import Layout
from ..split import scattered
from .columns import Columns, Request, assemble
from .sequence_file import SequenceFile, read_sequence_file


@dataclass(frozen=True)
class Grouped:
    columns: Columns  # the steps of all sequences, end to end
    names: Array
    lengths: Array
    places: Array  # each step's row in its table, or its step in its sequence, from 0
    training: int  # how many sequences train; they come first
    pooled: bool  # whether a sequence has one class or value


def read_grouped(
    file: File,
    test: File | None,
    layout: Layout,
    request: Request,
    sequence: str | None,
    train_fraction: float,
) -> Grouped:
    first = whole = read_sequence_file(file, layout, request, sequence)
    count = len(first.lengths)
    order, training = _balanced_order(first), min(max(int(count * train_fraction), 1), count - 1)
    if test:
        second = read_sequence_file(test, layout, request, sequence, like=first)
        whole, training = _joined(first, second, request.match_case), count
        order = np.append(order, count + np.arange(len(second.lengths)))
    if not training:
        raise InputError(
            f"{file.name}: It holds one sequence, and a sequence is never split. Name a `test` "
            "file, or give the series as a plain table, without `sequence`."
        )
    if whole.pooled:  # sorted, the test sequences can be dealt out evenly to blocks
        answers = whole.answers[order[training:]]
        order[training:] = order[training:][np.argsort(answers, kind="stable")]
    lengths = whole.lengths[order]
    shifts = whole.first_steps[order] - first_steps(lengths)
    steps = np.arange(lengths.sum()) + np.repeat(shifts, lengths)
    values, categories = whole.values[steps], dict(whole.categories)
    if first.roles.classify:
        label = first.roles.targets[0]
        values[:, 0], categories[label] = _as_they_appear(values[:, 0], categories[label])
    columns = assemble(first.table, first.roles, values, categories, whole.known[steps])
    columns = replace(
        columns,
        dates=None if whole.dates is None else whole.dates[steps],
        remarks=whole.remarks + columns.remarks,
    )
    return Grouped(
        columns, whole.names[order], lengths, whole.places[steps], training, whole.pooled
    )


def _balanced_order(file: SequenceFile) -> Array:
    """The file's order, changed so that any first share of it is like the rest.

    Each class keeps its own order, and the classes take turns in proportion to their sizes.
    """
    answers = file.answers
    if file.pooled and file.roles.classify:
        turns = np.empty(len(answers))
        for label in np.unique(answers):
            size = np.count_nonzero(answers == label)
            turns[answers == label] = (np.arange(size) + 0.5) / size
        return np.argsort(turns, kind="stable")
    rises = np.diff(answers)
    if file.pooled and ((rises >= 0).all() or (rises <= 0).all()):
        return np.argsort(scattered(len(answers)))
    return np.arange(len(answers))


def _as_they_appear(numbers: Float64, names: list[str]) -> tuple[Array, list[str]]:
    found, firsts, codes = np.unique(numbers, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return np.argsort(order)[codes], [names[int(number)] for number in found[order]]


def _joined(first: SequenceFile, second: SequenceFile, match_case: bool | None) -> SequenceFile:
    """Each file has numbered its categories by itself, so they are matched by name."""
    spell = str if match_case else str.casefold
    values, categories = second.values.copy(), {}
    for column, at, other in zip(values.T, first.roles.used, second.roles.used, strict=True):
        if (at in first.categories) != (other in second.categories):
            raise InputError(
                f"{second.table.name}: The {second.table.title(other)} holds text in only one of "
                "the two files. Correct it."
            )
        if at in first.categories:
            names: dict[str, str] = {}
            for name in (*first.categories[at], *second.categories[other]):
                names.setdefault(spell(name), name)
            numbers = [[*names].index(spell(name)) for name in second.categories[other]]
            column[:], categories[at] = np.take(numbers, column.astype(int)), [*names.values()]
    dates = [each for each in (first.dates, second.dates) if each is not None]
    has_dates = len(dates) == 2 and dates[0].dtype.kind == dates[1].dtype.kind
    return replace(
        first,
        values=np.concatenate([first.values, values]),
        categories=categories,
        dates=np.concatenate(dates) if has_dates else None,
        remarks=first.remarks + [f"To test on, {second.table.name}: {r}" for r in second.remarks],
        known=np.concatenate([first.known, second.known]),
        names=np.concatenate([first.names, second.names]),
        lengths=np.concatenate([first.lengths, second.lengths]),
        places=np.concatenate([first.places, second.places]),
    )
