"""Compute a campaign's variants: tune those that ask for it, then run every seed."""

from collections.abc import Mapping
from typing import NamedTuple

from ..campaign.plan import Campaign, Cell
from .resources import refuse_oversized
from .result import Result
from .runner import Runner
from .tuning import Tuned, tune

_TRACED_ROWS = 4


class Computed(NamedTuple):
    """One variant's results, by seed."""

    results: dict[int, Result]
    tuned: Tuned | None


def execute(
    campaign: Campaign,
    runner: Runner,
    selection: Mapping[int, list[int]] | None = None,
    already_tuned: Mapping[int, Tuned] | None = None,
) -> dict[int, Computed]:
    """`selection` gives the seeds to run for each variant's index; all, by default."""
    if selection is None:
        selection = dict.fromkeys(range(len(campaign.variants)), campaign.seeds)
    variants = {at: campaign.variants[at] for at in selection}
    refuse_oversized(campaign, list(variants.values()), runner.workers.memory)
    tuned = dict(already_tuned or {})
    searches = {at: v.search for at, v in variants.items() if v.search and at not in tuned}
    runner.tally.total += sum(map(len, selection.values()))
    runner.tally.total += sum(search.budget * len(search.seeds) for search in searches.values())
    tuned |= zip(searches, tune([variants[at] for at in searches], runner), strict=True)

    cells: dict[int, list[Cell]] = {}
    for at, variant in variants.items():
        chosen = tuned[at].chosen if at in tuned else {}
        if chosen is not None:
            experiment = variant.search.build(chosen) if variant.search else variant.experiment
            cells[at] = [Cell(experiment, seed) for seed in selection[at]]
    shown = traced_rows(len(campaign.rows))
    traced = {own[0].key for at, own in cells.items() if shown & {*variants[at].rows}}
    results = runner.results((cell for own in cells.values() for cell in own), traced)

    untunable = Result("every tuning trial failed; narrow the ranges", {}, {})
    return {
        at: Computed(
            {c.seed: results[c.key] for c in cells[at]}
            if at in cells
            else dict.fromkeys(seeds, untunable),
            tuned.get(at),
        )
        for at, seeds in selection.items()
    }


def traced_rows(count: int) -> set[int]:
    """The few rows, evenly spread, whose first seed keeps its curves for the figures."""
    return {round(step * (count - 1) / (_TRACED_ROWS - 1)) for step in range(_TRACED_ROWS)}
