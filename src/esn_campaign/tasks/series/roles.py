"""Which columns of a table are the inputs, and which the targets."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError, Problem, SettingsError
from ...reading.dates import date_columns
from ...reading.order import tells_time
from ...reading.table import Table


class Roles(NamedTuple):
    inputs: list[int]
    targets: list[int]
    classify: bool

    @property
    def used(self) -> list[int]:
        """Each column once, the targets first."""
        return list(dict.fromkeys([*self.targets, *self.inputs]))


def choose_roles(
    table: Table, inputs: Sequence[str], target: Sequence[str], label: str | None
) -> Roles:
    """Choose the input and the target columns. The inputs default to the targets."""
    sources = table.find_all(inputs, "inputs")
    if not label:
        targets = table.find_all(target, "target") or _only_measurement(table, "target", [])
        return Roles(sources or targets, targets, classify=False)
    targets = [find_one(table, label, "label")]
    if targets[0] in sources:
        raise SettingsError(Problem(("inputs",), "The label cannot be an input. Remove it."))
    return Roles(sources or _only_measurement(table, "inputs", targets), targets, classify=True)


def same_roles(roles: Roles, table: Table, other: Table) -> Roles:
    """Find the same columns in `other`: by position if the names agree, or else by name."""
    if table.names == other.names:
        return roles
    unmatched = [
        at for at in roles.used if not table.names[at] or table.names[at] not in other.names
    ]
    # Channels are named by their position, so a further one means that the files differ in kind.
    if unmatched or "channel_1" in table.names:
        raise InputError(
            f"{other.name}: Its columns ({other.titles(range(other.width))}) are not those of "
            f"{table.name} ({table.titles(range(table.width))}). Give both the same."
        )
    inputs, targets = (
        [find_one(other, table.names[at], "test") for at in group]
        for group in (roles.inputs, roles.targets)
    )
    return Roles(inputs, targets, roles.classify)


def find_one(table: Table, wanted: str, setting: str) -> int:
    found = table.find(wanted, setting)
    if len(found) > 1:
        raise SettingsError(Problem((setting,), f"This matches {table.titles(found)}. Name one."))
    return found[0]


def _only_measurement(table: Table, setting: str, taken: list[int]) -> list[int]:
    excluded = {*taken, *date_columns(table)}
    left = [at for at in range(table.width) if at not in excluded and not table.is_text(at)]
    if table.width > 1:
        left = [at for at in left if not tells_time(table, at)]
    return only_one(table, left, setting)


def only_one(table: Table, left: list[int], setting: str) -> list[int]:
    """Return the columns that are `left` if there is just one, or else ask for `setting`."""
    if len(left) == 1:
        return left
    found = f"{len(left)} columns to choose from ({table.titles(left)})"
    if not left:
        found = "no column of numbers but those that tell the time or count the rows"
    raise SettingsError(Problem((setting,), f"{table.name} has {found}. Set `{setting}`."))
