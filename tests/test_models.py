"""Model files, `predict` and `load_model`."""

import json
import os
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from conftest import COMMAND, ROOT
from test_export import LORENZ, RIVER, exported, read, river

import esn_campaign
from esn_campaign import InputError, load_model
from esn_campaign.analysis.migrations import ADDED
from esn_campaign.saving import archive

SAMPLE = ROOT / "tests" / "data" / "model_format_1"
LEVEL = RIVER.replace(", Rain, Sky", "")
PLUGINS = {
    "ring.py": "import numpy as np\ndef ring(units, rng):\n"
    "    return np.roll(np.diag(rng.uniform(0.5, 1, units)), 1, 0)",
    "gain.py": "GAIN = 0.7",
    "soft.py": "from gain import GAIN\ndef soft(s):\n    return GAIN * s / (1 + abs(s))",
    "device.py": "import numpy as np\nclass Device:\n    def __init__(self, channels, rng):\n"
    "        self.w, self.x = rng.normal(size=(8, channels)), 0\n    def step(self, u):\n"
    "        self.x = np.tanh(self.w @ u + 0.5 * self.x)\n        return self.x",
    "tree.py": "from sklearn.tree import ExtraTreeRegressor\ndef tree(seed):\n"
    "    return ExtraTreeRegressor(random_state=seed)",
}


def with_model(project, text=RIVER, data=None):
    return exported(project, text, "--only", "seed=1", "--model", "m.esn", data=data)


def predict(project, data, *options, status=0):
    if isinstance(data, pd.DataFrame):
        data.to_csv("new.csv", index=False)
    else:
        project.write(data, "new.csv")
    result = project.cli("predict", "m.esn", "new.csv", *options, status=status)
    return result.stderr if status else read(result.stdout)


@pytest.mark.parametrize(
    ("reservoir", "readout", "has_code"),
    [
        ("{dim: 5, history_depth: 2, activation: lorentz}", "{channels: 4, epochs: 2}", False),
        ("{dim: 5, history_depth: 2}", "{design: library, slices: 2, epochs: 2}", False),
        ("{kind: random, units: 30, noise_after: 0.01, training_noise: 0.1}", "ridge", False),
        ("{kind: cycle, units: 30, precision: double}", "{with_inputs: true}", False),
        ("{kind: delay_line, units: 10}", "ridge", False),
        ("nvar", "ridge", False),
        ("none", "ridge", False),
        ("{kind: stack, layers: [{kind: random, units: 20}, {dim: 5}, none]}", "ridge", False),
        ("{kind: matrix, path: W.npy, spectral_radius: keep}", "ridge", False),
        ("{kind: matrix, file: ring.py, units: 12}", "ridge", False),
        ("{kind: cycle, units: 9, activation: {kind: python, file: soft.py}}", "ridge", True),
        ("{kind: python, file: device.py}", "{kind: python, file: tree.py}", True),
    ],
)
def test_a_saved_model_predicts_exactly_what_its_cell_scored(project, reservoir, readout, has_code):
    np.save("W.npy", np.random.default_rng(0).normal(0, 0.1, (15, 15)))
    sources = [project.write(text, name) for name, text in PLUGINS.items()]
    scored = with_model(
        project, RIVER.replace("{kind: random, units: 30}", f"{reservoir}\nreadout: {readout}")
    )
    errors = scored.predicted_Level - scored.Level
    cell = esn_campaign.run("c", overrides={"seeds": [1]}).cells
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(cell.rmse[0], rel=1e-8)
    for path in (*sources, project.folder / "W.npy"):
        path.unlink()
    made = predict(project, river(), *(["--trust"] if has_code else []))
    assert made.Day.tolist() == river().Day.tolist()
    assert made.predicted_Level[scored.row - 2].tolist() == scored.predicted_Level.tolist()


def test_a_saved_model_runs_free_exactly_as_its_cell_did(project):
    scored = with_model(project, LORENZ).query("start == 2")
    experiment = esn_campaign.run("c")._campaign.variants[0].experiment
    replicate = experiment.replicate(1)
    data = experiment.task.prepare({}, replicate.data_seed, replicate.split)
    history = data.inputs[: scored.row.iloc[0] - 1][-data.warmup - 1 :]
    assert (load_model("m.esn").forecast(history, 60) == scored.iloc[:, -3:].values).all()


