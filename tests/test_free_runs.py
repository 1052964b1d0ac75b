import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import run_cell
from scipy.integrate import solve_ivp

from esn_campaign.campaign.load import load_campaign
from esn_campaign.errors import SettingsError
from esn_campaign.readouts.linear import Linear
from esn_campaign.reservoirs.unit_runs import UnitRuns
from esn_campaign.tasks import TASKS
from esn_campaign.tasks.free_run.climate import spectral_distance
from esn_campaign.tasks.free_run.evaluation import scored_starts, train_for_free_runs
from esn_campaign.tasks.free_run.starts import free_run_error, valid_steps

SHORT = {"kind": "lorenz", "samples": 1500, "warmup": 50, "free_run": {"steps": 300, "starts": 9}}
SMALL = {"kind": "random", "units": 60, "precision": "double", "leak_rate": 0.8}


def trained(reservoir=SMALL, readout="ridge", task=SHORT, seed=1):
    campaign = load_campaign({"task": task, "reservoir": reservoir, "readout": readout})
    experiment = campaign.variants[0].experiment
    replicate, task = experiment.replicate(seed), experiment.task
    data = task.prepare(replicate.files, replicate.data_seed, replicate.split)
    model = train_for_free_runs(task.free_run, replicate, data).model
    return model, scored_starts(task.free_run, replicate, data)


def forecasts(model, starts):
    return starts.warmed_up(model).forecast(starts.steps, starts.known_inputs)[0]


def mean_of(name, task, reservoir, readout="ridge", seeds=range(1, 6)):
    return np.mean([run_cell(task, reservoir, readout, seed).values[name] for seed in seeds])


@pytest.mark.parametrize(
    ("task", "published", "tolerance"),
    [
        ("lorenz", 0.9056, 0.005),
        ("rossler", 0.0714, 0.002),
        ("mackey_glass", 0.0055, 0.0006),  # published values lie between 0.0050 and 0.0061
        ({"kind": "lorenz96", "sites": 40}, 1.68, 0.05),
    ],
)
def test_lyapunov_exponents(task, published, tolerance):
    assert TASKS.parse(task).lyapunov_exponent() == pytest.approx(published, abs=tolerance)


