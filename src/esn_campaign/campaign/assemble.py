"""Turn one arm's layered sections into an experiment."""

from typing import Any

from ..errors import Problem, SettingsError
from ..experiment import Experiment
from ..files import File
from .sections import FAMILIES, Tree, with_kinds
from .source import FolderReader
from .yaml_tree import plain


def assemble(sections: Tree, read: FolderReader, histogram: bool) -> Experiment:
    """Raises `SettingsError` with the problems of all sections, or `InputError` about a file."""
    sections = with_kinds(sections)
    problems: list[Problem] = []
    parts: dict[str, Any] = {}
    files: list[File] = []
    for name in (name for name in FAMILIES if name in sections):
        place: tuple[str, ...] = (name,)
        try:
            parts[name] = FAMILIES[name].parse(plain(sections[name]))
            if name == "task":
                files += parts[name].sources(read)
            elif name == "reservoir":
                place = (name, "activation")
                files += parts[name].activation.sources(read)
            elif "reservoir" in parts:
                problems += [p.under(name) for p in parts[name].unfit_for(parts["reservoir"].size)]
        except SettingsError as error:
            problems += [problem.under(*place) for problem in error.problems]
        except FileNotFoundError as error:
            key = "path" if name == "task" else "file"
            problems.append(Problem((*place, key), read.explain_missing(str(error))))
    if problems:
        raise SettingsError(*problems)
    by_name = {file.name: file for file in files}
    return Experiment(parts["task"], parts["reservoir"], parts.get("readout"), by_name, histogram)
