"""The ratios and verdicts of a suite, on made-up scores whose truth is known."""

import math

import numpy as np
import pytest
from scipy import stats

from esn_campaign.analysis.record import Record
from esn_campaign.analysis.settling import seeds_to_settle
from esn_campaign.analysis.suite import compare_tasks
from esn_campaign.analysis.uncertainty import Uncertainty
from esn_campaign.report.build import build_document
from esn_campaign.report.figures import figures_for
from esn_campaign.report.render import render


def record_of(scores, metrics="nrmse", blocks=None, extra=None, **fields):
    """`scores` is [task, arm, seed], where the last arm is the baseline and NaN is a failure."""
    tasks, arms, seeds = np.shape(scores)
    metrics = [metrics] * tasks if isinstance(metrics, str) else metrics
    names = [*(f"arm number {at}" for at in range(arms - 1)), "base"]

    def cell(task, arm, seed):
        score, effects = float(scores[task][arm][seed]), (blocks or {}).get(task)
        return {
            "seed": seed,
            "status": "it diverged" if math.isnan(score) else "ok",
            "values": {metrics[task]: score, **(extra or {})},
            "blocks": None if effects is None else {metrics[task]: list(effects[arm])},
        }

    variants = [
        {"arm": name, "point": {"task": f"t{task}"}, "rows": [task], "tuning": None}
        | {"cells": [cell(task, arm, seed) for seed in range(seeds)]}
        | {name: {} for name in ("settings", "digests", "traces")}
        for task in range(tasks)
        for arm, name in enumerate(names)
    ]
    return Record(
        **{"campaign": "", "title": "", "methods": "", "remarks": [], "margin": {}} | fields,
        arms=names,
        baseline="base",
        seeds=range(seeds),
        sweep={"task": "task"},
        rows=[{"task": f"t{task}"} for task in range(tasks)],
        metrics=list(dict.fromkeys(metrics)),
        suite={"axis": "task", "metrics": metrics},
        varied=["reservoir"],
        variants=variants,
    )


def noisy(means, seeds=10, spread=0.02, seed=0):
    means = np.array(means, float)[..., None]
    return means * np.random.default_rng(seed).lognormal(0, spread, (*means.shape[:2], seeds))


def shown(record):
    return " ".join(render(build_document(record), record, "terminal").split())


def test_intervals_are_those_of_a_plain_jackknife_and_a_paired_t_test():
    scores = noisy([[1, 2], [30, 20]], spread=0.3)
    (whole,) = compare_tasks(record_of(scores, ["nrmse", "total_mc"]))

    def log_ratios(kept):
        (a, b), (c, d) = kept.mean(axis=2)
        return np.log([b / a, c / d, math.sqrt(b / a * c / d)])

    left_out = np.array([log_ratios(np.delete(scores, seed, axis=2)) for seed in range(10)])
    half = stats.t.ppf(1 - 0.05 / 6, 9) * np.sqrt(9 * left_out.var(axis=0))
    wanted = np.exp(log_ratios(scores)[:, None] + half[:, None] * [-1, 0, 1])
    logs = np.array([log_ratios(scores[..., [seed]]) for seed in range(10)])
    low, high = np.exp(stats.ttest_1samp(logs, 0).confidence_interval(1 - 0.05 / 3))
    wanted[:, 0], wanted[:, 2] = np.minimum(wanted[:, 0], low), np.maximum(wanted[:, 2], high)
    found = [(each.low, each.ratio, each.high) for each in (*whole.parts, whole)]
    np.testing.assert_allclose(found, wanted)


def equal_arms(generator, seeds):
    """Eight tasks: plain, skewed, with wild seeds, with rare errors, and on fixed data."""
    shape = (2, seeds)
    shared = generator.lognormal(0, 0.2, seeds)
    periods = generator.normal(0, 0.05, (2, 10))
    periods[:, 1:] += 0.3 * periods[:, :-1]
    luck = periods.mean(axis=1, keepdims=True)
    scores = [
        *(shared * generator.lognormal(0, spread, shape) for spread in (0.01, 0.05, 0.2, 1)),
        generator.normal(1, 0.05, shape) * np.where(generator.random(shape) < 0.1, 1000, 1),
        1 - generator.poisson(0.5, shape) / 1000,
        generator.normal(30, 2, shape),
        1 + luck + generator.normal(0, 0.005, shape),
    ]
    return record_of(scores, [*["nrmse"] * 5, "accuracy", "total_mc", "nrmse"], {7: periods - luck})


def false_verdicts(seeds, suites):
    generator = np.random.default_rng(0)
    wholes = (compare_tasks(equal_arms(generator, seeds))[0] for _ in range(suites))
    return np.mean([any(c.verdict in ("better", "worse") for c in (w, *w.parts)) for w in wholes])


