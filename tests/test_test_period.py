"""A verdict on fixed data must cover the luck of the test period."""

import numpy as np
import pytest
from scipy import signal, stats

import esn_campaign
from esn_campaign.analysis.uncertainty import over_blocks, over_seeds
from esn_campaign.tasks import blocks

TABLES = 1000


def autoregression(generator, persistence, rows):
    noise = generator.normal(size=rows + 300) * np.sqrt(1 - persistence**2)
    return signal.lfilter([1], [1, -persistence], noise)[300:]


def share_told_apart(persistence, rows, ratio):
    """Two models whose errors are partly shared and partly their own, and equal up to `ratio`."""
    generator, numbers, found = np.random.default_rng(0), blocks.in_time_order(rows), 0
    for _ in range(TABLES):
        shared, *own = (autoregression(generator, persistence, rows) for _ in range(3))
        one, other = (shared + own[0] / 2) ** 2, (ratio * (shared + own[1] / 2)) ** 2

        def delta(kept, one=one, other=other):
            return {"delta": np.sqrt(one[kept].mean()) - np.sqrt(other[kept].mean())}

        effects = np.array(blocks.effects(numbers, ["delta"], delta)["delta"])
        found += abs(delta(slice(None))["delta"]) > over_blocks(effects).half_width(1)
    return found / TABLES


@pytest.mark.parametrize(
    ("persistence", "rows"), [(0, 200), (0.8, 100), (0.9, 200), (0.95, 200), (0.99, 1000)]
)
def test_equally_good_models_are_told_apart_in_at_most_one_table_in_twenty(persistence, rows):
    assert share_told_apart(persistence, rows, 1) <= 0.05


def test_a_real_difference_is_found():
    assert share_told_apart(0.8, 1000, 1.3) > 0.9


def test_the_effects_of_a_mean_are_the_blocks_own_means():
    values = np.random.default_rng(0).normal(size=100)
    found = blocks.effects(
        blocks.in_time_order(100), ["m"], lambda kept: {"m": values[kept].mean()}
    )
    assert found["m"] == pytest.approx(values.reshape(10, 10).mean(axis=1) - values.mean())


def test_two_sources_of_luck_add_up_as_in_welchs_test():
    one, other = np.random.default_rng(0).normal(size=7), np.random.default_rng(1).normal(0, 3, 12)
    both = over_seeds(one).plus(over_seeds(other))
    low, high = stats.ttest_ind(one, other, equal_var=False).confidence_interval()
    assert both.half_width(1) == pytest.approx((high - low) / 2)


def test_arms_without_a_seed_get_a_verdict_and_the_baselines_are_shown():
    series = autoregression(np.random.default_rng(0), 0.5, 4000)
    driver = np.append(series[1:], 0) + np.random.default_rng(1).normal(0, 0.3, 4000)
    task = {"kind": "series", "data": np.column_stack([series, driver]), "target": 1, "horizon": 1}
    arms = {"alone": {}, "informed": {"task": {"inputs": [1, 2]}}}
    results = esn_campaign.run({"task": task, "reservoir": "none", "arms": arms, "seeds": [1]})
    assert results.summary.verdict[1] == "better"
    assert "autoregression" in results.report()
    assert "No arm beats" not in results.report()
    blind = {
        "task": task | {"inputs": 1},
        "reservoir": {"kind": "cycle", "units": 3, "input_scaling": 0},
    }
    assert "No arm beats the best baseline." in esn_campaign.run(blind).report()
