"""Compute a campaign's variants: tune those that ask for it, then run every seed."""

from collections.abc import Mapping
from typing import NamedTuple

from ..campaign.plan import Campaign, Cell, Variant
from .footprint import refuse_oversized
from .result import Result
from .runner import Runner
from .trials import Tuning
from .tuning import final_rounds, tune

_TRACED_ROWS = 4


class Computed(NamedTuple):
    """One variant's results, by seed."""

    results: dict[int, Result]
    tuning: Tuning | None


def execute(
    campaign: Campaign,
    runner: Runner,
    selection: Mapping[int, list[int]] | None = None,
    recorded: Mapping[int, Tuning] | None = None,
    choose_again: bool = False,
) -> dict[int, Computed]:
    """`selection` gives the seeds to run for each variant's index; all, by default.

    A variant in `recorded` keeps its trials, and also its choice unless `choose_again`. Without a
    selection its final round is scored again, so that this can be held to the record.
    """
    recorded, is_whole = recorded or {}, selection is None
    if selection is None:
        selection = dict.fromkeys(range(len(campaign.variants)), campaign.seeds)
    variants = {at: campaign.variants[at] for at in selection}
    refuse_oversized(campaign, list(variants.values()), runner.workers.memory)
    runner.tally.total += sum(map(len, selection.values()))
    kept = {} if choose_again else dict(recorded)
    undecided = {at: variant for at, variant in variants.items() if at not in kept}
    tunings = tune(undecided, runner, {at: tuning.trials for at, tuning in recorded.items()})
    tunings |= _scored_again(variants, kept, runner) if is_whole else kept

    cells: dict[int, list[Cell]] = {}
    for at, variant in variants.items():
        experiment = variant.at(tunings[at].chosen if at in tunings else None)
        cells[at] = [Cell(experiment, seed) for seed in selection[at]]
    shown = set() if campaign.suite else traced_rows(len(campaign.rows))
    traced = {own[0].key for at, own in cells.items() if shown & {*variants[at].rows}}
    results = runner.results((cell for own in cells.values() for cell in own), traced)
    return {
        at: Computed({cell.seed: results[cell.key] for cell in own}, tunings.get(at))
        for at, own in cells.items()
    }


def _scored_again(
    variants: Mapping[int, Variant], tunings: Mapping[int, Tuning], runner: Runner
) -> dict[int, Tuning]:
    entries = {
        at: ([each.point for each in tuning.finalists], tuning.final_seeds)
        for at, tuning in tunings.items()
    }
    return {
        at: tunings[at].model_copy(update={"finalists": finalists})
        for at, finalists in final_rounds(variants, entries, runner).items()
    }


def traced_rows(count: int) -> set[int]:
    """The few rows, evenly spread, whose first seed keeps its curves for the figures."""
    return {round(step * (count - 1) / (_TRACED_ROWS - 1)) for step in range(_TRACED_ROWS)}
