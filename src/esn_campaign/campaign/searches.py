"""Check the `tune` section against one variant, and say how that variant is searched."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ..errors import InputError, suggestion
from ..experiment import Experiment
from ..tasks.metrics import metric
from .complaints import Complaints
from .outline import Outline
from .plan import Search, numbered, setting_at
from .spec import Range

Build = Callable[[Mapping[str, Any]], Experiment]


def make_search(
    outline: Outline,
    ranges: dict[str, Range],
    experiment: Experiment,
    build: Build,
    complaints: Complaints,
) -> Search:
    assert outline.tune
    task, settings = experiment.task, experiment.settings()
    for path, span in ranges.items():
        section, name, *_ = [*path.split("."), "kind"]
        if section == "task" and name not in task.tunable:
            message = (
                "This changes what is scored, so the search would pick the easiest problem. "
                "Put it under `sweep`, or give it one value."
            )
            complaints.add(outline.tree, ("tune", "ranges", path), message)
        elif _is_count(experiment, path) and (span.linear or span.log):
            message = "This is a count. Use `integer`."
            complaints.add(outline.tree, ("tune", "ranges", path), message)
    goal = outline.tune.metric or task.tuning_metric()
    if goal not in (*task.metrics(), task.tuning_metric()) or not metric(goal).better:
        message = f"This task has no such score. {suggestion(goal, task.metrics())}"
        complaints.add(outline.tree, ("tune", "metric"), message)
    split = task.split(experiment.files).within_training()
    for problem in split.shortfall("tune", "Tuning holds back a fifth of the training rows."):
        complaints.add(outline.tree, problem.path, problem.message)
    own = {path: _own_value(settings, path, span, build) for path, span in ranges.items()}
    seeds = outline.tuning_seeds, outline.final_seeds
    fixed_rows = None if task.replicates_differ() else split.test
    options = not outline.ranges, bool(outline.tune.per_seed)
    return Search(ranges, outline.tune.budget, goal, *seeds, fixed_rows, own, build, *options)


def _is_count(experiment: Experiment, path: str) -> bool:
    """A plug-in's parameter is not declared, so a whole value does not make it a count."""
    *parents, name = path.split(".")
    owner: Any = experiment
    for step in parents:
        owner = numbered(owner).get(step) if isinstance(owner, list) else getattr(owner, step, None)
    return name in getattr(type(owner), "model_fields", ()) and type(getattr(owner, name)) is int


def _own_value(settings: dict[str, Any], path: str, span: Range, build: Build) -> Any:
    """As the range writes it, if it is one of the choices."""
    for choice in span.choice or ():
        with suppress(InputError):  # a choice that is not valid has been reported
            if build({path: choice}).settings() == settings:
                return choice
    return setting_at(settings, path)
