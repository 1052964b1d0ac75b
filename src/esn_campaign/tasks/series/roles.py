"""Which columns of a table are the inputs, and which the targets."""

from collections.abc import Sequence

from ...errors import Problem, SettingsError
from ...reading.dates import date_columns
from ...reading.order import tells_time
from ...reading.table import Table

_LISTED = 6


def choose_roles(
    table: Table, inputs: Sequence[str], target: Sequence[str], label: str | None
) -> tuple[list[int], list[int]]:
    sources = _find_all(table, inputs, "inputs")
    if not label:
        targets = _find_all(table, target, "target") or _only_measurement(table, "target", [])
        return sources or targets, targets
    targets = table.find(label, "label")
    if len(targets) > 1:
        raise SettingsError(
            Problem(("label",), f"This matches {listed(table, targets)}. Name one.")
        )
    if targets[0] in sources:
        raise SettingsError(Problem(("inputs",), "The label cannot be an input. Remove it."))
    return sources or _only_measurement(table, "inputs", targets), targets


def listed(table: Table, columns: Sequence[int]) -> str:
    more = f" and {len(columns) - _LISTED} more" if len(columns) > _LISTED else ""
    return ", ".join(map(table.title, columns[:_LISTED])) + more


def _find_all(table: Table, wanted: Sequence[str], setting: str) -> list[int]:
    return [at for each in wanted for at in table.find(each, setting)]


def _only_measurement(table: Table, setting: str, taken: list[int]) -> list[int]:
    excluded = {*taken, *date_columns(table)}
    left = [at for at in range(table.width) if at not in excluded and not table.is_text(at)]
    if table.width > 1:
        left = [at for at in left if not tells_time(table, at)]
    if len(left) == 1:
        return left
    found = f"{len(left)} columns to choose from ({listed(table, left)})"
    if not left:
        found = "no column of numbers but those that tell the time or count the rows"
    raise SettingsError(Problem((setting,), f"{table.name} has {found}. Set `{setting}`."))
