"""Merge an arm, a sweep point or an override into the task, reservoir and readout sections."""

from collections.abc import Mapping
from typing import Any

from ..reservoirs import RESERVOIRS
from ..settings import Component, Family, fold
from .plan import numbered
from .sections import (
    FAMILIES,
    LAYERS,
    SHORT_FORMS,
    Tree,
    accepts,
    as_mapping,
    default_kinds_of,
    groups_of,
)
from .yaml_tree import Text


def nest(path: str, value: Any) -> Tree:
    """Return {"a": {"b": value}} for the path `a.b`."""
    for step in reversed(path.split(".")):
        value = {Text(step, getattr(path, "origin", "")): value}
    return dict(value)


def overlay(base: Tree, override: Tree, keep_shared: bool = True) -> Tree:
    """Return `base` with the values of `override` merged into it.

    A section that changes its `kind` keeps the settings that both kinds have. If `keep_shared` is
    false, it keeps none.
    """
    return _overlay(base, override, FAMILIES, default_kinds_of(base), {}, keep_shared)


def _overlay(
    base: Tree,
    override: Tree,
    families: Mapping[str, Family[Any]],
    default_kinds: Mapping[str, str | None],
    alternatives: Mapping[str, str],
    keep_shared: bool,
) -> Tree:
    # A setting also replaces its alternative, as `sigma` replaces `inv_sigma2`.
    displaced = {*override, *(alternatives.get(key) for key in override)}
    merged = {key: value for key, value in base.items() if key not in displaced}
    for key, value in override.items():
        if key in families:
            family, old, new = families[key], as_mapping(base.get(key)), as_mapping(value)
            old_kind = old.get("kind") or default_kinds.get(key) or family.default
            kind = family.canonical(new.get("kind") or old_kind)
            member = family.kinds.get(kind, Component)
            former = family.kinds.get(family.canonical(old_kind), Component)
            if old_kind and kind != family.canonical(old_kind):
                old = _shared(old, former, member) if keep_shared else {}
            new = new | _merged_groups(old, new, member)
            merged[key] = _overlay(old, new, member.nested, {}, member.alternatives, keep_shared)
        elif key == LAYERS and isinstance(value, dict) and key in base:
            merged |= _overlay_layers(base[key], value, keep_shared)
        else:
            merged[key] = value
    return merged


def _merged_groups(old: Tree, new: Tree, member: type[Component]) -> Tree:
    """Merge the groups that `new` gives as mappings, so that only the named settings change.

    A short form in `old`, such as `free_run: 500`, is written out first.
    """
    merged = {}
    for key, value in new.items():
        if key in SHORT_FORMS and isinstance(value, dict) and key in groups_of(member):
            before = old.get(key)
            if not isinstance(before, dict):
                is_switch = before is None or fold(before) in ("true", "false", "none")
                before = {} if is_switch else {SHORT_FORMS[key]: before}
            merged[key] = {name: each for name, each in before.items() if name not in value} | value
    return merged


def _overlay_layers(base: Any, override: Tree, keep_shared: bool) -> Tree:
    """Merge `override`, whose keys are layer numbers, into a stack's layers.

    A number that has no layer becomes a setting of its own, which validation then refuses.
    """
    layers = as_mapping(numbered(base))
    merged = _overlay(layers, override, dict.fromkeys(layers, RESERVOIRS), {}, {}, keep_shared)
    if not isinstance(base, list):
        return {LAYERS: merged}
    unknown = [number for number in override if number not in layers]
    return {LAYERS: [merged[number] for number in layers]} | {
        Text(f"{LAYERS}.{number}", getattr(number, "origin", "")): merged[number]
        for number in unknown
    }


def _shared(section: Tree, former: type[Component], member: type[Component]) -> Tree:
    """Return the settings that survive a change of kind from `former` to `member`.

    A name that neither kind has is kept too, so that validation reports it.
    """
    return {k: v for k, v in section.items() if k in member.model_fields or not accepts(former, k)}
