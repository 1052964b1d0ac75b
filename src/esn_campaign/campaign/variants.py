"""Expand arms and sweep into variants, and check the settings of each."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..experiment import Experiment
from .assemble import assemble
from .complaints import Complaints
from .fairness import refuse_repeated_tasks, refuse_unfair
from .merging import nest, overlay
from .outline import Outline
from .plan import Point, Search, Variant, setting_at, value_text
from .searches import make_search
from .sections import Tree, has_setting, sets, spellings, stated_paths, unknown_path, with_kinds
from .sharing import CommonDefaults, aligned, arms_by_task, compared_together
from .source import FolderReader
from .spec import Range
from .usual_ranges import UsualRanges
from .yaml_tree import plain

_Key = tuple[str, tuple[tuple[str, int], ...]]
"""An arm, and the position of each swept value that applies to it."""


class Expander:
    """Makes a variant of each arm at each sweep point, and reports invalid settings."""

    def __init__(self, outline: Outline, read: FolderReader, complaints: Complaints) -> None:
        self._outline, self._read, self._complaints = outline, read, complaints
        self._common = CommonDefaults()
        self._used_paths: set[str] = set()
        self._labels: dict[tuple[str, int], Any] = {}  # (path, position) → the typed value

    def expand(self) -> tuple[list[Point], list[Variant]]:
        """Return the tables' rows and the variants, which are complete only if nothing was refused.

        With `tasks`, the rows go through the sweep once for each task.
        """
        outline = self._outline
        by_task = arms_by_task(outline, self._complaints)
        # Overrides are applied twice. They may change the kinds, which decide the default
        # readout, and that readout decides which overrides apply.
        every_arm = [each for arms in by_task.values() for each in self._overridden(arms).values()]
        self._common = CommonDefaults.of(self._every_kind(every_arm))
        self._used_paths.clear()
        grid = [
            dict(zip(outline.sweep, positions, strict=True))
            for positions in itertools.product(*(range(len(v)) for v in outline.sweep.values()))
        ]
        rows: list[Point] = []
        variants: list[Variant] = []
        for task, arms in by_task.items():
            named: Point = {} if task is None else {"task": task}
            own = self._variants(self._overridden(arms), dict(enumerate(grid, len(rows))))
            own = [replace(variant, point=named | variant.point) for variant in own]
            refuse_unfair(own, outline.tree, self._complaints)
            variants += own
            rows += [named] * len(grid)
        self._check_paths(every_arm)
        self._check_sweep()
        if outline.tasks.sections:
            refuse_repeated_tasks(variants, outline.tree, self._complaints)
        points = [{path: self._labels.get((path, at), "") for path, at in p.items()} for p in grid]
        rows = [row | point for row, point in zip(rows, itertools.cycle(points))]
        return rows, self._on_shared_rows(variants)

    def _variants(self, arms: dict[str, Tree], grid: dict[int, dict[str, int]]) -> list[Variant]:
        """Make the variants of one task. `grid` has each row's position in each swept list."""
        merged: dict[_Key, tuple[Tree, list[int]]] = {}
        for (row, positions), (name, sections) in itertools.product(grid.items(), arms.items()):
            values = {path: self._outline.sweep[path][at] for path, at in positions.items()}
            swept, applied = self._apply(sections, values)
            own = tuple((path, at) for path, at in positions.items() if path in applied)
            merged.setdefault((name, own), (swept, []))[1].append(row)
        made = [(self._variant(key, *each), each[0]) for key, each in merged.items()]
        valid = [(variant, sections) for variant, sections in made if variant]
        if not self._outline.tune:
            return [variant for variant, _ in valid]
        usual = UsualRanges(self._outline, [variant for variant, _ in valid])
        tuned = []
        for variant, sections in valid:
            with self._complaints.about(sections):
                tuned.append(replace(variant, search=self._search(variant, sections, usual)))
        return tuned

    def _every_kind(self, arms: list[Tree]) -> list[Tree]:
        """Return the arms' sections for each reservoir, readout and seeding that is tried."""
        outline = self._outline
        choices = outline.sweep | {p: r.choice for p, r in outline.ranges.items() if r.choice}
        for path in ("reservoir", "reservoir.kind", "reservoir.seeding", "readout", "readout.kind"):
            if path in choices:
                arms = [self._apply(arm, {path: each})[0] for arm in arms for each in choices[path]]
        return arms

    def _overrides(self, arm: str) -> list[tuple[str, Any]]:
        return [(path, v) for owner, path, v in self._outline.overrides if owner in (None, arm)]

    def _overridden(self, arms: dict[str, Tree]) -> dict[str, Tree]:
        arms = dict(arms)
        for name in arms:
            for path, value in self._overrides(name):
                arms[name], _ = self._apply(arms[name], {path: value})
        return arms

    def _is_overridden(self, arm: str, path: str) -> bool:
        given = [nest(*override) for override in self._overrides(arm)]
        return any(sets(tree, each) for tree in given for each in spellings(path))

    def _has(self, sections: Tree, path: str) -> bool:
        return has_setting(self._common.apply(sections), path)

    def _apply(self, sections: Tree, values: Mapping[str, Any]) -> tuple[Tree, set[str]]:
        """Merge in the values whose settings exist, and return the result and their paths.

        Kinds are applied first, since they decide which settings exist.
        """
        applied = set()
        for path in sorted(values, key=lambda path: path.removesuffix(".kind").count(".")):
            if self._has(sections, path):
                sections = overlay(sections, nest(path, values[path]))
                applied.add(path)
        self._used_paths |= applied
        return sections, applied

    def _assemble(self, sections: Tree) -> Experiment:
        return assemble(self._common.apply(sections), self._read, self._outline.options.histogram)

    def _variant(self, key: _Key, sections: Tree, rows: list[int]) -> Variant | None:
        """Make one variant. If its settings are invalid, report them and return None."""
        (arm, positions), outline = key, self._outline
        if "readout" in with_kinds(sections):
            self._used_paths.add("readout")
        with self._complaints.about(sections):
            experiment = self._assemble(sections)
            settings, point = experiment.settings(), {}
            for path, at in positions:
                label = _label(setting_at(settings, path), outline.sweep[path][at])
                point[path] = self._labels.setdefault((path, at), label)
            others = {k: outline.tree[k] for k in ("tune", "histogram") if k in outline.tree}
            stated = frozenset(stated_paths(sections | others))
            return Variant(arm, point, experiment, None, rows, stated, self._kept_across_kinds(arm))
        return None

    def _kept_across_kinds(self, arm: str) -> frozenset[str]:
        """Return the shared settings that an arm keeps although it names another kind."""
        base, own = self._outline.base, self._outline.arms[arm]
        kept, afresh = (stated_paths(overlay(base, own, keep)) for keep in (True, False))
        return frozenset(kept - afresh - self._outline.sweep.keys())

    def _search(self, variant: Variant, sections: Tree, usual: UsualRanges) -> Search | None:
        """Return the search that tunes a variant, or None if it has no setting to tune."""
        arm, experiment, stated = variant.arm, variant.experiment, self._outline.ranges
        ranges: dict[str, Range] = {}
        for path, span in (stated or usual.of(experiment)).items():
            if self._has(sections, path):
                self._used_paths.add(path)
                if not self._is_overridden(arm, path):  # --set pins a tuned setting
                    ranges[path] = span
        if not ranges:
            return None
        if stated:
            self._check_extremes(sections, ranges)

        def build(values: Mapping[str, Any]) -> Experiment:
            tried = self._assemble(self._apply(sections, values)[0])
            if not stated:
                usual.refuse_wider(tried, experiment)
            return tried

        return make_search(self._outline, ranges, experiment, build, self._complaints)

    def _check_extremes(self, sections: Tree, ranges: Mapping[str, Range]) -> None:
        """Report the ends and choices of tuning ranges that their settings do not allow."""
        for path, span in ranges.items():
            for value in span.extremes:
                written = value_text(value) if span.ends else value
                extreme, _ = self._apply(sections, {path: written})
                with self._complaints.about(extreme):
                    self._assemble(extreme)

    def _on_shared_rows(self, variants: list[Variant]) -> list[Variant]:
        """Make the variants that are compared with each other score the same rows of data."""
        aligned_by_id: dict[int, Variant] = {}
        for group in compared_together(variants):
            experiments = list({v.experiment.task: v.experiment for v in group}.values())
            if len(experiments) > 1:
                with self._complaints.about(self._outline.tree, "task"):
                    aligned_by_id |= {
                        id(each): _aligned_variant(each, experiments) for each in group
                    }
        return [aligned_by_id.get(id(variant), variant) for variant in variants]

    def _check_paths(self, arms: list[Tree]) -> None:
        """Report swept, tuned or overridden settings that no arm has, or that are given twice."""
        outline, complain = self._outline, self._complaints.add
        places = {path: ("sweep", path) for path in outline.sweep}
        varied = places | {path: ("tune", "ranges", path) for path in outline.ranges}
        for path, place in varied.items():
            if path not in self._used_paths:
                complain(outline.tree, place, unknown_path(path, arms))
            for other in (spellings(path) - {path}) & varied.keys():
                complain(outline.tree, place, f"{other} gives the same setting. Remove one.")
        for _, path, value in outline.overrides:
            if path not in self._used_paths:
                complain({path: value}, (path,), unknown_path(path, arms))
        if outline.tree.get("readout") and "readout" not in self._used_paths:
            complain(outline.tree, ("readout",), "This task fits its own readout. Remove this.")

    def _check_sweep(self) -> None:
        """Report swept settings that an arm sets too, and values that are swept twice."""
        outline, complain = self._outline, self._complaints.add
        for path, values in outline.sweep.items():
            for name, own in outline.arms.items():
                for each in spellings(path):
                    if sets(own, each) or self._is_overridden(name, each):
                        how = "too" if each == path or not sets(own, each) else f"as {each}"
                        message = f"The arm {name!r} sets this {how}. Remove it there, or here."
                        complain(outline.tree, ("sweep", path), message)
            first: dict[Any, int] = {}
            for at in range(len(values)):
                label = self._labels.get((path, at))  # an invalid value has none
                if label is not None and first.setdefault(label, at) != at:
                    complain(
                        outline.tree, ("sweep", path, at), "This value is repeated. Remove one."
                    )


def _aligned_variant(variant: Variant, others: list[Experiment]) -> Variant:
    search = variant.search
    if search:
        build = search.build
        search = replace(search, build=lambda point: aligned(build(point), others))
    return replace(variant, experiment=aligned(variant.experiment, others), search=search)


def _label(resolved: Any, written: Any) -> Any:
    """Return a swept value as one number or text. A section shows the settings written for it."""
    if isinstance(resolved, dict):
        keys = [key for key in plain(written) if key != "kind"] if isinstance(written, dict) else []
        details = " ".join(
            f"{key}={value_text(_label(resolved.get(key), written[key]))}" for key in keys
        )
        return f"{resolved.get('kind', '')} {details}".strip()
    if isinstance(resolved, list):
        return " ".join(map(value_text, resolved))
    return str(resolved).lower() if resolved is None or isinstance(resolved, bool) else resolved
