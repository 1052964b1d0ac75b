"""A validated campaign: what is compared, and the cells that takes."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..experiment import Experiment
from ..numerics.provenance import model_digest
from ..numerics.seeds import Purpose, substream
from ..reservoirs.recorded import recording_in
from ..tasks.metrics import metric
from .spec import Expectation, Range

Point: TypeAlias = dict[str, float | int | str]

FINALISTS = 4
"""The points in the final round of tuning: the arm's own, and the best trials."""

SearchKey: TypeAlias = tuple[int, int | None]
"""A variant's index, and the one seed that the search is for; None if it is for all."""

OVERALL = "overall"
"""The name of the row for all tasks of a suite together."""
EVERY_METRIC = "all"
"""The key of a relative margin that names no metric."""


@dataclass(frozen=True)
class Cell:
    """One experiment with one seed. Its result depends on nothing else."""

    experiment: Experiment
    seed: int
    validation: bool = False

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.experiment.settings()

    @cached_property
    def key(self) -> str:
        identity = [self.settings, self.experiment.digests(), self.seed, self.validation]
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
    refines: bool = False  # whether it is the local search of the usual ranges, in place of TPE
    per_seed: bool = False  # whether each reported seed has its own search, from `for_seed`
    sampler_seed: int = 0

    def for_seed(self, seed: int | None) -> "Search":
        """The search on this seed's own reservoir and data. Other arms get the same draws."""
        if seed is None:
            return self
        sampler_seed = substream(seed, Purpose.SEARCH) % 2**32
        return replace(self, seeds=[seed], final_seeds=[seed], sampler_seed=sampler_seed)

    def own_within_ranges(self) -> dict[str, Any]:
        return {path: own for path, own in self.own.items() if self.ranges[path].covers(own)}

    @property
    def finalists(self) -> int:
        """With no fresh seeds to meet on, only the best trial can challenge the own point."""
        return 2 if self.per_seed else FINALISTS

    @property
    def most_cells(self) -> int:
        return self.budget * len(self.seeds) + self.finalists * len(self.final_seeds)

    @property
    def sign(self) -> int:
        """A score times this is lower when it is better."""
        return 1 if metric(self.metric).better == "lower" else -1

    def settings(self) -> dict[str, Any]:
        ranges = {p: r.model_dump(mode="json", exclude_none=True) for p, r in self.ranges.items()}
        stated = {"budget": self.budget, "metric": self.metric, "seeds": self.seeds}
        options = {name: True for name in ("refines", "per_seed") if getattr(self, name)}
        return stated | {"ranges": ranges} | options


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


class Suite(NamedTuple):
    """A campaign whose rows are unlike tasks, each judged by its own main metric."""

    axis: str  # the swept path whose values name the tasks
    name: str | None = None  # the bundled suite that is among them, unchanged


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
    relative_margin: dict[str, float] = field(default_factory=dict)  # as shares
    suite: Suite | None = None

    def whole_selection(self) -> dict[int, list[int]]:
        """Every seed, for the index of every variant."""
        return dict.fromkeys(range(len(self.variants)), self.seeds)

    def search_key(self, at: int, seed: int) -> SearchKey:
        """Of the search that tunes this seed of the variant at this index."""
        search = self.variants[at].search
        return at, seed if search and search.per_seed else None

    def searches(self, selection: Mapping[int, list[int]] | None = None) -> dict[SearchKey, Search]:
        """Those that the selected seeds of each variant need; all, by default."""
        selection = selection or self.whole_selection()
        keys = {
            self.search_key(at, seed): None for at, seeds in selection.items() for seed in seeds
        }
        return {
            (at, seed): search.for_seed(seed)
            for at, seed in keys
            if (search := self.variants[at].search)
        }

    def cells(self) -> Iterator[Cell]:
        """Of the variants that are not tuned."""
        for variant in self.variants:
            if not variant.search:
                yield from (Cell(variant.experiment, seed) for seed in self.seeds)

    def remarks(self) -> list[str]:
        """What was read from the user's data files."""
        experiments = {
            (v.experiment.task, recording_in(v.experiment.reservoir)): v.experiment
            for v in self.variants
        }
        remarks = (remark for each in experiments.values() for remark in each.remarks())
        bundled = self.suite and self.suite.name
        return [r for r in dict.fromkeys(remarks) if not (bundled and r.startswith(f"{bundled}/"))]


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
