"""Propose trials with Optuna's tree-structured Parzen estimator."""

import math
from typing import Any

from ..campaign.plan import Search
from ..campaign.spec import Range
from .trials import Trial, rounded

_BATCH = 4
_RANDOM_TRIALS = 8


class Tpe:
    def __init__(self, search: Search) -> None:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._search, self._asked = search, list[Any]()
        sampler = optuna.samplers.TPESampler(
            seed=search.sampler_seed, n_startup_trials=_RANDOM_TRIALS
        )
        self._study = optuna.create_study(sampler=sampler)
        first = {}
        for path, value in search.own_within_ranges().items():
            choices = search.ranges[
                path
            ].choice  # these may be mappings, so Optuna gets their index
            first[path] = choices.index(value) if choices else value
        self._study.enqueue_trial(first)

    def ask(self, most: int) -> list[dict[str, Any]]:
        self._asked = [self._study.ask() for _ in range(min(_BATCH, most))]
        ranges = self._search.ranges.items()
        return [
            {path: _suggest(asked, path, span) for path, span in ranges} for asked in self._asked
        ]

    def tell(self, trials: list[Trial]) -> None:
        for asked, trial in zip(self._asked, trials, strict=True):
            loss = math.inf if trial.score is None else self._search.sign * trial.score
            self._study.tell(asked, loss)


def _suggest(trial: Any, path: str, span: Range) -> Any:
    if span.choice:
        return span.choice[trial.suggest_categorical(path, range(len(span.choice)))]
    if span.integer:
        return trial.suggest_int(path, *span.integer)
    assert span.ends
    return rounded(trial.suggest_float(path, *span.ends, log=bool(span.log)), span)
