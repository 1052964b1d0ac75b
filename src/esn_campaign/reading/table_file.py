"""The settings that say how to read a table, shared by every kind that names one."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ..errors import Problem
from ..settings import Settings, Whole
from . import Layout


def _texts(value: Any) -> Any:
    return [str(each) for each in (value if isinstance(value, list | tuple) else [value])]


Name = Annotated[str, BeforeValidator(str, json_schema_input_type=str | int)]
Names = Annotated[
    tuple[str, ...], BeforeValidator(_texts, json_schema_input_type=str | float | list[str | float])
]


class TableFile(Settings):
    path: str = Field(description="A table or an array, relative to the campaign file.")
    missing: Names = Field((), description="Further values that mark a gap, such as -1.")
    separator: str | None = Field(None, description="One character, `tab` or `space`; else found.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark; else found.")
    skip_lines: Whole = Field(0, ge=0, description="Lines to ignore at the top.")
    check_dates: bool = Field(True, description="Refuse dates that repeat or run backwards.")
    sheet: Name | None = Field(None, description="The sheet of a workbook that has several.")
    key: Name | None = Field(None, description="The array of a .npz or .mat file with several.")
    rows: tuple[Whole, ...] | None = Field(
        None, description="The first and the last row to use, counted from 1 below the header."
    )

    def conflicts(self) -> Iterator[Problem]:
        if self.separator not in (None, "tab", "space") and len(self.separator or "") != 1:
            yield Problem(("separator",), 'Write one character in quotes (";"), `tab` or `space`.')
        if self.rows is not None and not (len(self.rows) == 2 and 1 <= self.rows[0] < self.rows[1]):
            yield Problem(("rows",), "Give the first and the last row, such as [1, 500].")

    def layout(self) -> Layout:
        return Layout(*(getattr(self, name) for name in Layout._fields))
