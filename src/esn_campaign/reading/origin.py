"""Which rows and columns of a file a task uses, so that a device's states can be found there."""

from typing import NamedTuple

from . import Layout


class Origin(NamedTuple):
    path: str
    layout: Layout
    rows: range  # step t is the `rows.step` rows of the table from rows[t] on, counted from 0
    training: int  # how many steps, warm-up included, come before the first test row
    inputs: tuple[int, ...]  # columns of the table, from 0
    targets: tuple[int, ...] = ()
    missing: tuple[str, ...] = ()  # further values that mark a gap
