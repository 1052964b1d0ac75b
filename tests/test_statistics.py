import numpy as np
import pytest
from conftest import TINY
from scipy import stats

import esn_campaign
from esn_campaign.analysis.summary import paired_with_baseline, verdict
from esn_campaign.report.numbers import NumberFormat


def half_widths(values, baseline):
    no_blocks = np.full((*values.shape[:2], 10), np.nan)
    return paired_with_baseline(values, no_blocks, baseline).half_widths


FIVE = TINY.replace("[1, 2, 3]", "{count: 5}")


def test_intervals_are_scipys_paired_ones_with_bonferroni(project):
    results = esn_campaign.run(project.write(FIVE + "  relu: {reservoir: {activation: relu}}\n"))
    cells = results.cells.set_index(["arm", "reservoir.input_scaling", "seed"]).nrmse.sort_index()
    summary = results.summary.query("metric == 'nrmse' and arm == 'A'").set_index(
        "reservoir.input_scaling"
    )
    pairs = {
        0.3: (cells["A", 0.3], cells["tanh", 0.3]),
        "mean": (cells["A"].groupby("seed").mean(), cells["tanh"].groupby("seed").mean()),
    }
    for row, pair in pairs.items():
        interval = stats.ttest_rel(*pair).confidence_interval(1 - 0.05 / (3 * 2))
        assert tuple(summary.loc[row, ["low", "high"]]) == pytest.approx(tuple(interval))
        assert summary.loc[row, "std"] == pytest.approx(pair[0].std())


@pytest.mark.parametrize(
    ("low", "high", "better", "margin", "word"),
    [
        (-3, -1, "lower", None, "better"),
        (-3, -1, "higher", None, "worse"),
        (1, 3, "higher", 2, "better"),
        (1, 3, "higher", 4, "equivalent"),
        (-1, 3, "lower", 2, "inconclusive"),
        (-1, 1, "lower", None, "inconclusive"),
        (1, 3, None, None, "higher"),
    ],
)
def test_the_verdict_follows_from_the_interval(low, high, better, margin, word):
    assert verdict(low, high, better, margin) == word


def test_differences_without_spread_give_no_interval():
    values = np.array([[[0.1, 0.2, 0.7, 0.3, 0.5], [0.4, 0.5, 1.0, 0.6, 0.8]]])
    assert np.isnan(half_widths(values, 0)).all()


@pytest.mark.parametrize(("rows", "arms", "seeds"), [(1, 2, 5), (5, 2, 5), (3, 4, 10)])
def test_equal_arms_get_a_false_verdict_at_most_one_time_in_twenty(rows, arms, seeds):
    generator, trials, false_alarms = np.random.default_rng(0), 4000, 0
    for _ in range(trials):
        values = 5 * generator.normal(size=seeds) + generator.normal(size=(rows, arms, seeds))
        if rows > 1:
            values = np.concatenate([values, values.mean(axis=0, keepdims=True)])
        deltas, half = (values - values[:, :1]).mean(axis=2)[:, 1:], half_widths(values, 0)[:, 1:]
        words = {
            verdict(d - h, d + h, "lower", None)
            for d, h in zip(deltas.flat, half.flat, strict=True)
        }
        false_alarms += bool(words & {"better", "worse"})
    assert stats.binomtest(false_alarms, trials, 0.05, "greater").pvalue > 0.01
    assert false_alarms > 0.03 * trials


def test_the_table_says_what_varied(recorded):
    assert "vary the reservoir, data and readout" in " ".join(
        recorded.cli("report", "c").stdout.split()
    )
    pinned = recorded.cli("run", "c", "--set", "task.seed=1", "--set", "readout.seed=1")
    assert "vary only the reservoir" in pinned.stdout


def test_blank_and_repeated_rows_do_not_widen_the_intervals():
    real = np.random.default_rng(0).normal(size=(1, 2, 6))
    identical, failed = real[:, [0, 0]], real * np.nan
    padded = np.concatenate([real, real, identical, failed])
    low, high = stats.ttest_rel(*real[0]).confidence_interval()
    assert half_widths(padded, 0)[0, 1] == pytest.approx((high - low) / 2)


def words(results):
    return " ".join(results.report().split())


def test_four_replicates_get_a_difference_but_no_verdict(project):
    results = esn_campaign.run(project.write(TINY.replace("[1, 2, 3]", "{count: 4}")))
    lines = results.summary.query("arm == 'A'")
    assert lines[["delta", "std"]].notna().all(axis=None)
    assert lines[["low", "high", "verdict"]].isna().all(axis=None)
    assert "No verdict from fewer than 5 replicates" in words(results)


