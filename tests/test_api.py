import doctest
import inspect
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
import yaml
from conftest import TINY
from test_models import PLUGINS
from test_objects import defined
from test_run import change_the_weight_draw

import esn_campaign


def test_a_dict_gives_the_results_of_its_file_and_writes_nothing(project):
    campaign = yaml.safe_load(TINY) | {"seeds": np.arange(1, 4)}
    from_dict = esn_campaign.run(campaign)
    assert not list(project.folder.iterdir())
    assert from_dict.cells.equals(esn_campaign.run(project.write()).cells)
    assert from_dict.summary.equals(esn_campaign.load("c").summary)


def test_errors_are_exceptions(recorded, monkeypatch):
    with pytest.raises(esn_campaign.InputError, match="Did you mean 'dim'"):
        esn_campaign.Reservoir(dmi=5)
    with pytest.raises(esn_campaign.InputError, match="finite"):
        esn_campaign.Reservoir().states([1, np.nan])
    change_the_weight_draw(monkeypatch)
    with pytest.raises(esn_campaign.RegressionError, match="seed=1"):
        esn_campaign.run("c", fresh=True)


def test_a_reservoir_starts_from_rest_each_time():
    reservoir, inputs = esn_campaign.Reservoir("random", units=50, seed=3), np.ones((20, 2))
    assert reservoir.states(inputs).shape == (20, reservoir.units)
    assert (reservoir.states(inputs)[:5] == reservoir.states(inputs[:5])).all()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", "numpy pydantic"),
        ("plan c", "numba pandas scipy matplotlib chardet esn_campaign.report.figures"),
        ("run c", "numba pandas matplotlib chardet"),
    ],
)
def test_quick_commands_leave_the_heavy_libraries_alone(recorded, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "esn_campaign", *arguments.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {line.split("|")[-1].strip() for line in log.splitlines()} & {*unwanted.split()}


def test_an_overridden_run_is_kept_apart_and_can_be_reported(recorded):
    overrides = {"reservoir.dim": np.int64(6), "seeds": range(2)}
    ran = esn_campaign.run("c", overrides=overrides)
    loaded = esn_campaign.load("c", overrides=overrides)
    assert len(ran.cells) == 8
    assert loaded.cells.equals(ran.cells)
    assert not loaded.changes
    assert len(esn_campaign.load("c").cells) == 12
    recorded.cli("run", "c", "--set", "seeds=[9]")
    assert recorded.cli("report", "c", "--set", "seeds=[9]").stdout.startswith("c (overridden)")


@pytest.mark.parametrize(
    "settings",
    [
        {"kind": "hypercube", "dim": 5},
        {"kind": "random", "units": 20, "noise_before": 0.1},
        {"kind": "cycle", "units": 20, "precision": "double"},
        {"kind": "delay_line", "units": 6},
        {"kind": "nvar"},
        {"kind": "none"},
        {"kind": np.eye(4)},
        {"kind": defined(PLUGINS["device.py"])},
        {"kind": "stack", "layers": [np.eye(4), "nvar"]},
    ],
)
def test_steps_give_the_states_and_reset_starts_again(settings):
    reservoir, inputs = esn_campaign.Reservoir(**settings), np.sin(np.arange(20)).reshape(10, 2)
    for _ in range(2):
        first = [reservoir.step(row) for row in inputs[:4]]
        states = reservoir.states(inputs)
        assert (np.array([*first, *map(reservoir.step, inputs[4:])]) == states).all()
        with pytest.raises(esn_campaign.InputError, match="reset"):
            reservoir.step(1.0)
        reservoir.reset()
    assert states.shape == (10, reservoir.units)


def test_the_weights_explain_the_states():
    given = np.random.default_rng(0).normal(size=(20, 3))
    matrix = esn_campaign.Reservoir("random", units=20).weights["W"]
    reservoir = esn_campaign.Reservoir(matrix, input_weights=given, precision="double")
    weights, state = reservoir.weights, np.zeros(20)
    assert (weights["Win"] == given).all()
    for row in np.sin(np.arange(15)).reshape(5, 3):
        state = np.tanh(weights["W"] @ state + given @ row + weights["bias"])
        np.testing.assert_allclose(reservoir.step(row), state, atol=1e-13)


def test_recorded_results_give_predictions_and_models_until_the_campaign_changes(recorded):
    results = esn_campaign.load("c")
    assert len(results.predictions(["seed=1", "seed=3"], arm="A").groupby("seed")) == 2
    rows = results.predictions("arm=tanh", seed=3, input_scaling=0.3)
    error = np.sqrt(np.mean((rows.y - rows.predicted_y) ** 2) / np.var(rows.y))
    assert error == pytest.approx(results.cells.nrmse.iloc[-1], rel=1e-6)
    assert "arm=A, input_scaling=0.1, seed=2" in repr(
        results.model("arm=A,seed=2,input_scaling=0.1")
    )
    with pytest.raises(esn_campaign.InputError, match="12 are selected"):
        results.model()
    assert pickle.loads(pickle.dumps(results)).cells.equals(results.cells)
    recorded.edit("c.yaml", "dim: 5", "dim: 6")
    with pytest.raises(esn_campaign.InputError, match="Run it again"):
        esn_campaign.load("c").predictions()


def test_results_show_in_a_notebook(recorded):
    results = esn_campaign.load("c")
    page = results._repr_html_()
    assert "<table>" in page
    assert "<style" not in page
    for name in results.figures:
        assert results.figure(name).axes
    assert results.figure()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(esn_campaign.InputError, match="Did you mean 'comparison'"):
        results.figure("comparsion")


def test_public_names_are_listed_and_their_examples_hold(project):
    assert dir(esn_campaign) == sorted(esn_campaign.__all__)
    runner, finder = doctest.DocTestRunner(), doctest.DocTestFinder()
    found = [finder.find(getattr(esn_campaign, name)) for name in dir(esn_campaign)]
    for tests in [*found, doctest.DocTestFinder(recurse=False).find(esn_campaign)]:
        # A class comes first, and the examples of its methods go on from its own.
        for test in tests:
            test.globs = tests[0].globs
            runner.run(test, clear_globs=False)
    assert runner.tries > 40
    assert not runner.failures


def test_public_functions_explain_each_parameter_and_have_an_example():
    public = [getattr(esn_campaign, name) for name in dir(esn_campaign)]
    members = [m for each in public for name, m in vars(each).items() if name[0] != "_"]
    functions = [each for each in [*public, *members] if inspect.isfunction(each)]
    assert esn_campaign.Results.figure in functions
    for function in [*functions, esn_campaign.Reservoir]:
        text = inspect.getdoc(function)
        assert ">>>" in text, function
        headings = " ".join(re.findall(r"(?m)^(\S.*)\n    \S", text))
        assert {*inspect.signature(function).parameters} - {"self"} <= {
            *re.findall(r"\w+", headings)
        }
