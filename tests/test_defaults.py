"""With defaults alone, a comparison must not give a false win."""

import numpy as np
import pytest
from reference import Rows, build, run_cell

from esn_campaign.errors import SettingsError
from esn_campaign.readouts import READOUTS
from esn_campaign.readouts.base import TrainingSet
from esn_campaign.reservoirs import RESERVOIRS
from esn_campaign.tasks import TASKS

MEMORY = {"kind": "memory_capacity", "warmup": 200, "samples": 6000, "max_lag": 200}


def nrmse(reservoir, task="narma"):
    return np.mean([run_cell(task, reservoir, "ridge", seed).values["nrmse"] for seed in (1, 2, 3)])


def test_the_default_echo_state_network_solves_narma_10():
    assert nrmse({"kind": "random", "units": 400}) <= 0.16


@pytest.mark.parametrize("kind", ["hypercube", "cycle"])
def test_tanh_clearly_beats_its_linear_twin(kind):
    assert nrmse({"kind": kind}) < 0.8 * nrmse({"kind": kind, "activation": "linear"})


@pytest.mark.parametrize("seeding", ["library", "archive"])
def test_an_exact_model_has_no_bias_unless_it_says_so(seeding):
    assert not build({"dim": 5, "seeding": seeding}).weights["bias"].any()
    assert build({"dim": 5, "seeding": seeding, "input_bias": 0.1}).weights["bias"].all()


# In single precision, a bias far larger than the input costs the states some of their digits.
@pytest.mark.parametrize("settings", [{"input_bias": 0}, {"precision": "double"}])
def test_memory_capacity_does_not_depend_on_the_scale_of_the_states(settings):
    linear = {"kind": "random", "units": 100, "activation": "linear", **settings}
    totals = [
        run_cell(MEMORY, linear | {"input_scaling": scale}).values["total_mc"]
        for scale in (0.01, 0.1, 1, 100)
    ]
    assert max(totals) - min(totals) < 0.002 * min(totals)


@pytest.mark.parametrize("samples", [2400, 3000, 5000])
def test_chance_is_not_counted_as_capacity(samples):
    task = {"kind": "memory_capacity", "samples": samples}
    values = run_cell(task, {"kind": "delay_line", "units": 21}).values
    assert (values["total_mc"], values["cut_off"]) == (pytest.approx(20), 0)


@pytest.mark.parametrize(
    ("kind", "samples"), [("memory_capacity", 2100), ("processing_capacity", 600)]
)
def test_a_capacity_from_too_few_rows_is_refused(kind, samples):
    with pytest.raises(SettingsError, match="Too few rows"):
        TASKS.parse({"kind": kind, "samples": samples})


def fit(states, targets, strength=None, classify=False):
    training = TrainingSet(targets, np.ones(len(targets), bool), classify)
    ridge = READOUTS.parse({"kind": "ridge", "strength": strength})
    return ridge.fit(Rows(states, np.float64), training, 1, {}, lambda share: None)


@pytest.mark.parametrize("strength", [None, 1e-24])
def test_ridge_reaches_directions_that_a_gram_matrix_loses(strength):
    x = np.random.default_rng(0).uniform(0, 1, (700, 1))
    powers, targets = x ** np.arange(1, 21), np.cos(9 * x)
    readout = fit(powers[:500], targets[:500], strength).readout
    assert np.abs(readout.predict(powers[500:]) - targets[500:]).max() < 1e-9


def test_the_automatic_strength_goes_on_where_that_pays():
    task, reservoir = {"kind": "lorenz", "samples": 3000}, {"kind": "random", "input_scaling": 0.01}
    limited = {"kind": "ridge", "search_decades": 13}
    reservoir |= {"units": 100, "precision": "double"}
    short, full = (run_cell(task, reservoir, each).values for each in (limited, "ridge"))
    assert full["ridge_strength"] < short["ridge_strength"]
    assert full["nrmse"] < 0.95 * short["nrmse"]


@pytest.mark.parametrize(("rows", "columns"), [(1000, 150), (30, 70), (97, 15)])
def test_the_qr_path_matches_lapack(rows, columns):
    from esn_campaign.readouts.householder import Triangle

    matrix, triangle = (
        np.random.default_rng(0).normal(size=(rows, columns)),
        Triangle.empty(columns),
    )
    for part in np.array_split(matrix, 3):
        triangle = triangle.with_rows("rows", part)
    expected = np.linalg.qr(matrix, mode="r")
    np.testing.assert_allclose(np.abs(triangle.r[:rows]), np.abs(expected), atol=1e-11)


def test_the_strength_is_validated_on_every_class():
    generator, labels = np.random.default_rng(0), np.repeat(np.arange(5), 100)
    states = generator.normal(size=(500, 20)) + 3 * np.eye(20)[labels]
    found = fit(states, np.eye(5)[labels], classify=True)
    assert found.values["ridge_strength"] <= 100
    assert np.mean(found.readout.predict(states).argmax(axis=1) == labels) > 0.9


def test_a_tuning_trial_is_scaled_by_its_fitting_rows_alone():
    task = TASKS.parse({"kind": "lorenz", "samples": 1000})
    data = task.prepare({}, 1, task.split({}).within_training())
    assert data.input_scaling.mean == pytest.approx(data.inputs[300:940].mean(axis=0))


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"units": 100}, "`hypercube`, which is the default, has no such .* `kind` to random or"),
        ({"kind": "random", "sr": 0.9}, "ReservoirPy's `sr` is `spectral_radius` here"),
        ({"kind": "cycle", "lr": 0.5}, "`leak_rate`"),
        ({"precision": "double"}, "single precision only"),
    ],
)
def test_a_setting_of_another_kind_or_tool_gets_a_hint(section, message):
    with pytest.raises(SettingsError, match=message):
        RESERVOIRS.parse(section)
