import numpy as np
import pytest
from conftest import TINY
from scipy import stats

import esn_campaign
from esn_campaign.analysis.summary import half_widths, verdict


def test_intervals_are_scipys_paired_ones_with_bonferroni(project):
    results = esn_campaign.run(project.write(TINY + "  relu: {reservoir: {activation: relu}}\n"))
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
    values = np.array([[[0.1, 0.2, 0.7], [0.4, 0.5, 1.0]]])
    assert np.isnan(half_widths(values, 0)).all()


@pytest.mark.parametrize(("rows", "arms", "seeds"), [(1, 2, 3), (5, 2, 3), (3, 4, 10)])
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