@pytest.mark.parametrize("name", ["hypercube", "stack"])
@pytest.mark.parametrize("lanes", ["8", "16"])
def test_a_file_of_format_1_gives_its_predictions_at_any_vector_width(name, lanes):
    command = [*COMMAND, "predict", SAMPLE / f"{name}.esn", SAMPLE / "data.csv"]
    environment = os.environ | {"ESN_CAMPAIGN_LANES": lanes}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert read(done.stdout).predicted_Level.tolist() == read(SAMPLE / "data.csv")[name].tolist()


def rewritten(project, change):
    saved = archive.Archive.read(project.folder / "m.esn")
    change(saved.description)
    (project.folder / "m.esn").write_bytes(saved.to_bytes())


def test_a_file_from_before_a_setting_existed_keeps_its_predictions(project, monkeypatch):
    stack = "{kind: stack, layers: [{kind: cycle, units: 9, precision: double}]}"
    with_model(project, RIVER.replace("{kind: random, units: 30}", stack))
    expected = predict(project, river())
    rewritten(project, lambda content: content["reservoir"]["layers"][0].pop("precision"))
    entry = ADDED[0]._replace(name="precision", value="double")
    monkeypatch.setattr("esn_campaign.saving.description.ADDED", [entry])
    assert predict(project, river()).equals(expected)


def test_no_code_runs_without_consent(project):
    marker = project.folder / "ran"
    project.write(f"open({str(marker)!r}, 'w').close()\n{PLUGINS['device.py']}", "device.py")
    with_model(project, RIVER.replace("random, units: 30", "python, file: device.py"))
    marker.unlink()
    assert "(device.py)" in predict(project, river(), status=2)
    with pytest.raises(InputError, match="trust=True"):
        load_model("m.esn")
    assert not marker.exists()
    load_model("m.esn", trust=True)
    assert marker.exists()


def test_a_damaged_model_is_refused(project, monkeypatch):
    with_model(project)
    path = project.folder / "m.esn"
    whole = path.read_bytes()
    middle = len(whole) // 2
    for content in (
        b"",
        b"a,b\n1,2",
        whole[:middle],
        whole[:middle] + bytes(99) + whole[middle + 99 :],
    ):
        path.write_bytes(content)
        assert "damaged" in predict(project, river(), status=2)
    for change, message in (({"horizon": 5}, "changed after"), ({"format": 2}, "Upgrade")):
        path.write_bytes(whole)
        with zipfile.ZipFile(path) as old:
            members = {name: old.read(name) for name in old.namelist()}
        members["model.json"] = json.dumps(json.loads(members["model.json"]) | change)
        with zipfile.ZipFile(path, "w") as new:
            for name, content in members.items():
                new.writestr(name, content)
        assert message in predict(project, river(), status=2)
    for change, message in (({"leak_rate": 0.5}, "does not predict"), ({"new": 1}, "Upgrade")):
        path.write_bytes(whole)
        rewritten(project, lambda content, change=change: content["reservoir"].update(change))
        assert message in predict(project, river(), status=2)
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    assert "limit" in predict(project, river(), status=2)


def test_columns_are_found_by_name_and_categories_keep_their_meaning(project):
    with_model(project)
    data = river().sort_values("Sky", ascending=False).assign(Day=river().Day.values)
    expected = load_model("m.esn").predict(data[["Level", "Rain", "Sky"]]).predicted_Level.tolist()
    other = data.iloc[:, ::-1].rename(columns=str.upper).assign(SKY=data.Sky.str.title())
    assert predict(project, other).predicted_Level.tolist() == expected
    text = data.to_csv(sep=";", decimal=",", index=False)
    assert predict(project, text).predicted_Level.tolist() == expected
    stormy = river().assign(Sky=["storm", *river().Sky[1:]])
    clear = river().assign(Sky=["clear", *river().Sky[1:]])
    last = [predict(project, each).predicted_Level.iloc[-1] for each in (stormy, clear)]
    assert last[0] == pytest.approx(last[1], abs=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.rename(columns={"Rain": "Snow"}), "no column 'Rain'"),
        (lambda data: data.replace("grey", "fog"), "never seen 'fog'"),
        (
            lambda data: data.assign(Rain=data.Rain.mask(data.index == 9)),
            "line 11: The column 'Rain' has a gap",
        ),
        (lambda data: data[::-1], "runs backwards"),
        (lambda data: "1 2\n3 4\n5 7\n", "the model needs 3: Level, Rain, Sky"),
    ],
)
def test_other_data_is_refused(project, change, message):
    with_model(project)
    assert message in predict(project, change(river()), status=2)


