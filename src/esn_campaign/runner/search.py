"""Propose trials with Optuna, and score them on validation rows.

Trials are ordinary cells. The sampler is seeded and is asked and told in whole batches of a fixed
size, so a search repeats itself for any number of workers, and resumes by replaying the store.
"""

import math
import random
from collections.abc import Iterator
from typing import Any

from ..campaign.plan import Cell, Search
from ..campaign.spec import Range
from ..errors import InputError
from .refinement import neighbour
from .result import Result
from .runner import Runner
from .trials import Trial, any_chaotic, mean_score, score_of

_BATCH = 4
_RANDOM_TRIALS = 8
_DIGITS = 3  # a chosen point can then be quoted in full, and is the same on every CPU


def run_trials(searches: list[Search], runner: Runner) -> list[list[Trial]]:
    """All searches go in step, so that their trials fill the workers together."""
    studies = list(map(_Study, searches))
    while cells := [cell for study in studies for cell in study.ask()]:
        results = runner.results(cells)
        for study in studies:
            study.tell(results)
    return [study.trials for study in studies]


class _Study:
    def __init__(self, search: Search) -> None:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.trials: list[Trial] = []
        self._search = search
        sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=_RANDOM_TRIALS)
        self._study = optuna.create_study(sampler=sampler)
        self._asked: list[tuple[Any, dict[str, Any], list[Cell]]] = []
        self._study.enqueue_trial(dict(_own_point(search)))
        self._generator = random.Random(0)

    def ask(self) -> Iterator[Cell]:
        """The next batch; nothing once the budget is spent."""
        search = self._search
        while not self._asked and (left := search.budget - len(self.trials)):
            for asked in [self._next() for _ in range(min(_BATCH, left))]:
                point = {path: _suggest(asked, path, span) for path, span in search.ranges.items()}
                try:
                    experiment = search.build(point)
                except InputError:  # values that are fine alone may not go together
                    self._note(asked, Trial(point=point, score=None))
                else:
                    cells = [Cell(experiment, seed, validation=True) for seed in search.seeds]
                    self._asked.append((asked, point, cells))
        return (cell for _, _, cells in self._asked for cell in cells)

    def _next(self) -> Any:
        search = self._search
        scored = [trial for trial in self.trials if trial.score is not None]
        progress = 2 * len(self.trials) / search.budget - 1
        if search.refines and scored and progress >= 0:
            best = min(scored, key=lambda trial: trial.rank(search.sign))
            point = neighbour(best.point, search.ranges, progress, self._generator)
            self._study.enqueue_trial(point)
        return self._study.ask()

    def tell(self, results: dict[str, Result]) -> None:
        for asked, point, cells in self._asked:
            own = [results[cell.key] for cell in cells]
            score = mean_score([score_of(result, self._search.metric) for result in own])
            self._note(asked, Trial(point=point, score=score, chaotic=any_chaotic(own)))
        self._asked = []

    def _note(self, asked: Any, trial: Trial) -> None:
        loss = math.inf if trial.score is None else self._search.sign * trial.score
        self._study.tell(asked, loss)
        self.trials.append(trial)


def _own_point(search: Search) -> Iterator[tuple[str, Any]]:
    """The arm's own values, as far as they lie within the ranges. A choice goes by its index."""
    for path, span in search.ranges.items():
        own = search.own[path]
        if span.covers(own):
            yield path, span.choice.index(own) if span.choice else own


def _suggest(trial: Any, path: str, span: Range) -> Any:
    if span.choice:
        return span.choice[trial.suggest_categorical(path, range(len(span.choice)))]
    if span.integer:
        return trial.suggest_int(path, *span.integer)
    assert span.ends
    low, high = span.ends
    value = trial.suggest_float(path, low, high, log=bool(span.log))
    # A narrow range, such as 0.99 to 1, needs more digits to be searched at all.
    digits = _DIGITS + max(0, round(math.log10(max(abs(low), abs(high)) / (high - low))))
    return min(max(float(f"{value:.{digits}g}"), low), high)
