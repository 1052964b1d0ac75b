"""The task, reservoir and readout sections: their kinds, and the dotted paths of their settings."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias, cast, get_args

from ..errors import SettingsError, suggestion
from ..readouts import READOUTS
from ..reservoirs import RESERVOIRS
from ..settings import Component, Family, Settings, fold
from ..tasks import TASKS
from .plan import numbered
from .yaml_tree import Text

Tree: TypeAlias = dict[str, Any]

FAMILIES: dict[str, Family[Any]] = {"task": TASKS, "reservoir": RESERVOIRS, "readout": READOUTS}
LAYERS = "layers"
SHORT_FORMS = {"free_run": "steps", "input": "path"}
"""The groups of settings within a task, each with the setting that a bare value stands for."""


def folded_key(key: str) -> Text:
    return Text(fold(key), getattr(key, "origin", ""))


def groups_of(member: type[Settings]) -> dict[str, type[Settings]]:
    """Return a kind's settings that are groups with no kind of their own, such as `free_run`."""
    return {
        name: each
        for name, field in member.model_fields.items()
        for each in get_args(field.annotation)
        if name in SHORT_FORMS and isinstance(each, type) and issubclass(each, Settings)
    }


def accepts(member: type[Component], name: str) -> bool:
    return name in member.model_fields or member.model_config.get("extra") == "allow"


def as_mapping(value: Any) -> Tree:
    """Return a section as a mapping. A bare name stands for `{kind: name}`."""
    if value is None:
        return {}
    return value if isinstance(value, dict) else {"kind": value}


def default_readout(sections: Tree) -> str | None:
    return default_kinds_of(sections)["readout"]


def default_kinds_of(sections: Tree) -> dict[str, str | None]:
    """Return the default kinds that depend on another section: the reservoir's readout."""
    kind = as_mapping(sections.get("reservoir")).get("kind") or RESERVOIRS.default
    reservoir = RESERVOIRS.kinds.get(RESERVOIRS.canonical(kind))
    return {"readout": reservoir.default_readout if reservoir else None}


def with_kinds(sections: Tree) -> Tree:
    """Return the sections with every `kind` filled in. A task without a readout gets none."""
    defaults, complete = default_kinds_of(sections), dict(sections)
    for name, family in FAMILIES.items():
        section = as_mapping(sections.get(name))
        complete[name] = section | {
            "kind": section.get("kind") or defaults.get(name) or family.default
        }
    task = TASKS.kinds.get(TASKS.canonical(complete["task"]["kind"]))
    if task and not task.has_readout:
        del complete["readout"]
    return complete


def has_setting(sections: Tree, path: str) -> bool:
    """Whether the kinds in `sections` have this setting. A plug-in accepts any setting."""
    known = set(settings_of(sections))
    return path in known or f"{path.rpartition('.')[0]}.*" in known


def settings_of(sections: Tree) -> Iterator[str]:
    """Yield the dotted path of every setting of these sections' kinds. `*` means any name."""
    complete = with_kinds(sections)
    for name in FAMILIES.keys() & complete.keys():
        yield from _paths(name, FAMILIES[name], complete[name])


@functools.cache
def _own_paths(path: str, member: Any) -> list[str]:
    """The paths of one kind's settings. Every tuning trial asks for them again."""
    paths = [f"{path}.{name}" for name in member.model_fields]
    if accepts(member, "*"):
        paths.append(f"{path}.*")
    for name, group in groups_of(member).items():
        paths += [f"{path}.{name}.{setting}" for setting in group.model_fields]
    return paths


def _paths(path: str, family: Family[Any], section: Tree) -> Iterator[str]:
    yield path
    try:
        member = family.member(section.get("kind") or family.default)
    except SettingsError:
        yield f"{path}.*"  # the unknown kind is reported; more complaints would only confuse
        return
    yield from _own_paths(path, cast(Any, member))
    for name, nested in member.nested.items():
        yield from _paths(f"{path}.{name}", nested, as_mapping(section.get(name)))
    if isinstance(layers := section.get(LAYERS), list):
        for number, layer in numbered(layers).items():
            yield from _paths(f"{path}.{LAYERS}.{number}", RESERVOIRS, as_mapping(layer))


def sets(sections: Tree, path: str) -> bool:
    """Whether `sections` gives a value for `path`."""
    tree: Any = sections
    for step in path.split("."):
        if step not in (tree := as_mapping(numbered(tree))):
            return False
        tree = tree[step]
    return True


def stated_paths(tree: Tree, families: Mapping[str, Family[Any]] = FAMILIES) -> set[str]:
    """Return the dotted path of every value in `tree`. A bare name counts as a `kind`."""
    paths = set()
    for key, value in tree.items():
        nested: dict[str, Family[Any]] = {}
        if key in families:
            value = as_mapping(value)
            nested = {k: f for member in families[key].members for k, f in member.nested.items()}
        elif key == LAYERS and isinstance(value, list):
            value = numbered(value)
            nested = dict.fromkeys(value, RESERVOIRS)
        if isinstance(value, dict):
            paths |= {f"{key}.{path}" for path in stated_paths(value, nested)}
        else:
            paths.add(str(key))
    return paths


def spellings(path: str) -> set[str]:
    """Return the path and that of its alternative, such as `inv_sigma2` for `sigma`."""
    *parents, name = path.split(".")
    families, members = dict(FAMILIES), tuple[type[Component], ...]()
    for step in (step for step in parents if step != LAYERS and not step.isdecimal()):
        members = families[step].members if step in families else ()
        families = {key: each for member in members for key, each in member.nested.items()}
    names = {name, *(member.alternatives.get(name, name) for member in members)}
    return {".".join([*parents, each]) for each in names}


def unknown_path(path: str, arms: list[Tree]) -> str:
    """Return the message for a swept, tuned or overridden setting that no arm has."""
    known = sorted({each for arm in arms for each in settings_of(arm) if "*" not in each})
    section, _, name = path.partition(".")
    kinds = FAMILIES[section].kinds if section in FAMILIES else {}
    if owners := [kind for kind, member in kinds.items() if name in member.model_fields]:
        return f"No arm has this setting: it needs a {section} of kind {' or '.join(owners)}."
    same_ending = [each for each in known if each.endswith(f".{path}")]
    return f"No arm has this setting. {suggestion(same_ending[0] if same_ending else path, known)}"


def short_label(path: str) -> str:
    """Return a setting's column heading, such as `M` for `reservoir.history_depth`."""
    steps = path.split(".")
    section, name = steps[0], steps[-1]
    members = FAMILIES[section].members if section in FAMILIES else ()
    fields = (member.model_fields.get(name) for member in members)
    return next((field.title for field in fields if field and field.title), name)