@pytest.mark.parametrize(
    ("kind", "velocity"),
    [
        ("rossler", lambda _, p: (-p[1] - p[2], p[0] + 0.2 * p[1], 0.2 + p[2] * (p[0] - 5.7))),
        ("lorenz96", lambda _, x: (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + 8),
    ],
)
def test_the_systems_match_scipy(kind, velocity):
    task = TASKS.parse(kind)
    path, times = task.series(1, 40), np.arange(40) * task.interval
    truth = solve_ivp(velocity, times[[0, -1]], path[0], t_eval=times, rtol=1e-10, atol=1e-10)
    assert_allclose(path, truth.y.T, atol=2e-3)


def test_a_closed_loop_equals_reservoirpys():
    from reservoirpy.nodes import Reservoir

    model, starts = trained(readout={"kind": "ridge", "strength": 1e-6})
    ours, weights = forecasts(model, starts), model.reservoir.weights
    for run in (0, 8):
        given = {"W": weights["W"].toarray(), "Win": weights["Win"], "bias": weights["bias"]}
        peer = Reservoir(**{name: array.astype(float) for name, array in given.items()}, lr=0.8)
        history = starts.data.inputs[starts.rows[run] :][:51]
        state = peer.run(model.input_scaling.apply(history))[-1]
        for step in range(100):
            output = state @ model.readout.weights + model.readout.intercept
            assert_allclose(ours[step, run], model.output_scaling.undo(output), atol=1e-7)
            state = peer.step(model.input_scaling.apply(model.output_scaling.undo(output)))


@pytest.mark.parametrize("reservoir", [SMALL, {"dim": 5}, {"kind": "cycle", "units": 40}])
def test_the_kernel_closes_the_loop_as_single_steps_do(reservoir, monkeypatch):
    model, starts = trained(reservoir)
    fast = forecasts(model, starts)
    monkeypatch.setattr(UnitRuns, "closes_loops", property(lambda _: False, lambda *_: None))
    assert_array_equal(forecasts(model, starts), fast)


@pytest.mark.parametrize(
    ("reservoir", "readout"),
    [
        (SMALL, {"kind": "ridge", "with_inputs": True}),
        (SMALL | {"noise_after": 1e-6, "training_noise": 1e-4}, "ridge"),
        ({"kind": "nvar", "delays": 1, "degree": 4}, "ridge"),
        ({"kind": "delay_line", "units": 9}, "ridge"),
        ({"kind": "stack", "layers": [SMALL, SMALL]}, "ridge"),
        ("none", "ridge"),
        ({"dim": 5, "history_depth": 2}, {"kind": "hcnn", "channels": 4, "epochs": 40}),
    ],
)
def test_no_true_value_after_a_start_reaches_its_forecast(reservoir, readout):
    model, starts = trained(reservoir, readout)
    one = dataclasses.replace(starts, rows=starts.rows[3:4])
    data, row = one.data, one.rows[0]
    inputs, targets = data.inputs.copy(), data.targets.copy()
    inputs[data.warmup + row + 1 :], targets[row:] = np.nan, np.nan
    blind = dataclasses.replace(one, data=dataclasses.replace(data, inputs=inputs, targets=targets))
    assert_array_equal(forecasts(model, blind), forecasts(model, one))
    assert one.errors(forecasts(model, one))[0, 0] < 0.4  # it is the next value that is forecast


def test_the_test_rows_do_not_reach_the_strength_or_the_weights(monkeypatch):
    before, series = trained()[0].readout, TASKS.kinds["lorenz"].series

    def other_future(self, seed, length):
        path = series(self, seed, length)
        path[50 + 1200 + 1 :] *= 3
        return path

    monkeypatch.setattr(TASKS.kinds["lorenz"], "series", other_future)
    assert_array_equal(trained()[0].readout.weights, before.weights)


@pytest.mark.parametrize("reservoir", [SMALL | {"activation": "relu"}, "nvar"])
def test_divergence_is_a_result(reservoir):
    model, starts = trained(reservoir)
    wild = Linear(model.readout.weights * 30, model.readout.intercept)
    runs = starts.warmed_up(dataclasses.replace(model, readout=wild))
    outputs, diverged = runs.forecast(300)
    assert diverged[-1].all()
    assert np.isfinite(outputs).all()


def test_valid_steps_end_at_the_first_crossing():
    errors = np.array([[0.1, 0.5, 0.1], [0.5, 0.1, np.nan], [0.1, 0.1, 0.4]])
    assert valid_steps(errors, 0.4).tolist() == [1, 0, 3]
    assert free_run_error(np.array([[1e-3], [2.0]]), 0.1, 4) == pytest.approx((-3 - 1 - 1 - 1) / 4)


def test_a_run_that_never_crosses_is_a_lower_bound():
    task = SHORT | {"free_run": {"steps": 20, "starts": 3}}
    values = run_cell(task, {"kind": "nvar", "delays": 1, "degree": 4}, "ridge").values
    assert (values["valid_steps"], values["still_valid"]) == (20, 1)
    assert values["valid_time"] == pytest.approx(20 * 0.02 * 0.9056, rel=0.01)


def test_the_climate_compares_spectra():
    slow, fast = (np.sin(rate * np.arange(5000))[:, None] for rate in (0.2, 1.5))
    assert spectral_distance(3 * slow[777:], slow) < 0.02
    assert spectral_distance(fast, slow) > 0.98
    assert spectral_distance(0 * slow, slow) == 1


def test_the_defaults_reach_seven_lyapunov_times():
    assert mean_of("valid_time", {"kind": "lorenz", "free_run": 2000}, "random") >= 7


def test_the_recipe_of_platt_and_others():
    reservoir = {"kind": "random", "units": 800, "connectivity": 0.02, "spectral_radius": 0.8}
    reservoir |= {"input_scaling": 0.084, "leak_rate": 0.6, "precision": "double"}
    task = {"kind": "lorenz", "interval": 0.01, "scaling": "raw", "warmup": 200, "samples": 12500}
    task["free_run"] = {"steps": 2000, "starts": 32, "threshold": 0.3}
    campaign = load_campaign(
        {"task": task, "reservoir": reservoir, "readout": {"kind": "ridge", "strength": 8.49e-8}}
    )
    experiment = campaign.variants[0].experiment
    replicate = experiment.replicate(1)
    replicate.dynamics.weights["bias"][:] = 1.6
    assert 8.5 <= experiment.task.evaluate(replicate).values["valid_time"] <= 11


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"free_run": 100, "horizon": 5}, "horizon: A free run predicts one step"),
        ({"free_run": {"step": 5}}, "free_run.step: .*Did you mean 'steps'"),
        ({"free_run": {"steps": 5, "error_at": 9}}, "only 5 steps"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(SettingsError, match=message):
        TASKS.parse({"kind": "lorenz", **settings})


def test_a_campaign_marks_a_lower_bound_draws_its_runs_and_is_checked(project):
    project.write("""
        task: {kind: mackey_glass, samples: 1000, free_run: {steps: 10, starts: 4}}
        reservoir: {kind: random, units: 40}
        seeds: [1, 2]
    """)
    assert "still valid at their last step" in project.cli("run", "c").stdout
    assert {"free_run.svg", "lead_time.svg", "attractor.svg"} <= project.files().keys()
    middle = np.sqrt(np.prod([float(row["nrmse_10"]) for row in project.rows()]))
    for bound, status in [(1.001, 0), (0.999, 1)]:
        rule = f"expect: [{{metric: nrmse_10, of: geometric_mean, max: {bound * middle}}}]\n"
        project.write((project.folder / "c.yaml").read_text() + rule, "d.yaml")
        project.cli("check", "d", "--expect-only", status=status)
