"""Score the trials that a sampler proposes, on validation rows.

Trials are ordinary cells. A sampler is seeded, and is asked and told in rounds whose size it sets
itself. So a search repeats itself for any number of workers, and resumes by replaying the store.
"""

from typing import Any

from ..campaign.plan import Cell, Search
from ..errors import InputError
from .local_search import LocalSearch
from .runner import Runner
from .tpe import Tpe
from .trials import Trial, any_chaotic, mean_score, score_of


def run_trials(searches: list[Search], runner: Runner) -> list[list[Trial]]:
    """All searches go in step, so that their trials fill the workers together."""
    samplers = [LocalSearch(search) if search.refines else Tpe(search) for search in searches]
    trials: list[list[Trial]] = [[] for _ in searches]
    while asked := {
        at: [(point, _cells(search, point)) for point in samplers[at].ask(left)]
        for at, search in enumerate(searches)
        if (left := search.budget - len(trials[at]))
    }:
        results = runner.results(c for own in asked.values() for _, cells in own for c in cells)
        for at, own in asked.items():
            scored = []
            for point, cells in own:
                found = [results[cell.key] for cell in cells]
                score = mean_score([score_of(result, searches[at].metric) for result in found])
                scored.append(Trial(point=point, score=score, chaotic=any_chaotic(found)))
                runner.tally.total -= len(searches[at].seeds) - len(cells)
            samplers[at].tell(scored)
            trials[at] += scored
    return trials


def _cells(search: Search, point: dict[str, Any]) -> list[Cell]:
    """There are none if the values, though fine alone, do not go together."""
    try:
        experiment = search.build(point)
    except InputError:
        return []
    return [Cell(experiment, seed, validation=True) for seed in search.seeds]
