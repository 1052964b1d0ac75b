"""What a search tried and chose. It is recorded, so that no later run needs to search again."""

import math
import statistics
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ..campaign.spec import Range
from .result import OK, Result

_DIGITS = 6
_VALUE_DIGITS = 3  # a chosen point can then be quoted in full, and is the same on every CPU


class Part(BaseModel):
    """A part of a record."""

    model_config = ConfigDict(defer_build=True)


class Trial(Part):
    point: dict[str, Any]
    score: float | None  # the mean over the tuning seeds; None if one failed
    chaotic: bool = False

    def rank(self, sign: int) -> tuple[bool, float]:
        """Lowest for the best. A chaotic score is mostly luck, so it goes last."""
        return self.chaotic, sign * (self.score or 0)


class Finalist(Part):
    point: dict[str, Any]
    scores: list[float | None]  # for each seed of the final round; None if it failed
    chaotic: bool = False
    tolerance: float = Field(0.0, exclude=True)  # as that of a cell


class Tuning(Part):
    chosen: dict[str, Any] | None  # None only in format 1, if every trial failed
    at_edge: list[str]
    trials: list[Trial]
    final_seeds: list[int] = Field(default_factory=list)
    # The arm's own point comes first. Format 1 had no final round.
    finalists: list[Finalist] = Field(default_factory=list)

    @property
    def kept_own(self) -> bool:
        return bool(self.finalists) and self.finalists[0].point == self.chosen

    def validation(self, point: dict[str, Any] | None) -> float | None:
        """A point's score in the final round, or without one, in its trial."""
        scores = [mean_score(each.scores) for each in self.finalists if each.point == point]
        scores += [trial.score for trial in self.trials if trial.point == point]
        return next(iter(scores), None)


def score_of(result: Result, metric: str) -> float | None:
    value = result.values.get(metric)
    return float(value) if result.status == OK and value is not None else None


def mean_score(scores: list[float | None]) -> float | None:
    """Rounded, so that the last digits of a BLAS library do not steer the search."""
    known = [score for score in scores if score is not None]
    if not known or len(known) < len(scores):
        return None
    return float(f"{statistics.fmean(known):.{_DIGITS}g}")


def rounded(value: float, span: Range) -> float:
    """A value of the range with few digits. A narrow range, such as 0.99 to 1, gets more."""
    assert span.ends
    low, high = span.ends
    digits = _VALUE_DIGITS + max(0, round(math.log10(max(abs(low), abs(high)) / (high - low))))
    return min(max(float(f"{value:.{digits}g}"), low), high)


def any_chaotic(results: Iterable[Result]) -> bool:
    return any(result.values.get("chaotic") for result in results)
