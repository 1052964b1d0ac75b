"""Expand arms and sweep into variants, and check the settings of each."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

from ..errors import suggestion
from ..experiment import Experiment
from ..tasks.metrics import metric
from .assemble import assemble
from .complaints import Complaints
from .fairness import refuse_unfair
from .outline import Outline
from .plan import Point, Search, Variant, setting_at, value_text
from .sections import Tree, has_setting, nest, overlay, sets, unknown_path, with_kinds
from .source import FolderReader
from .yaml_tree import plain


class Expander:
    def __init__(self, outline: Outline, read: FolderReader, complaints: Complaints) -> None:
        self._outline, self._complaints = outline, complaints
        self._assemble = functools.partial(assemble, read=read, histogram=outline.options.histogram)
        self._used_paths: set[str] = set()
        self._labels: dict[tuple[str, int], Any] = {}  # (path, position) → the typed value

    def expand(self) -> tuple[list[Point], list[Variant]]:
        """The tables' rows and the variants. They are complete only if there are no complaints."""
        outline = self._outline
        arms = {name: self._with_overrides(name) for name in outline.arms}
        grid = [
            dict(zip(outline.sweep, positions, strict=True))
            for positions in itertools.product(*(range(len(v)) for v in outline.sweep.values()))
        ]
        variants: dict[tuple[Any, ...], Variant | None] = {}
        for (row, positions), (name, sections) in itertools.product(enumerate(grid), arms.items()):
            values = {path: outline.sweep[path][at] for path, at in positions.items()}
            swept, applied = self._layer(sections, values)
            own = {path: at for path, at in positions.items() if path in applied}
            if (key := (name, *own.items())) not in variants:
                variants[key] = self._variant(name, swept, own)
            if variant := variants[key]:
                variant.rows.append(row)
        self._check_paths(arms)
        sound = [variant for variant in variants.values() if variant]
        refuse_unfair(sound, outline.tree, self._complaints)
        rows = [{path: self._labels.get((path, at), "") for path, at in p.items()} for p in grid]
        return rows, sound

    def _layer(self, sections: Tree, values: Mapping[str, Any]) -> tuple[Tree, set[str]]:
        """Apply the values whose settings exist. Kinds go first, since they decide which do."""
        applied = set()
        for path in sorted(values, key=lambda path: path.removesuffix(".kind").count(".")):
            if has_setting(sections, path):
                sections = overlay(sections, nest(path, values[path]), keep_shared=True)
                applied.add(path)
        self._used_paths |= applied
        return sections, applied

    def _with_overrides(self, name: str) -> Tree:
        sections = overlay(self._outline.base, self._outline.arms[name])
        for arm, path, value in self._outline.overrides:
            if arm in (None, name):
                sections, _ = self._layer(sections, {path: value})
        return sections

    def _variant(self, arm: str, sections: Tree, positions: dict[str, int]) -> Variant | None:
        if "readout" in with_kinds(sections):
            self._used_paths.add("readout")
        with self._complaints.about(sections):
            experiment = self._assemble(sections)
            settings, point = experiment.settings(), {}
            for path, at in positions.items():
                label = _label(setting_at(settings, path), self._outline.sweep[path][at])
                point[path] = self._labels.setdefault((path, at), label)
            return Variant(arm, point, experiment, self._search(sections, experiment))
        return None

    def _search(self, sections: Tree, experiment: Experiment) -> Search | None:
        outline, complaints = self._outline, self._complaints
        ranges = {path: r for path, r in outline.ranges.items() if has_setting(sections, path)}
        if not outline.tune or not ranges:
            return None
        for path, span in ranges.items():
            for value in span.extremes:
                extreme, _ = self._layer(
                    sections, {path: value_text(value) if span.ends else value}
                )
                with complaints.about(extreme):
                    self._assemble(extreme)
            if isinstance(setting_at(experiment.settings(), path), int) and (
                span.linear or span.log
            ):
                complaints.add(
                    outline.tree, ("tune", "ranges", path), "This is a count. Use `integer`."
                )
        goal, scores = (
            outline.tune.metric or experiment.task.metrics()[0],
            experiment.task.metrics(),
        )
        if goal not in scores or not metric(goal).better:
            message = f"This task has no such score. {suggestion(goal, scores)}"
            complaints.add(outline.tree, ("tune", "metric"), message)
        split = experiment.task.split(experiment.files).within_training()
        for problem in split.shortfall("tune", "Tuning holds back a fifth of the training rows."):
            complaints.add(outline.tree, problem.path, problem.message)

        def build(values: Mapping[str, Any]) -> Experiment:
            return self._assemble(self._layer(sections, values)[0])

        return Search(ranges, outline.tune.budget, goal, outline.tuning_seeds, build)

    def _check_paths(self, arms: dict[str, Tree]) -> None:
        outline, complain = self._outline, self._complaints.add
        places = {path: ("sweep", path) for path in outline.sweep}
        for path, place in (places | {p: ("tune", "ranges", p) for p in outline.ranges}).items():
            if path not in self._used_paths:
                complain(outline.tree, place, unknown_path(path, list(arms.values())))
        for _, path, value in outline.overrides:
            if path not in self._used_paths:
                complain({path: value}, (path,), unknown_path(path, list(arms.values())))
        if outline.tree.get("readout") and "readout" not in self._used_paths:
            complain(outline.tree, ("readout",), "This task fits its own readout. Remove this.")
        for path, values in outline.sweep.items():
            for name, own in outline.arms.items():
                if sets(own, path) or any((name, path) == each[:2] for each in outline.overrides):
                    message = f"The arm {name!r} sets this too. Remove it there, or here."
                    complain(outline.tree, places[path], message)
            first: dict[Any, int] = {}
            for at in range(len(values)):
                if first.setdefault(self._labels.get((path, at), (at,)), at) != at:
                    complain(
                        outline.tree, (*places[path], at), "This value is repeated. Remove one."
                    )


def _label(resolved: Any, written: Any) -> Any:
    """A swept value as one number or text. A whole section shows the settings written for it."""
    if isinstance(resolved, dict):
        keys = [key for key in plain(written) if key != "kind"] if isinstance(written, dict) else []
        details = " ".join(
            f"{key}={value_text(_label(resolved.get(key), written[key]))}" for key in keys
        )
        return f"{resolved['kind']} {details}".strip()
    if isinstance(resolved, list):
        return " ".join(resolved)
    return str(resolved).lower() if resolved is None or isinstance(resolved, bool) else resolved
