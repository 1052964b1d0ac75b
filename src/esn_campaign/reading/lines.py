"""A text file's rows, one to a line, each with the number that an editor shows for it."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from ..text import decode

_QUOTED_CELL = rb'(?<![^\n,;|\t ])"[^"]*(?:""[^"]*)*"(?![^\n,;|\t ])'


class Lines(NamedTuple):
    data: bytes  # in UTF-8
    ends: Array  # where each line ends in `data`
    numbers: Array

    @classmethod
    def of(cls, content: bytes, name: str, skip: int) -> "Lines":
        text = decode(content, name).rstrip("\x1a \t\r\n")
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        data = text.encode()
        del text
        ends = _line_ends(data)
        lines = cls(data, ends, np.arange(1, len(ends) + 1, dtype=np.int32)).after(skip)
        return lines.replace(_QUOTED_CELL, _in_one_line) if len(lines.open_quotes()) else lines

    def text(self, at: int) -> str:
        return self.data[self.ends[at - 1] + 1 if at else 0 : self.ends[at]].decode()

    def after(self, count: int) -> "Lines":
        if not count:
            return self
        start = self.ends[min(count, len(self.ends)) - 1] + 1
        return Lines(self.data[start:], self.ends[count:] - start, self.numbers[count:])

    def open_quotes(self) -> Array:
        """The lines that have an odd number of quotes."""
        if b'"' not in self.data:
            return np.array([], int)
        before = np.searchsorted(_positions(self.data, '"'), self.ends)
        return np.flatnonzero(np.diff(before, prepend=0) % 2)

    def replace(self, pattern: bytes, change: Callable[[re.Match[bytes]], bytes]) -> "Lines":
        """`change` returns a match as it is, or without any of its line breaks."""
        lost: list[int] = []

        def noting(match: re.Match[bytes]) -> bytes:
            if (new := change(match)) != match[0]:
                lost.extend(range(*np.searchsorted(self.ends, np.array(match.span(), np.int32))))
            return new

        data = re.sub(pattern, noting, self.data)
        if not lost:
            return self
        return Lines(data, _line_ends(data), np.delete(self.numbers, np.add(lost, 1)))


def _positions(data: bytes, character: str) -> Array:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(character)).astype(np.int32)


def _line_ends(data: bytes) -> Array:
    return np.append(_positions(data, "\n"), np.int32(len(data)))


def _in_one_line(cell: re.Match[bytes]) -> bytes:
    """Unless what follows a break starts like a row: then the quote was left open by mistake."""
    if b"\n" not in cell[0]:
        return cell[0]
    before = cell.string[cell.string.rfind(b"\n", 0, cell.start()) + 1 : cell.start()]
    form, within = (re.sub(rb"[-\d.]+", b"0", each) for each in (before, cell[0]))
    return cell[0] if b"0" in form and b"\n" + form in within else cell[0].replace(b"\n", b" ")
