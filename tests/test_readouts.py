import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import Cnn, Rows

from esn_campaign.activations.catalogue import softmax
from esn_campaign.errors import CellError
from esn_campaign.numerics.twister import shuffled
from esn_campaign.readouts import READOUTS
from esn_campaign.readouts.base import TrainingSet
from esn_campaign.readouts.hcnn.parameters import glorot_uniform


def fit(settings, states, targets, classify=False, usable=None):
    training = TrainingSet(
        targets, np.ones(len(targets), bool) if usable is None else usable, classify
    )
    return READOUTS.parse(settings).fit(Rows(states), training, 5, {}, lambda share: None)


@pytest.mark.parametrize(
    ("dim", "channels", "outputs", "batch", "classify", "scale"),
    [
        (5, 4, 1, 1, False, 1),
        (5, 4, 1, 500, False, 12),
        (6, 7, 3, 7, False, 1),
        (6, 7, 3, 9, True, 1),
        (7, 4, 2, 2, False, 1),
        (9, 5, 10, 16, True, 0.3),
        (11, 2, 2, 3, False, 1),
    ],
)
def test_hcnn_matches_the_reference(dim, channels, outputs, batch, classify, scale):
    generator = np.random.default_rng(1)
    states = np.float32(generator.uniform(-scale, scale, (45, 2**dim)))
    targets = (
        np.eye(outputs)[np.arange(45) % outputs]
        if classify
        else generator.normal(size=(45, outputs))
    )
    plain = Cnn(*glorot_uniform(dim, dim, channels, outputs, 5)[::2])
    untrained = plain.forward(states)[0]
    for epoch in range(2):
        rate = 0.0015 * (0.01 + 0.99 * (1 + np.cos(np.pi * epoch / 2)) / 2)
        for rows in np.split(shuffled(45, epoch + 1), range(batch, 45, batch)):
            plain.step(states[rows], targets[rows], rate, softmax if classify else lambda out: out)
    trained = fit(
        {"channels": channels, "epochs": 2, "batch_size": batch}, states, targets, classify
    )
    expected = plain.forward(states)[0]
    assert np.abs(expected - untrained).max() > 0.05
    assert_allclose(trained.readout.predict(states), expected, atol=2e-4)


def test_a_loss_that_is_not_finite_fails_the_cell():
    with pytest.raises(CellError, match="loss is not finite"):
        fit({"channels": 4, "epochs": 1}, np.ones((9, 32)), np.full((9, 1), 1e30))


@pytest.mark.parametrize(("rows", "strength"), [(200, 0.5), (200, 0), (8, 0.5), (8, 0)])
def test_ridge_matches_least_squares_with_collinear_offset_states(rows, strength):
    generator = np.random.default_rng(2)
    states = np.float32(generator.normal(size=(rows + 20, 6)) + 1000)
    states = np.hstack([states, states, np.ones((rows + 20, 1), np.float32)])
    targets = generator.normal(size=(rows, 2)) + 7
    centred = states - states[:rows].mean(axis=0, dtype=float)
    stacked = np.vstack([centred[:rows], strength**0.5 * np.eye(13)])
    weights = np.linalg.lstsq(
        stacked, np.vstack([targets - targets.mean(axis=0), np.zeros((13, 2))]), rcond=1e-9
    )[0]
    trained = fit({"kind": "ridge", "strength": strength}, states[:rows], targets)
    assert_allclose(
        trained.readout.predict(states), centred @ weights + targets.mean(axis=0), atol=1e-7
    )


def test_ridge_chooses_its_strength_by_the_noise():
    generator = np.random.default_rng(3)
    states = np.float32(generator.normal(size=(100, 60)))
    clean, noise = states @ generator.normal(size=(60, 1)), generator.normal(size=(100, 1))
    assert fit("ridge", states, clean).values["ridge_strength"] < 1e-3
    assert fit("ridge", states, noise).values["ridge_strength"] > 10


@pytest.mark.parametrize("readout", ["ridge", {"channels": 4, "epochs": 2}])
def test_rows_without_a_target_are_not_learnt(readout):
    generator = np.random.default_rng(4)
    states, targets = np.float32(generator.normal(size=(90, 32))), generator.normal(size=(90, 1))
    usable = np.arange(90) % 3 > 0
    spoilt = np.where(usable[:, None], targets, 1e6)
    one, other = (fit(readout, states, each, usable=usable) for each in (targets, spoilt))
    assert (one.readout.predict(states) == other.readout.predict(states)).all()
