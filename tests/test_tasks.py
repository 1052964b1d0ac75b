import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import run_cell
from scipy.integrate import solve_ivp

from esn_campaign.errors import CellError
from esn_campaign.experiment import Experiment
from esn_campaign.numerics.seeds import Purpose, substream
from esn_campaign.readouts import READOUTS
from esn_campaign.reservoirs import RESERVOIRS
from esn_campaign.tasks import TASKS

SMALL = {
    "dim": 5,
    "history_depth": 2,
    "input_scaling": 0.5,
    "spectral_radius": 0.8,
    "input_bias": 0,
}
CAPACITY = {
    "kind": "processing_capacity",
    "warmup": 100,
    "samples": 20000,
    "max_delay": 60,
    "max_degree": 4,
    "patience": 3,
    "max_targets": 1500,
}


@pytest.mark.parametrize("reservoir", ["hypercube", "random", "cycle", "delay_line"])
@pytest.mark.parametrize("kind", [kind for kind in TASKS.kinds if kind != "series"])
def test_every_task_runs_on_every_reservoir(kind, reservoir):
    sizes = {"samples": 3000} if kind != "anomaly" else {}
    task = TASKS.parse(
        {"kind": kind, **sizes, **({"max_degree": 2} if "processing" in kind else {})}
    )
    size = {"dim": 5} if reservoir == "hypercube" else {"units": 20}
    readout = READOUTS.parse("ridge") if task.has_readout else None
    experiment = Experiment(task, RESERVOIRS.parse({"kind": reservoir, **size}), readout, {})
    tested, validated = experiment.run(1), experiment.run(1, validation=True)
    assert tested == experiment.run(1)
    # A delay line's capacity is exactly its length, on any rows.
    assert tested != validated or (kind, reservoir) == ("processing_capacity", "delay_line")
    assert {*task.metrics()} <= {*tested.values}


@pytest.mark.parametrize(("order", "a", "b", "d"), [(20, 0.3, 0.05, 0.01), (30, 0.2, 0.04, 0.001)])
def test_standard_narma_follows_its_equation(order, a, b, d):
    scaled, targets = TASKS.parse({"kind": "narma", "order": order}).signals(5)
    u, y, t = (scaled + 1) / 4, np.append(0, targets), 100
    right = a * y[t] + b * y[t] * y[t - order + 1 : t + 1].sum() + 1.5 * u[t - order + 1] * u[t] + d
    assert y[t + 1] == pytest.approx(np.tanh(right) if order == 20 else right, abs=1e-6)


def test_a_diverging_series_is_drawn_again_unless_pinned():
    settings = {"kind": "narma", "samples": 9700}
    with pytest.raises(CellError, match="diverges for data seed 8"):
        run_cell({**settings, "seed": 8}, SMALL, "ridge")
    signals = TASKS.parse(settings).signals
    seed = next(
        s for s in range(200) if not np.abs(signals(substream(s, Purpose.DATA))[1]).max() < 10
    )
    one, other = (
        run_cell(settings, {**SMALL, "activation": f}, "ridge", seed) for f in ("tanh", "A")
    )
    assert one.values["redraws"] == other.values["redraws"] >= 1
    assert one.traces["prediction"]["target"] == other.traces["prediction"]["target"]


def test_lorenz_matches_scipy():
    path = TASKS.parse("lorenz").series(1, 50)

    def velocity(_, p):
        return 10 * (p[1] - p[0]), p[0] * (28 - p[2]) - p[1], p[0] * p[1] - 8 / 3 * p[2]

    truth = solve_ivp(
        velocity, (0, 1), path[0], t_eval=np.arange(50) * 0.02, rtol=1e-10, atol=1e-10
    )
    assert_allclose(path, truth.y.T, atol=1e-3)


def test_mackey_glass_obeys_its_equation():
    x = TASKS.parse("mackey_glass").series(1, 2000)[:, 0]
    slope = (8 * (x[18:-1] - x[16:-3]) - (x[19:] - x[15:-4])) / 12
    assert_allclose(slope, 0.2 * x[:-19] / (1 + x[:-19] ** 10) - 0.1 * x[17:-2], atol=5e-4)
    assert x.std() > 0.2


def test_memory_capacity_says_when_it_is_cut_off():
    task = {"kind": "memory_capacity", "warmup": 50, "samples": 3000}
    line = {"kind": "delay_line", "units": 31}
    whole, cut = (run_cell({**task, "max_lag": lag}, line).values for lag in (200, 10))
    assert (round(whole["total_mc"]), whole["k50"], whole["cut_off"]) == (30, 30, 0)
    assert (round(cut["total_mc"]), cut["cut_off"]) == (10, 1)


def test_a_linear_reservoir_has_only_linear_capacity():
    values = run_cell(
        CAPACITY, {"kind": "cycle", "units": 10, "activation": "linear", "spectral_radius": 0.7}
    ).values
    assert values["capacity_1"] == pytest.approx(10, abs=0.05)
    assert values["nonlinear_capacity"] == 0


def test_a_known_nonlinearity_has_its_known_capacities():
    # max(u, 0) = 1/4 + P₁/2 + 5·P₂/16 − 3·P₄/32 + …, which shares out its variance of 5/48.
    values = run_cell(CAPACITY, {"kind": "delay_line", "units": 1, "activation": "relu"}).values
    assert_allclose(
        [values[f"capacity_{d}"] for d in (1, 2, 3, 4)], [0.8, 0.1875, 0, 0.0094], atol=0.012
    )


@pytest.mark.parametrize("bias", [{}, {"bias_scaling": 0.3}, {"input_bias": 0.3}])
def test_even_degrees_need_a_bias(bias):
    values = run_cell(CAPACITY, SMALL | bias).values
    assert (values["capacity_2"] + values["capacity_4"] > 0) == bool(bias)
    assert values["capacity_3"] > 1


@pytest.mark.parametrize("activation", ["tanh", "lorentz", "sigmoid", "relu"])
@pytest.mark.parametrize("scaling", [0.3, 2])
def test_total_capacity_stays_within_the_units(activation, scaling):
    reservoir = {"kind": "random", "units": 12, "connectivity": 0.5, "spectral_radius": 0.6}
    values = run_cell(
        CAPACITY, {**reservoir, "activation": activation, "input_scaling": scaling}
    ).values
    assert 3 < values["total_capacity"] <= 12


def test_capacity_says_which_searches_were_cut_off():
    values = run_cell({**CAPACITY, "max_targets": 100}, SMALL).values
    assert [values[f"cut_off{which}"] for which in ("", "_1", "_2", "_3")] == [1, 0, 0, 1]


def test_noise_flips_the_bits_of_a_parity_as_often_as_a_gaussian_says():
    task = {"kind": "parity", "order": 1, "noise": 1, "samples": 50_000}
    assert run_cell(task, "none", "ridge").values["accuracy"] == pytest.approx(0.8413, abs=0.01)
