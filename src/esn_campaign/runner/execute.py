"""Compute a campaign's variants: tune those that ask for it, then run every seed."""

from collections.abc import Mapping
from typing import NamedTuple

from ..campaign.plan import Campaign, Cell, SearchKey
from .footprint import refuse_oversized
from .result import Result
from .runner import Runner
from .trials import Tuning
from .tuning import final_rounds, tune

_TRACED_ROWS = 4


class Computed(NamedTuple):
    """One variant's results, by seed."""

    results: dict[int, Result]
    tunings: dict[int | None, Tuning]  # by seed, or under None if one search serves all seeds


def execute(
    campaign: Campaign,
    runner: Runner,
    selection: Mapping[int, list[int]] | None = None,
    recorded: Mapping[SearchKey, Tuning] | None = None,
    choose_again: bool = False,
) -> dict[int, Computed]:
    """`selection` gives the seeds to run for each variant's index; all, by default.

    A search in `recorded` keeps its trials, and also its choice unless `choose_again`. Without a
    selection its final round is scored again, so that this can be held to the record.
    """
    recorded, is_whole = recorded or {}, selection is None
    if selection is None:
        selection = campaign.whole_selection()
    refuse_oversized(campaign, [campaign.variants[at] for at in selection], runner.workers.memory)
    runner.tally.total += sum(map(len, selection.values()))
    searches = campaign.searches(selection)
    kept = {key: recorded[key] for key in searches if key in recorded and not choose_again}
    undecided = {key: search for key, search in searches.items() if key not in kept}
    tunings = tune(campaign, undecided, runner, {key: t.trials for key, t in recorded.items()})
    tunings |= _scored_again(campaign, kept, runner) if is_whole else kept

    cells = {at: tuned_cells(campaign, at, seeds, tunings) for at, seeds in selection.items()}
    shown = set() if campaign.suite else traced_rows(len(campaign.rows))
    traced = {own[0].key for at, own in cells.items() if shown & {*campaign.variants[at].rows}}
    results = runner.results((cell for own in cells.values() for cell in own), traced)
    computed = {
        at: Computed({cell.seed: results[cell.key] for cell in own}, {})
        for at, own in cells.items()
    }
    for (at, seed), tuning in tunings.items():
        computed[at].tunings[seed] = tuning
    return computed


def tuned_cells(
    campaign: Campaign, at: int, seeds: list[int], tunings: Mapping[SearchKey, Tuning]
) -> list[Cell]:
    """The cells of the variant at this index, without those whose search is still to be made."""
    variant, keys = campaign.variants[at], [campaign.search_key(at, seed) for seed in seeds]
    if not variant.search:
        return [Cell(variant.experiment, seed) for seed in seeds]
    chosen = {key: variant.at(tunings[key].chosen) for key in set(keys) if key in tunings}
    return [Cell(chosen[key], seed) for key, seed in zip(keys, seeds, strict=True) if key in chosen]


def _scored_again(
    campaign: Campaign, tunings: Mapping[SearchKey, Tuning], runner: Runner
) -> dict[SearchKey, Tuning]:
    entries = {
        key: ([each.point for each in tuning.finalists], tuning.final_seeds)
        for key, tuning in tunings.items()
    }
    return {
        key: tunings[key].model_copy(update={"finalists": finalists})
        for key, finalists in final_rounds(campaign, entries, runner).items()
    }


def traced_rows(count: int) -> set[int]:
    """The few rows, evenly spread, whose first seed keeps its curves for the figures."""
    return {round(step * (count - 1) / (_TRACED_ROWS - 1)) for step in range(_TRACED_ROWS)}
