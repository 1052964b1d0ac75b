"""What differs between each arm and the baseline, so that no difference goes unnoticed."""

from collections.abc import Container, Iterator, Mapping
from typing import Any

from ..campaign.plan import numbered, value_text
from ..reservoirs import RESERVOIRS
from ..settings import Component
from .methods import listed
from .record import Record

_MOST_NAMED = 3
_SIZES = ("units", "dim", "history_depth", "delays", "degree")


def contrasts(record: Record) -> Iterator[str]:
    """Yield a sentence for each arm that says how it differs from the baseline.

    It describes the first row of the tables, and leaves out swept settings and those tuned in both.
    """
    first = {variant.arm: variant.settings for variant in record.variants if 0 in variant.rows}
    baseline = first[record.baseline]
    swept = record.sweep.keys() - ({"task"} if record.suite else set())
    for arm in (arm for arm in record.arms if arm != record.baseline):
        tuned = {n: first[n].get("tune", {}).get("ranges", {}) for n in (arm, record.baseline)}
        in_both = tuned[arm].keys() & tuned[record.baseline].keys()
        parts = list(_differing(first[arm], baseline, "", {*swept, *in_both, "tune"}))
        for name, paths in tuned.items():
            alone = [path for path in paths if path not in in_both]
            if alone:
                which = listed(alone) if len(alone) <= _MOST_NAMED else f"{len(alone)} settings"
                parts.append(f"{which} {'are' if len(alone) > 1 else 'is'} tuned for {name} alone")
        yield f"{arm} against {record.baseline}: {'; '.join(parts) or 'the same settings'}."


def _differing(
    own: Mapping[str, Any], other: Mapping[str, Any], prefix: str, varied: Container[str]
) -> Iterator[str]:
    """Yield a phrase for each setting that differs, except those whose paths are in `varied`."""
    names = [name for name in {**own, **other} if name != "kind" and prefix + name not in varied]
    if own.get("kind") != other.get("kind"):
        kinds = (_kind(own, other, names), _kind(other, own, names))
        yield f"{prefix.removesuffix('.')} {' vs '.join(kinds)}"
        names = [name for name in names if name in own and name in other]
    for name in names:
        values = own.get(name), other.get(name)
        if name == "layers":
            values = numbered(values[0]), numbered(values[1])
        if isinstance(values[0], Mapping) and isinstance(values[1], Mapping):
            yield from _differing(values[0], values[1], f"{prefix}{name}.", varied)
        elif values[0] != values[1]:
            yield f"{prefix}{name} {' vs '.join(map(_text, values))}"


def _kind(section: Mapping[str, Any], other: Mapping[str, Any], names: list[str]) -> str:
    """Name a section's kind, with the settings that the other section lacks.

    Settings that are off, or at a reservoir's default, are left out.
    """
    names = [name for name in names if not _is_minor_default(section, name)]
    own = [f"{n} {_text(section[n])}" for n in names if section.get(n) and n not in other]
    return f"{section.get('kind')} ({', '.join(own)})" if own else str(section.get("kind"))


def _is_minor_default(section: Mapping[str, Any], name: str) -> bool:
    """Whether this is a reservoir's setting at its default. Its size is always worth naming."""
    member = RESERVOIRS.kinds.get(section.get("kind", ""))
    field = member.model_fields.get(name) if member and name not in _SIZES else None
    if field is None:
        return False
    default = field.get_default(call_default_factory=True)
    if isinstance(default, Component):
        default = default.model_dump(mode="json", exclude_none=True)
    return bool(section.get(name) == default)


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return _kind(value, {"kind": None}, list(value)) if "kind" in value else str(dict(value))
    if isinstance(value, list) and value:
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value in (None, []) else value_text(value)
