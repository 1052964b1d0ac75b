"""Bring a record of any earlier format up to date, so that it means today what it meant then.

A new setting needs one line in `ADDED`, unless it is None by default: those are not recorded.
A changed default needs one line in `FORMER_DEFAULTS`.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..campaign.sections import FAMILIES

Content = dict[str, Any]


class Entry(NamedTuple):
    section: str
    kinds: tuple[str, ...]
    name: str
    value: Any  # as a record would hold it: 0.0 for a float, not 0


_RECURRENT = ("hypercube", "random", "cycle")

ADDED = (
    Entry("reservoir", _RECURRENT, "input_bias", 0.0),
    Entry("reservoir", (*_RECURRENT, "delay_line"), "training_noise", 0.0),
    Entry("reservoir", ("random", "cycle", "delay_line"), "precision", "single"),
    Entry("reservoir", _RECURRENT, "input_connectivity", 1.0),
    Entry("readout", ("ridge",), "with_inputs", False),
    Entry("readout", ("hcnn",), "design", "archive"),
    Entry("task", ("series",), "changes", False),
)
"""Settings that format 1 lacked, each with the value that gives the model as it was."""

FORMER_DEFAULTS = (
    Entry("reservoir", _RECURRENT, "input_bias", 0.0),
    Entry("task", ("memory_capacity",), "ridge", 1e-4),
    Entry("task", ("memory_capacity",), "sum_over", "until_faint"),
    Entry("task", ("series",), "warmup", 100),
    Entry("task", ("series",), "changes", False),
    Entry("readout", ("ridge",), "search_decades", 13),
    Entry("readout", ("hcnn",), "kind", "hcnn"),  # on a hypercube, whatever the other arms had
)
"""The defaults of format 1 that have changed. Later formats note what the campaign stated."""


def _from_format_1(content: Content) -> None:
    """Format 2 notes which targets each variant was scored on. Here the task's settings say."""
    if len(content["seeds"]) < 5:  # the tables no longer give these an interval
        content["methods"] = re.sub(
            r"Differences from .*\(Bonferroni.*?\)\. ", "", content["methods"]
        )
    # Other inputs meant other rows only if they had gaps, and then the remarks on rows differ.
    uneven = sum(remark.endswith(" test rows.") for remark in content["remarks"]) > 1
    harmless = {"ridge"} if uneven else {"ridge", "inputs"}
    for variant in content["variants"]:
        task = {k: v for k, v in variant["settings"]["task"].items() if k not in harmless}
        variant["scored"] = json.dumps(task, sort_keys=True)
        variant["stated"] = None
        if task["kind"] == "memory_capacity":
            _add_sum_over(variant["settings"]["task"])
        _add_search_decades(variant)
        for cell in variant["cells"]:
            cell["values"] = dict(_with_nmse(cell["values"]))


def _add_sum_over(task: Content) -> None:
    """From 1,200 test rows on, chance is below the old stop rule, and the two rules are one."""
    rows = task["samples"] - task["max_lag"]
    test = rows - int(rows * task["train_fraction"])
    task["sum_over"] = "significant" if test >= 1200 else "until_faint"


def _add_search_decades(variant: Content) -> None:
    """The search for a strength ended sooner. Only a very weak one can have been at its end."""
    readout = variant["settings"].get("readout", {})
    if readout.get("kind") == "ridge" and readout.get("strength") is None:
        strengths = [cell["values"].get("ridge_strength") for cell in variant["cells"]]
        if any(strength is not None and strength <= 1e-6 for strength in strengths):
            readout["search_decades"] = 13


def _with_nmse(values: Content) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield name, value
        if name == "r2":
            yield "nmse", float(f"{values['nrmse'] ** 2:.10g}")


_MIGRATIONS: dict[int, Callable[[Content], None]] = {1: _from_format_1}
"""From each format to the next."""

FORMAT = len(_MIGRATIONS) + 1


def migrate(content: Content) -> None:
    """Change the parsed JSON of a record in place."""
    for version in range(content["format"], FORMAT):
        _MIGRATIONS[version](content)
    content["format"] = FORMAT
    for entry in ADDED:
        members = FAMILIES[entry.section].kinds
        kinds = [kind for kind in entry.kinds if entry.name in members[kind].model_fields]
        for variant in content["variants"]:
            section = variant["settings"].get(entry.section, {})
            if section.get("kind") in kinds:
                section.setdefault(entry.name, entry.value)


def was_default(settings: Content, path: str) -> bool:
    """Whether a variant of format 1 has, at this path, a default that has changed since."""
    return any(
        path == f"{entry.section}.{entry.name}"
        and settings.get(entry.section, {}).get("kind") in entry.kinds
        and settings[entry.section].get(entry.name) == entry.value
        for entry in FORMER_DEFAULTS
    )
