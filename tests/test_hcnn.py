"""The hypercube CNN in the library's design, against `hypercube-esn` 2.0.2, and its saved form."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import drive, run_cell

from esn_campaign.errors import CellError, SettingsError
from esn_campaign.readouts import READOUTS
from esn_campaign.readouts.base import TrainingSet
from esn_campaign.readouts.hcnn import best_epoch
from esn_campaign.readouts.hcnn.parameters import glorot_uniform
from esn_campaign.tasks import TASKS

STEPS = np.arange(300)
INPUT = np.float32((7 * STEPS**2 + 3 * STEPS) % 101 / 50 - 1)
RESERVOIR = {"dim": 5, "history_depth": 8, "spectral_radius": 0.9, "input_scaling": 0.5}
BASE = {"design": "library", "channels": 4, "epochs": 5, "batch_size": 32, "seed": 42}
RESTORING = {"restore_best": True, "epochs": 16, "learning_rate": 0.05, "decay_epochs": 1000}
WHEEL_NAMES = {
    "channels": "conv_channels",
    "learning_rate": "lr_max",
    "final_rate_fraction": "lr_min_frac",
    "decay_epochs": "lr_decay_epochs",
    "restore_best": "restore_best_epoch",
    "holdout_fraction": "best_epoch_holdout_frac",
}


class Given:
    def __init__(self, rows):
        self.rows, self.size = rows, rows.shape[1]

    def chunks(self, count):
        return np.array_split(self.rows[:count], 3)


def with_history(states, ages):
    padded = np.vstack([np.zeros((ages, states.shape[1]), states.dtype), states])
    return np.hstack([padded[ages - age : len(padded) - age] for age in range(ages)])


def fit(settings, rows, targets, classify=False, usable=None):
    usable = np.ones(len(targets), bool) if usable is None else usable
    training = TrainingSet(targets, usable, classify)
    return READOUTS.parse(settings).fit(Given(rows), training, 5, {}, lambda share: None)


def flat(readout):
    return np.concatenate([array.ravel() for array in readout.arrays().values()])


def noise(*shape):
    return np.random.default_rng(sum(shape)).uniform(-1, 1, shape).astype(np.float32)


def checkpoint_rows(slices=1):
    states = drive(RESERVOIR | {"seeding": "library"}, INPUT).take(300)
    return with_history(states, slices)[50:]


@pytest.mark.parametrize(
    ("settings", "weights", "first", "untrained", "trained", "nrmse", "best"),
    [
        ({}, 93, -0.1122147, -0.385913, -0.210468, 0.977947, None),
        ({"slices": 2}, 161, -0.1038907, -0.176883, -0.020157, 1.029338, None),
        ({"slices": 4}, 293, -0.0971808, -0.250013, 0.020434, 0.780029, None),
        ({"slices": 8}, 553, -0.0916229, 0.024696, -0.078819, 0.722534, None),
        ({"decay_epochs": 3}, 93, -0.1122147, -0.385913, -0.269833, 0.994729, None),
        ({"seed": 696634088797950509}, 93, 0.4006099, 0.039271, -0.051990, 0.977278, None),
        (RESTORING, 93, -0.1122147, -0.385913, 0.315916, 0.286187, 15),
        (RESTORING | {"holdout_fraction": 0.2}, 93, -0.1122147, -0.385913, 0.110596, 0.321168, 13),
    ],
)
def test_checkpoints(settings, weights, first, untrained, trained, nrmse, best):
    settings = BASE | {"restore_best": False} | settings
    rows = checkpoint_rows(settings.get("slices", 1))
    targets = (INPUT[49:-1] + INPUT[50:] * INPUT[48:-2])[:, None]
    start = fit(settings | {"learning_rate": 1e-30}, rows, targets[:200]).readout
    assert len(flat(start)) == weights
    assert flat(start)[0] == pytest.approx(first, abs=1e-7)
    assert start.predict(rows)[200, 0] == pytest.approx(untrained, abs=1e-4)
    result = fit(settings, rows, targets[:200])
    predictions = result.readout.predict(rows[200:])
    error = np.sqrt(np.mean((predictions - targets[200:]) ** 2)) / targets[200:].std()
    assert_allclose([predictions[0, 0], error], [trained, nrmse], atol=1e-4)
    assert result.values.get("best_epoch") == best


def test_checkpoint_of_three_classes():
    rows, labels = checkpoint_rows(), np.digitize(INPUT[49:-1], [-0.35, 0.35])
    settings = BASE | {"epochs": 12, "learning_rate": 0.05}
    result = fit(settings, rows, np.eye(3)[labels[:200]], classify=True)
    outputs = result.readout.predict(rows[200:])
    assert (len(flat(result.readout)), result.values["best_epoch"]) == (223, 12)
    assert outputs[0, 0] == pytest.approx(0.060595, abs=1e-4)
    assert np.mean(outputs.argmax(axis=1) == labels[200:]) == 0.84


@pytest.mark.parametrize(
    ("dim", "outputs", "classify", "settings"),
    [
        (5, 1, False, {"epochs": 1, "batch_size": 500, "seed": 2**32}),
        (5, 1, False, {"slices": 8, "final_rate_fraction": 0.5, "seed": 2**64 - 1}),
        (5, 3, True, {"learning_rate": 0.02, "holdout_fraction": 0.5, "seed": 2**32 - 1}),
        (5, 2, False, {"slices": 16, "channels": 7, "batch_size": 3, "holdout_fraction": 0.001}),
        (6, 5, True, {"slices": 4, "channels": 9, "batch_size": 17, "decay_epochs": 1}),
        (10, 1, False, {"slices": 2, "channels": 16, "batch_size": 128, "restore_best": False}),
    ],
)
def test_training_matches_the_wheel(dim, outputs, classify, settings):
    library = pytest.importorskip("hypercube_esn")
    settings = BASE | settings
    peer = library.ESN(
        **RESERVOIR | {"dim": dim, "history_depth": settings.get("slices", 1)},
        **{f"readout_{WHEEL_NAMES.get(k, k)}": v for k, v in settings.items() if k != "design"},
        readout_num_outputs=outputs,
        readout_task="classification" if classify else "regression",
        readout_num_threads=1,
    )
    states = []
    for value in INPUT[:150]:
        peer.reservoir_run(np.float32([value]))
        states.append(peer.copy_reservoir_state())
    rows = with_history(np.array(states), settings.get("slices", 1))
    labels = np.arange(150) ** 2 % 7 % outputs
    targets = np.eye(outputs)[labels] if classify else noise(150, outputs)
    peer.train(labels.astype(np.float32) if classify else targets.ravel())

    result = fit(settings, rows, targets, classify)
    assert result.values.get("best_epoch", 0) == peer.readout_best_epoch
    assert_allclose(flat(result.readout), peer._impl._get_readout_state()["weights"], atol=2e-5)
    assert_allclose(result.readout.predict(rows)[-1], peer.predict(), atol=1e-4)


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("waiting_bytes", [1, 50_000, 2**26])
def test_leaving_epochs_early_chooses_as_scoring_them_all(classify, waiting_bytes, monkeypatch):
    monkeypatch.setattr(best_epoch, "WAITING_BYTES", waiting_bytes)
    generator, labels = np.random.default_rng(0), np.arange(2000) % 2
    targets = np.eye(2)[labels]
    # Each epoch's "weights" are its outputs. Every one comes twice, so the best is a tie.
    sizes = generator.uniform(0.1, 0.5, (20, 1, 1))
    epochs = np.float32(targets + sizes * generator.normal(size=(20, 2000, 2)))
    epochs, scored = np.concatenate([epochs, epochs]), []

    def losses(outputs, rows):
        scored.append(len(rows))
        return best_epoch.row_losses(outputs[rows], targets[rows], classify)

    best = best_epoch.BestEpoch(np.arange(2000), losses)
    for number, outputs in enumerate(epochs, start=1):
        best.offer(number, outputs)
    if classify:
        chances = np.exp(epochs[:, np.arange(2000), labels]) / np.exp(epochs).sum(axis=2)
        expected = np.lexsort([-np.log(chances).sum(axis=1), (chances < 0.5).sum(axis=1)])[0]
    else:
        expected = ((epochs - targets) ** 2).sum(axis=(1, 2)).argmin()
    number, outputs = best.choose()
    assert number == expected + 1
    assert_array_equal(outputs, epochs[expected])
    assert sum(scored) < 40 * 2000 / 2


def test_rows_without_a_target_neither_train_nor_choose_the_epoch():
    rows, targets, usable = noise(90, 32), noise(90, 1), np.arange(90) % 3 < 2
    settings = BASE | RESTORING | {"holdout_fraction": 0.2}
    with_gaps = fit(settings, rows, np.where(usable[:, None], targets, np.nan), usable=usable)
    assert_array_equal(
        flat(with_gaps.readout), flat(fit(settings, rows[usable], targets[usable]).readout)
    )


def test_the_archive_takes_only_the_low_word_of_a_seed():
    rows, targets = noise(20, 32), noise(20, 1)
    low, wide = (
        fit({"channels": 4, "epochs": 1, "seed": s}, rows, targets) for s in (7, 2**40 + 7)
    )
    assert_array_equal(flat(low.readout), flat(wide.readout))


@pytest.mark.parametrize("design", [{}, {"design": "library", "slices": 4}])
def test_saved_arrays_follow_the_equations_and_restore_the_same_bits(design):
    settings = {"channels": 6, "epochs": 2, "learning_rate": 0.01} | design
    rows = noise(40, 128)
    trained = fit(settings, rows.astype(np.float64), noise(40, 3)).readout
    k, b, head, d = trained.arrays().values()
    x, bits = rows, [1, 2, 4, 8, 16, 32, 64]
    if design:
        x, bits = rows.reshape(40, 4, 32)[:, [0, 2, 3, 1]].reshape(40, 128), [*bits, 0]
    z = np.einsum("cj,rvj->rcv", k, x[:, np.arange(128)[:, None] ^ bits]) + b[:, None]
    y = np.clip(z * (27 + z**2) / (27 + 9 * z**2), -1, 1)
    expected = np.einsum("ocv,rcv->ro", head, np.maximum(y, y[..., ::-1])[..., :64]) + d
    assert_allclose(trained.predict(rows), expected, atol=1e-5)
    restored = READOUTS.parse(settings).restore(trained.arrays(), 0, {})
    assert_array_equal(restored.predict(rows), trained.predict(rows))


def test_arrays_and_states_of_the_wrong_shape_are_refused():
    readout, arrays = READOUTS.parse({"channels": 4}), glorot_uniform(6, 6, 4, 1, 0)._asdict()
    for name, array in arrays.items():
        for spoilt in (array[..., :-1], array[None], array.ravel()[0]):
            with pytest.raises(CellError, match="do not fit"):
                readout.restore(arrays | {name: spoilt}, 0, {})
    with pytest.raises(CellError, match="reads 64 values a row, not 32"):
        readout.restore(arrays, 0, {}).predict(noise(3, 32))


def test_both_vector_widths_train_the_same_bits():
    program = (
        "from test_hcnn import *\n"
        "settings = BASE | RESTORING | {'slices': 4, 'channels': 6}\n"
        "print(flat(fit(settings, noise(70, 512), noise(70, 1)).readout).tobytes().hex())"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    eight, sixteen = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=environment | {"ESN_CAMPAIGN_LANES": lanes}
        )
        for lanes in ("8", "16")
    )
    assert eight == sixteen


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"slices": 2}, "slices: Only the library's design"),
        ({"restore_best": False}, "restore_best: Only the library's design"),
        ({"design": "library", "slices": 3}, "slices: 3 slices do not form a hypercube"),
        (
            {"design": "library", "restore_best": False, "holdout_fraction": 0.1},
            "holdout_fraction: Rows are held out only",
        ),
    ],
)
def test_settings_that_would_do_nothing_are_refused(settings, message):
    with pytest.raises(SettingsError, match=message):
        READOUTS.parse(settings)


def test_stating_a_default_of_the_design_changes_nothing():
    stated = {"design": "library", "slices": 1, "restore_best": True, "holdout_fraction": 0}
    assert READOUTS.parse({"design": "Library"}) == READOUTS.parse(stated)


def test_a_whole_narma_cell_matches_the_wheel():
    library = pytest.importorskip("hypercube_esn")
    task = {"kind": "narma", "variant": "archive", "order": 50, "samples": 500, "seed": 1939}
    inputs, series = TASKS.parse(task).signals(1939)
    targets = np.float32(series[300:] - series[300:700].mean())
    reservoir = RESERVOIR | {"bias_scaling": 0.02}
    peer = library.ESN(
        seed=1, readout_slices=4, readout_conv_channels=4, readout_epochs=5, **reservoir
    )
    peer.reservoir_warmup(inputs[:300])
    peer.reservoir_run(inputs[300:])
    peer.train(targets[:400])
    errors = np.ravel(peer.predictions())[400:] - targets[400:]
    ours = run_cell(task, reservoir | {"seeding": "library"}, BASE | {"slices": 4}).values
    expected = np.sqrt(np.mean(errors**2)) / targets[400:].std()
    assert ours["nrmse"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("order", "mean", "std"), [(30, 0.9490, 7.64e-3), (50, 0.9946, 8.17e-4), (70, 0.9993, 1.06e-4)]
)
def test_checkpoints_of_the_published_series(order, mean, std):
    task = TASKS.parse({"kind": "narma", "variant": "archive", "order": order, "samples": 32000})
    series = task.signals(1939)[1][300:]
    assert series[:25600].mean() == pytest.approx(mean, abs=5e-5)
    assert series[25600:].std() == pytest.approx(std, rel=5e-3)
