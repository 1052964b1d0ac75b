"""Pick cells and rows by `name=value`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..campaign.plan import Campaign, value_text
from ..campaign.sections import short_label
from ..errors import InputError, quoted, suggestion
from ..settings import fold


def same_value(written: str, value: Any) -> bool:
    try:
        return written == str(value) or (isinstance(value, int | float) and float(written) == value)
    except ValueError:
        return False


def swept_path(name: str, paths: Iterable[str]) -> str | None:
    """Return the one path that `name` means: in full, by its last part or by its heading."""
    found = [p for p in paths if fold(name) in (p, p.rpartition(".")[2], fold(short_label(p)))]
    return found[0] if len(found) == 1 else None


def matches(conditions: Mapping[str, str], facts: Mapping[str, Any]) -> bool:
    return all(
        same_value(written, facts[key]) or written == value_text(facts[key])
        for key, written in conditions.items()
    )


def select(campaign: Campaign, selectors: Sequence[str]) -> dict[int, list[int]]:
    """Return, by the index of each variant, the seeds whose cells match any of the selectors."""
    alternatives = [_conditions(selector, campaign.sweep) for selector in selectors]
    selection = {}
    for at, variant in enumerate(campaign.variants):
        places = [{**campaign.rows[row], "arm": variant.arm} for row in variant.rows]
        selection[at] = [
            seed
            for seed in campaign.seeds
            if any(matches(c, place | {"seed": seed}) for c in alternatives for place in places)
        ]
    return {at: seeds for at, seeds in selection.items() if seeds}


def _conditions(selector: str, paths: list[str]) -> dict[str, str]:
    conditions = {}
    for part in re.split(r",(?=\s*[\w.]+\s*=)", selector):
        name, equals, value = (each.strip() for each in part.partition("="))
        key = name if name in ("arm", "seed") else swept_path(name, paths)
        if not equals or not key or key in conditions:
            hint = (
                suggestion(name, ["arm", "seed", *paths]) if not key else "Repeat --only for more."
            )
            raise InputError(
                f"--only {quoted(selector)}: Write it as arm=A,seed=1, each name once. {hint}"
            )
        conditions[key] = value
    return conditions
