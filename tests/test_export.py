"""`export`: the predictions and states of recomputed cells."""

import io

import numpy as np
import pandas as pd
import pytest

import esn_campaign

RIVER = """\
task: {kind: series, path: river.csv, target: Level, inputs: [Level, Rain, Sky], warmup: 20}
reservoir: {kind: random, units: 30}
seeds: [1, 2]
"""
LORENZ = """\
task: {kind: lorenz, samples: 1500, free_run: {steps: 60, starts: 4}}
reservoir: {kind: random, units: 60}
seeds: [1]
"""


def river(rows=300):
    steps, generator = np.arange(rows), np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Day": pd.date_range("2020-01-01", periods=rows).strftime("%d/%m/%Y"),
            "Rain": generator.uniform(0, 9, rows).round(2),
            "Sky": generator.choice(["clear", "grey", "storm"], rows),
            "Level": (500 + 40 * np.sin(steps / 5) + generator.normal(0, 1, rows)).round(2),
            "Trend": np.where(np.cos(steps / 5) > 0, "rising", "=falling"),
        }
    )


def read(source):
    text = io.StringIO(source) if isinstance(source, str) else source
    return pd.read_csv(text)


def exported(project, text, *options, data=None):
    (river() if data is None else data).to_csv("river.csv", index=False)
    project.write(text)
    project.cli("export", "c", "--predictions", "p.csv", *options)
    return read(project.folder / "p.csv")


def nrmse(rows, name):
    return np.sqrt(np.mean((rows[f"predicted_{name}"] - rows[name]) ** 2) / np.var(rows[name]))


def test_predictions_are_those_that_were_scored_at_the_rows_and_dates_of_the_data(project):
    data = river()
    data.loc[:4, "Rain"] = np.nan
    text = RIVER.replace("warmup", "horizon: 3, warmup") + "sweep: {reservoir.units: [20, 30]}"
    table = exported(project, text.replace(", units: 30", ""), data=data)
    assert [*table] == ["arm", "seed", "reservoir.units", "row", "Day", "Level", "predicted_Level"]
    assert table.row.max() == len(data)
    assert (
        table[["Day", "Level"]].values == data.loc[table.row - 1, ["Day", "Level"]].values
    ).all()
    scores = esn_campaign.run("c").cells.set_index(["reservoir.units", "seed"]).nrmse
    for cell, rows in table.groupby(["reservoir.units", "seed"]):
        assert nrmse(rows, "Level") == pytest.approx(scores[cell], rel=1e-8)


def test_classes_come_by_name_and_stay_text_in_a_spreadsheet(project):
    table = exported(project, RIVER.replace("target: Level", "label: Trend"), "--only", "seed=2")
    assert {*table.Trend} == {*table.predicted_Trend} == {"rising", "'=falling"}
    accuracy = esn_campaign.run("c").cells.accuracy[1]
    assert (table.Trend == table.predicted_Trend).mean() == pytest.approx(accuracy)


def test_free_runs_give_the_valid_steps_that_were_scored(project):
    table = exported(project, LORENZ, "--states", "s.npy")
    assert table.groupby("start").lead.apply(list).tolist() == [list(range(1, 61))] * 4
    assert (table.groupby("start").row.diff().dropna() == 1).all()
    task = esn_campaign.run("c")._campaign.variants[0].experiment
    replicate = task.replicate(1)
    series = task.task.prepare({}, replicate.data_seed, replicate.split)
    assert (table[[*"xyz"]].values == series.inputs[table.row - 1]).all()
    gaps = table[[f"predicted_{name}" for name in "xyz"]].values - table[[*"xyz"]].values
    errors = np.sqrt(np.mean((gaps / series.targets[: replicate.split.train].std(0)) ** 2, axis=1))
    valid = (np.cumsum(errors.reshape(4, 60) > 0.4, axis=1) == 0).sum(axis=1).mean()
    assert valid == esn_campaign.load("c").cells.valid_steps[0]


def test_a_tuned_cell_is_exported_at_its_recorded_point(project):
    tune = "tune: {budget: 4, ranges: {reservoir.input_scaling: {log: [0.01, 2]}}}"
    reservoir = "reservoir: {kind: cycle, units: 20, input_scaling: 9}"
    project.write(f"task: {{kind: narma, samples: 300}}\n{reservoir}\n{tune}")
    options = "export", "c", "--only", "seed=1", "--predictions", "p.csv"
    assert "Run the campaign first" in project.cli(*options, status=2).stderr
    cells = esn_campaign.run("c").cells
    assert cells["reservoir.input_scaling"][0] != 9
    for overrides in ((), ("--set", "seeds=[1]")):
        project.cli(*options, *overrides)
        assert nrmse(read(project.folder / "p.csv"), "y") == pytest.approx(cells.nrmse[0], rel=1e-6)


