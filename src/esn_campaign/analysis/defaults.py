"""Tell a default that a new release changed from a change that the user made to the campaign."""

import json
from collections.abc import Iterator
from typing import Any

from ..campaign.plan import value_text
from .differences import Change, by_name, input_changes, setting_changes
from .methods import listed
from .migrations import was_default
from .record import Record, VariantRecord

_DECIDED_BY_ALL_ARMS = {
    "readout.kind": "Arms that name no readout share one, so the default readout has changed",
    "task.rows": "Arms are scored on the rows that they share, so task.rows has changed",
}


def changed_defaults(old: VariantRecord, new: VariantRecord) -> list[Change]:
    """Return the defaults that changed between two variants, or none if anything else did."""
    changes = setting_changes(old.settings, new.settings)
    # If a kind changed, its other settings are bound to differ, so they are not listed.
    for kind in [change.path for change in changes if change.path.endswith(".kind")]:
        section = kind.removesuffix("kind")
        changes = [c for c in changes if c.path == kind or not c.path.startswith(section)]
    if old.digests == new.digests and all(
        _is_change_of_default(change, old, new) for change in changes
    ):
        return changes
    return []


def _is_change_of_default(change: Change, old: VariantRecord, new: VariantRecord) -> bool:
    if old.stated is not None:
        return not _is_stated([*old.stated, *(new.stated or ())], change.path)
    # Format 1 does not say what was stated. It also dropped shared settings with a change of kind.
    if change.path in new.carried:
        return True
    unstated = not _is_stated(new.stated or [], change.path)
    return unstated and (change.old is None or was_default(old.settings, change.path))


def _is_stated(stated: list[str], path: str) -> bool:
    """Whether the campaign gave this setting, or a group that holds it."""
    return any(f"{path}.".startswith(f"{each}.") for each in stated)


def explain(found: list[tuple[VariantRecord, Change]], arms: list[str]) -> Iterator[str]:
    """Yield a message for each changed default, with the line that brings its old value back."""
    groups: dict[tuple[str, str], list[tuple[VariantRecord, Change]]] = {}
    for variant, change in found:
        groups.setdefault((change.path, _written(change.old)), []).append((variant, change))
    for (path, old), group in groups.items():
        affected = list(dict.fromkeys(variant.arm for variant, _ in group))
        is_carried = any(path in variant.carried for variant, _ in group)
        change, (section, _, name) = group[0][1], path.rpartition(".")
        if is_carried:
            cause = f"An arm that names a kind now keeps the shared {path}"
        else:
            cause = _DECIDED_BY_ALL_ARMS.get(path, f"The default of {path} has changed")
        if change.old is None:
            remedy = "No setting brings the recorded numbers back."
        elif section == "tune" or (len(affected) == len(arms) and not is_carried):
            remedy = f"To keep the recorded numbers, add `{name}: {old}` under `{section}`."
        else:
            place = f"the arm{'s' if len(affected) > 1 else ''} {listed(map(repr, affected))}"
            remedy = f"To keep the recorded numbers, add `{path}: {old}` to {place}."
        yield f"{cause}, from {old} to {_written(change.new)}. {remedy}"


def _written(value: Any) -> str:
    """Write a value as a campaign file would give it."""
    if value is None:
        return "automatic"
    return value_text(value) if isinstance(value, float | str) else json.dumps(value)


def campaign_changes(old: Record, new: Record) -> list[str]:
    """Describe how the campaign of `new` differs from the recorded one. Results are ignored."""
    changes = [
        f"its {name.replace('_', ' ')} changed"
        for name in ("title", "arms", "baseline", "seeds", "rows", "margin", "relative_margin")
        if getattr(old, name) != getattr(new, name)
    ]
    before, after = by_name(old), by_name(new)
    for name in (name for name in before if name in after):
        found = input_changes(before[name], after[name])
        if changed_defaults(before[name], after[name]):
            found = [
                each.replace("the settings changed", "only a default changed") for each in found
            ]
        changes += found
    rows = "its tasks or sweep" if new.suite else "its sweep"
    return list(dict.fromkeys(change.replace("its rows", rows) for change in changes))
