"""A text file's rows, one to a line, each with the number that an editor shows for it."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from ..text import decode

_QUOTED_CELL = rb'(?<![^\n,;|\t ])"[^"]*(?:""[^"]*)*"(?![^\n,;|\t ])'
_ALL_BUT_QUOTES_AND_BREAKS = bytes(set(range(256)) - set(b'"\n'))


class Lines(NamedTuple):
    data: bytes  # in UTF-8, with a break after every line
    numbers: Array

    @classmethod
    def of(cls, content: bytes, name: str, skip: int) -> "Lines":
        text = decode(content, name)
        # A large file is copied only if it needs a change.
        data = content if text.isascii() and len(text) == len(content) else text.encode()
        del text
        if b"\r" in data:
            data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not re.fullmatch(rb"[^\x1a \t\n]\n", data[-2:]):
            data = data.rstrip(b"\x1a \t\n") + b"\n"
        lines = cls(data, np.arange(1, data.count(b"\n") + 1, dtype=np.int32)).after(skip)
        return lines if lines.open_quote() is None else lines.replace(_QUOTED_CELL, _in_one_line)

    def texts(self) -> Iterator[str]:
        return (line.decode().removesuffix("\n") for line in io.BytesIO(self.data))

    def text(self, row: int) -> str:
        return next(islice(self.texts(), row, None), "")

    def spread(self, count: int) -> list[str]:
        """About so many lines, from all along the file."""
        if len(self.numbers) <= 10 * count:
            return list(self.texts())[:: len(self.numbers) // count | 1]
        stream, found = io.BytesIO(self.data), []
        for place in range(0, len(self.data), len(self.data) // count):
            stream.seek(place)
            stream.readline()  # the rest of a line
            found.append(stream.readline().decode().removesuffix("\n"))
        return found

    def after(self, count: int) -> "Lines":
        start = sum(map(len, islice(io.BytesIO(self.data), count)))
        return Lines(self.data[start:], self.numbers[count:])

    def open_quote(self) -> int | None:
        """The first row that has an odd number of quotes."""
        if b'"' not in self.data:
            return None
        unpaired = self.data.translate(None, _ALL_BUT_QUOTES_AND_BREAKS).replace(b'""', b"")
        return unpaired.index(b'"') if b'"' in unpaired else None

    def replace(self, pattern: bytes, change: Callable[[re.Match[bytes]], bytes]) -> "Lines":
        """`change` returns a match as it is, or without any of its line breaks."""
        lost: list[int] = []
        row = place = 0

        def noting(match: re.Match[bytes]) -> bytes:
            nonlocal row, place
            if (new := change(match)) != match[0]:
                row += self.data.count(b"\n", place, match.start())
                place = match.start()
                lost.extend(range(row + 1, row + 1 + match[0].count(b"\n")))
            return new

        data = re.sub(pattern, noting, self.data)
        return Lines(data, np.delete(self.numbers, lost)) if lost else self


def _in_one_line(cell: re.Match[bytes]) -> bytes:
    """Unless what follows a break starts like a row: then the quote was left open by mistake."""
    if b"\n" not in cell[0]:
        return cell[0]
    before = cell.string[cell.string.rfind(b"\n", 0, cell.start()) + 1 : cell.start()]
    form, within = (re.sub(rb"[-\d.]+", b"0", each) for each in (before, cell[0]))
    return cell[0] if b"0" in form and b"\n" + form in within else cell[0].replace(b"\n", b" ")
