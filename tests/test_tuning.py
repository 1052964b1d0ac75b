import json
import re

import numpy as np
import pytest

import esn_campaign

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


def test_each_arm_gets_the_budget_and_its_best_trial(tuned):
    for search, settings in zip(searches(tuned), (4, 3), strict=True):
        assert len(search["trials"]) == 10
        assert len(search["chosen"]) == settings
        assert search["chosen"] == min(search["trials"], key=lambda trial: trial["score"])["point"]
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
    assert "\n5 cells computed" in tuned.cli("run", "c").stderr
    assert tuned.files() == before


def test_check_only_uses_the_recorded_point(tuned, monkeypatch):
    tuned.cli("check", "c")
    monkeypatch.setattr(
        "esn_campaign.runner.tuning.require_optuna", lambda: pytest.fail("searched")
    )
    tuned.cli("check", "c", "--only", "seed=1")
    assert "4 cells: 4 done" in tuned.cli("plan", "c").stdout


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
