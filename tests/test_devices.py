"""Inputs from a file, and recorded reservoirs, on made-up devices with known answers."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from esn_campaign.campaign.assemble import assemble
from esn_campaign.errors import CellError, InputError
from esn_campaign.files import File
from esn_campaign.tasks.split import Split

STEPS = 3000
GENERATOR = np.random.default_rng(0)
U = GENERATOR.uniform(0.4, 1.0, STEPS)
NOISE = GENERATOR.normal(size=STEPS)
BITS = GENERATOR.choice([0.0, 5.0], STEPS, p=[0.7, 0.3])
INPUT = {"path": "chip.csv", "column": "in"}
MEMORY = {"kind": "memory_capacity", "input": INPUT}
CAPACITY = {"kind": "processing_capacity", "input": INPUT, "max_delay": 10, "patience": 3}


def delayed(u, lag):
    return np.append(np.full(lag, u[0]), u[: len(u) - lag])


def device(u=U, **others):
    """Its nodes hold the last three inputs, in very different units."""
    nodes = {f"v{lag}": scale * delayed(u, lag) for lag, scale in [(1, 1e3), (2, 1), (3, 1e-9)]}
    return {"time": np.arange(len(u)) / 10, "in": u, **nodes, **others}


def experiment(columns, task=MEMORY, reservoir="recorded", **readout):
    file = File("chip.csv", pd.DataFrame(columns).to_csv(index=False).encode())
    return assemble({"task": task, "reservoir": reservoir, **readout}, lambda path: file, False)


def values(*arguments, **readout):
    return experiment(*arguments, **readout).run(1).values


def test_a_recorded_delay_line_scores_as_a_simulated_one():
    recorded, line = (
        experiment(device(), MEMORY, each)
        for each in ("recorded", {"kind": "delay_line", "units": 4})
    )
    assert recorded.task.scored(recorded.files) == line.task.scored(line.files)
    for each in (recorded, line):
        found = each.run(1).values
        assert (found["total_mc"], found["cut_off"]) == (pytest.approx(3), 0)
    assert not (recorded.task.replicates_differ() or recorded.reservoir.replicates_differ())


@pytest.mark.parametrize("ridge", [{}, {"ridge": 1e-4}])
def test_memory_follows_plain_least_squares_with_an_intercept(ridge):
    node = sum(0.7**lag * delayed(U, lag) for lag in range(40)) + 0.05 * NOISE
    states = np.column_stack([node, np.tanh(delayed(U, 2)), np.ones(STEPS)])[30:]
    expected = []
    for lag in range(1, 31):
        target = delayed(U, lag)[30:]
        weights = np.linalg.lstsq(states[:2376], target[:2376])[0]
        expected.append(np.corrcoef(states[2376:] @ weights, target[2376:])[0, 1] ** 2)
    columns = {"in": U, "a": states[np.r_[[0] * 30, :2970], 0], "b": np.tanh(delayed(U, 2))}
    found = values(columns, MEMORY | {"max_lag": 30, "sum_over": "all"} | ridge)
    assert found["total_mc"] == pytest.approx(sum(expected), abs=1e-6)
    assert_allclose([found[f"memory_{lag}"] for lag in range(1, 11)], expected[:10], atol=1e-6)


@pytest.mark.parametrize("steps", [600, 1234, 3000])
def test_the_default_lengths_use_the_whole_file(steps):
    default, short = (
        experiment(device(U[:steps]), MEMORY | lag).task for lag in ({}, {"max_lag": 30})
    )
    assert default.warmup + default.samples == steps
    assert default.split({}) == short.split({}) == Split.of(steps - 30, 0.8)


def test_long_lags_cost_no_rows():
    found = values({"in": U, "v": np.append(U[:100][::-1], U[:-100])}, MEMORY | {"sum_over": "all"})
    assert found["k50"] == 100
    line = values(device(), MEMORY, {"kind": "delay_line", "units": 101})
    assert (line["total_mc"], line["cut_off"]) == (pytest.approx(100), 0)


def test_stated_lengths_are_kept():
    stated = {"warmup": 7, "samples": 1000, "max_lag": 5, "train_fraction": 0.5}
    assert experiment(device(), MEMORY | stated).settings()["task"].items() >= stated.items()


def test_block_effects_give_the_standard_error_of_a_capacity():
    columns = {"in": U, "v": delayed(U, 1) + U.std() * NOISE}
    outcome = experiment(columns).run(1)
    error = np.sqrt(4 * 0.5 * 0.5**2 / 594)  # of r² = 0.5, were the values Gaussian
    assert outcome.values["total_mc"] == pytest.approx(0.5, abs=3 * error)
    effects = outcome.blocks["total_mc"]
    assert np.std(effects, ddof=1) / np.sqrt(len(effects)) == pytest.approx(error, rel=0.5)


@pytest.mark.parametrize("kind", ["memory_capacity", "processing_capacity", "narma", "parity"])
def test_tuning_sees_no_test_row(kind):
    task = {"kind": kind, "input": INPUT, **({"max_degree": 2} if "process" in kind else {})}
    changed = np.append(U[:-500], 1.2 * U[:-501:-1])
    one, other = (experiment(device(u), task, readout="ridge") for u in (U, changed))
    assert one.run(1, validation=True) == other.run(1, validation=True)
    assert one.run(1).blocks.keys() == {*one.task.metrics()}


@pytest.mark.parametrize("u", [U, NOISE, np.abs(NOISE), BITS], ids=["flat", "bell", "skew", "bits"])
def test_a_linear_device_has_no_nonlinear_capacity_on_any_input(u):
    found = values(device(u), CAPACITY)
    assert (found["capacity_1"], found["nonlinear_capacity"]) == (pytest.approx(3), 0)


def test_the_square_of_a_gaussian_is_of_degree_two():
    found = values({"in": NOISE, "v": delayed(NOISE, 1) ** 2}, CAPACITY)
    assert_allclose([found[f"capacity_{degree}"] for degree in (1, 2, 3)], [0, 1, 0], atol=0.02)


def test_a_product_of_five_bits_is_of_degree_five():
    signs = np.sign(NOISE)
    product = np.prod([delayed(signs, lag) for lag in range(5)], axis=0)
    found = values({"in": signs, "v": product}, CAPACITY | {"max_degree": 5})
    assert_allclose([found["capacity_5"], found["total_capacity"]], 1, atol=0.02)


def test_narma_is_made_from_the_rescaled_input():
    u = np.append(np.zeros(10), (U - U[:2420].min()) / np.ptp(U[:2420]) / 2)
    y = np.zeros(len(u) + 1)
    for t in range(10, len(u)):
        y[t + 1] = 0.3 * y[t] + 0.05 * y[t] * y[t - 9 : t + 1].sum() + 1.5 * u[t - 9] * u[t] + 0.1
    assert values({"in": U, "v": y[11:]}, {"kind": "narma", "input": INPUT})["nrmse"] < 1e-4


def test_parity_reads_two_noisy_levels_as_bits():
    task = {"kind": "parity", "order": 2, "input": INPUT}
    columns = {"in": BITS + 0.1 * NOISE, "v": 1.0 * (delayed(BITS, 1) == BITS)}
    assert values(columns, task)["accuracy"] == 1


@pytest.mark.parametrize("written", ["exactly", "noisily", "once"])
@pytest.mark.parametrize("lost", [0, 3])
def test_several_samples_for_each_input_are_virtual_nodes(written, lost):
    u = U[:700]
    node = np.column_stack([delayed(u, lag) for lag in (1, 2, 3, 4)]).ravel()
    held = np.repeat(u, 4) + (1e-4 * NOISE[:2800] if written == "noisily" else 0)
    if written == "once":
        held[np.arange(2800) % 4 > 0] = np.nan
    found = values({"in": held[lost:-1], "v": node[lost:-1]})
    assert found["total_mc"] == pytest.approx(4, abs=1e-4)


def test_only_the_devices_nodes_are_states():
    columns = device(dead=np.nan, rail=5.0, note="ok", ground=NOISE)
    chip = experiment(columns, MEMORY, {"kind": "recorded", "without": "ground"})
    assert chip.replicate(1).dynamics.size == 3
    remarks = " ".join(chip.remarks())
    for said in ["input: column 'in'", "time: column 'time'", "constant: column 'rail'", "'dead'"]:
        assert said in remarks


def test_a_recording_plays_in_pieces_and_from_its_start():
    playback = experiment(device()).replicate(1).dynamics
    whole = playback.run(U[:, None])
    playback.reset()
    assert_array_equal(np.vstack([playback.run(u[:, None]) for u in np.split(U, [7])]), whole)
    with pytest.raises(CellError, match="has ended"):
        playback.run(U[:1, None])
    with pytest.raises(CellError, match="cannot run free"):
        playback.side_by_side(2)


def test_a_recording_can_feed_a_stack():
    layers = [{"kind": "recorded", "states": "v3"}, {"kind": "nvar", "delays": 3, "degree": 1}]
    assert values(device(), MEMORY, {"kind": "stack", "layers": layers})["k50"] == 5


def test_gaps_in_the_states_can_be_filled():
    columns = device()
    columns["v2"][[0, 500]] = np.nan
    found = values(columns, MEMORY, {"kind": "recorded", "fill": "previous"})
    assert found["total_mc"] == pytest.approx(3, abs=1e-3)


def logistic_map():
    u = [0.3]
    while len(u) < STEPS:
        u.append(4 * u[-1] * (1 - u[-1]))
    return np.array(u)


def with_gap(u):
    return np.where(np.arange(len(u)) == 1000, np.nan, u)


@pytest.mark.parametrize(
    ("u", "task", "message"),
    [
        (U + delayed(U, 1), {}, "1 step.s. apart have a rank correlation of 0.[45]"),
        (U + delayed(U, 7), {"kind": "ipc"}, "7 step.s. apart have a rank correlation"),
        (logistic_map(), {}, "depend on each other nonlinearly"),
        (np.tile(U[:1000], 3), {}, "repeats after 1000 steps"),
        (np.ones(STEPS), {}, "constant over the training rows"),
        (with_gap(U), {}, "line 1002: The column 'in' has a gap"),
        (U[:300], {}, "Too few rows.*has 300 inputs"),
        (U, {"samples": 5000}, "task.samples: chip.csv has 3000 inputs"),
        (U, {"warmup": 5000}, "task.warmup: chip.csv has 3000 inputs"),
        (U, {"max_lag": 2000}, "task.max_lag: This reaches too far back"),
        (U, {"seed": 1}, "task.seed"),
        (U, {"input": "chip.csv"}, "task.input.column.*Name one"),
        (U, {"input": INPUT | {"column": "inn"}}, "task.input.column.*Did you mean 'in'"),
        (U, {"input": INPUT | {"samples_per_input": 3}}, "does not keep its value for 3 rows"),
    ],
)
def test_an_unfit_input_is_refused(u, task, message):
    with pytest.raises(InputError, match=message):
        experiment(device(u), MEMORY | task, "none")


def test_a_slight_dependence_is_marked():
    marked, clean = (
        " ".join(experiment(device(u)).remarks()) for u in (U + 0.15 * delayed(U, 1), U)
    )
    assert "not independent: inputs 1 step(s) apart" in marked
    assert "not independent" not in clean


@pytest.mark.parametrize(
    ("task", "reservoir", "message"),
    [
        ("narma", "recorded", "needs the input that the device was given"),
        (MEMORY, {"kind": "stack", "layers": ["none", "recorded"]}, "only as the first layer"),
        (MEMORY, {"kind": "recorded", "states": "in"}, "No column.*'in' is the input"),
        (MEMORY, {"kind": "recorded", "states": "w*"}, "reservoir.states.*has no column"),
        (MEMORY, {"kind": "recorded", "training_noise": 0.1}, "only the device could respond"),
        (MEMORY, "recorded", "line 1002: The column 'broken' has a gap"),
    ],
)
def test_a_recording_that_cannot_serve_is_refused(task, reservoir, message):
    with pytest.raises(InputError, match=message):
        experiment(device(broken=with_gap(NOISE)), task, reservoir)


def test_an_experiment_travels_without_its_files():
    chip = experiment(device())
    sent = pickle.loads(pickle.dumps(replace(chip, files={})))
    assert replace(sent, files=chip.files).run(1) == chip.run(1)


def test_a_series_takes_no_state_from_its_input_or_its_target():
    y = delayed(U, 2) + U.std() * NOISE
    columns = device(y=y, copy=y)
    columns["in"] = np.append([np.nan] * 5, U[5:])  # so that the series starts on a later row
    task = {"kind": "series", "path": "chip.csv", "inputs": "in", "target": "y"}
    chip = experiment(columns, task)
    assert chip.replicate(1).dynamics.size == 3
    line = values(columns, task, {"kind": "delay_line", "units": 4})
    assert chip.run(1).values["r2"] == pytest.approx(line["r2"], abs=0.01)
    assert line["r2"] == pytest.approx(0.5, abs=0.1)
