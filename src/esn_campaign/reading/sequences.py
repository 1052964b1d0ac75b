"""Read a file of whole sequences as one table, in which they follow each other."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError, quoted
from ..files import File
from ..numerics.arrays import Array
from . import read_array
from .table import Table


class Stacked(NamedTuple):
    table: Table  # the channels, and then the labels or targets if they are kept apart
    lengths: Array
    channels: int


def read_stacked(file: File, key: str | None, answers: tuple[str, ...]) -> Stacked | None:
    """Read a .ts file or a three-dimensional array.

    Returns None for any other file. `answers` may name further arrays of a .npz or .mat file, which
    hold the labels or targets.
    """
    name = file.name.lower().removesuffix(".gz")
    if name.endswith(".ts"):
        from .ts import parse_ts

        return file.parsed(parse_ts)
    if not name.endswith((".npy", ".npz", ".mat")) or read_array(file, key).ndim != 3:
        return None
    array = read_array(file, key)
    count, steps, channels = array.shape
    named = [each for each in answers if not (each.isdecimal() or each.startswith("channel"))]
    extra = {} if name.endswith(".npy") else {n: _per_step(file, n, count, steps) for n in named}
    lengths, places = np.full(count, steps), np.arange(count) + 1
    return stack(file.name, array.reshape(-1, channels), lengths, extra, places, "sequence")


def stack(
    name: str, steps: Array, lengths: Array, extra: Mapping[str, Array], places: Array, word: str
) -> Stacked:
    """Make the table. `places` has each sequence's line or number, and `word` says which."""
    channels = {f"channel_{at + 1}": column.astype(float) for at, column in enumerate(steps.T)}
    table = Table.of(pd.DataFrame({**channels, **extra}), name)
    table = replace(table, lines=np.repeat(places, lengths), place_word=word)
    return Stacked(table, lengths, len(channels))


def _per_step(file: File, key: str, count: int, steps: int) -> Array:
    """Read an array of labels or targets, with a value for every step of every sequence."""
    array = np.asarray(read_array(file, key), float)
    if array.size == count:
        return np.repeat(array.ravel(), steps)
    if array.shape[:2] == (count, steps) and array.size == count * steps:
        return array.ravel()
    raise InputError(
        f"{file.name}: The array {quoted(key)} is shaped {array.shape}. Give one value for each of "
        f"the {count} sequences, or for each of their {steps} steps."
    )
