"""Changes, folds, sequences and held inputs are exported and predicted as they were scored."""

import numpy as np
import pandas as pd
import pytest
from test_export import exported, nrmse, read, river
from test_models import LEVEL, predict, with_model

import esn_campaign

MODEL = "reservoir: {kind: random, units: 30}\nseeds: [1]\n"


def tones(count=20):
    """Sequences of uneven length, whose rows take turns in the table."""
    generator, parts = np.random.default_rng(0), []
    for number in range(count):
        t, rate = np.arange(30 + number % 7), (0.3, 0.9)[number % 2]
        x = np.sin(rate * t) + generator.normal(0, 0.1, len(t))
        tone = ("low", "high")[number % 2]
        parts.append(pd.DataFrame({"id": f"s{number}", "t": t, "x": x, "tone": tone, "rate": rate}))
    return pd.concat(parts).sort_values("t", kind="stable").reset_index(drop=True)


def score(name):
    return esn_campaign.run("c").cells[name][0]


def test_a_model_of_changes_takes_and_gives_levels(project):
    data = river().assign(Level=river().Level + 3 * np.arange(300))
    scored = with_model(project, LEVEL.replace("warmup", "changes: true, warmup"), data)
    assert scored.Level.tolist() == data.Level[scored.row - 1].tolist()
    assert nrmse(scored, "Level") == pytest.approx(score("nrmse"), rel=1e-8)
    made = predict(project, data).predicted_Level
    assert made[scored.row - 2].tolist() == scored.predicted_Level.tolist()
    assert predict(project, data, "--steps", 3).predicted_Level[0] == made.iloc[-1]
    project.cli("export", "c", "--only", "seed=1", "--states", "s.npy")
    model, states = esn_campaign.load_model("m.esn")._saved.model, np.load("s.npy")
    outputs = model.output_scaling.undo(model.readout.predict(states))
    assert (model.in_levels(outputs, data[["Level"]].values[:-1])[:, 0] == made[:-1]).all()


def test_all_folds_are_exported_and_the_last_is_saved(project):
    scored = with_model(project, LEVEL.replace("warmup", "folds: 3, warmup"))
    assert {*scored.fold} == {1, 2, 3}
    assert nrmse(scored, "Level") == pytest.approx(score("nrmse"), rel=1e-8)
    same = (
        predict(project, river()).predicted_Level[scored.row - 2].values == scored.predicted_Level
    )
    assert same.tolist() == (scored.fold == 3).tolist()


def test_held_inputs_are_read_once_a_step(project):
    scored = with_model(project, LEVEL.replace("warmup", "samples_per_input: 3, warmup"))
    assert scored.Level.tolist() == river().Level[scored.row - 1].tolist()
    made = predict(project, river()).predicted_Level
    assert made.notna().tolist() == [False, False, True] * 100
    assert made[scored.row - 4].tolist() == scored.predicted_Level.tolist()
    assert predict(project, river(), "--steps", 2).Day.tolist() == ["29/10/2020", "01/11/2020"]


@pytest.mark.parametrize(("setting", "name"), [("label", "tone"), ("target", "rate")])
def test_each_sequence_gets_one_answer(project, setting, name):
    task = f"task: {{kind: series, path: river.csv, sequence: id, inputs: x, {setting}: {name}}}\n"
    data, column = tones(), f"predicted_{name}"
    scored = with_model(project, task + MODEL, data).set_index("sequence")
    assert scored[name].tolist() == data.groupby("id")[name].first()[scored.index].tolist()
    made = predict(project, data[["x", "id"]].rename(columns=str.upper)).set_index("sequence")
    assert len(made) == 20
    assert made[column][scored.index].tolist() == scored[column].tolist()
    model = esn_campaign.load_model("m.esn")
    assert model.predict(data)[column].to_dict() == made[column].to_dict()
    first, eighth = (data.x[data.id == each].to_numpy() for each in ("s0", "s7"))
    assert model.predict(first).tolist() == [made[column]["s0"]]
    both = model.predict(np.stack([first, eighth])[:, :, None])
    assert both.tolist() == made[column][["s0", "s7"]].tolist()


def test_several_series_each_start_from_rest(project):
    task = "task: {kind: series, path: river.csv, sequence: id, target: x}\n"
    data = tones()
    scored = with_model(project, task + MODEL, data)
    assert (scored[["sequence", "x"]].values == data.loc[scored.row - 1, ["id", "x"]].values).all()
    assert nrmse(scored, "x") == pytest.approx(score("nrmse"), rel=1e-8)
    ahead = predict(project, data).groupby("sequence").predicted_x.shift()
    assert ahead[scored.row - 1].tolist() == scored.predicted_x.tolist()
    assert "several sequences" in predict(project, data, "--steps", 2, status=2)
    project.cli("export", "c", "--states", "s.csv")
    states = read(project.folder / "s.csv")
    assert {*states.sequence[states.part == "test"]} == {*scored.sequence}
    model = esn_campaign.load_model("m.esn")._saved.model
    own = model.scaled(data.loc[data.id == "s3", ["x"]].to_numpy())
    expected = esn_campaign.Reservoir("random", units=30).states(own)
    np.testing.assert_allclose(states[states.sequence == "s3"].loc[:, "x1":], expected, atol=1e-7)


def test_a_ts_file_is_classified(project):
    header = "@problemName tones\n@univariate true\n@classLabel true low high\n@data\n"
    groups = [rows for _, rows in tones().groupby("id")]
    lines = [",".join(map(str, rows.x)) + f":{rows.tone.iloc[0]}\n" for rows in groups]
    project.write(header + "".join(lines[:12]), "a.ts")
    project.write(header + "".join(lines[12:]), "b.ts")
    scored = with_model(project, "task: {kind: series, path: a.ts, test: b.ts}\n" + MODEL)
    assert (scored.label == scored.predicted_label).mean() == pytest.approx(score("accuracy"))
    made = read(project.cli("predict", "m.esn", "b.ts").stdout).set_index("sequence")
    assert made.predicted_label[scored.sequence].tolist() == scored.predicted_label.tolist()


def test_a_test_table_from_python_is_scored_at_its_own_rows(project):
    first, second = river()[:200], river()[200:]
    second.to_csv("later.csv", index=False)
    text = "task: {kind: series, path: river.csv, test: later.csv, target: Level}\n" + MODEL
    scored = exported(project, text, data=first)
    assert scored.Level.tolist() == second.Level.iloc[scored.row - 1].tolist()
    task = {"kind": "series", "data": first, "test": second, "target": "Level"}
    campaign = {"task": task, "reservoir": {"kind": "random", "units": 30}, "seeds": [1]}
    table = esn_campaign.run(campaign).predictions()
    assert table.predicted_Level.tolist() == scored.predicted_Level.tolist()


def test_a_list_of_arrays_is_as_many_sequences():
    data = tones()
    arrays = [rows[["x", "rate"]].to_numpy() for _, rows in data.groupby("id", sort=False)]
    tasks = [
        {"kind": "series", "data": arrays, "target": 2, "fill": "previous"},
        {"kind": "series", "data": data, "sequence": "id", "inputs": "x", "target": "rate"},
    ]
    base = {"reservoir": {"kind": "random", "units": 30}, "seeds": [1]}
    listed, table = (esn_campaign.run(base | {"task": task}).model() for task in tasks)
    expected = table.predict(data).predicted_rate.tolist()
    assert listed.predict([each[:, :1] for each in arrays]).tolist() == expected
