"""Read the `tasks` section, which names several tasks or a bundled suite of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from importlib import resources
from typing import Any

from ..errors import KeyPath
from ..files import File, Files
from ..settings import NO_VALUE, fold
from .complaints import Complaints
from .limits import NAME_RULE, is_name
from .merging import overlay
from .plan import OVERALL
from .sections import Tree
from .source import bundled_folder
from .yaml_tree import parse, plain

_SUITES = {"standard": "standard-1", "standard_1": "standard-1"}
_DATA = {"standard-1": {"standard-1/el_nino.csv": "data/el_nino.csv"}}
"""Each suite's data files: the name that a record uses, and the path in the bundled folder."""


@dataclass
class Tasks:
    sections: dict[str, Tree] = field(default_factory=dict)  # by name, as {"task": settings}
    suite: str | None = None  # the bundled suite that is among them
    defaults: Tree = field(default_factory=dict)  # that suite's seeds, reservoir and readout

    def files(self) -> Files:
        return {
            name: File(name, (bundled_folder() / place).read_bytes())
            for name, place in _DATA.get(self.suite or "", {}).items()
        }


def read_tasks(tree: Tree, complaints: Complaints) -> Tasks:
    tasks = Tasks()
    if "task" in tree:
        complaints.add(tree, ("task",), "Give `task` or `tasks`, not both. Move it under `tasks`.")
    for place, name, task in _entries(tree["tasks"]):
        named = {name: task}
        if isinstance(task, str) and fold(task) in _SUITES:
            tasks.suite = _SUITES[fold(task)]
            tasks.defaults = _bundled(tasks.suite)
            named = tasks.defaults.pop("tasks")
        elif isinstance(task, str) and get_close_matches(fold(task), _SUITES):
            complaints.add(tree, place, "There is no such suite. Write `standard` or `standard-1`.")
            continue
        for label, section in named.items():
            if fault := _fault(label, section, tasks):
                complaints.add(tree, place, fault)
            else:
                tasks.sections[str(label)] = overlay({}, {"task": section})
    if not tree["tasks"]:
        message = "There are no tasks. Write `standard`, or name them: {NARMA-10: narma}."
        complaints.add(tree, ("tasks",), message)
    return tasks


def names_tasks(path: KeyPath, mapping: Tree) -> bool:
    """Whether the keys of the mapping at `path` are the names of tasks."""
    in_list = len(path) == 2 and isinstance(path[1], int) and "kind" not in map(fold, mapping)
    return path[:1] == ("tasks",) and (len(path) == 1 or in_list)


def _entries(given: Any, place: KeyPath = ("tasks",)) -> Iterator[tuple[KeyPath, Any, Any]]:
    """Yield the key path, name and settings of each task. Its kind serves if it has no name."""
    if isinstance(given, list) and len(place) == 1:
        for at, item in enumerate(given):
            yield from _entries(item, (*place, at))
    elif isinstance(given, dict) and names_tasks(place, given):
        yield from (((*place, name), name, task) for name, task in given.items())
    elif given:
        yield place, given["kind"] if isinstance(given, dict) else given, given


def _fault(name: Any, section: Any, tasks: Tasks) -> str | None:
    """Return what is wrong with one entry of `tasks`, if anything is."""
    if not section:
        return NO_VALUE
    if isinstance(section, list):
        return "A task is a kind, or a mapping such as {kind: narma, order: 10}."
    if not isinstance(name, str) or not is_name(name):
        return f"Name a task with {NAME_RULE}."
    if fold(name) == OVERALL:
        return "This is the name of the row for all tasks together. Choose another."
    if name == "kind":
        return "For one task write `task`. Under `tasks`, name each: {NARMA-10: {kind: narma}}."
    if name in tasks.sections:
        return f"Two tasks are called {str(name)!r}. Give each its own name: {{name: task}}."
    return None


def _bundled(suite: str) -> Tree:
    text = resources.files(__package__).joinpath(f"{suite}.yaml").read_text("utf-8")
    return dict(plain(parse(text, suite, [])))
