"""What `tune: true` searches."""

import math
import random

import pytest
import yaml

import esn_campaign
from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.spec import Range
from esn_campaign.errors import InputError
from esn_campaign.runner.local_search import LocalSearch, neighbour

UNITS = {"spectral_radius", "input_scaling", "input_bias", "leak_rate"}


def searches(text, *overrides):
    campaign = {"task": "narma", "reservoir": "random", "tune": True} | yaml.safe_load(text)
    return {v.arm: v.search for v in load_campaign(campaign, overrides).variants}


def tuned(text, *overrides):
    return {
        arm: {path.removeprefix("reservoir.") for path in search.ranges} if search else None
        for arm, search in searches(text, *overrides).items()
    }


def test_each_kind_has_its_own_ranges_and_all_have_one_budget():
    arms = """
    arms:
      A: {reservoir: {activation: lorentz}}
      cube: {reservoir: hypercube}
      line: {reservoir: delay_line}
      deep: {reservoir: {kind: stack, layers: [cycle, random]}}
      nvar: {reservoir: nvar}
      bare: {reservoir: none}
    """
    assert tuned(arms) == {
        "A": UNITS | {"activation.gamma", "activation.inv_sigma2"},
        "cube": UNITS,
        "line": {"input_scaling"},
        "deep": {f"layers.{number}.{name}" for number in (1, 2) for name in UNITS},
        "nvar": {"delays", "degree", "stride"},
        "bare": None,
    }
    for search in filter(None, searches(arms, "tune.budget=7").values()):
        assert search.budget == 7
        for path, span in search.ranges.items():
            assert all(search.build({path: value}) for value in span.extremes)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("arms: {a: {reservoir.leak_rate: 0.3}, b: {}}", {"leak_rate"}),
        ("arms: {a: {reservoir.input_bias: 0}, b: {reservoir.input_bias: 1}}", {"input_bias"}),
        ("arms: {a: {reservoir.input_bias: 1}, b: {reservoir.input_bias: 1}}", set()),
        ("sweep: {reservoir.spectral_radius: [0.5, 0.9]}", {"spectral_radius"}),
        ("sweep: {reservoir: [{leak_rate: 0.5}, {leak_rate: 1}]}", {"leak_rate"}),
        ("reservoir: {kind: random, spectral_radius: 0.8}", set()),
        ("reservoir: {kind: random, input_scaling: [0.1]}", {"input_scaling"}),
    ],
)
def test_what_a_campaign_compares_is_not_tuned_away(text, kept):
    assert all(paths == UNITS - kept for paths in tuned(text).values())


def test_a_stated_width_is_kept_in_either_spelling():
    found = tuned("""arms:
      a: {reservoir.activation: {kind: lorentz, sigma: 0.5}}
      b: {reservoir.activation: lorentz}""")
    assert found["a"] == found["b"] == UNITS | {"activation.gamma"}


def test_nvar_cannot_outgrow_its_rivals():
    search = searches("arms: {a: {reservoir.units: 65}, b: {reservoir: nvar}}")["b"]
    assert search.ranges["reservoir.delays"].integer == (1, 10)  # 10 + 55 features
    with pytest.raises(InputError, match="more than 65 features"):
        search.build({"reservoir.delays": 10, "reservoir.degree": 3})


def test_each_task_gets_its_own_point():
    short = {"warmup": 20, "samples": 600}
    tasks = {
        "memory": {"kind": "memory_capacity", "max_lag": 30, **short, "samples": 1500},
        "parity": {"kind": "parity", "order": 3, **short},
    }
    campaign = {"tasks": tasks, "reservoir": {"kind": "cycle", "units": 20}, "seeds": [1]}
    cells = esn_campaign.run(campaign | {"tune": {"budget": 16}}).cells.set_index("task")
    scaling = cells["reservoir.input_scaling"]
    assert scaling["memory"] < 0.2 < scaling["parity"]


def test_the_local_search_finds_a_narrow_optimum_and_stays_within_its_ranges():
    ranges = {
        "radius": Range(linear=(0.1, 1.4)),
        "scale": Range(log=(0.002, 4)),
        "delays": Range(integer=(1, 12)),
        "leak": Range(choice=[1.0, 0.6, 0.3]),
    }

    def loss(point):
        far = abs(point["radius"] - 0.46) + abs(math.log(point["scale"] / 0.01)) / 8
        return far + abs(point["delays"] - 12) / 12 + 1 - point["leak"]

    best, generator = {"radius": 0.9, "scale": 0.1, "delays": 6, "leak": 0.6}, random.Random(0)
    for trial in range(200):
        point = neighbour(best, ranges, trial / 200, generator)
        assert all(span.covers(point[path]) for path, span in ranges.items())
        best = min(best, point, key=loss)
    assert loss(best) < 0.03


def test_a_search_over_counts_spends_no_trial_on_a_repeated_or_invalid_point():
    search = searches("arms: {a: {reservoir.units: 128}, b: {reservoir: nvar}}")["b"]
    points = LocalSearch(search).ask(search.budget)
    assert len({str(search.build(point).settings()) for point in points}) == search.budget
