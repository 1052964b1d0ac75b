"""Outputs of the original C++ implementation, stage by stage."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import drive, run_cell

from esn_campaign.numerics import twister
from esn_campaign.numerics.seeds import substream
from esn_campaign.readouts.hcnn.network import Network
from esn_campaign.readouts.hcnn.parameters import glorot_uniform
from esn_campaign.reservoirs import RESERVOIRS
from esn_campaign.tasks import TASKS

NARMA = {"kind": "narma", "variant": "archive", "order": 30, "seed": 1939}
A = {"kind": "lorentz", "gamma": 1.1, "inv_sigma2": 250}


def hypercube(*values):
    names = ("dim", "history_depth", "spectral_radius", "input_scaling", "leak_rate", "activation")
    return {"seeding": "archive", **dict(zip(names, values, strict=True))}


TANH_30, A_30 = hypercube(8, 32, 0.95, 0.1, 1, "tanh"), hypercube(8, 32, 0.92, 0.019, 1, A)


def test_twisters():
    expected = [14261775662873274237, 13099162965594552842, 14408210201298278555]
    assert twister.words(73896, 3).tolist() == expected
    assert twister.words(42, 3, bits=32).tolist() == [1608637542, 3421126067, 4083286876]


def test_twisters_past_their_first_state():
    # The C++ standard gives the 10,000th word for the default seed.
    assert twister.words(5489, 10000)[-1] == 9981545732273789042
    numpy_words = np.random.RandomState(7).randint(2**32, size=2000, dtype=np.uint32)
    assert (twister.words(7, 2000, bits=32) == numpy_words).all()


def test_draws():
    wide = np.float32([0.546264827, 0.420214087, 0.562141299, 0.237466693])
    narrow = np.float32([0.324991107, 0.605878472, -0.922849536, -0.798997521])
    assert (twister.uniform64(73896, 4) == wide).all()
    assert (twister.uniform32(0xC0FFEE, 4, -1, 1) == narrow).all()
    assert substream(47397376, 1) == 16669598636933442102


@pytest.mark.parametrize(
    ("size", "start"),
    [
        (9, [1, 0, 6, 3, 8, 4, 2, 7, 5]),
        (10, [9, 0, 2, 5, 7, 4, 6, 3, 1, 8]),
        (6400, [1033, 5211, 397, 5108, 4345, 3343]),
        (70000, [7199, 23693, 65840, 9893, 62829, 19725]),
    ],
)
def test_shuffle(size, start):
    order = twister.shuffled(size, 1).tolist()
    assert order[: len(start)] == start
    assert sorted(order) == list(range(size))


def test_narma_signals():
    u, y = TASKS.parse(NARMA).signals(1939)
    assert_allclose(u[:3], [0.371386647, -0.269097924, -0.792171061], atol=1e-9)
    assert_allclose(y[:3], [0.220209166, 0.278104365, 0.216028526], atol=1e-7)
    assert_allclose(y[8297:], [0.960838675, 0.943055868, 0.941161156], atol=1e-5)
    assert y[300:6700].mean() == pytest.approx(0.949051, abs=1e-6)


def test_standard_narma_signals():
    _, targets = TASKS.parse("narma").signals(1939)
    assert_allclose(
        targets[[0, 1, 2, 299]], [0.4004605, 0.4876308, 0.3930435, 0.3370480], atol=1e-7
    )


def test_readout_start():
    filters, _, head, _ = start = glorot_uniform(8, 8, 16, 1, 42)
    assert_allclose(filters[0, :3], [-0.0527036935, 0.124572977, 0.189337865], atol=2e-8)
    assert_allclose(head[0, 0, :3], [-0.0237087458, 0.0115839727, 0.00462085754], atol=1e-8)
    x = np.float32([(37 * np.arange(256) % 101 - 50) / 64])
    assert Network(start).predict(x)[0, 0] == pytest.approx(-0.0618520454, abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            hypercube(5, 1, 0.9, 0.5, 1, "tanh"),
            "0.9000001 0.2804123 -0.0779305 0.0651718 0.0482722 0.1733109 -0.2831141",
        ),
        (
            hypercube(6, 4, 0.95, 0.3, 0.7, "tanh"),
            "0.9499552 0.1293219 -0.0087895 -0.0153949 -0.0510645 -0.0068404 -0.0252666",
        ),
        (TANH_30, "0.9496586 0.0159361 -0.0011823 0.0165975 -0.0009141 -0.0209064 0.0070837"),
        (A_30, "0.9203980 0.0080664 -0.0004717 0.0066143 -0.0003862 -0.0082902 0.0028689"),
    ],
)
def test_reservoirs(settings, expected):
    weights, radius = RESERVOIRS.parse(settings).recurrent_weights(73896, {})
    x = drive(settings, TASKS.parse(NARMA).signals(1939)[0], 73896).take(301)
    found = [radius, weights[0, 0, 0], *x[0, :2], *x[300, :3]]
    assert_allclose(found, list(map(float, expected.split())), rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("reservoir", "epochs", "nrmse"),
    [(TANH_30, 1, 0.62407), (TANH_30, 10, 0.23234), (A_30, 1, 0.57574), (A_30, 10, 0.18519)],
)
def test_narma_cells(reservoir, epochs, nrmse):
    readout = {"epochs": epochs, "batch_size": 128, "seed": 42}
    values = run_cell(NARMA, reservoir, readout, 73896).values
    assert values["nrmse"] == pytest.approx(nrmse, abs=0.0005)


def test_memory_capacity_cell():
    task = {"kind": "memory_capacity", "seed": 0xC0FFEE, "ridge": 1e-4}
    values = run_cell(task, hypercube(7, 8, 0.95, 0.2, 1, "tanh"), seed=73896).values
    assert values["total_mc"] == pytest.approx(66.690, abs=0.005)
    assert (values["k50"], values["k10"], values["k01"], values["cut_off"]) == (67, 79, 92, 0)
