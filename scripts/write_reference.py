"""Write docs/reference.md from the kinds' own docstrings and settings."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic.fields import FieldInfo

from esn_campaign.activations import ACTIVATIONS
from esn_campaign.campaign.sections import FAMILIES
from esn_campaign.settings import Family, Settings

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
_INTRODUCTION = """\
# Kinds and settings

Every task, reservoir, readout and activation, with its settings. `esn-campaign list KIND` shows the
same in a terminal. `make reference` writes this page from the source."""
_SHARED_FROM = 4  # a setting that this many kinds have alike is listed once


def _row(name: str, field: FieldInfo) -> str:
    default = "required" if field.is_required() else field.get_default(call_default_factory=True)
    default = getattr(default, "kind", default)
    text = "" if default in (None, ()) else str(default)
    meaning = (field.description or "").replace("|", "\\|")
    return f"| `{name}` | {text.lower() if isinstance(default, bool) else text} | {meaning} |"


def _rows(settings: type[Settings], prefix: str = "") -> dict[str, str]:
    """With those of the groups of settings inside it."""
    rows = {}
    for name, field in settings.model_fields.items():
        if name != "kind":
            rows[prefix + name] = _row(prefix + name, field)
        for group in get_args(field.annotation):
            if inspect.isclass(group) and issubclass(group, Settings):
                rows |= _rows(group, f"{name}.")
    return rows


def _table(rows: list[str]) -> str:
    return "\n".join(["| Setting | Default | Meaning |", "| --- | --- | --- |", *rows])


def _family(family: Family[Any]) -> Iterator[str]:
    rows = {kind: _rows(member) for kind, member in family.kinds.items()}
    every = [(name, row) for own in rows.values() for name, row in own.items()]
    shared = {
        name: row
        for name, row in sorted(
            set(every), key=lambda pair: (every.count(pair), -every.index(pair))
        )
        if every.count((name, row)) >= _SHARED_FROM
    }
    yield f"## {family.name.capitalize()}s"
    if shared:
        yield "Several kinds have these settings:"
        yield _table([row for name, row in dict.fromkeys(every) if shared.get(name) == row])
    for kind, member in family.kinds.items():
        summary, _, details = (inspect.getdoc(member) or "").partition("\n\n")
        yield f"### `{kind}`"
        yield summary.rstrip(".") + "."
        if details:
            yield f"```text\n{details}\n```"
        if own := [row for name, row in rows[kind].items() if shared.get(name) != row]:
            yield _table(own)
        names = [n for n, row in rows[kind].items() if shared.get(n) == row and "." not in n]
        if names:
            yield f"Shared settings: {', '.join(f'`{name}`' for name in names)}."


def page() -> str:
    families = [*FAMILIES.values(), ACTIVATIONS]
    return "\n\n".join([_INTRODUCTION, *(b for family in families for b in _family(family))]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
