"""Where in a file a task's steps came from, so that what was measured with them can be found."""

from typing import NamedTuple

from . import Layout


class Origin(NamedTuple):
    path: str
    layout: Layout
    rows: range  # of the table, from 0: step t has `rows.step` rows, from rows[t] on
    training: int  # how many steps, warm-up included, come before the first test row
    inputs: tuple[int, ...]  # columns of the table, from 0
    targets: tuple[int, ...] = ()
    missing: tuple[str, ...] = ()  # further values that mark a gap