def test_the_target_is_not_needed_and_every_row_gets_a_line(project):
    with_model(project, RIVER.replace("target: Level", "label: Trend"))
    data = river().drop(columns="Trend")
    data.loc[[0, 299], "Rain"] = np.nan
    made = predict(project, data).predicted_Trend
    assert made.isna().tolist() == [True, *[False] * 298, True]
    assert (made.str.lstrip("'") == river().Trend).mean() > 0.8
    assert len(predict(project, river(3))) == 3
    assert "gives classes" in predict(project, river(), "--steps", 5, status=2)


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (river().Day, ["27/10/2020", "28/10/2020"]),
        (
            pd.date_range(end="2020-11-01", periods=300, freq="MS").strftime("%Y-%m"),
            ["2020-12", "2021-01"],
        ),
        (pd.date_range(end="2021-01-31", periods=300, freq="ME"), ["2021-02-28", "2021-03-31"]),
        (pd.date_range(end="2021-01-08", periods=300, freq="B"), ["2021-01-11", "2021-01-12"]),
        (
            pd.date_range(end="2021-01-08 23:00+02:00", periods=300, freq="h"),
            ["2021-01-09 00:00:00+02:00", "2021-01-09 01:00:00+02:00"],
        ),
        (np.arange(300) / 10, [30.0, 30.1]),
    ],
)
def test_times_carry_on_in_a_free_run(project, times, following):
    with_model(project, LEVEL)
    made = predict(project, pd.DataFrame({"Time": times, "level": river().Level}), "--steps", 2)
    assert made.Time.tolist() == following
    assert made.predicted_Level[0] == predict(project, river()).predicted_Level.iloc[-1]


def test_a_diverged_run_says_so(project):
    growth = pd.DataFrame({"Level": 1.01 ** np.arange(300)})
    levels = LEVEL.replace("warmup", "changes: false, warmup")
    with_model(project, levels.replace("{kind: random, units: 30}", "none"), growth)
    result = project.cli("predict", "m.esn", "river.csv", "--steps", 200)
    made = read(result.stdout)
    first = made.diverged.argmax()
    assert f"diverged at step {first + 1} of 200" in result.stderr
    np.testing.assert_allclose(made.predicted_Level[:first], 1.01 ** (300 + np.arange(first)), 1e-3)
    with pytest.warns(RuntimeWarning, match="diverged"):
        forecast = load_model("m.esn").forecast(growth.Level.to_numpy(), 200)
    assert first > 10
    assert np.isnan(forecast).tolist() == (made.diverged == 1).tolist()


def test_a_model_takes_frames_and_arrays_and_is_saved_again_unchanged(project):
    with_model(project, LEVEL)
    model, frame = load_model("m.esn"), river()[["Level"]]
    frame.index = pd.date_range("2020-01-01", periods=300)
    made = model.predict(frame)
    assert made.index.equals(frame.index)
    assert (made.predicted_Level == model.predict(frame.Level.to_numpy())).all()
    assert (made.values == model.predict("river.csv").values).all()
    assert model.forecast(frame, 3).index.equals(pd.date_range("2020-10-27", periods=3))
    model.save("again.esn")
    assert (project.folder / "again.esn").read_bytes() == (project.folder / "m.esn").read_bytes()


def test_columns_without_names_are_taken_by_place_unless_that_is_ambiguous():
    frame = river()[["Rain", "Level"]].assign(Twice=2 * river().Rain)
    frame.index = pd.date_range("2020-01-01", periods=300)

    def trained(data):
        task = {"kind": "series", "data": data, "target": "Level", "inputs": ["Level", "Rain"]}
        return esn_campaign.run({"task": task, "reservoir": "nvar", "seeds": [1]}).model()

    model = trained(frame)
    for array in (frame.to_numpy(), frame[model.inputs].to_numpy()):
        assert (model.predict(array) == model.predict(frame).predicted_Level).all()
    with pytest.raises(InputError, match="Name the columns"):
        trained(frame[["Rain", "Level"]]).predict(frame[["Rain", "Level"]].to_numpy())


@pytest.mark.parametrize("folder", ["{home}/code", "~/code", "./code", "other/../code"])
def test_a_plugin_is_saved_from_wherever_it_lies(project, monkeypatch, folder):
    monkeypatch.setenv("HOME", str(project.folder))
    (project.folder / "other").mkdir()
    project.write(PLUGINS["gain.py"], "code/gain.py")
    project.write("from gain import GAIN\n" + PLUGINS["device.py"], "code/device.py")
    file = f"{folder.format(home=project.folder)}/device.py"
    scored = with_model(project, RIVER.replace("random, units: 30", f"python, file: '{file}'"))
    shutil.rmtree("code")
    made = predict(project, river(), "--trust").predicted_Level
    assert made[scored.row - 2].tolist() == scored.predicted_Level.tolist()
