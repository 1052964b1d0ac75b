import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose
from reference import build, drive, run_cell

from esn_campaign.errors import CellError
from esn_campaign.numerics.seeds import substream
from esn_campaign.numerics.twister import uniform64
from esn_campaign.reservoirs import RESERVOIRS

SHORT = {"kind": "narma", "warmup": 50, "samples": 1500}


def noise(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)


@pytest.mark.parametrize(
    ("dim", "depth", "channels", "leak"),
    [
        (5, 1, 1, 1),
        (5, 64, 3, 0.4),
        (6, 7, 2, 1),
        (6, 8, 1, 0.9),
        (7, 9, 5, 1),
        (5, 33, 32, 1),
        (10, 13, 1, 0.5),
    ],
)
def test_hypercube_matches_the_reference(dim, depth, channels, leak):
    settings = {"dim": dim, "history_depth": depth, "leak_rate": leak, "bias_scaling": 0.05}
    settings["seeding"] = "library"
    inputs, size = noise(150, channels), 2**dim
    expected = reference.hypercube_states(
        RESERVOIRS.parse(settings).recurrent_weights(3, {})[0],
        uniform64(substream(3, 2), size * dim).reshape(size, dim) * 0.1 / dim**0.5,
        uniform64(substream(3, 4), size) * 0.05,
        leak,
        inputs,
    )
    assert_allclose(drive(settings, inputs, 3).take(150), expected, atol=2e-6)


@pytest.mark.parametrize(
    ("dim", "depth", "channels", "leak"),
    [(5, 1, 1, 1), (7, 16, 4, 0.6), (8, 33, 2, 1), (12, 2, 1, 1), (16, 1, 1, 1)],
)
def test_hypercube_matches_the_library(dim, depth, channels, leak):
    import hypercube_esn

    settings = {"dim": dim, "history_depth": depth, "leak_rate": leak}
    settings |= {"spectral_radius": 0.9, "input_scaling": 0.3, "bias_scaling": 0.02}
    shared, settings = settings, {**settings, "seeding": "library"}
    inputs = noise(300 if dim < 16 else 20, channels)
    peer = hypercube_esn.ESN(seed=47397376, num_inputs=channels, **shared)
    peer.reservoir_run(inputs)
    assert_allclose(
        drive(settings, inputs, 47397376).take(len(inputs)),
        peer.collected_states(),
        rtol=0,
        atol=1e-5,
    )


@pytest.mark.parametrize("depth", [1, 4, 16])
def test_calibration_nears_the_true_radius(depth):
    weights, _ = RESERVOIRS.parse({"dim": 5, "history_depth": depth}).recurrent_weights(1, {})
    assert np.abs(np.linalg.eigvals(reference.companion_matrix(weights))).max() == pytest.approx(
        0.95, rel=0.005
    )


def test_a_calibration_that_ends_a_little_off_is_kept_as_the_library_keeps_it():
    import hypercube_esn

    settings = {"dim": 7, "history_depth": 4, "spectral_radius": 0.799}
    _, radius = RESERVOIRS.parse(settings).recurrent_weights(2, {})
    assert abs(radius / 0.799 - 1) > 0.001
    peer = hypercube_esn.ESN(seed=2, **settings)
    assert radius == pytest.approx(peer.realized_spectral_radius, abs=1e-4)


def test_a_missed_calibration_fails_the_cell():
    with pytest.raises(CellError, match="calibration reached"):
        drive({"dim": 5, "history_depth": 64, "spectral_radius": 0.05}, noise(5))


def test_random_matches_reservoirpy():
    from reservoirpy.nodes import Reservoir

    settings = {"kind": "random", "units": 70, "leak_rate": 0.6, "input_scaling": 0.5}
    ours, inputs = build(settings, 3).weights, noise(200, 3)
    peer = Reservoir(W=ours["W"].toarray(), Win=ours["Win"], bias=ours["bias"], lr=0.6)
    assert_allclose(drive(settings, inputs).take(200), peer.run(inputs.astype(float)), atol=1e-6)


@pytest.mark.parametrize(
    ("units", "connectivity"),
    [(1, 0.1), (2, 0.1), (5, 0.1), (40, 1), (300, 0.001), (400, 0.005), (500, 0.1)],
)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_has_its_exact_radius(units, connectivity, seed):
    reservoir = RESERVOIRS.parse({"kind": "random", "units": units, "connectivity": connectivity})
    matrix = reservoir.recurrent_weights(seed, {})[0].toarray().astype(float)
    assert np.abs(np.linalg.eigvals(matrix)).max() == pytest.approx(0.95, rel=1e-6)
    assert (matrix == reservoir.recurrent_weights(seed, {})[0].toarray().astype(float)).all()


