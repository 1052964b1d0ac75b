"""Read and validate a campaign. All its problems are raised at once, before any work starts."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import quoted, suggestion
from ..files import Files
from ..settings import fold
from ..tasks.metrics import METRICS
from .complaints import Complaints
from .outline import Outline, read_outline
from .plan import EVERY_METRIC, Campaign, Suite, Variant
from .source import FolderReader, find_campaign, read_campaign
from .variants import Expander
from .yaml_tree import Text, parse, plain

Source = str | os.PathLike[str] | Mapping[str, Any]


def load_campaign(
    source: Source, overrides: Sequence[str] = (), given: Files | None = None
) -> Campaign:
    """Load a campaign from a path, a name or a dict.

    A dict's paths start from the working folder. `given` holds files that are in memory, under the
    names that the campaign uses for them.
    """
    path = None if isinstance(source, Mapping) else find_campaign(os.fspath(source))
    name = str(path or "campaign")
    complaints = Complaints(name)
    tree = parse(read_campaign(path), name, complaints.messages) if path else _as_text(source)
    outline = read_outline(tree, overrides, complaints, name)
    if "tasks" in outline.tree:
        if not outline.tasks.sections:
            complaints.raise_if_any()
    elif not _has_task(outline):
        complaints.add({}, ("task",), "A campaign needs a task. Add one, such as `task: narma`.")
        complaints.raise_if_any()
    reader = FolderReader(
        path.parent if path else Path(), {**outline.tasks.files(), **(given or {})}
    )
    rows, variants = Expander(outline, reader, complaints).expand()
    baseline = _baseline(outline, complaints)
    _check_metric_names(outline, complaints)
    suite = _suite(outline, variants)
    complaints.raise_if_any()
    stem = path.stem if path else name
    title = " ".join((outline.options.title or stem).split())
    return Campaign(
        name=stem,
        path=path,
        title=f"{title} (overridden)" if overrides else title,
        arms=list(outline.arms),
        baseline=baseline,
        seeds=outline.seeds,
        sweep=[str(each) for each in rows[0]],
        rows=[{str(key): value for key, value in row.items()} for row in rows],
        variants=variants,
        margin=outline.options.margin,
        record_tolerance=outline.options.record_tolerance,
        expectations=outline.expectations,
        overrides=tuple(overrides),
        relative_margin=outline.relative_margin,
        suite=suite,
    )


def _has_task(outline: Outline) -> bool:
    return "task" in outline.base or all("task" in arm for arm in outline.arms.values())


def _suite(outline: Outline, variants: list[Variant]) -> Suite | None:
    """Return the campaign's suite, if it has several tasks.

    A sweep over kinds of task is a suite too, since their scores cannot be averaged.
    """
    if outline.tasks.sections:
        changed = [*outline.sweep, *(path for _, path, _ in outline.overrides)]
        changed += [section for own in outline.arms.values() for section in own]
        # A bundled suite keeps its name only if nothing changes the settings of its tasks.
        is_intact = not any(path.partition(".")[0] == "task" for path in changed)
        return Suite("task", outline.tasks.suite if is_intact else None)
    axis = next((path for path in ("task", "task.kind") if path in outline.sweep), None)
    kinds = {variant.experiment.task.kind for variant in variants}
    return Suite(axis) if axis and len(kinds) > 1 else None


def as_overrides(values: Mapping[str, Any]) -> list[str]:
    """Write Python values, given by dotted path, in the form that `--set` takes."""
    return [
        f"{path}={json.dumps(plain(_as_text(value)), ensure_ascii=False)}"
        for path, value in values.items()
    ]


def _as_text(value: Any) -> Any:
    """Convert a Python value to the tree of `Text` that a YAML file would have given."""
    if isinstance(value, Mapping):
        return {Text(str(key)): _as_text(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_text(item) for item in value]
    return None if value is None else Text(str(value))


def _baseline(outline: Outline, complaints: Complaints) -> str:
    wanted = outline.options.baseline or next(iter(outline.arms))
    alike = [arm for arm in outline.arms if fold(arm) == fold(wanted)]
    if wanted not in outline.arms and len(alike) != 1:
        message = f"{quoted(wanted)} is not an arm. {suggestion(wanted, outline.arms)}"
        complaints.add(outline.tree, ("baseline",), message)
    return alike[0] if len(alike) == 1 else wanted


def _check_metric_names(outline: Outline, complaints: Complaints) -> None:
    options = outline.options
    margins = [*options.margin, *(outline.relative_margin.keys() - {EVERY_METRIC})]
    for section, names in (("margin", margins), ("record_tolerance", [*options.record_tolerance])):
        for name in names:
            if re.sub(r"_\d+$", "", name) not in METRICS:
                message = f"There is no such metric. {suggestion(name, METRICS)}"
                complaints.add(outline.tree, (section, name), message)