def test_states_are_the_reservoirs_for_the_scaled_inputs(project):
    exported(project, RIVER.replace(", Rain, Sky", ""), "--states", "s.csv")
    table = read(project.folder / "s.csv").query("seed == 2")
    assert table.part.value_counts().to_dict() == {
        "train": 223,
        "test": 55,
        "warm-up": 20,
        "gap": 1,
    }
    assert table.Day.tolist() == river().Day[:-1].tolist()
    level = river().Level.to_numpy()
    scaled = (level - level[20:243].mean()) / level[20:243].std()
    expected = esn_campaign.Reservoir("random", units=30, seed=2).states(scaled[:-1])
    np.testing.assert_allclose(table.loc[:, "x1":], expected, atol=1e-6)
    project.cli("export", "c", "--states", "s.npz")
    with np.load("s.npz") as saved:
        np.testing.assert_allclose(saved[saved.files[1]], expected, atol=1e-6)


def test_a_task_without_a_readout_gives_only_states(project):
    project.write(
        "task: {kind: memory_capacity, samples: 400, max_lag: 10}\n"
        "reservoir: {kind: delay_line, units: 3}\nseeds: [1]"
    )
    for option in ("--predictions", "--model"):
        assert (
            "no predictions and no model"
            in project.cli("export", "c", option, "f", status=2).stderr
        )
    project.cli("export", "c", "--states", "s.npy")
    states = np.load("s.npy")
    assert states.std() > 0.5
    assert (states[1:, 1:] == states[:-1, :-1]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Say what to write"),
        ("--predictions c.yaml", "campaign"),
        ("--predictions river.csv", "the campaign reads"),
        ("--states link.csv", "the campaign reads"),
        ("--predictions results/c/cells.csv", "recorded results"),
        ("--only seed=1 --model results/c/record.json", "recorded results"),
        ("--predictions results", "folder"),
        ("--predictions a.csv --states ./a.csv", "the same"),
        ("--predictions a.xlsx", "not written"),
        ("--predictions a.csv --model m.esn", "one cell, and 2 are selected"),
        ("--states s.npy", "one cell, and 2 are selected"),
        ("--predictions a.csv --only seed=7", "matches no cell"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(project, options, message):
    river().to_csv("river.csv", index=False)
    project.write(RIVER)
    (project.folder / "link.csv").symlink_to("river.csv")
    for name in ("record.json", "cells.csv"):
        project.write("kept", f"results/c/{name}")
    before = project.files(project.folder), project.files()
    assert message in project.cli("export", "c", *options.split(), status=2).stderr
    assert (project.files(project.folder), project.files()) == before


def test_failed_cells_are_named_and_left_out(project):
    project.write("""\
        task: {kind: sine, samples: 500}
        reservoir: {kind: cycle, units: 10, activation: linear}
        seeds: [1]
        sweep: {reservoir.spectral_radius: [0.5, 50]}
    """)
    options = "export", "c", "--predictions", "p.csv"
    assert "spectral_radius=50, seed=1: " in project.cli(*options, status=1).stderr
    assert {*read(project.folder / "p.csv")["reservoir.spectral_radius"]} == {0.5}
    before = project.files(project.folder)
    project.cli(*options, "--only", "spectral_radius=50", status=1)
    assert project.files(project.folder) == before


@pytest.mark.parametrize("name", ["p.csv", "p.csv.gz", "p.parquet"])
def test_names_stay_whole_in_every_format(project, name):
    names = {"rising": 'up, "a lot"', "=falling": "-1"}
    data = river().rename(columns={"Trend": "seed"}).replace(names)
    exported(project, RIVER.replace("target: Level", "label: seed"), data=data)
    project.cli("export", "c", "--predictions", name)
    table = pd.read_parquet(name) if name.endswith("parquet") else pd.read_csv(name)
    assert {*table.seed} == {1, 2}
    assert table.seed_.tolist() == data.seed[table.row - 1].tolist()


def test_a_recording_gives_predictions_at_its_rows_but_no_model(project):
    played = np.random.default_rng(0).uniform(0, 5, 400)
    held = np.repeat(played, 2)
    data = pd.DataFrame({"Time": np.arange(800) / 4, "V": held, "node": np.sin(np.roll(held, 1))})
    table = exported(
        project,
        """\
        task: {kind: parity, order: 1, input: {path: river.csv, column: V, samples_per_input: 2}}
        seeds: [1]
        arms: {chip: {reservoir: {kind: recorded, states: node}}, other: {reservoir: cycle}}
        """,
        "--states",
        "s.csv",
        data=data,
    )
    assert table.Time.tolist() == data.Time[table.row - 1].tolist()
    high = table.parity == "+1"
    assert held[table.row[high] - 1].min() > held[table.row[~high] - 1].max()
    for arm, message in (("chip", "only the device"), ("other", "rescales")):
        options = "--only", f"arm={arm}", "--model", "m.esn"
        assert message in project.cli("export", "c", *options, status=2).stderr
