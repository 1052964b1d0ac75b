"""A cell's result is the same alone as in any batch, and batches really share their work."""

import numpy as np
import pytest
import yaml

import esn_campaign
from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.plan import Cell
from esn_campaign.model import shared_runs
from esn_campaign.readouts import moments
from esn_campaign.reservoirs.unit_dynamics import UnitDynamics
from esn_campaign.runner import process, workers
from esn_campaign.runner.batches import batches
from esn_campaign.runner.result import StoppedError, compute

BASE = {
    "task": {"kind": "mackey_glass", "warmup": 30, "samples": 500},
    "reservoir": {"kind": "random", "units": 37},
    "seeds": [3],
}
RADII = "reservoir.spectral_radius: [0.3, 0.9, 1.7]"
SWEEPS = {
    "two lanes": "sweep: {reservoir.input_scaling: [0.01, 2]}",
    "all settings": """sweep: {reservoir.spectral_radius: [0.1, 2.5], reservoir.leak_rate: [1, 0.3],
        reservoir.input_bias: [0, 1], reservoir.bias_scaling: [0, 0.1]}""",
    "noise": f"""
        reservoir: {{kind: random, units: 37, noise_before: 0.01, noise_after: 0.01, state_bits: 9,
                    training_noise: 0.01}}
        sweep: {{{RADII}}}""",
    "a lane that fails": """
        reservoir: {kind: random, units: 37, activation: linear}
        sweep: {reservoir.spectral_radius: [0.5, 3, 0.9]}""",
    "readouts": f"""sweep: {{{RADII}, readout.strength: [auto, 0, 1e-3],
        readout.with_inputs: [false, true]}}""",
    "horizons": f"sweep: {{task.horizon: [1, 5, 9], {RADII}}}",
    "weak strengths": """
        reservoir: {kind: random, units: 37, precision: double, input_scaling: 0.01}
        sweep: {task.horizon: [1, 2, 40], readout.strength: [auto, 1e-20, 0]}""",
    "free runs": f"""
        task: {{kind: lorenz, warmup: 30, samples: 500, free_run: {{steps: 50, starts: 3}}}}
        sweep: {{{RADII}}}""",
    "capacity": f"""
        task: {{kind: memory_capacity, warmup: 30, samples: 900, max_lag: 40}}
        sweep: {{{RADII}, task.ridge: [1e-6, 1e-2]}}""",
    "folds of a file": f"""
        task: {{kind: series, path: wave.txt, folds: 3}}
        sweep: {{task.horizon: [1, 2], {RADII}}}""",
    "other kinds": """
        sweep: {reservoir: [nvar, {kind: hypercube, dim: 5}, {kind: random, precision: double}],
                readout.strength: [1e-6, 1]}
        readout: ridge""",
}


def cells_of(text):
    return list(load_campaign(BASE | yaml.safe_load(text)).cells())


def in_batches(cells, slots=1):
    planned = batches(cells, slots, 2**40)
    return {c.key: r for b in planned for c, r in zip(b.cells, compute(b.cells), strict=True)}


@pytest.mark.parametrize("name", SWEEPS)
@pytest.mark.parametrize("validation", [False, True])
def test_a_cell_has_the_same_bits_whatever_its_neighbours(project, name, validation):
    noise = np.random.default_rng(0).normal(0, 0.1, 700)
    np.savetxt("wave.txt", np.sin(np.arange(700) / 3) + noise)
    cells = [Cell(each.experiment, each.seed, validation) for each in cells_of(SWEEPS[name])]
    alone = {cell.key: compute([cell])[0] for cell in cells}
    assert len(batches(cells, 1, 2**40)) < len(cells)
    failures = sum(result.status != "ok" for result in alone.values())
    assert failures == (name == "a lane that fails")
    assert in_batches(cells) == alone
    assert in_batches(cells[::-1], slots=2) == alone


def test_states_that_do_not_fit_are_left_to_each_cell(monkeypatch):
    cells = cells_of(SWEEPS["horizons"])
    whole = in_batches(cells)
    for runs in (0, 1, 2):
        monkeypatch.setattr(shared_runs, "KEPT_BYTES", runs * 8 * 530 * 37)
        assert in_batches(cells) == whole


def count_calls(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(1) or original(*given))
    return calls


def test_horizons_and_radii_share_one_pass_and_each_radius_its_factorisations(monkeypatch):
    passes = count_calls(monkeypatch, UnitDynamics, "rest")
    factorisations = count_calls(monkeypatch, moments, "factor")
    in_batches(cells_of(SWEEPS["horizons"] + "\nreadout: {kind: ridge, strength: 1e-3}"))
    assert (len(passes), len(factorisations)) == (1, 3)


def test_batches_are_split_to_fill_the_workers_and_to_fit_the_memory():
    cells = cells_of(SWEEPS["all settings"])
    assert [len(batch.cells) for batch in batches(cells, 1, 2**40)] == [8, 8]
    assert [len(batch.cells) for batch in batches(cells, 4, 2**40)] == [4, 4, 4, 4]
    assert len(batches(cells, 1, cells[0].experiment.memory_bytes())) == 16


def test_a_batch_that_is_stopped_has_handed_over_its_finished_cells():
    finished = []

    def stop_in_the_third(done):
        if done >= 2:
            raise StoppedError

    with pytest.raises(StoppedError):
        compute(cells_of(f"sweep: {{{RADII}}}"), stop_in_the_third, finished)
    assert [result.status for result in finished] == ["ok", "ok"]


def test_many_cells_go_to_processes_and_give_the_same_results(monkeypatch):
    campaign = BASE | yaml.safe_load(SWEEPS["horizons"])
    in_threads = esn_campaign.run(campaign, jobs=1).cells
    monkeypatch.setattr(workers, "_MANY_CELLS", 9)
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    jobs = count_calls(monkeypatch, process.Process, "do")
    assert esn_campaign.run(campaign).cells.equals(in_threads)
    assert len(jobs) == 2
