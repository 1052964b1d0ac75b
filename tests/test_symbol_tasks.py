"""Parity and channel equalisation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import run_cell

from esn_campaign.tasks import TASKS

RANDOM = {"kind": "random", "units": 100}


def parity(order, reservoir):
    task = {"kind": "parity", "order": order, "train_fraction": 0.5}
    return run_cell(task, reservoir, "ridge").values["accuracy"]


def test_parity_is_the_product_of_the_last_inputs():
    task = TASKS.parse({"kind": "parity", "order": 3, "warmup": 2, "samples": 500})
    data = task.prepare({}, 1, task.split({}))
    u = data.inputs[:, 0]
    assert {*u} == {-1, 1}
    assert_array_equal(2 * data.targets[:, 0] - 1, u[2:] * u[1:-1] * u[:-2])


def test_parity_needs_products_of_its_own_order():
    assert parity(3, {"kind": "nvar", "delays": 3, "degree": 3}) == 1
    assert parity(4, {"kind": "nvar", "delays": 4, "degree": 2}) < 0.8


@pytest.mark.parametrize("order", [2, 3, 4])
def test_even_parity_needs_a_bias(order):
    reservoir = RANDOM | {"spectral_radius": 0.9, "input_scaling": 1}
    assert parity(order, reservoir | {"input_bias": 1}) > 0.99
    expected = 1 if order % 2 else 0.5
    assert parity(order, reservoir | {"input_bias": 0}) == pytest.approx(expected, abs=0.03)


def test_the_channel_follows_its_equation():
    clean, targets = TASKS.parse({"kind": "channel_equalization", "snr": 300}).signals(1)
    echoes = [0.08, -0.12, 1, 0.18, -0.1, 0.091, -0.05, 0.04, 0.03, 0.01]
    q = np.convolve(targets[2:], echoes, "valid")  # targets[n + 2] is d[n], so q starts at n = 7
    assert_allclose(clean[7:-4], q + 0.036 * q**2 - 0.011 * q**3, atol=1e-12)
    noisy, _ = TASKS.parse({"kind": "channel_equalisation", "snr": 20}).signals(1)
    assert np.mean(clean**2) / np.var(noisy - clean) == pytest.approx(100, rel=0.03)


@pytest.mark.parametrize(("snr", "rate"), [(12, 8.0e-2), (16, 1.5e-2), (20, 1.3e-3)])
def test_error_rates_match_a_plain_implementation(snr, rate):
    task = {"kind": "channel_equalisation", "snr": snr, "samples": 50000}
    reservoir = RANDOM | {"spectral_radius": 0.5, "input_scaling": 0.025, "input_bias": 0.5}
    found = run_cell(task, reservoir, "ridge").values["symbol_error_rate"]
    assert rate / 1.5 < found < rate * 1.5
