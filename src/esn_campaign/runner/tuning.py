"""Choose each variant's operating point, without a look at the test rows.

If one search serves all seeds, its best trial is partly the luckiest. So the best few meet the
arm's own point again on fresh seeds, and one of them replaces it only if it is clearly better.
If each seed has its own search, the best trial on that seed's validation rows is chosen.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..campaign.plan import Campaign, Cell, Search, SearchKey
from ..campaign.spec import Range
from ..numerics.arrays import Float64
from .runner import Runner
from .scaled_ranges import with_scaled_ranges
from .search import run_trials
from .trials import Finalist, Trial, Tuning, any_chaotic, mean_score, score_of

_CONFIDENCE = 0.95
_EDGE = 0.05


def tune(
    campaign: Campaign,
    searches: Mapping[SearchKey, Search],
    runner: Runner,
    earlier: Mapping[SearchKey, list[Trial]],
) -> dict[SearchKey, Tuning]:
    """Make each search whose trials are not in `earlier`, then hold the final rounds."""
    searches = with_scaled_ranges(campaign, searches, runner.workers)
    new = {key: search for key, search in searches.items() if key not in earlier}
    runner.tally.total += sum(search.budget * len(search.seeds) for search in new.values())
    # The progress bar counts on full final rounds until their cells are known.
    expected = sum(search.finalists * len(search.final_seeds) for search in searches.values())
    runner.tally.total += expected
    trials = {**earlier, **dict(zip(new, run_trials([*new.values()], runner), strict=True))}
    entries = {key: (nominate(trials[key], s), s.final_seeds) for key, s in searches.items()}
    runner.tally.total -= expected
    tunings = {}
    for key, finalists in final_rounds(campaign, entries, runner).items():
        search, kept = searches[key], trials[key]
        chosen = winner(finalists, search.sign, luck_of_the_rows(finalists[0], search)).point
        if key[1] not in (None, campaign.seeds[0]):  # all trials of all seeds would swamp a record
            kept = [trial for trial in kept if trial.point in entries[key][0]]
        tunings[key] = Tuning(
            chosen=chosen,
            at_edge=[path for path, span in search.ranges.items() if _at_edge(chosen[path], span)],
            trials=kept,
            final_seeds=search.final_seeds,
            finalists=finalists,
        )
    return tunings


def nominate(trials: list[Trial], search: Search) -> list[dict[str, Any]]:
    """The arm's own point and the best others."""
    scored = [trial for trial in trials if trial.score is not None]
    points = [search.own]
    for trial in sorted(scored, key=lambda each: each.rank(search.sign)):
        if len(points) < search.finalists and trial.point not in points:
            points.append(trial.point)
    return points


def final_rounds(
    campaign: Campaign,
    entries: Mapping[SearchKey, tuple[list[dict[str, Any]], list[int]]],
    runner: Runner,
) -> dict[SearchKey, list[Finalist]]:
    """Score each search's points on its seeds, which `entries` gives in that order."""
    planned = []
    for key, (points, seeds) in entries.items():
        for point in points:
            experiment = campaign.variants[key[0]].at(point)
            planned.append(
                (key, point, [Cell(experiment, seed, validation=True) for seed in seeds])
            )
    runner.tally.total += sum(len(cells) for _, _, cells in planned)
    results = runner.results(cell for _, _, cells in planned for cell in cells)
    finalists: dict[SearchKey, list[Finalist]] = {key: [] for key in entries}
    for key, point, cells in planned:
        search, own = campaign.variants[key[0]].search, [results[cell.key] for cell in cells]
        assert search
        scores = [score_of(result, search.metric) for result in own]
        tolerance = max(result.tolerance for result in own)
        finalists[key].append(
            Finalist(point=point, scores=scores, chaotic=any_chaotic(own), tolerance=tolerance)
        )
    return finalists


def luck_of_the_rows(own: Finalist, search: Search) -> float:
    """A few standard errors of the own point's score, if every seed is scored on the same rows.

    Fresh seeds cannot expose a trial that merely suits those rows, so its gain must exceed this.
    Without a final round on fresh seeds, the luck of the reservoir comes on top.
    """
    score, rows = mean_score(own.scores), search.fixed_rows
    errors = 3 if search.per_seed else 2
    if score is None or not rows:
        return 0.0
    if search.metric in ("accuracy", "errors"):
        share, scale = (score, 1) if search.metric == "accuracy" else (score / rows, rows)
        return errors * scale * math.sqrt(max(share * (1 - share), 0) / rows)
    # A root mean square of n errors is uncertain by 1/√(2n) of itself; its square, by twice that.
    size = {"r2": 2 * (1 - score), "nmse": 2 * score}.get(search.metric, score)
    return errors * abs(size) / math.sqrt(2 * rows)


def winner(finalists: list[Finalist], sign: int, least_gain: float = 0.0) -> Finalist:
    """The first finalist is the arm's own point. `sign` makes a lower score the better one."""
    own = finalists[0]
    losses = sign * np.array([each.scores for each in finalists], float)
    losses = losses[:, np.isfinite(losses).any(axis=0)]  # a seed that fails all says nothing
    sound = [
        at
        for at, each in enumerate(finalists)
        if at and np.isfinite(losses[at]).all() and (own.chaotic or not each.chaotic)
    ]
    if not sound or losses.shape[1] < min(2, len(own.scores)):
        return own
    if not np.isfinite(losses[0]).all():
        return finalists[min(sound, key=lambda at: losses[at].mean())]
    clear = [at for at in sound if _is_clear(losses[0] - losses[at] - least_gain, len(sound))]
    return finalists[min(clear, key=lambda at: losses[at].mean(), default=0)]


def _is_clear(gains: Float64, challengers: int) -> bool:
    """A one-sided paired t test. A win on every seed counts too: one wild seed blinds the test."""
    from scipy.special import stdtrit

    if (gains > 0).all() or len(gains) < 2:
        return bool((gains > 0).all())
    quantile = stdtrit(len(gains) - 1, 1 - (1 - _CONFIDENCE) / challengers)
    error = gains.std(ddof=1) / math.sqrt(len(gains))
    return bool(gains.mean() > quantile * error)


def _at_edge(value: Any, span: Range) -> bool:
    """Whether a value is near an end of its range, or beyond it as the arm's own may be."""
    if not span.ends or not span.covers(value):
        return not span.covers(value)
    low, high, at = (math.log(x) if span.log else x for x in (*span.ends, value))
    return bool(min(at - low, high - at) <= _EDGE * (high - low))
