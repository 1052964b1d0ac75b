"""Read and check a campaign's top-level sections. `variants.py` checks the model's settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError, KeyPath, Problem, SettingsError, quoted, suggestion
from ..settings import NO_VALUE, fold
from . import limits
from .complaints import Complaints
from .merging import nest, overlay
from .plan import FINALISTS
from .sections import FAMILIES, Tree, folded_key
from .spec import DESCRIPTIONS, Expectation, Options, Range, Tune
from .suites import Tasks, names_tasks, read_tasks
from .values import read_margins, read_seeds, unused_seeds
from .yaml_tree import Blank, Text, parse, plain

_DEFAULT_SEEDS = [1, 2, 3, 4, 5]
_FIRST_TUNING_SEED, _FIRST_FINAL_SEED = 1_000_001, 2_000_001
_FINAL_SEEDS = 8
_USUAL_BUDGET = 96  # the usual ranges cover more settings, and are wider, than most stated ones
_DEFAULT_ARM = "main"
_NEED_A_VALUE = {*FAMILIES, "activation", "kind", "baseline", "seeds"}
_IGNORED_PREFIXES = ("x_", "x-", "_", ".")  # of sections that only hold notes or YAML anchors
_MAY_BE_NONE = ("sweep", "tune", "expect", "margin", "record_tolerance")


@dataclass
class Outline:
    """A campaign's top-level sections, before its arms and sweep are expanded."""

    tree: Tree
    options: Options = field(default_factory=Options)
    seeds: list[int] = field(default_factory=lambda: _DEFAULT_SEEDS)
    tasks: Tasks = field(default_factory=Tasks)
    relative_margin: dict[str, float] = field(default_factory=dict)
    arms: dict[str, Tree] = field(default_factory=dict)  # the settings that each arm changes
    overrides: list[tuple[str | None, Text, Any]] = field(default_factory=list)  # arm, path, value
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    tune: Tune | None = None
    tuning_seeds: list[int] = field(default_factory=list)
    final_seeds: list[int] = field(default_factory=list)
    ranges: dict[str, Range] = field(default_factory=dict)
    expectations: list[tuple[str, Expectation]] = field(default_factory=list)

    @property
    def base(self) -> Tree:
        """The task, reservoir and readout that the arms share, over a bundled suite's defaults."""
        defaults, own = (
            {key: value for key, value in tree.items() if key in FAMILIES}
            for tree in (self.tasks.defaults, self.tree)
        )
        return overlay(defaults, own)


def read_outline(tree: Any, overrides: Sequence[str], complaints: Complaints, name: str) -> Outline:
    """Read the sections of a parsed campaign, with the `--set` overrides applied."""
    if not isinstance(tree, dict):
        message = "A campaign is a mapping with at least a task, such as `task: narma`."
        raise InputError(*complaints.messages, f"{name}, line 1: {message}")
    _refuse_blanks(tree, tree, (), complaints)
    outline = Outline(_fold_keys(tree, (), complaints))
    tree = outline.tree
    for override in overrides:
        _apply_override(outline, override, complaints)
    for key in _MAY_BE_NONE:
        if tree.get(key) is None or fold(tree[key]) == "none":
            tree.pop(key, None)
    for key in tree:
        if key not in DESCRIPTIONS and not key.startswith(_IGNORED_PREFIXES):
            complaints.add(tree, (key,), f"There is no such section. {_section_hint(key)}")
    if "tasks" in tree:
        outline.tasks = read_tasks(tree, complaints)
    with complaints.about(tree):
        given = {key: plain(tree[key]) for key in Options.model_fields if key in tree}
        given["margin"], outline.relative_margin = read_margins(given.get("margin", {}))
        outline.options = Options.parse(given)
    with complaints.about(tree, "seeds"):
        outline.seeds = (
            read_seeds(tree.get("seeds", outline.tasks.defaults.get("seeds"))) or _DEFAULT_SEEDS
        )
    _read_arms(outline, complaints)
    _read_sweep(outline, complaints)
    if fold(tree.get("tune", "false")) != "false":
        with complaints.about(tree, "tune"):
            _read_tune(outline, complaints)
    _read_expectations(outline, complaints, name)
    _refuse_too_many_cells(outline, complaints)
    return outline


def _read_sweep(outline: Outline, complaints: Complaints) -> None:
    tree = outline.tree
    for path, values in _mapping(tree, "sweep", complaints).items():
        outline.sweep[path] = values if isinstance(values, list) else [values]
        if values in (None, [], {}):
            complaints.add(tree, ("sweep", path), "There are no values. List them: [1, 2].")


