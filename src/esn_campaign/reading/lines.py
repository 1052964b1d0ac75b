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
    start: int = 0  # of the first line; a large file is not copied to cut its top off

    @classmethod
    def of(cls, content: bytes, name: str, skip: int) -> "Lines":
        text = decode(content, name)
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        data = text.encode()
        del text
        data = content if data == content else data  # so as not to hold it twice
        if not re.search(rb"[^\x1a \t\n]\n?\Z", data[-2:]):
            data = data.rstrip(b"\x1a \t\n")
        ends = _line_ends(data)
        lines = cls(data, ends, np.arange(1, len(ends) + 1, dtype=np.int32)).after(skip)
        return lines.replace(_QUOTED_CELL, _in_one_line) if len(lines.open_quotes()) else lines

    def text(self, at: int) -> str:
        return self.data[self.ends[at - 1] + 1 if at else self.start : self.ends[at]].decode()

    def after(self, count: int) -> "Lines":
        if not count:
            return self
        start = self.ends[min(count, len(self.ends)) - 1] + 1
        return Lines(self.data, self.ends[count:], self.numbers[count:], int(start))

    def open_quotes(self) -> Array:
        """The lines that have an odd number of quotes."""
        if b'"' not in self.data:
            return np.array([], int)
        before = np.searchsorted(_positions(self.data, '"'), np.append(self.start, self.ends))
        return np.flatnonzero(np.diff(before) % 2)

    def any_starts_with(self, characters: bytes) -> bool:
        """Of the lines after the first."""
        firsts = np.frombuffer(self.data, np.uint8)[self.ends[:-1] + 1]
        return bool(np.isin(firsts, list(characters)).any())

    def replace(self, pattern: bytes, change: Callable[[re.Match[bytes]], bytes]) -> "Lines":
        """`change` returns a match as it is, or without any of its line breaks."""
        lost: list[int] = []
        ends = self.ends - self.start

        def noting(match: re.Match[bytes]) -> bytes:
            if (new := change(match)) != match[0]:
                lost.extend(range(*np.searchsorted(ends, np.array(match.span(), np.int32))))
            return new

        data = re.sub(pattern, noting, self.data[self.start :])
        if not lost:
            return self
        return Lines(data, _line_ends(data), np.delete(self.numbers, np.add(lost, 1)))


def _positions(data: bytes, character: str) -> Array:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(character)).astype(np.int32)


def _line_ends(data: bytes) -> Array:
    ends = _positions(data, "\n")
    return ends if data.endswith(b"\n") else np.append(ends, np.int32(len(data)))


def _in_one_line(cell: re.Match[bytes]) -> bytes:
    """Unless what follows a break starts like a row: then the quote was left open by mistake."""
    if b"\n" not in cell[0]:
        return cell[0]
    before = cell.string[cell.string.rfind(b"\n", 0, cell.start()) + 1 : cell.start()]
    form, within = (re.sub(rb"[-\d.]+", b"0", each) for each in (before, cell[0]))
    return cell[0] if b"0" in form and b"\n" + form in within else cell[0].replace(b"\n", b" ")
