"""Campaigns with `tasks`: what is accepted, and what a run writes."""

import hashlib
import json
import math

import jsonschema
import numpy as np
import pytest
import yaml
from conftest import ROOT

import esn_campaign
from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.schema import json_schema
from esn_campaign.errors import InputError

SUITE = """\
tasks:
  NARMA-10: {kind: narma, warmup: 20, samples: 300}
  Memory: {kind: memory_capacity, warmup: 20, samples: 700, max_lag: 40}
  parity: {kind: parity, order: 2, warmup: 20, samples: 300}
reservoir: {kind: cycle, units: 20}
baseline: small
arms:
  large: {}
  small: {reservoir: {units: 4}}
"""


def refusal(text):
    with pytest.raises(InputError) as error:
        load_campaign(yaml.safe_load(text))
    return "\n".join(error.value.messages)


@pytest.fixture
def suite(project):
    project.write(SUITE)
    project.output = project.cli("run", "c").stdout
    return project


def test_ratios_follow_from_the_cells_and_are_turned_so_that_above_one_is_better(suite):
    def mean(task, arm, name):
        cells = [row for row in suite.rows() if (row["task"], row["arm"]) == (task, arm)]
        return np.mean([float(row[name]) for row in cells])

    wanted = {
        "NARMA-10": mean("NARMA-10", "small", "nrmse") / mean("NARMA-10", "large", "nrmse"),
        "Memory": mean("Memory", "large", "total_mc") / mean("Memory", "small", "total_mc"),
    }
    rows = {row["task"]: row for row in suite.rows("summary.csv") if row["arm"] == "large"}
    ratios = {task: float(row["ratio"]) for task, row in rows.items()}
    assert {task: ratios[task] for task in wanted} == pytest.approx(wanted)
    assert ratios.pop("overall") == pytest.approx(math.prod(ratios.values()) ** (1 / 3))
    assert rows["Memory"]["verdict"] == "better"
    assert sum(int(rows["overall"][count]) for count in ("wins", "ties", "losses")) == 3
    assert max(map(len, suite.output.splitlines())) <= 80
    assert (suite.results / "forest.svg").is_file()
    for format in ("terminal", "markdown", "html", "latex", "json"):
        text = suite.cli("report", "c", "--format", format).stdout
        for words in ("overall", "NARMA-10 was", "Task Memory was", "parity was", "ridge readout"):
            assert words in " ".join(text.split())


def test_a_task_scores_in_a_suite_what_it_scores_alone():
    campaign = yaml.safe_load(SUITE)
    together = esn_campaign.run(campaign).cells.query("task == 'NARMA-10'")
    alone = esn_campaign.run({"task": campaign.pop("tasks")["NARMA-10"], **campaign}).cells
    assert list(together.nrmse) == list(alone.nrmse)


def test_check_and_expect_know_tasks(suite):
    assert "10 of 10 cells hold" in suite.cli("check", "c", "--only", "task=Memory").stdout
    suite.cli("check", "c", "--only", "task=memories", status=1)
    ratios = {r["task"]: r["ratio"] for r in suite.rows("summary.csv") if r["ratio"]}
    expect = f"""\
expect:
  - {{of: ratio, values: {json.dumps(ratios)}, tolerance: 1e-6}}
  - {{metric: nrmse, max: 5}}
  - {{at: {{task: Memory}}, arm: small, max: 4}}
  - {{of: ratio, at: overall, min: 1}}
"""
    suite.write(SUITE + expect)
    assert "8 of 8 expectations hold" in suite.cli("check", "c").stdout
    assert "2 of 2 expectations hold" in suite.cli("check", "c", "--only", "task=Memory").stdout
    suite.edit("c.yaml", "overall, min: 1", "overall, max: 1")
    assert "MISS ratio at arm=large, task=overall" in suite.cli("check", "c", status=1).stdout


def test_another_sweep_gives_an_overall_row_for_each_point():
    campaign = yaml.safe_load(SUITE + "sweep: {task.max_lag: [20, 30], reservoir.leak_rate: [1]}")
    results = esn_campaign.run(campaign)
    assert list(results.summary.query("task == 'overall'")["task.max_lag"]) == [20, 30]
    assert len(results.cells) == (2 + 1 + 1) * 2 * 5
    assert "large, max_lag=30" in results.report()


