"""The lines of a text file, one for each row, with the line numbers that an editor shows."""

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
    numbers: Array  # each line's number in the original file

    @classmethod
    def of(cls, content: bytes, name: str, skip: int) -> "Lines":
        """Decode a file, drop its first `skip` lines, and join quoted cells that span lines."""
        text = decode(content, name)
        # A large file is copied only if it needs a change.
        data = content if text.isascii() and len(text) == len(content) else text.encode()
        del text
        if b"\r" in data:
            data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not re.fullmatch(rb"[^\x1a \t\n]\n", data[-2:]):
            data = data.rstrip(b"\x1a \t\n") + b"\n"
        lines = cls(data, np.arange(1, data.count(b"\n") + 1, dtype=np.int32)).after(skip)
        return (
            lines
            if lines.open_quote() is None
            else lines.replace(_QUOTED_CELL, _without_line_breaks)
        )

    def texts(self) -> Iterator[str]:
        return (line.decode().removesuffix("\n") for line in io.BytesIO(self.data))

    def text(self, row: int) -> str:
        return next(islice(self.texts(), row, None), "")

    def spread(self, count: int) -> list[str]:
        """Return about `count` lines, evenly spread over the file."""
        if len(self.numbers) <= 10 * count:
            stride = (len(self.numbers) // count) | 1  # odd, in case two kinds of line alternate
            return list(self.texts())[::stride]
        stream, found = io.BytesIO(self.data), []
        for place in range(0, len(self.data), len(self.data) // count):
            stream.seek(place)
            stream.readline()  # the rest of a line
            found.append(stream.readline().decode().removesuffix("\n"))
        return found

    def after(self, count: int) -> "Lines":
        """Return the lines without the first `count`."""
        start = sum(map(len, islice(io.BytesIO(self.data), count)))
        return Lines(self.data[start:], self.numbers[count:])

    def open_quote(self) -> int | None:
        """Return the first row that has an odd number of quotes, or None."""
        if b'"' not in self.data:
            return None
        unpaired = self.data.translate(None, _ALL_BUT_QUOTES_AND_BREAKS).replace(b'""', b"")
        return unpaired.index(b'"') if b'"' in unpaired else None

    def replace(self, pattern: bytes, change: Callable[[re.Match[bytes]], bytes]) -> "Lines":
        """Apply `change` to each match, and drop the numbers of the lines that disappear.

        `change` must return the match either unchanged or without any of its line breaks.
        """
        lost: list[int] = []
        row = place = 0

        def change_and_note(match: re.Match[bytes]) -> bytes:
            nonlocal row, place
            if (new := change(match)) != match[0]:
                row += self.data.count(b"\n", place, match.start())
                place = match.start()
                lost.extend(range(row + 1, row + 1 + match[0].count(b"\n")))
            return new

        data = re.sub(pattern, change_and_note, self.data)
        return Lines(data, np.delete(self.numbers, lost)) if lost else self


def _without_line_breaks(cell: re.Match[bytes]) -> bytes:
    """Replace the line breaks in a quoted cell with spaces.

    If the text after a break starts like a row, the quote was left open by mistake. The cell is
    then kept as it is, to be refused later.
    """
    if b"\n" not in cell[0]:
        return cell[0]
    before = cell.string[cell.string.rfind(b"\n", 0, cell.start()) + 1 : cell.start()]
    form, within = (re.sub(rb"[-\d.]+", b"0", each) for each in (before, cell[0]))
    return cell[0] if b"0" in form and b"\n" + form in within else cell[0].replace(b"\n", b" ")