def _read_expectations(outline: Outline, complaints: Complaints, name: str) -> None:
    tree = outline.tree
    expected = tree.get("expect") or []
    for at, entry in enumerate(expected if isinstance(expected, list) else [expected]):
        with complaints.about(tree, "expect", at):
            expectation = Expectation.parse(plain(entry))
            if expectation.metric is None and "tasks" not in tree:
                raise SettingsError(Problem(("metric",), "This setting is required; add it."))
            first_key = next(iter(entry))
            outline.expectations.append((getattr(first_key, "origin", name), expectation))


def _section_hint(key: str) -> str:
    for name, family in FAMILIES.items():
        if key != "seed" and any(key in member.model_fields for member in family.members):
            return f"Move it under `{name}`."
    return suggestion(key, DESCRIPTIONS)


def _refuse_blanks(root: Any, tree: Any, path: KeyPath, complaints: Complaints) -> None:
    """Refuse a section or kind that was left empty, which would silently mean the default."""
    if not isinstance(tree, dict):
        return
    for key, value in tree.items():
        if not path and key.startswith(_IGNORED_PREFIXES):
            continue
        is_name = [*map(fold, path)] in (["arms"], ["tasks"])
        if fold(key).rpartition(".")[2] in _NEED_A_VALUE and not is_name:
            values = value if isinstance(value, list) else [value]
            if any(each in (None, "") or isinstance(each, Blank) for each in values):
                complaints.add(root, (*path, key), NO_VALUE)
        _refuse_blanks(root, value, (*path, key), complaints)


def _fold_keys(tree: Any, path: KeyPath, complaints: Complaints) -> Any:
    """Normalise the spelling of keys, except for the names of arms, tasks and table rows."""
    if isinstance(tree, list):
        return [_fold_keys(item, (*path, at), complaints) for at, item in enumerate(tree)]
    if not isinstance(tree, dict) or (path[:1] == ("expect",) and path[-1] == "values"):
        return tree
    folded: Tree = {}
    for key, value in tree.items():
        name = key if path == ("arms",) or names_tasks(path, tree) else folded_key(key)
        if name in folded:
            complaints.add(tree, (key,), "This key is repeated, in another spelling. Keep one.")
        folded[name] = _fold_keys(value, (*path, name), complaints)
    return folded


def _apply_override(outline: Outline, override: str, complaints: Complaints) -> None:
    """Apply one `--set path=value`.

    An override of a task, reservoir or readout setting is only noted here. It is applied to each
    arm when the arms are expanded.
    """
    origin = f"--set {quoted(override)}"
    written, _, text = override.partition("=")
    if not (written.strip() and text.strip()):
        raise InputError(f"{origin}: Write it as path=value, such as reservoir.dim=6.")
    given = {Text(written, origin): parse(text, origin, complaints.messages, lines=False)}
    _refuse_blanks(given, given, (), complaints)
    place = "tasks" if fold(written) == "tasks" else ""
    value = _fold_keys(given[Text(written)], (place,), complaints)
    arms = outline.tree.get("arms")
    arm_names = arms if isinstance(arms, dict) else {}
    arm = next((name for name in arm_names if written.startswith(f"arms.{name}.")), None)
    path = folded_key(Text(written.removeprefix(f"arms.{arm}."), origin))
    head, _, rest = path.partition(".")
    if arm is None and head == "arms":
        hint = suggestion(written.partition(".")[2].partition(".")[0], plain(arms) or [])
        raise InputError(f"{origin}: There is no such arm. Write arms.NAME.path=value. {hint}")
    if head == "tasks" and rest:
        raise InputError(f"{origin}: Write task.SETTING=value, for every task that has it.")
    if arm is None and isinstance(sweep := outline.tree.get("sweep"), dict) and path in sweep:
        sweep[path] = value
    elif arm is not None or head not in DESCRIPTIONS or head in FAMILIES:
        outline.overrides.append((arm, path, value))
    else:
        # A key under `tune.ranges` or `sweep` is itself a dotted path, and stays whole.
        steps = rest.split(".", maxsplit=1) if head == "tune" else [rest]
        *parents, last = [head, *steps] if rest else [head]
        branch = outline.tree
        for parent in parents:
            branch[parent] = dict(branch[parent]) if isinstance(branch.get(parent), dict) else {}
            branch = branch[parent]
        branch.pop(last, None)
        branch[Text(last, origin)] = value