def test_a_linear_cycle_has_its_known_memory_capacity():
    task = {
        "kind": "memory_capacity",
        "warmup": 200,
        "samples": 60000,
        "max_lag": 200,
        "ridge": 1e-9,
    }
    values = run_cell(
        task, {"kind": "cycle", "units": 32, "activation": "linear", "input_bias": 0}
    ).values
    assert values["total_mc"] == pytest.approx(32 - 1 + 0.95**64, abs=0.1)


def test_delay_line_holds_the_last_inputs():
    inputs = noise(9, 2)
    states = drive({"kind": "delay_line", "units": 5}, inputs).take(9)
    assert states[8].tolist() == [*inputs[8], *inputs[7], inputs[6, 0]]
    assert states[0].tolist() == [*inputs[0], 0, 0, 0]


@pytest.mark.parametrize(
    "reservoir",
    [{"dim": 5, "history_depth": 12}, {"kind": "cycle"}, {"kind": "random", "units": 50}],
)
def test_lyapunov_exponent_of_a_linear_reservoir_is_its_log_radius(reservoir):
    values = run_cell(
        SHORT, {**reservoir, "activation": "linear", "spectral_radius": 0.8}, "ridge"
    ).values
    radius = 0.8
    if "dim" in reservoir:  # its calibration is only an estimate
        weights, _ = RESERVOIRS.parse({**reservoir, "spectral_radius": 0.8}).recurrent_weights(
            1, {}
        )
        radius = np.abs(np.linalg.eigvals(reference.companion_matrix(weights))).max()
    assert values["lyapunov"] == pytest.approx(np.log(radius), abs=0.004)
    assert not values["chaotic"]


def test_lyapunov_exponent_follows_the_jacobians():
    settings = {"kind": "random", "units": 40, "spectral_radius": 2, "leak_rate": 0.7}
    dynamics = build(settings)
    states = np.vstack([np.zeros(40), dynamics.run(noise(400, 1))])
    matrix, change = dynamics.weights["W"], RESERVOIRS.parse(settings).perturbation(1, 40)
    for activated in (states[1:-1] - 0.3 * states[:-2]) / 0.7:
        change = 0.3 * change + 0.7 * (1 - activated**2) * (matrix @ change)
    growth = 400 * dynamics.diagnostics(dynamics.state)[0]["lyapunov"]
    assert growth == pytest.approx(np.log(np.linalg.norm(change)), abs=0.01)


def test_exploding_states_fail_the_cell():
    with pytest.raises(CellError, match="states are not finite"):
        run_cell(SHORT, {"dim": 5, "activation": "linear", "spectral_radius": 1.5}, "ridge")


def test_states_are_rounded_to_their_levels():
    settings = {"kind": "delay_line", "units": 1, "state_bits": 3, "state_range": 0.6}
    states = drive(settings, [0.09, 0.11, -0.35, 0.9]).take(4)
    assert_allclose(states[:, 0], [0, 0.2, -0.4, 0.6], atol=1e-7)


@pytest.mark.parametrize(("where", "gain"), [("noise_before", 2.1), ("noise_after", 1)])
def test_only_noise_before_the_activation_is_amplified(where, gain):
    settings = {"kind": "delay_line", "units": 10, "activation": "lorentz", where: 0.001}
    states, other = (drive(settings, np.zeros(3000), seed).take(3000) for seed in (1, 2))
    assert states.std() == pytest.approx(0.001 * gain, rel=0.02)
    assert (states != other).any()


def test_histogram_of_known_preactivations():
    # NARMA's input is uniform on ±1, and a delay line's one unit sees just that.
    activation = {"kind": "lorentz", "gamma": 0, "sigma": 0.25}
    reservoir = {"kind": "delay_line", "units": 1, "activation": activation}
    values, traces, *_ = run_cell(
        {"kind": "narma", "order": 20, "samples": 40000}, reservoir, "ridge", histogram=True
    )
    assert values["share_in_band"] == pytest.approx(0.25, abs=0.01)
    assert values["mean_slope"] == pytest.approx(np.tanh(1), abs=0.005)
    assert_allclose(
        traces["histogram"]["shares"], np.diff(traces["histogram"]["edges"]), atol=0.006
    )
