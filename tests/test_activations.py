import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special

from esn_campaign.activations import ACTIVATIONS
from esn_campaign.activations.catalogue import softmax, softmax_jacobian
from esn_campaign.activations.facts import measure

TRUTH = {
    "tanh": (np.tanh, lambda s: np.cosh(s) ** -2),
    "linear": (lambda s: s, np.ones_like),
    "sigmoid": (special.expit, lambda s: special.expit(s) * special.expit(-s)),
    "relu": (lambda s: np.maximum(s, 0), lambda s: 1.0 * (s > 0)),
    "leaky_relu": (lambda s: np.maximum(s, 0.01 * s), lambda s: np.where(s > 0, 1, 0.01)),
    "softplus": (lambda s: np.logaddexp(s, 0), special.expit),
}
OUTWARD = np.geomspace(1e-20, 40, 20001, dtype=np.float32)
GRID = np.concatenate([-OUTWARD[::-1], [0], OUTWARD], dtype=np.float32)
gammas, sigmas = st.floats(0.1, 7.9), st.floats(0.01, 0.3)


def compiled(settings):
    return ACTIVATIONS.parse(settings).compile({})


def lorentz(gamma, sigma):
    return ACTIVATIONS.parse({"kind": "lorentz", "gamma": gamma, "sigma": sigma})


@pytest.mark.parametrize("kind", TRUTH)
def test_relative_accuracy(kind):
    for found, truth in zip(compiled(kind)(GRID), TRUTH[kind], strict=True):
        assert_allclose(found, truth(GRID.astype(float)), rtol=5e-7)


@pytest.mark.parametrize("kind", [*TRUTH, "lorentz"])
def test_extreme_arguments(kind):
    extremes = np.float32([-3e38, -1e20, -200, -1e-42, 1e-42, 200, 1e20, 3e38])
    values, slopes = compiled(kind)(extremes)
    assert_allclose(
        values, TRUTH.get(kind, TRUTH["tanh"])[0](extremes.astype(float)), rtol=1e-6, atol=1e-37
    )
    assert np.isfinite(slopes).all()
    assert np.isnan(compiled(kind)(np.float32([np.nan]))[0]).all()


@given(sigmas)
def test_no_boost_is_tanh_bit_for_bit(sigma):
    assert lorentz(0, sigma).compile({})(GRID)[0].tobytes() == compiled("tanh")(GRID)[0].tobytes()


@given(st.floats(-3, 9), sigmas)
def test_value_and_slope_follow_the_formula(gamma, sigma):
    def formula(s):
        return np.tanh(s * (1 + gamma / (1 + s**2 / sigma**2)))

    s = np.linspace(-1, 1, 201, dtype=np.float32).astype(float)
    values, slopes = lorentz(gamma, sigma).compile({})(s)
    assert_allclose(values, formula(s), atol=1e-6)
    assert_allclose(slopes, formula(s + 1e-20j).imag / 1e-20, atol=1e-5)


@given(gammas, sigmas)
def test_slope_at_zero_and_half_width(gamma, sigma):
    values, slopes = lorentz(gamma, sigma).compile({})(np.array([0, sigma]))
    assert slopes[0] == pytest.approx(1 + gamma, rel=1e-6)
    assert np.arctanh(values[1]) / sigma == pytest.approx(1 + gamma / 2, rel=1e-5)


@given(gammas, sigmas)
def test_inner_slope_is_least_at_three_sigma_squared(gamma, sigma):
    s, activation = np.linspace(0, 3 * sigma, 3001), lorentz(gamma, sigma)
    values, slopes = activation.curve(s, *activation.coefficients())
    inner = slopes / (1 - values**2)
    assert inner.min() == pytest.approx(1 - gamma / 8, abs=1e-5)
    assert s[inner.argmin()] ** 2 == pytest.approx(3 * sigma**2, rel=0.01)


@given(st.floats(0, 7.99) | st.floats(8.01, 20), sigmas)
def test_monotone_only_below_eight(gamma, sigma):
    assert measure(lorentz(gamma, sigma)).monotone == (gamma < 8)


@given(st.floats(-5, -1.01), sigmas)
def test_it_folds_below_minus_one(gamma, sigma):
    values, _ = lorentz(gamma, sigma).compile({})(np.array([sigma / 20, 10 * sigma]))
    assert values[0] < 0 < values[1]


@given(gammas, sigmas)
def test_tails_are_those_of_tanh(gamma, sigma):
    s = np.array([-8.0, -5, 5, 8])
    assert_allclose(lorentz(gamma, sigma).compile({})(s)[0], np.tanh(s), atol=1e-4)


@pytest.mark.parametrize("kind", TRUTH)
def test_relative_accuracy_in_double_precision(kind):
    s = GRID.astype(float)
    for found, truth in zip(
        ACTIVATIONS.parse(kind).compile({}, np.float64)(s), TRUTH[kind], strict=True
    ):
        assert_allclose(found, truth(s), rtol=2e-15)


def test_tanh_with_a_gain():
    values, slopes = compiled({"kind": "tanh", "gain": 2.1})(np.array([0, 0.5]))
    assert_allclose([values[1], slopes[0]], [np.tanh(1.05), 2.1], rtol=1e-6)


def test_softmax_and_its_jacobian():
    scores = np.array([1000.0, 999, 1001.5])
    assert_allclose(softmax(scores), special.softmax(scores))
    steps = 1e-5 * np.eye(3)
    assert_allclose(
        softmax_jacobian(scores),
        (softmax(scores + steps) - softmax(scores - steps)) / 2e-5,
        atol=1e-7,
    )


@pytest.mark.parametrize(
    ("kind", "span"),
    [
        ("tanh", (-1, 1)),
        ("sigmoid", (0, 1)),
        ("softplus", (0, np.inf)),
        ("leaky_relu", (-np.inf, np.inf)),
    ],
)
def test_ranges(kind, span):
    facts = measure(ACTIVATIONS.parse(kind))
    assert (facts.lowest, facts.highest) == pytest.approx(span)


def test_command(project):
    text = project.cli(
        "activation", "lorentz", "--gamma", 1.1, "--sigma=0.063", "--plot", "a.png"
    ).stdout
    assert "slope at 0         2.1\n" in text
    assert "least inner slope  0.8625, at |s| = 0.1091" in text
    assert (project.folder / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "Did you mean 'gamma'" in project.cli("activation", "A", "--gama", 1, status=2).stderr
    assert "whole vector" in project.cli("activation", "softmax", status=2).stderr