@pytest.mark.parametrize("path", ["task", "task.kind"])
def test_a_sweep_over_kinds_of_task_is_a_suite(path):
    campaign = yaml.safe_load(SUITE)
    tasks = [campaign["tasks"][name] for name in ("NARMA-10", "parity")]
    del campaign["tasks"]
    values = tasks if path == "task" else ["narma", "parity"]
    results = esn_campaign.run(campaign | {"task": tasks[0], "sweep": {path: values}})
    assert list(results.summary.task)[-1] == "overall"
    assert results.cells.task.nunique() == 2


def test_an_arms_task_settings_go_to_the_tasks_that_have_them():
    campaign = load_campaign(yaml.safe_load(SUITE + "  ridged: {task: {ridge: 1}}"))
    ridged = [v.experiment.settings()["task"] for v in campaign.variants if v.arm == "ridged"]
    assert [task.get("ridge") for task in ridged] == [None, 1, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{tasks: standard, task: narma}", "not both"),
        ("tasks: []", "There are no tasks"),
        ("tasks: {a: }", "no value"),
        ("tasks: {a: [narma]}", "A task is a kind"),
        ("tasks: {Overall: narma}", "all tasks together"),
        ("tasks: {kind: narma, order: 20}", "For one task write `task`"),
        ("tasks: [narma, {kind: narma, order: 20}]", "Two tasks are called 'narma'"),
        ("tasks: {a: narma, b: {kind: narma, order: 10}}", "would count twice"),
        ("tasks: standrad", "standard"),
        ("tasks: standard-2", "standard-1"),
        ("{tasks: [narma], arms: {a: {task: sine}}}", "`tasks` says which"),
        ("{tasks: [narma], sweep: {task.kind: [sine]}}", "`tasks` says which"),
        ("{tasks: [narma, sine], arms: {a: {task.odrer: 3}}}", "no such setting"),
        ("{tasks: [narma], margin: 0.05}", "such as 5%"),
        ("{tasks: [narma], margin: -5%}", "too small"),
        ("{task: narma, expect: [{max: 1}]}", "metric: This setting is required"),
        ("{task: narma, tune: 24}", "{budget: 24}"),
    ],
)
def test_mistakes_are_named(text, message):
    assert message in refusal(text)


def test_the_starter_is_the_standard_suite_and_fits_the_schema(project):
    project.cli("new", "--suite", "c")
    jsonschema.validate(yaml.safe_load((project.folder / "c.yaml").read_text()), json_schema())
    campaign = load_campaign("c")
    assert (campaign.suite.name, len(campaign.rows), len(campaign.seeds)) == ("standard-1", 8, 10)
    settings = campaign.variants[-1].experiment.settings()
    assert (settings["reservoir"]["kind"], settings["readout"]["kind"]) == ("random", "ridge")


def test_a_changed_standard_suite_is_not_called_by_its_name():
    assert load_campaign({"tasks": "standard"}, ["task.warmup=150"]).suite.name is None
    assert len(load_campaign({"tasks": ["standard", {"My sine": "sine"}]}).rows) == 9


def test_the_first_standard_suite_is_fixed_and_owes_nothing_to_defaults(project):
    """The digest may change only to write out a new setting, at the value that changes nothing."""
    project.write("a,b\n1,2\n", "standard-1/el_nino.csv")  # a user's file cannot stand in for it
    text = (ROOT / "src/esn_campaign/campaign/standard-1.yaml").read_text("utf-8")
    written, identity = yaml.safe_load(text)["tasks"], []
    for variant in load_campaign({"tasks": "standard"}).variants:
        settings = variant.experiment.settings()["task"]
        assert settings.keys() == written[variant.point["task"]].keys()
        files = variant.experiment.files.values()
        identity += [variant.point, settings, *(file.content.decode().split() for file in files)]
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    assert digest[:16] == "408107bfee05a01a"
