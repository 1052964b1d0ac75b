"""What every format renders. All text in it is plain: a format escapes it for itself."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rich.cells import cell_len

GUTTER = 2


class Column(NamedTuple):
    heading: str
    numeric: bool = True


@dataclass
class Table:
    title: str
    columns: list[Column]
    rows: list[list[str]]
    footer: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_detail: bool = False  # a terminal shows it only on request

    def widths(self) -> list[int]:
        lines = [[column.heading for column in self.columns], *self.rows, *self.footer]
        return [max(map(cell_len, cells)) for cells in zip(*lines, strict=True)]

    def width(self) -> int:
        return sum(self.widths()) + GUTTER * (len(self.columns) - 1)


class Picture(NamedTuple):
    file: str
    caption: str


@dataclass
class Document:
    title: str
    warnings: list[str]
    remarks: list[str]
    tables: list[Table]
    pictures: list[Picture]
    methods: str
