import json
import re
import sys

import numpy as np
import pytest
from conftest import ROOT

import esn_campaign
from esn_campaign.campaign.load import load_campaign
from esn_campaign.runner.trials import Finalist
from esn_campaign.runner.tuning import winner

CAMPAIGN = """\
task: {kind: series, path: x.txt, warmup: 20}
reservoir: {kind: cycle, units: 12}
seeds: [1, 2]
arms:
  A: {reservoir: {activation: lorentz}}
  tanh:
tune:
  budget: 10
  ranges:
    reservoir.input_scaling: {log: [0.01, 3]}
    reservoir.units: {integer: [2, 12]}
    reservoir.leak_rate: {choice: [0.5, 1]}
    reservoir.activation.gamma: {linear: [0, 2]}
"""
SERIES = np.sin(np.arange(421) * 0.4) ** 3 + np.random.default_rng(0).normal(0, 0.05, 421)


@pytest.fixture
def tuned(project):
    np.savetxt("x.txt", SERIES)
    project.write(CAMPAIGN)
    project.cli("run", "c")
    return project


def searches(project):
    return [
        v["tuning"] for v in json.loads((project.results / "record.json").read_text())["variants"]
    ]


def test_each_arm_gets_the_budget_and_a_final_round_on_fresh_seeds(tuned):
    for search, settings in zip(searches(tuned), (4, 3), strict=True):
        assert len(search["trials"]) == 10
        assert len(search["chosen"]) == settings
        points = [finalist["point"] for finalist in search["finalists"]]
        assert search["chosen"] in points
        assert points[0] == search["trials"][0]["point"]
        assert min(search["trials"], key=lambda trial: trial["score"])["point"] in points
        assert not {*search["final_seeds"]} & {1, 2, 1_000_001, 1_000_002}
        assert search["trials"][0]["point"]["reservoir.input_scaling"] == 0.1


def test_the_test_rows_cannot_change_the_choice(tuned):
    before, scores = searches(tuned), tuned.rows()
    first_after_training = 20 + 320 + 1
    np.savetxt("x.txt", np.append(SERIES[:first_after_training], 9 * SERIES[:80] + 3))
    tuned.cli("run", "c")
    assert searches(tuned) == before
    assert tuned.rows() != scores


def test_the_search_is_the_same_for_any_jobs_and_resumes(tuned):
    before = tuned.files()
    tuned.cli("run", "c", "--jobs", 1, "--out", "results/serial")
    assert tuned.files(tuned.folder / "results/serial") == before
    for cell in tuned.stored()[:5]:
        cell.unlink()
    (tuned.results / "record.json").unlink()
    assert "\n5 cells computed" in tuned.cli("run", "c").stderr
    assert tuned.files() == before


def test_run_and_check_work_from_the_recorded_trials_without_optuna(tuned, monkeypatch):
    before = tuned.files()
    monkeypatch.setitem(sys.modules, "optuna", None)
    for command in ("check", "check --only seed=1", "run --fresh", "run --accept"):
        tuned.cli(*command.split(), "c")
    assert tuned.files() == before
    assert "4 cells: 4 done" in tuned.cli("plan", "c").stdout


def test_check_holds_the_final_round_to_the_record(tuned):
    score = searches(tuned)[0]["finalists"][1]["scores"][0]
    tuned.edit("results/c/record.json", str(score), "0.5")
    assert "MISS the tuning of arm=A: validation nrmse" in tuned.cli("check", "c", status=1).stdout


def test_the_table_has_validation_beside_test(tuned):
    tables = json.loads(tuned.cli("report", "c", "-f", "json").stdout)["tables"]
    (table,) = (each for each in tables if each["title"].startswith("Operating"))
    shown, search = dict(zip(table["columns"], table["rows"][0], strict=True)), searches(tuned)[0]
    (scores,) = (f["scores"] for f in search["finalists"] if f["point"] == search["chosen"])
    tests = [float(row["nrmse"]) for row in tuned.rows() if row["arm"] == "A"]
    assert float(shown["validation"]) == pytest.approx(np.mean(scores), abs=1e-4)
    assert float(shown["test"]) == pytest.approx(np.mean(tests), abs=1e-4)


OWN = [1.0, 1.2, 0.9, 1.1, 1.0, 1.3, 0.8, 1.0]


