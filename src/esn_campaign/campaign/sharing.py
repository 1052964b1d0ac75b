"""The settings, defaults and data rows that arms share, so that their comparison is fair."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, Self

from ..experiment import Experiment
from .complaints import Complaints
from .merging import nest, overlay
from .outline import Outline
from .plan import Variant
from .sections import Tree, default_readout, has_setting, sets, settings_of, with_kinds

_FITS_EVERY_RESERVOIR = "ridge"
_BIAS = "reservoir.input_bias"


def arms_by_task(outline: Outline, complaints: Complaints) -> dict[str | None, dict[str, Tree]]:
    """Return each arm's sections for each task. The only key is None if there is no `tasks`."""
    tasks = outline.tasks.sections
    if not tasks:
        return {None: _arm_sections(outline.base, outline.arms)}
    places: list[tuple[str, ...]] = [
        ("arms", name) for name, own in outline.arms.items() if sets(own, "task.kind")
    ]
    places += [("sweep", path) for path in outline.sweep if path in ("task", "task.kind")]
    for place in places:
        complaints.add(outline.tree, place, "`tasks` says which tasks are run. Move this there.")
    if places:
        complaints.raise_if_any()
    # An arm's task settings go to the tasks that have them. Those that none has are reported.
    keys = {key for own in outline.arms.values() for key in own.get("task", ())}
    known = {key for key in keys if any(has_setting(t, f"task.{key}") for t in tasks.values())}
    by_task: dict[str | None, dict[str, Tree]] = {}
    for name, task in tasks.items():
        foreign = {key for key in known if not has_setting(task, f"task.{key}")}
        arms = {
            arm: own | {"task": {k: v for k, v in own.get("task", {}).items() if k not in foreign}}
            for arm, own in outline.arms.items()
        }
        by_task[name] = _arm_sections(outline.base | task, arms)
    return by_task


def _arm_sections(base: Tree, arms: Mapping[str, Tree]) -> dict[str, Tree]:
    """Merge each arm into the shared sections.

    An arm that names its own kind drops the shared settings that its kind lacks, provided that some
    other arm can use them.
    """
    merged = {name: overlay(base, own) for name, own in arms.items()}
    for section, settings in base.items():
        for key in settings:
            path = f"{section}.{key}"
            lacking = [name for name in arms if not has_setting(merged[name], path)]
            if len(lacking) == len(arms):
                continue  # validation will report it
            for name in lacking:
                if sets(arms[name], f"{section}.kind") and not sets(arms[name], path):
                    merged[name][section].pop(key, None)
    return merged


class CommonDefaults(NamedTuple):
    """Defaults that would differ between kinds are decided once for the whole campaign."""

    readout: str | None = None  # None if the reservoirs agree anyway
    without_bias: bool = False

    @classmethod
    def of(cls, variants: list[Tree]) -> Self:
        readouts = {default_readout(each) for each in variants if _needs_readout(each)}
        return cls(
            _FITS_EVERY_RESERVOIR if len(readouts) > 1 else None,
            # `seeding` asks for a published model, which has no bias. The others then get none.
            any(sets(each, "reservoir.seeding") for each in variants),
        )

    def apply(self, sections: Tree) -> Tree:
        if self.readout and _needs_readout(sections):
            shared = sections | {"readout": sections.get("readout", {}) | {"kind": self.readout}}
            # An arm that gives a setting of another readout, such as `epochs`, keeps that readout.
            if all(has_setting(shared, f"readout.{key}") for key in shared["readout"]):
                sections = shared
        if self.without_bias and _lacks_bias(sections):
            sections = overlay(sections, nest(_BIAS, "0"))
        return sections


def _needs_readout(sections: Tree) -> bool:
    return "readout" in with_kinds(sections) and not sets(sections, "readout.kind")


def _lacks_bias(sections: Tree) -> bool:
    return _BIAS in settings_of(sections) and not sets(sections, _BIAS)


def compared_together(variants: list[Variant]) -> list[list[Variant]]:
    """Group the variants that appear in the same row of the tables.

    A variant that appears in several rows joins their groups into one.
    """
    groups: dict[int, list[Variant]] = {}
    for variant in variants:
        met = {id(groups[row]): groups[row] for row in variant.rows if row in groups}
        group, *others = list(met.values()) if met else [[]]
        joining = [variant, *(each for other in others for each in other)]
        group += joining
        groups |= {row: group for each in joining for row in each.rows}
    return list({id(group): group for group in groups.values()}.values())


def aligned(experiment: Experiment, others: list[Experiment]) -> Experiment:
    """Return the experiment, with its task limited to the data rows that `others` score too."""
    tasks = [(each.task, each.files) for each in others]
    task = experiment.task.aligned_with(tasks)
    if task != experiment.task:
        task.sources(experiment.files.__getitem__)  # refuses it if too few rows remain
    return replace(experiment, task=task)
