"""The contract that every kind of reservoir keeps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from test_python_models import DEVICE

from esn_campaign.activations import ACTIVATIONS
from esn_campaign.files import File
from esn_campaign.reservoirs import RESERVOIRS

NOISY = {"noise_before": 0.01, "noise_after": 0.01}
RANDOM = {"kind": "random", "units": 41, "leak_rate": 0.7, "input_bias": 0.3}
EXAMPLES = {
    "hypercube": {"dim": 5, "history_depth": 11, **NOISY},
    "random": RANDOM | NOISY,
    "random, dense": RANDOM | {"connectivity": 0.8},
    "random, double": RANDOM | {"precision": "double", "input_scaling": [0.1, 0.5]},
    "cycle": {"kind": "cycle", "units": 21, "input_connectivity": 0.5},
    "delay_line": {"kind": "delay_line", "units": 21, **NOISY},
    "matrix": {"kind": "matrix", "path": "W.txt"},
    "nvar": {"kind": "nvar", "delays": 3, "stride": 2, "degree": 3},
    "stack": {"kind": "stack", "layers": [RANDOM, {"kind": "cycle", "units": 5}, "nvar"]},
    "none": {"kind": "none"},
    "python": {"kind": "python", "file": "device.py", "tau": 2},
    "stack of python": {
        "kind": "stack",
        "layers": [{"kind": "python", "file": "device.py"}, RANDOM],
    },
    **{
        f"random, {name}": RANDOM | {"activation": name}
        for name in ACTIVATIONS.kinds
        if name != "python"
    },
}
FILES = {
    "W.txt": File("W.txt", b"0 1 0\n0.5 0 -1\n1 0 0.25\n"),
    "device.py": File("device.py", DEVICE.encode()),
}
INPUTS = np.random.default_rng(0).uniform(-1, 1, (100, 2))
every_example = pytest.mark.parametrize("example", EXAMPLES)


def build(settings):
    return RESERVOIRS.parse(settings).build(1, 2, FILES)


def test_every_kind_has_an_example():
    kinds = {RESERVOIRS.parse(each).kind for each in EXAMPLES.values()}
    assert kinds == {*RESERVOIRS.kinds} - {"recorded"}  # which takes no inputs but its own


@every_example
def test_driving_in_pieces_equals_driving_at_once(example):
    whole, pieces = build(EXAMPLES[example]), build(EXAMPLES[example])
    pieces.monitor(histogram=True)
    states = whole.run(INPUTS)
    assert_array_equal(
        np.vstack([pieces.run(part) for part in np.split(INPUTS, [1, 3, 43])]), states
    )
    assert states.shape == (100, whole.size)
    assert RESERVOIRS.parse(EXAMPLES[example]).width(2, FILES) in (whole.size, None)
    assert np.median(states.std(axis=0)) > 0


@every_example
def test_restore_and_reset_repeat(example):
    dynamics = build(EXAMPLES[example])
    start = dynamics.run(INPUTS[:13])
    snapshot = dynamics.snapshot()
    rest = dynamics.run(INPUTS[13:])
    for _ in range(2):
        dynamics.restore(snapshot)
        assert_array_equal(dynamics.run(INPUTS[13:]), rest)
    dynamics.reset()
    assert_array_equal(dynamics.run(INPUTS[:13]), start)


@every_example
def test_the_weights_rebuild_it(example):
    dynamics = build(EXAMPLES[example])
    again = RESERVOIRS.parse(EXAMPLES[example]).rebuild(dynamics.weights, 1, 2, FILES)
    assert_array_equal(again.run(INPUTS), dynamics.run(INPUTS))


@every_example
def test_a_run_does_not_depend_on_those_beside_it(example):
    settings = {key: value for key, value in EXAMPLES[example].items() if key not in NOISY}
    dynamics, inputs = build(settings), np.random.default_rng(1).uniform(-1, 1, (30, 19, 2))
    runs = dynamics.side_by_side(19)
    state = runs.rest()
    states = np.concatenate([runs.advance(state, part) for part in np.split(inputs, [7])])
    for run in (0, 9, 18):
        assert_array_equal(states[:, run], dynamics.advance(dynamics.rest(), inputs[:, run]))


@pytest.mark.parametrize("example", ["hypercube", "random"])
def test_runs_side_by_side_have_their_own_noise(example):
    states = build(EXAMPLES[example]).side_by_side(17).run(np.zeros((5, 17, 2)))
    assert len({states[:, run].tobytes() for run in range(17)}) == 17


@pytest.mark.parametrize("connectivity", [0.1, 0.9])
@pytest.mark.parametrize(("precision", "error"), [("single", 1e-6), ("double", 2e-15)])
def test_both_precisions_follow_the_equation(connectivity, precision, error):
    dynamics = build(RANDOM | {"precision": precision, "connectivity": connectivity})
    weights, x, expected = dynamics.weights, np.zeros(41), []
    for u in INPUTS:
        x = 0.3 * x + 0.7 * np.tanh(weights["W"] @ x + weights["Win"] @ u + weights["bias"])
        expected.append(x)
    assert_allclose(dynamics.run(INPUTS), expected, rtol=0, atol=error)


def test_input_weights_follow_their_settings():
    settings = {"kind": "random", "units": 200, "input_bias": 0.4}
    weights = build(settings | {"input_scaling": [0.1, 3], "input_connectivity": 0.1}).weights
    assert np.count_nonzero(weights["Win"], axis=0).tolist() == [20, 20]
    assert_allclose(np.abs(weights["Win"]).max(axis=0), [0.1, 3], rtol=0.2)
    assert_allclose([weights["bias"].min(), weights["bias"].max()], [-0.4, 0.4], atol=0.02)


@pytest.mark.parametrize(("delays", "stride"), [(1, 1), (2, 1), (3, 4)])
def test_nvar_gives_reservoirpys_features(delays, stride):
    from reservoirpy.nodes import NVAR

    def peer(order):
        return NVAR(delay=delays, order=order, strides=stride).run(INPUTS)

    settings = {"kind": "nvar", "delays": delays, "stride": stride}
    assert_allclose(build(settings).run(INPUTS), peer(2), atol=1e-15)
    cubic = np.hstack([peer(2), peer(3)[:, 2 * delays :]])
    assert_allclose(build(settings | {"degree": 3}).run(INPUTS), cubic, atol=1e-15)


def test_each_layer_of_a_stack_hears_the_one_before():
    first = build(RANDOM).run(INPUTS)
    line = {"kind": "delay_line", "units": 82}
    states = build({"kind": "stack", "layers": [RANDOM, line]}).run(INPUTS)
    assert_array_equal(states[1:], np.hstack([first[1:], first[1:], first[:-1]]))