def _mapping(tree: Tree, key: str, complaints: Complaints) -> Tree:
    if isinstance(value := tree.get(key) or {}, dict):
        return value
    complaints.add(
        tree, (key,), "This must be a mapping. Write each entry as `name: …`, with no dash."
    )
    return {}


def _read_arms(outline: Outline, complaints: Complaints) -> None:
    tree = outline.tree
    for name, arm in _mapping(tree, "arms", complaints).items():
        outline.arms[str(name)] = {}
        if not limits.is_name(name):
            complaints.add(tree, ("arms", name), f"Name an arm with {limits.NAME_RULE}.")
        elif not isinstance(arm or {}, dict):
            message = "An arm is a mapping, such as {reservoir: {activation: tanh}}."
            complaints.add(tree, ("arms", name), message)
        else:
            for key, value in (arm or {}).items():
                if key.partition(".")[0] in FAMILIES:
                    outline.arms[name] = overlay(outline.arms[name], nest(key, value))
                else:
                    hint = _section_hint(key) if key not in DESCRIPTIONS else "Move it to the top."
                    complaints.add(
                        tree,
                        ("arms", name, key),
                        f"An arm sets only task, reservoir and readout. {hint}",
                    )
    outline.arms = outline.arms or {_DEFAULT_ARM: {}}


def _read_tune(outline: Outline, complaints: Complaints) -> None:
    tree = outline.tree
    section = {} if fold(tree["tune"]) == "true" else tree["tune"]
    if isinstance(section, Blank) or not isinstance(section, dict):
        message = "Write `true` for the usual ranges, or a mapping such as {budget: 24}."
        raise SettingsError(Problem((), message))
    outline.tune = Tune.parse(plain(section))
    if not outline.tune.ranges and "budget" not in section:
        outline.tune = outline.tune.model_copy(update={"budget": _USUAL_BUDGET})
    for path, given in section["ranges"].items() if outline.tune.ranges else ():
        with complaints.about(tree, "tune", "ranges", path):
            outline.ranges[path] = Range.parse(plain(given) if isinstance(given, dict) else {})
        if path in outline.sweep:
            complaints.add(tree, ("tune", "ranges", path), "This is swept as well. Remove one.")
    with complaints.about(tree, "tune", "seeds"):
        outline.tuning_seeds = read_seeds(section.get("seeds"))
    if shared := {*outline.tuning_seeds} & {*outline.seeds}:
        message = (
            f"Seed {min(shared)} is also reported, which would flatter the result. Use others."
        )
        complaints.add(tree, ("tune", "seeds"), message)
    if outline.tune.per_seed is None:
        per_seed = ("tasks" in tree or not outline.tune.ranges) and not outline.tuning_seeds
        outline.tune = outline.tune.model_copy(update={"per_seed": per_seed})
    if outline.tune.per_seed:
        if outline.tuning_seeds:
            message = "With `per_seed`, each search uses the seed that it is for. Remove this."
            complaints.add(tree, ("tune", "seeds"), message)
        return
    if not outline.tuning_seeds:
        outline.tuning_seeds = unused_seeds(_FIRST_TUNING_SEED, 2, outline.seeds)
    taken = [*outline.seeds, *outline.tuning_seeds]
    outline.final_seeds = unused_seeds(_FIRST_FINAL_SEED, _FINAL_SEEDS, taken)


def _refuse_too_many_cells(outline: Outline, complaints: Complaints) -> None:
    trials = outline.tune.budget * len(outline.tuning_seeds) if outline.tune else 0
    trials += FINALISTS * len(outline.final_seeds)
    if outline.tune and outline.tune.per_seed:
        trials = outline.tune.budget * len(outline.seeds)
    points = math.prod(map(len, outline.sweep.values())) * (len(outline.tasks.sections) or 1)
    for what, each_variant, limit in (
        ("cells", len(outline.seeds), limits.CELLS),
        ("cells for tuning", trials, limits.TUNING_CELLS),
    ):
        if (cells := len(outline.arms) * points * each_variant) > limit:
            count = f"{cells:,}" if cells < 10**15 else "over 10¹⁵"
            message = f"This makes {count} {what}, and the limit is {limit:,}. Split the campaign."
            complaints.add(outline.tree, ("sweep" if outline.sweep else "seeds",), message)
            complaints.raise_if_any()
