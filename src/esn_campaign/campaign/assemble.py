"""Turn one variant's task, reservoir and readout sections into an experiment."""

from collections.abc import Iterator
from typing import Any

from ..errors import KeyPath, Problem, SettingsError
from ..experiment import Experiment
from ..files import File
from ..plugins.source import Source
from .sections import FAMILIES, Tree, with_kinds
from .source import FolderReader
from .yaml_tree import plain


def assemble(sections: Tree, read: FolderReader, histogram: bool) -> Experiment:
    """Validate the sections, read their files, and check that the parts fit together.

    Raises `SettingsError` with the problems of all sections, or `InputError` about a file.
    """
    sections = with_kinds(sections)
    problems: list[Problem] = []
    parts: dict[str, Any] = {}
    files: list[File] = []
    for name in (name for name in FAMILIES if name in sections):
        try:
            parts[name] = FAMILIES[name].parse(plain(sections[name]))
            files += parts[name].sources(read)
        except SettingsError as error:
            problems += [problem.under(name) for problem in error.problems]
        except FileNotFoundError as error:
            place = _place_of(str(error), sections[name]) or ()
            problems.append(Problem((name, *place), read.explain_missing(str(error))))
    if problems:
        raise SettingsError(*problems)
    by_name = {file.name: file for file in files}
    # One plug-in's own file may also be among those that another one imports.
    by_name |= {file.name: file for file in files if isinstance(file, Source)}
    experiment = Experiment(
        parts["task"],
        parts["reservoir"],
        parts.get("readout"),
        by_name,
        histogram,
    )
    if problems := list(_mismatches(experiment)):
        raise SettingsError(*problems)
    return experiment


def _mismatches(experiment: Experiment) -> Iterator[Problem]:
    """Yield the problems between a task, reservoir and readout that are each valid alone."""
    readout, files = experiment.readout, experiment.files
    try:
        reservoir = experiment.bound_reservoir()
    except SettingsError as error:
        yield from (problem.under("task") for problem in error.problems)
        return
    channels = experiment.task.channels(files)
    if problems := list(reservoir.unfit_for(channels, files)):
        yield from (problem.under("reservoir") for problem in problems)
    elif readout and (width := reservoir.width(channels, files)):
        yield from (problem.under("readout") for problem in readout.unfit_for(width))


def _place_of(text: str, tree: Any) -> KeyPath | None:
    """Return the keys that lead to the value `text`, or None if the tree does not have it."""
    if not isinstance(tree, dict | list):
        return () if tree == text else None
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        if (rest := _place_of(text, value)) is not None:
            return (key, *rest)
    return None
