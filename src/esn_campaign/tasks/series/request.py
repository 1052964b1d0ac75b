"""Which columns a campaign asks for."""

import unicodedata
from typing import NamedTuple

from ...errors import Problem, SettingsError, quoted, suggestion
from ...settings import fold

_COUNTERS = {
    "",
    "t",
    "time",
    "timestamp",
    "date",
    "year",
    "step",
    "index",
    "no",
    "id",
    "unnamed:_0",
}


class Request(NamedTuple):
    """The task's settings that decide what is read."""

    target: tuple[str, ...]
    inputs: tuple[str, ...]
    label: str | None
    missing: tuple[str, ...]
    fill: str | None
    separator: str | None
    decimal: str | None
    skip_lines: int
    check_dates: bool


class Roles(NamedTuple):
    inputs: list[int]
    targets: list[int]
    names: list[str]  # of every column, for messages

    @property
    def used(self) -> list[int]:
        return list(dict.fromkeys([*self.targets, *self.inputs]))


def choose_roles(
    file: str, request: Request, headers: list[list[str]], candidates: list[bool]
) -> Roles:
    """`candidates` marks the columns that hold measurements, from which a default may come."""
    width = len(candidates)
    header = [*max(headers, key=lambda cells: sum(map(bool, cells)), default=[]), *[""] * width]
    names = [f"column {quoted(header[at]) if header[at] else at + 1}" for at in range(width)]

    def find(key: str, wanted: str) -> int:
        for cells in headers:
            found = [at for at, cell in enumerate(cells[:width]) if _plain(cell) == _plain(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                message = f"{file} has {len(found)} columns named {quoted(wanted)}. Give a number."
                raise SettingsError(Problem((key,), message))
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= width:
            return int(wanted) - 1
        remedy = f"Give a number from 1 to {width}."
        if headers and not wanted.isdecimal():
            remedy = suggestion(wanted, filter(None, header))
        raise SettingsError(Problem((key,), f"{file} has no column {quoted(wanted)}. {remedy}"))

    def only_measurement(key: str, taken: list[int]) -> list[int]:
        left = [at for at in range(width) if candidates[at] and at not in taken]
        if len(left) > 1 and headers:
            left = [at for at in left if _plain(header[at]) not in _COUNTERS] or left
        if len(left) == 1:
            return left
        choices = ", ".join(names[at] for at in left[:20])
        message = f"{file} has {len(left)} columns to choose from ({choices}). Set `{key}`."
        raise SettingsError(Problem((key,), message))

    inputs = [find("inputs", wanted) for wanted in request.inputs]
    if request.label:
        targets = [find("label", request.label)]
        if targets[0] in inputs:
            raise SettingsError(Problem(("inputs",), "The label cannot be an input. Remove it."))
        return Roles(inputs or only_measurement("inputs", targets), targets, names)
    targets = [find("target", each) for each in request.target] or only_measurement("target", [])
    return Roles(inputs or targets, targets, names)


def _plain(name: str) -> str:
    return str(fold(unicodedata.normalize("NFKC", name)))
