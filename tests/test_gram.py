"""The Gram kernel and the blocked factorisation, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import Rows

import esn_campaign
from esn_campaign.numerics.gram import column_means, cross_products, empty_gram
from esn_campaign.readouts import moments, ridge_strength
from esn_campaign.readouts.base import TrainingSet
from esn_campaign.readouts.normal_equations import factor


@pytest.mark.parametrize(("rows", "columns", "outputs"), [(1, 1, 1), (193, 17, 9), (400, 215, 200)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_products_match_numpy_in_any_layout(rows, columns, outputs, dtype):
    generator = np.random.default_rng(0)
    wider = generator.normal(3, 1, (rows, columns + 5)).astype(dtype)
    left = generator.normal(size=(rows, outputs))
    for states in (wider[:, :columns], np.asfortranarray(wider[:, :columns]), wider[::-1, 5:]):
        mean, gram = column_means(states), empty_gram(columns)
        centred = states - states.mean(axis=0, dtype=float)
        assert_allclose(cross_products(left, states, mean, gram), left.T @ centred, atol=1e-10)
        assert_allclose(np.triu(gram[:columns, :columns]), np.triu(centred.T @ centred), atol=1e-10)


@pytest.mark.parametrize("size", [3, 700])
def test_a_factorisation_reads_only_the_upper_triangle(size):
    generator = np.random.default_rng(1)
    states, right = generator.normal(size=(size + 9, size)), generator.normal(size=(size, 2))
    gram = states.T @ states
    wanted = np.linalg.solve(gram + 0.5 * np.eye(size), right)
    assert_allclose(factor(np.triu(gram), 0.5)(right), wanted, atol=1e-9)


@pytest.mark.parametrize("noise", [1e-4, 1e-2, 1, 100])
def test_the_coarse_search_finds_the_strength_that_trying_all_finds(monkeypatch, noise):
    generator = np.random.default_rng(2)
    states = generator.normal(size=(1500, 500)) * np.geomspace(1, 1e-6, 500)
    targets = states @ generator.normal(size=(500, 1)) + generator.normal(0, noise, (1500, 1))
    training, strengths = TrainingSet(targets, np.ones(1500, bool), False), []
    monkeypatch.setattr(moments, "factor", lambda g, s: strengths.append(s) or factor(g, s))
    bisected = ridge_strength.fit_at_the_best(Rows(states), training, 13)
    assert len(strengths) <= 7
    monkeypatch.setattr(ridge_strength, "_TRY_ALL_UP_TO", 500)
    assert ridge_strength.fit_at_the_best(Rows(states), training, 13).values == bisected.values


def test_a_small_rise_of_the_error_does_not_hide_a_deep_minimum_behind_it():
    """With weak input, parity is learnt only from the faintest directions of the states."""
    task = {"kind": "parity", "order": 4, "noise": 0.4, "samples": 3000, "train_fraction": 0.5}
    reservoir = {"kind": "random", "units": 600, "input_scaling": 0.1, "spectral_radius": 0.5}
    cells = esn_campaign.run({"task": task, "reservoir": reservoir, "seeds": [1, 2, 3]}).cells
    assert cells.accuracy.min() > 0.75
