"""Refuse comparisons whose tables would not mean what their labels say."""

import json
from contextlib import suppress

from ..errors import InputError
from ..tasks.base import Task
from ..tasks.series import Series
from .complaints import Complaints
from .plan import Variant, cell_name
from .sections import Tree


def refuse_unfair(variants: list[Variant], tree: Tree, complaints: Complaints) -> None:
    """Refuse variants that tuning would make equal, or whose default horizons differ.

    If the campaign has several tasks, this is called with the variants of one at a time.
    """
    if pair := _equal_once_tuned(variants):
        one, other = (cell_name(variant.arm, variant.point) for variant in pair)
        message = (
            f"{one} and {other} differ only in settings that are tuned, so both would search the "
            "same models. Take those settings out of `ranges`."
        )
        complaints.add(tree, ("tune", "ranges"), message)
    implied_horizons = {
        task.split(variant.experiment.files).gap
        for variant in variants
        if isinstance(task := variant.experiment.task, Series) and task.horizon is None
    }
    if len(implied_horizons) > 1:
        message = "By default some cells would predict one row ahead, and some not. Set `horizon`."
        complaints.add(tree, ("task",), message)


def refuse_repeated_tasks(variants: list[Variant], tree: Tree, complaints: Complaints) -> None:
    """Refuse a task that `tasks` has twice, under two names."""
    tasks: dict[str, list[Task]] = {}
    for variant in variants:
        tasks.setdefault(str(variant.point["task"]), []).append(variant.experiment.task)
    first: dict[tuple[Task, ...], str] = {}
    for name, own in tasks.items():
        if (earlier := first.setdefault(tuple(own), name)) != name:
            message = f"This is the same task as {earlier!r}, and would count twice. Remove one."
            complaints.add(tree, ("tasks", name), message)


def _equal_once_tuned(variants: list[Variant]) -> tuple[Variant, Variant] | None:
    """Find two variants that differ only in settings that tuning will replace."""
    seen: dict[str, Variant] = {}
    for variant in variants:
        if search := variant.search:
            corner = {path: r.extremes[0] for path, r in search.ranges.items()}
            with suppress(InputError):  # values that are fine alone may not go together
                first = seen.setdefault(json.dumps(search.build(corner).settings()), variant)
                if first.experiment.settings() != variant.experiment.settings():
                    return first, variant
    return None
