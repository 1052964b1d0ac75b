"""Spread trials evenly over the ranges, then close in on the best by ever smaller steps.

Over wide ranges TPE finds the right region, but not the narrow ridge within it: memory, for one,
falls by a third if the radius is a few per cent off.
"""

import itertools
import math
import random
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..campaign.plan import Search
from ..campaign.spec import Range
from ..errors import InputError
from ..reservoirs.base import MOST_LANES
from .trials import Trial, rounded

_SPREAD_SHARE = 1 / 3  # of the budget
_DRAWS_PER_TRIAL = 16
_FIRST_STEP, _LAST_STEP = 0.25, 0.04  # as shares of a range
_FIRST_PARENTS = 4  # the best trials that are moved at first; in the end only the best is


class LocalSearch:
    def __init__(self, search: Search) -> None:
        self._search, self._trials = search, list[Trial]()
        self._generator = random.Random(search.sampler_seed)
        if any(span.linear or span.log for span in search.ranges.values()):
            count = math.ceil(_SPREAD_SHARE * search.budget)
            self._spread = latin_hypercube(search.ranges, count, self._generator)
            self._spread[0] |= search.own_within_ranges()
        else:
            self._spread = _distinct_points(search, self._generator)

    def ask(self, most: int) -> list[dict[str, Any]]:
        search, done = self._search, len(self._trials)
        if not done:
            return self._spread
        scored = [trial for trial in self._trials if trial.score is not None]
        if not scored:
            return latin_hypercube(search.ranges, min(most, MOST_LANES), self._generator)
        progress = (done - len(self._spread)) / (search.budget - len(self._spread))
        parents = math.ceil(_FIRST_PARENTS * (1 - progress) ** 2)
        best = sorted(scored, key=lambda trial: trial.rank(search.sign))[:parents]
        return [
            neighbour(best[at % len(best)].point, search.ranges, progress, self._generator)
            for at in range(min(most, MOST_LANES))
        ]

    def tell(self, trials: list[Trial]) -> None:
        self._trials += trials


def _distinct_points(search: Search, generator: random.Random) -> list[dict[str, Any]]:
    """The whole budget, for counts and choices, whose neighbours say little about a point.

    Points that make no valid model are passed over. If too few are left, they are repeated.
    """
    drawn = latin_hypercube(search.ranges, _DRAWS_PER_TRIAL * search.budget, generator)
    points = [drawn[0] | search.own_within_ranges()]
    for point in {tuple(point.values()): point for point in drawn}.values():
        if len(points) < search.budget and point != points[0]:
            with suppress(InputError):
                search.build(point)
                points.append(point)
    return list(itertools.islice(itertools.cycle(points), search.budget))


def latin_hypercube(
    ranges: Mapping[str, Range], count: int, generator: random.Random
) -> list[dict[str, Any]]:
    """Each setting takes one value from each of `count` equal parts of its range."""
    points: list[dict[str, Any]] = [{} for _ in range(count)]
    for path, span in ranges.items():
        for point, part in zip(points, generator.sample(range(count), count), strict=True):
            point[path] = _value_at(span, (part + generator.random()) / count)
    return points


def _value_at(span: Range, share: float) -> Any:
    if span.choice:
        return span.choice[int(share * len(span.choice))]
    if span.integer:
        return span.integer[0] + int(share * (span.integer[1] - span.integer[0] + 1))
    assert span.ends
    return _shifted(span.ends[0], span, share)


def neighbour(
    point: Mapping[str, Any], ranges: Mapping[str, Range], progress: float, generator: random.Random
) -> dict[str, Any]:
    """A few settings move at a time, by steps that shrink as `progress` goes from 0 to 1."""
    step, found = _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** progress, dict(point)
    for path in generator.sample(list(ranges), min(generator.randint(1, 3), len(ranges))):
        span = ranges[path]
        if not span.choice:
            found[path] = _shifted(point[path], span, generator.gauss(0, step))
        elif generator.random() > progress:
            found[path] = generator.choice(span.choice)
    return found


def _shifted(value: float, span: Range, share: float) -> float:
    assert span.ends
    low, high = span.ends
    if span.integer:
        value += int(math.copysign(math.ceil(abs(share) * (high - low)), share))
        return min(max(value, low), high)
    return rounded(
        value * (high / low) ** share if span.log else value + share * (high - low), span
    )
