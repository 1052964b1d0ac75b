"""Least squares by Householder's QR, which does not square the condition number.

Rows are absorbed into the triangle R a block at a time, so memory does not grow with them. Lanes
run along the columns and every sum runs down the rows, so the bits are the same on every CPU.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Array, Float64, aligned_copy, aligned_empty, aligned_zeros, round_up
from ..numerics.elementary import fma
from ..numerics.jit import inline, kernel
from ..numerics.tiles import GROUP, GROUP_ROWS, WIDTH, load, spread, store

_BLOCK = 96  # rows; a strip of them, GROUP columns wide, stays in the fastest cache
_KEPT_BYTES = 2**28


@inline
def _project(r: Float64, at: int, vectors: Float64, j: int, strip: Float64) -> Array:
    """Row j of R plus reflector j times the strip."""
    total = load(r, at, WIDTH, GROUP_ROWS)
    for i in range(_BLOCK):
        row = load(strip, i * GROUP, WIDTH, GROUP_ROWS)
        total = fma(spread(vectors, j * _BLOCK + i, 0, 1), row, total)
    return total  # type: ignore[no-any-return]


@inline
def _reflect(
    r: Float64, column: int, vectors: Float64, taus: Float64, first: int, stop: int, strip: Float64
) -> None:
    """Apply the reflectors from `first` to `stop` to the strip that starts at `column`.

    One pass over the strip both applies a reflector and projects on the next.
    """
    size = len(r)
    total = _project(r, first * size + column, vectors, first, strip)
    for j in range(first, stop):
        change, following = total * -taus[j], min(j + 1, stop - 1)
        store(r, j * size + column, WIDTH, load(r, j * size + column, WIDTH, GROUP_ROWS) + change)
        total = load(r, following * size + column, WIDTH, GROUP_ROWS)
        for i in range(_BLOCK):
            row = load(strip, i * GROUP, WIDTH, GROUP_ROWS)
            row = fma(spread(vectors, j * _BLOCK + i, 0, 1), change, row)
            store(strip, i * GROUP, WIDTH, row)
            total = fma(spread(vectors, following * _BLOCK + i, 0, 1), row, total)


@inline
def _new_reflector(r: Float64, vectors: Float64, taus: Float64, j: int, strip: Float64) -> None:
    """The one that moves column j of the block into the diagonal of R. Its first entry is 1."""
    square, diagonal = 0.0, r[j, j]
    for i in range(_BLOCK):
        square += strip[i, j % GROUP] ** 2
    length = np.copysign(np.sqrt(diagonal * diagonal + square), diagonal)
    taus[j] = (length + diagonal) / length if square > 0 else 0.0
    scale = 1 / (diagonal + length) if square > 0 else 0.0
    for i in range(_BLOCK):
        vectors[j, i] = strip[i, j % GROUP] * scale


@kernel
def _absorb(
    r: Float64,
    block: Float64,
    known: int,
    first: int,
    vectors: Float64,
    taus: Float64,
    strip: Float64,
) -> None:
    """The block is 0 before column `first`, and the reflectors before `known` are there already.

    Both are multiples of GROUP.
    """
    size = len(r)
    for column in range(max(first, known), size, GROUP):
        for i in range(_BLOCK):
            store(strip, i * GROUP, WIDTH, load(block, i * size + column, WIDTH, GROUP_ROWS))
        if column > first:
            _reflect(r, column, vectors, taus, first, column, strip)
        for j in range(column, column + GROUP):
            _new_reflector(r, vectors, taus, j, strip)
            _reflect(r, column, vectors, taus, j, j + 1, strip)
            for done in range(column, j):  # what is left there is rounding
                r[j, done] = 0


@kernel
def _back_substitute(r: Float64, solution: Float64) -> None:
    outputs, unknowns = solution.shape
    for o in range(outputs):
        for j in range(unknowns - 1, -1, -1):
            rest = r[j, unknowns + o]
            for later in range(j + 1, unknowns):
                rest -= r[j, later] * solution[o, later]
            solution[o, j] = rest / r[j, j]


class _Reflectors(NamedTuple):
    """What absorbed one block of rows."""

    first: int
    vectors: Float64
    taus: Float64


@dataclass
class History:
    """The work of triangles whose rows were equal in their first columns, such as the states.

    A later triangle that takes the same steps then has only its other columns to work on.
    """

    columns: int  # those that are equal
    room: list[int] = field(default_factory=lambda: [_KEPT_BYTES])  # left for all steps together
    r: Float64 | None = None  # after the last step
    reflectors: list[_Reflectors] = field(default_factory=list)  # of the last step
    next: dict[Hashable, "History"] = field(default_factory=dict)

    def after(self, step: Hashable, size: int) -> "History | None":
        """None if the step is new, and there is no room for this many more bytes."""
        if step not in self.next and size <= self.room[0]:
            self.room[0] -= size
            self.next[step] = History(self.columns, self.room)
        return self.next.get(step)


class Triangle:
    """The factor R of all the rows that were added: |rows @ v| = |R @ v| for every v."""

    def __init__(self, r: Float64, columns: int, history: History | None) -> None:
        self._r, self._columns, self._history = r, columns, history

    @classmethod
    def empty(cls, columns: int, history: History | None = None) -> Self:
        return cls(aligned_zeros(*[round_up(columns, GROUP)] * 2, dtype=float), columns, history)

    @property
    def r(self) -> Float64:
        return self._r[: self._columns, : self._columns]

    def with_rows(self, step: Hashable, *parts: Array) -> "Triangle":
        """The parts lie side by side. In a history, `step` stands for their equal columns."""
        size, count = len(self._r), len(parts[0])
        history = self._history and self._history.after(step, 8 * size * (size + count))
        if history and history.r is not None:
            r, known, earlier = history.r, history.columns // GROUP * GROUP, history.reflectors
            r[:, known:] = self._r[:, known:]
        else:
            r, known, earlier = aligned_copy(self._r, float), 0, []
        block, strip = (aligned_zeros(_BLOCK, width, dtype=float) for width in (size, GROUP))
        kept = []
        for number, start in enumerate(range(0, count, _BLOCK)):
            _fill(block, [part[start : start + _BLOCK] for part in parts], known)
            if earlier:
                reflectors = earlier[number]
            else:
                first = 0 if block[0, 0] else int(block.any(axis=0).argmax())
                vectors = aligned_empty(size, _BLOCK, dtype=float)
                reflectors = _Reflectors(first - first % GROUP, vectors, np.zeros(size))
            _absorb(r, block, known, *reflectors, strip)
            if history:
                kept.append(reflectors)
        if history:
            history.r, history.reflectors = r, kept
        return Triangle(r, self._columns, history)

    def solve(self, penalties: Float64, centre: Float64 | float = 0.0) -> Float64:
        """Fit the first len(penalties) columns to the others, at Σ penalty·(weight − centre)²."""
        roots, outputs = np.sqrt(penalties), self._columns - len(penalties)
        wanted = np.broadcast_to(centre, (len(roots), outputs)) * roots[:, None]
        penalised = self.with_rows(penalties.tobytes(), np.diag(roots), wanted)
        solution = np.empty((outputs, len(penalties)))
        _back_substitute(penalised._r, solution)
        return solution.T


def _fill(block: Float64, parts: list[Array], first: int) -> None:
    """Write the parts side by side into the block, from its column `first` on."""
    rows, start = len(parts[0]), 0
    for part in parts:
        skipped, stop = max(0, first - start), start + part.shape[1]
        block[:rows, start + skipped : stop] = part[:, skipped:]
        start = stop
    block[rows:] = 0
