"""A validated campaign: what is compared, and the cells that takes."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from ..experiment import Experiment
from ..numerics.provenance import model_digest
from ..tasks.metrics import metric
from .spec import Expectation, Range

Point: TypeAlias = dict[str, float | int | str]

FINALISTS = 4
"""The points in the final round of tuning: the arm's own, and the best trials."""


@dataclass(frozen=True)
class Cell:
    """One experiment with one seed. Its result depends on nothing else."""

    experiment: Experiment
    seed: int
    validation: bool = False

    @cached_property
    def key(self) -> str:
        experiment = self.experiment
        identity = [experiment.settings(), experiment.digests(), self.seed, self.validation]
        text = json.dumps([*identity, model_digest()], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:40]


@dataclass(frozen=True)
class Search:
    """How one variant is tuned."""

    ranges: dict[str, Range]
    budget: int
    metric: str
    seeds: list[int]
    final_seeds: list[int]
    fixed_rows: int | None  # the number of validation rows, if every seed has the same ones
    own: dict[str, Any]  # the variant's own value of each tuned setting
    build: Callable[[Mapping[str, Any]], Experiment]  # the variant, at a point of the ranges

    @property
    def sign(self) -> int:
        """A score times this is lower when it is better."""
        return 1 if metric(self.metric).better == "lower" else -1

    def settings(self) -> dict[str, Any]:
        ranges = {p: r.model_dump(mode="json", exclude_none=True) for p, r in self.ranges.items()}
        return {"budget": self.budget, "metric": self.metric, "seeds": self.seeds, "ranges": ranges}


@dataclass(frozen=True)
class Variant:
    """One arm at one sweep point. An arm that lacks a swept setting serves several rows."""

    arm: str
    point: Point
    experiment: Experiment
    search: Search | None = None
    rows: list[int] = field(default_factory=list)
    stated: frozenset[str] = frozenset()  # the paths for which the campaign gives a value
    carried: frozenset[str] = frozenset()  # those of them that were shared across a change of kind

    def at(self, point: Mapping[str, Any] | None) -> Experiment:
        """The experiment at a point of the tuned settings; without one, the variant's own."""
        if self.search and point and point != self.search.own:
            return self.search.build(point)
        return self.experiment


@dataclass(frozen=True)
class Campaign:
    name: str
    path: Path | None
    title: str
    arms: list[str]
    baseline: str
    seeds: list[int]
    sweep: list[str]
    rows: list[Point]
    variants: list[Variant]
    margin: dict[str, float]
    record_tolerance: dict[str, float]
    expectations: list[tuple[str, Expectation]]  # each with the place where it was written
    overrides: tuple[str, ...]

    def cells(self) -> Iterator[Cell]:
        """Of the variants that are not tuned."""
        for variant in self.variants:
            if not variant.search:
                yield from (Cell(variant.experiment, seed) for seed in self.seeds)

    def remarks(self) -> list[str]:
        """What was read from data files."""
        tasks = {v.experiment.task: v.experiment.files for v in self.variants}
        return list(dict.fromkeys(r for task, files in tasks.items() for r in task.remarks(files)))


def point_text(point: Point) -> str:
    return ", ".join(
        f"{path.rpartition('.')[2]}={value_text(value)}" for path, value in point.items()
    )


def value_text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def cell_name(arm: str, point: Point, seed: int | None = None) -> str:
    """In the form that `check --only` takes."""
    parts = (f"arm={arm}", point_text(point), "" if seed is None else f"seed={seed}")
    return ", ".join(filter(None, parts))


def numbered(value: Any) -> Any:
    """A list as a mapping from "1" on, so that a dotted path can lead into a stack's layers."""
    if isinstance(value, list):
        return {str(number): item for number, item in enumerate(value, 1)}
    return value


def setting_at(settings: Mapping[str, Any], path: str) -> Any:
    value: Any = settings
    for step in path.split("."):
        value = numbered(value)
        value = value.get(step) if isinstance(value, Mapping) else None
    return value
