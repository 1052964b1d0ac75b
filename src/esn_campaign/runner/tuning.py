"""Choose each variant's operating point on validation rows, with Optuna.

Trials are ordinary cells. The sampler is seeded and is asked and told in whole batches of a fixed
size, so a search repeats itself for any number of workers, and resumes by replaying the store.
"""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..campaign.plan import Cell, Search, Variant, setting_at
from ..campaign.spec import Range
from ..errors import InputError
from ..tasks.metrics import metric
from .result import OK, Result
from .runner import Runner

_BATCH = 4
_RANDOM_TRIALS = 8
_DIGITS = 3  # a chosen point can then be quoted in full, and is the same on every CPU
_EDGE = 0.05


@dataclass
class Tuned:
    trials: list[dict[str, Any]] = field(default_factory=list)  # point, and score or None
    chosen: dict[str, Any] | None = None  # None if every trial failed
    at_edge: list[str] = field(default_factory=list)


def tune(variants: list[Variant], runner: Runner) -> list[Tuned]:
    """All searches go in step, so that their trials fill the workers together."""
    studies = [_Study(variant, variant.search) for variant in variants if variant.search]
    while cells := [cell for study in studies for cell in study.ask()]:
        results = runner.results(cells)
        for study in studies:
            study.tell(results)
    return [study.conclude() for study in studies]


def require_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError('Tuning needs Optuna. Install the extra: pip install ".[tune]".') from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna


class _Study:
    def __init__(self, variant: Variant, search: Search) -> None:
        optuna = require_optuna()
        self._search, self._tuned = search, Tuned()
        self._sign = 1 if metric(search.metric).better == "lower" else -1
        sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=_RANDOM_TRIALS)
        self._study = optuna.create_study(sampler=sampler)
        self._asked: list[tuple[Any, dict[str, Any], list[Cell]]] = []
        self._study.enqueue_trial(dict(_own_point(variant, search)))

    def ask(self) -> Iterator[Cell]:
        """The next batch; nothing once the budget is spent."""
        search = self._search
        while not self._asked and (left := search.budget - len(self._tuned.trials)):
            for trial in [self._study.ask() for _ in range(min(_BATCH, left))]:
                point = {path: _suggest(trial, path, span) for path, span in search.ranges.items()}
                try:
                    experiment = search.build(point)
                except InputError:  # values that are fine alone may not go together
                    self._score(trial, point, None)
                else:
                    cells = [Cell(experiment, seed, validation=True) for seed in search.seeds]
                    self._asked.append((trial, point, cells))
        return (cell for _, _, cells in self._asked for cell in cells)

    def tell(self, results: dict[str, Result]) -> None:
        for trial, point, cells in self._asked:
            outcomes = [results[cell.key] for cell in cells]
            scores = [float(o.values[self._search.metric] or 0) for o in outcomes if o.status == OK]
            complete = len(scores) == len(cells)
            self._score(
                trial, point, float(f"{statistics.fmean(scores):.6g}") if complete else None
            )
        self._asked = []

    def conclude(self) -> Tuned:
        tuned = self._tuned
        if scored := [trial for trial in tuned.trials if trial["score"] is not None]:
            tuned.chosen = chosen = min(scored, key=lambda trial: self._sign * trial["score"])[
                "point"
            ]
            tuned.at_edge = [
                p for p, span in self._search.ranges.items() if _at_edge(chosen[p], span)
            ]
        return tuned

    def _score(self, trial: Any, point: dict[str, Any], score: float | None) -> None:
        self._study.tell(trial, math.inf if score is None else self._sign * score)
        self._tuned.trials.append({"point": point, "score": score})


def _own_point(variant: Variant, search: Search) -> Iterator[tuple[str, Any]]:
    """The arm's own values, as far as they lie within the ranges. A choice goes by its index."""
    settings = variant.experiment.settings()
    for path, span in search.ranges.items():
        own = setting_at(settings, path)
        if span.ends and own is not None and span.ends[0] <= own <= span.ends[1]:
            yield path, own
        for at, choice in enumerate(span.choice or ()):
            if search.build({path: choice}).settings() == settings:
                yield path, at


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


def _at_edge(value: Any, span: Range) -> bool:
    if not span.ends:
        return False
    low, high, at = (math.log(x) if span.log else x for x in (*span.ends, value))
    return bool(min(at - low, high - at) <= _EDGE * (high - low))
