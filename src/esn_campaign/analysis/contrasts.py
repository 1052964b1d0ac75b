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
    """A line for each arm but the baseline, from the first row. Tuned settings are left out."""
    first = {variant.arm: variant.settings for variant in record.variants if 0 in variant.rows}
    baseline = first[record.baseline]
    swept = record.sweep.keys() - ({"task"} if record.suite else set())
    for arm in (arm for arm in record.arms if arm != record.baseline):
        ranges = [each.get("tune", {}).get("ranges", {}) for each in (first[arm], baseline)]
        varied = {*swept, *(ranges[0].keys() & ranges[1].keys())}
        parts = list(_differing(first[arm], baseline, "", {*varied, "tune"}))
        for name, own, other in ((arm, *ranges), (record.baseline, *ranges[::-1])):
            alone = [path for path in own if path not in other]
            if alone:
                which = listed(alone) if len(alone) <= _MOST_NAMED else f"{len(alone)} settings"
                parts.append(f"{which} {'are' if alone[1:] else 'is'} tuned for {name} alone")
        yield f"{arm} against {record.baseline}: {'; '.join(parts) or 'the same settings'}."


def _differing(
    own: Mapping[str, Any], other: Mapping[str, Any], prefix: str, varied: Container[str]
) -> Iterator[str]:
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
    """With the settings that only it has, unless they are off, or a reservoir's usual ones."""
    names = [name for name in names if not _goes_without_saying(section, name)]
    own = [f"{n} {_text(section[n])}" for n in names if section.get(n) and n not in other]
    return f"{section.get('kind')} ({', '.join(own)})" if own else str(section.get("kind"))


def _goes_without_saying(section: Mapping[str, Any], name: str) -> bool:
    """A reservoir has a dozen settings. Its size is worth a word even at the default."""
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