@pytest.mark.parametrize("judge", ["nrmse", "r2"])
def test_nrmse_and_r2_have_one_verdict(project, judge):
    summary = esn_campaign.run(project.write(f"{FIVE}margin: {{{judge}: 1000}}")).summary
    lines = summary.query("arm == 'A'")
    assert set(lines.verdict) == {"equivalent"}
    assert set(lines.metric[lines.low.notna()]) == {judge}


def two_arms(other):
    reservoir = {"kind": "cycle", "units": 8}
    task = {"kind": "narma", "samples": 300}
    return esn_campaign.run({"task": task, "reservoir": reservoir, "arms": {"a": {}, "b": other}})


def test_identical_arms_are_told_why_they_have_no_verdict():
    results = two_arms({})
    assert set(results.summary.query("arm == 'b'").reason) == {"identical"}
    assert "every seed gives the result of a" in words(results)


@pytest.mark.parametrize("task", [{"train_fraction": 0.5}, {"seed": 3}, {"order": 20}, "sine"])
def test_arms_with_other_targets_are_not_compared(task):
    results = two_arms({"task": task})
    lines = results.summary.query("arm == 'b'")
    assert lines["mean"].notna().all()
    assert lines[["delta", "ratio", "verdict"]].isna().all(axis=None)
    assert "not scored on the same targets as a" in words(results)


@pytest.mark.parametrize(
    ("name", "values", "texts"),
    [
        ("nrmse", [0.52341, 3.3123e-5], ["0.5234", "3.31e-05"]),
        ("nrmse", [0.52341, 0.0012345], ["0.52341", "0.00123"]),
        ("total_mc", [281.113, 0.00041234, 0], ["281.11", "4.12e-04", "0.00"]),
        ("errors", [12.4, 0.2], ["12.4", "0.2"]),
    ],
)
def test_every_figure_keeps_its_significant_digits(name, values, texts):
    assert [*map(NumberFormat.of(name, values).fitting(values).text, values)] == texts


def test_an_input_of_noise_with_gaps_does_not_win_by_its_rows(project):
    generator = np.random.default_rng(0)
    level = np.sin(np.arange(1000) / 5) + generator.normal(
        0, np.where(np.arange(1000) < 900, 0.1, 1)
    )
    noise = [*generator.normal(size=900), *[""] * 100]
    rows = "".join(f"{a},{b}\n" for a, b in zip(level, noise, strict=True))
    project.write(f"level,noise\n{rows}", "d.csv")
    campaign = project.write("""
        task: {kind: series, path: d.csv, target: level}
        reservoir: {kind: random, units: 20}
        arms: {alone: {}, with_noise: {task: {inputs: [level, noise]}}}
    """)
    line = esn_campaign.run(campaign).summary.query("metric == 'nrmse'").iloc[1]
    assert line.verdict in ("worse", "inconclusive")


def test_a_margin_may_be_a_share_of_the_baseline():
    campaign = {
        "task": {"kind": "narma", "samples": 400},
        "reservoir": {"kind": "random", "units": 20},
        "arms": {"plain": {}, "other": {"reservoir": {"input_scaling": 0.1001}}},
    }
    wide, narrow = (esn_campaign.run(campaign | {"margin": each}) for each in ("5%", "0.00001%"))
    assert wide.summary.verdict[1] == "equivalent" != narrow.summary.verdict[1]
    assert "within 5% of plain" in " ".join(wide.report().split())


def test_an_inconclusive_verdict_says_how_many_seeds_would_settle_it():
    campaign = {
        "task": {"kind": "narma", "samples": 400},
        "reservoir": {"kind": "random", "units": 20},
        "arms": {"plain": {}, "other": {"reservoir": {"units": 23}}},
    }
    results = esn_campaign.run(campaign)
    scores = results.cells.pivot(index="seed", columns="arm", values="nrmse")
    differences, line = scores.other - scores.plain, results.summary.iloc[1]
    textbook = ((1.96 + 0.84) * differences.std() / differences.mean()) ** 2
    assert line.verdict == "inconclusive"
    assert textbook < line.seeds_needed < 1.3 * textbook + 4
    assert f"About {line.seeds_needed:.0f} seeds would settle" in results.report()