@pytest.mark.parametrize(
    ("own", "rival", "chaotic", "wins"),
    [
        (OWN, [each - 0.1 for each in OWN], False, True),
        (OWN, [each - 0.1 for each in OWN], True, False),
        (OWN, [each - 0.01 for each in OWN[::-1]], False, False),
        (OWN, [0.5] * 7 + [4.0], False, False),
        (OWN, [0.5] * 7 + [None], False, False),
        ([*OWN[:7], 90], [0.5] * 8, False, True),
        ([*OWN[:7], None], [2.0] * 8, False, True),
        ([*OWN[:7], None], [0.5] * 7 + [None], False, True),
    ],
    ids=["clear", "chaotic", "noise", "wild", "fails", "own wild", "own fails", "bad seed"],
)
def test_the_own_point_is_kept_unless_clearly_beaten(own, rival, chaotic, wins):
    finalists = [
        Finalist(point={"x": 0}, scores=own),
        Finalist(point={"x": 1}, scores=rival, chaotic=chaotic),
    ]
    assert winner(finalists, 1) is finalists[wins]


def test_a_trial_that_merely_suits_a_few_validation_rows_does_not_win():
    path = str(ROOT / "campaigns/data/el_nino.csv")
    campaign = {
        "task": {"kind": "series", "path": path, "target": "temperature", "horizon": 6},
        "reservoir": {"kind": "cycle", "units": 50},
    }
    ranges = {
        "reservoir.spectral_radius": {"linear": [0.5, 1.2]},
        "reservoir.input_scaling": {"log": [0.01, 3]},
        "reservoir.input_bias": {"linear": [0, 1.5]},
    }
    tuned = esn_campaign.run(campaign | {"tune": {"budget": 16, "ranges": ranges}})
    assert tuned.cells.nrmse.mean() <= esn_campaign.run(campaign).cells.nrmse.mean()


def test_a_lucky_trial_does_not_win():
    campaign = {
        "task": {"kind": "memory_capacity", "samples": 3000, "warmup": 200, "max_lag": 200},
        "reservoir": {"kind": "random", "units": 100},
    }
    ranges = {
        "reservoir.spectral_radius": {"linear": [0.5, 1.2]},
        "reservoir.input_scaling": {"log": [0.01, 3]},
        "reservoir.bias_scaling": {"linear": [0, 1]},
    }
    tuned = esn_campaign.run(campaign | {"tune": {"budget": 16, "ranges": ranges}})
    assert tuned.cells.total_mc.mean() >= esn_campaign.run(campaign).cells.total_mc.mean()


@pytest.mark.parametrize(
    "override", ["arms.A.reservoir.input_scaling=0.77", "arms.A.reservoir={input_scaling: 0.77}"]
)
def test_set_pins_a_tuned_setting(project, override):
    np.savetxt("x.txt", SERIES)
    pinned, other = load_campaign(project.write(CAMPAIGN), [override]).variants
    assert pinned.at({"reservoir.units": 3}).reservoir.input_scaling == 0.77
    assert "reservoir.input_scaling" not in pinned.search.ranges
    assert "reservoir.input_scaling" in other.search.ranges


def test_a_point_at_the_edge_is_marked(project):
    project.write("""
        task: {kind: memory_capacity, warmup: 20, samples: 500, max_lag: 40}
        reservoir: {kind: delay_line, units: 6}
        seeds: [1]
        tune: {budget: 4, ranges: {reservoir.units: {integer: [2, 6]}}}
    """)
    text = project.cli("run", "c").stdout
    assert "!6" in text
    assert "edge of its range" in text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("budget: 10", "seeds: [2, 7]", "also reported"),
        ("budget: 10", "metric: accuracy", "no such score"),
        ("[0.01, 3]", "[3, 0.01]", "range is empty"),
        ("[0.5, 1]", "[0.5, 2]", "line 12: .*too large"),
        ("integer: [2, 12]", "linear: [2, 12]", "Use `integer`"),
        ("reservoir.units", "reservoir.dim", "No arm has"),
        ("reservoir.leak_rate", "task.train_fraction", "line 12: .*changes what is scored"),
        ("reservoir.units", "task.horizon", "line 11: .*changes what is scored"),
        ("reservoir.units", "task.warmup", "line 11: .*changes what is scored"),
        ("reservoir.leak_rate: {choice: [0.5, 1]}", "task: {choice: [sine, narma]}", "is scored"),
    ],
)
def test_refusals(project, old, new, message):
    np.savetxt("x.txt", SERIES)
    project.write(CAMPAIGN.replace(old, new))
    assert re.search(message, project.cli("plan", "c", status=2).stderr)


def test_the_first_trial_is_the_arms_own_choice():
    campaign = {
        "task": {"kind": "narma", "samples": 300},
        "reservoir": {"kind": "cycle", "units": 8, "input_scaling": 0.5},
        "tune": {"budget": 1, "ranges": {"reservoir.input_scaling": {"choice": [1, 9, 0.5, 30]}}},
    }
    assert set(esn_campaign.run(campaign).cells["reservoir.input_scaling"].astype(float)) == {0.5}