@pytest.mark.parametrize("seeds", [5, 10])
def test_equal_arms_seldom_get_a_false_verdict(seeds):
    assert false_verdicts(seeds, 500) <= 0.05


def test_a_lucky_test_period_widens_the_task_and_the_whole():
    scores, periods = noisy([[0.9, 1], [1, 1]], spread=0.001), np.zeros((2, 10))
    periods[0] = np.tile([0.4, -0.4], 5)
    (sure,), (unsure,) = (compare_tasks(record_of(scores, blocks=b)) for b in (None, {0: periods}))
    assert (sure.verdict, sure.parts[0].verdict) == ("better", "better")
    assert (unsure.verdict, unsure.parts[0].verdict) == ("inconclusive", "inconclusive")
    assert unsure.seeds_needed == math.inf


def test_accuracies_are_compared_by_their_errors():
    (whole,) = compare_tasks(record_of(1 - noisy([[0.01, 0.02]], spread=0), "accuracy"))
    assert whole.ratio == pytest.approx(2)


@pytest.mark.parametrize(("metric", "verdict"), [("nrmse", "better"), ("valid_time", "worse")])
def test_a_score_of_zero_is_judged_and_marked_as_a_bound(metric, verdict):
    record = record_of(noisy([[0, 1], [1, 1], [1, 1]]), metric)
    (whole,) = compare_tasks(record)
    assert whole.parts[0].verdict == verdict
    assert 0 < whole.low < whole.high < math.inf
    assert "A score is 0 on t0" in shown(record)
    assert "t0 weighs heavily" in shown(record)


def test_two_perfect_scores_are_a_tie():
    (whole,) = compare_tasks(record_of(noisy([[0, 0], [1, 2]]), "symbol_error_rate"))
    assert (whole.parts[0].ratio, whole.counts()) == (1, (1, 1, 0))


def test_one_huge_ratio_does_not_decide_unseen():
    record = record_of(noisy([[1e-6, 1], [1.2, 1], [1.2, 1], [1.2, 1]]))
    (whole,) = compare_tasks(record)
    assert (whole.verdict, whole.without.verdict, whole.counts()) == ("better", "worse", (1, 0, 3))
    assert "t0 weighs heavily. Without it the overall ratio is 0.8" in shown(record)
    assert compare_tasks(record_of(noisy([[1, 2]] * 4)))[0].without is None


def test_an_arm_cannot_win_by_failing_its_worst_task():
    scores = noisy([[1, 2], [1, 2], [9, 1]])
    scores[2, 0, 3] = np.nan
    record = record_of(scores)
    (whole,) = compare_tasks(record)
    assert (whole.verdict, whole.reason) == (None, "missing values")
    assert "No verdict on t2, where a seed failed, and so none overall" in shown(record)
    assert figures_for(record)[0].render()


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({}, "worse"),
        ({"relative_margin": {"all": 0.05}}, "equivalent"),
        ({"relative_margin": {"all": 0.05, "valid_time": 0.01}}, "worse"),
        ({"margin": {"valid_time": 0.5}}, "equivalent"),
        ({"margin": {"valid_time": 0.1}}, "worse"),
    ],
)
def test_margins(fields, verdict):
    scores = noisy([[9.7, 10]] * 2, spread=0.002)
    assert compare_tasks(record_of(scores, "valid_time", **fields))[0].verdict == verdict


def test_scores_that_hit_their_limit_are_never_called_equivalent():
    scores, margin = noisy([[10, 10]] * 2, spread=0.002), {"all": 0.05}
    record = record_of(scores, "valid_time", extra={"still_valid": 0.9}, relative_margin=margin)
    (whole,) = compare_tasks(record)
    assert {each.verdict for each in (whole, *whole.parts)} == {"inconclusive"}
    assert "†10.0" in shown(record)


def test_the_suggested_seeds_settle_it_about_four_times_in_five():
    seeds = seeds_to_settle(0.5, None, 10, Uncertainty(0.1, 9), Uncertainty(0.0, 2), 9)
    samples = np.random.default_rng(0).normal(0.5, 1, (4000, seeds))
    assert 0.75 < np.mean(stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05 / 9) < 0.9


def test_many_arms_fit_the_terminal_and_the_files_have_every_table():
    record = record_of(noisy(np.ones((8, 10))))
    document = build_document(record)
    text = render(document, record, "terminal")
    assert max(table.width() for table in document.tables if not table.is_detail) <= 80
    assert "arm number 8 against base (a ratio" not in text
    assert "arm number 8 against base (a ratio" in render(document, record, "markdown")
