"""Trends, baselines and folds, on series whose answers are known."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from esn_campaign.errors import SettingsError
from esn_campaign.experiment import Experiment
from esn_campaign.files import File
from esn_campaign.model.free_runs import FreeRuns
from esn_campaign.readouts import READOUTS
from esn_campaign.reservoirs import RESERVOIRS
from esn_campaign.tasks import TASKS

STEPS = np.arange(1500)
NOISE = np.random.default_rng(0).normal(size=(5, len(STEPS)))
DRIFTING = {
    "linear": 0.1 * STEPS + NOISE[0],
    "exponential": 100 * np.exp(STEPS / 400) * (1 + 0.01 * NOISE[1]),
    "walk": NOISE[2].cumsum(),
    "compound walk": np.exp((0.002 + 0.02 * NOISE[3]).cumsum()),
}
STEADY = np.sin(STEPS / 3) + 0.1 * NOISE[4]


def experiment(data, **settings):
    if isinstance(data, pd.DataFrame):
        file = File("x.csv", data.to_csv(index=False).encode())
    else:
        np.save(content := io.BytesIO(), data)
        file = File("x.npy", content.getvalue())
    task = TASKS.parse({"kind": "series", "path": file.name, **settings})
    task.sources(lambda _: file)
    parts = RESERVOIRS.parse({"kind": "random", "units": 50}), READOUTS.parse("ridge")
    return Experiment(task, *parts, {file.name: file})


def parts(data, **settings):
    made = experiment(data, **settings)
    return list(made.task.parts(made.replicate(1)))


@pytest.mark.parametrize("horizon", [1, 5, 20])
@pytest.mark.parametrize("name", DRIFTING)
def test_a_drifting_series_is_forecast_about_as_well_as_by_persistence(name, horizon):
    made = experiment(DRIFTING[name], horizon=horizon)
    values = made.run(1).values
    assert values["nrmse"] < 1.1 * values["persistence_nrmse"]
    kind = "relative changes" if name in ("exponential", "compound walk") else "changes"
    assert f"the {kind} of" in made.task.describe()
    assert any("drift" in remark for remark in made.task.remarks(made.files))


def test_short_walks_are_found_and_their_accidents_are_not_forecast():
    walks = np.random.default_rng(2).normal(size=(12, 400)).cumsum(axis=1)
    results = [experiment(walk, horizon=10).run(1).values for walk in walks]
    assert np.mean([each["nrmse"] / each["persistence_nrmse"] for each in results]) < 1.1
    assert np.median([each["trust"] for each in results]) == 0
    skilful = experiment(STEADY + 0.05 * STEPS, horizon=10).run(1).values
    assert skilful["trust"] == pytest.approx(1)


def test_only_the_training_rows_decide_on_changes_and_a_setting_overrides_them():
    late_trend = STEADY + np.maximum(0, STEPS - 1250)
    assert experiment(late_trend).task.changes is False
    assert experiment(STEADY, changes=True).task.changes is True
    values = experiment(DRIFTING["exponential"], changes=False).run(1).values
    assert values["nrmse"] > 2 * values["persistence_nrmse"]


def test_all_arms_decide_alike_unless_they_say_otherwise():
    series = STEADY + np.maximum(0, STEPS - 600) / 50
    given = [{"train_fraction": 0.3}, {}, {"changes": False}]
    arms = [experiment(series, **each) for each in given]
    assert [arm.task.changes for arm in arms] == [False, True, False]
    others = [(arm.task, arm.files) for arm in arms]
    assert [arm.task.aligned_with(others).changes for arm in arms] == [True, True, False]


def test_a_model_of_changes_takes_and_gives_levels():
    table = np.column_stack([np.exp(STEPS / 400) * (1 + 0.05 * np.sin(STEPS / 3)), STEADY])
    ((data, trained, tested),) = parts(table, target=[1, 2])
    assert trained.model.changes.sources.tolist() == [0, -1]
    again = trained.model.predict(data.inputs)[data.steps_of(tested.rows)]
    assert again == pytest.approx(tested.predictions, rel=1e-12)
    forecast = FreeRuns(trained.model, table[:1300, None]).forecast(5)[0][:, 0]
    history = table[:1300]
    for _ in range(5):
        history = np.vstack([history, trained.model.predict(history)[-1]])
    assert forecast == pytest.approx(history[1300:], rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(("series", "holds"), [(STEADY, True), (DRIFTING["linear"], False)])
def test_an_old_record_holds_or_is_told_how_to_keep_its_levels(project, series, holds):
    np.save(project.folder / "x.npy", series)
    campaign = (
        "task: {kind: series, path: x.npy%s}\nreservoir: {kind: random, units: 20}\nseeds: [1]"
    )
    project.write(campaign % ", changes: false")
    project.cli("run", "c")
    record = json.loads((project.results / "record.json").read_text())
    del record["variants"][0]["settings"]["task"]["changes"]
    record["variants"][0]["stated"].remove("task.changes")
    (project.results / "record.json").write_text(json.dumps(record))
    project.write(campaign % "")
    output = " ".join(project.cli("check", "c", status=0 if holds else 1).output.split())
    assert ("add `changes: false` under `task`" in output) != holds


@pytest.mark.parametrize("horizon", [1, 4])
def test_the_baselines_of_an_autoregressive_process_have_their_known_errors(horizon):
    from scipy.signal import lfilter

    series = lfilter([1], [1, -0.8], np.random.default_rng(1).normal(size=40_000))
    values = experiment(series, horizon=horizon).run(1).values
    assert values["autoregression_nrmse"] == pytest.approx((1 - 0.64**horizon) ** 0.5, rel=0.03)
    test = experiment(series, horizon=horizon).replicate(1).split.test
    steps = series[horizon:] - series[:-horizon]
    assert values["persistence_rmse"] == pytest.approx(np.sqrt(np.mean(steps[-test:] ** 2)))
    assert "seasonal_nrmse" not in values


@pytest.mark.parametrize(
    ("frequency", "season"), [("D", 365.2425), ("D", 7), ("h", 24), ("MS", 12), (None, 10)]
)
def test_the_seasonal_baseline_leaves_only_the_noise(frequency, season):
    frame = pd.DataFrame({"y": 3 * np.sin(2 * np.pi * STEPS / season) + NOISE[0]})
    if frequency:
        frame.insert(0, "date", pd.date_range("1900-01-01", periods=1500, freq=frequency))
    made = experiment(frame, horizon=3, season=None if frequency else season)
    outcome, test = made.run(1), made.replicate(1).split.test
    assert outcome.values["seasonal_rmse"] == pytest.approx(NOISE[0, -test:].std(), rel=0.02)
    first = outcome.traces["prediction"]["times"][0]
    if frequency:
        assert pd.Timestamp(first) == frame["date"].iloc[-test]
    else:
        assert first == len(frame) - test + 1


def test_a_generated_system_has_baselines():
    task = TASKS.parse({"kind": "mackey_glass", "samples": 600})
    values = Experiment(task, RESERVOIRS.parse("none"), READOUTS.parse("ridge"), {}).run(1).values
    assert values["autoregression_rmse"] < 0.5 * values["persistence_rmse"]


def test_classes_get_the_majority_a_balanced_accuracy_and_a_natural_order():
    labels = np.where(STEPS % 5 == 0, "run 10", "run 2")
    outcome = experiment(pd.DataFrame({"x": NOISE[0], "y": labels}), label="y").run(1)
    assert outcome.values["majority_accuracy"] == pytest.approx(0.8)
    assert outcome.values["majority_balanced_accuracy"] == 0.5
    assert outcome.values["balanced_accuracy"] == pytest.approx(0.5, abs=0.05)
    assert outcome.traces["confusion"]["classes"] == ["run 2", "run 10"]
    assert np.sum(outcome.traces["confusion"]["counts"], axis=1).tolist() == [224, 56]


def test_folds_cover_the_test_rows_and_each_knows_only_its_past():
    folds, ((_, _, whole),) = parts(STEADY, folds=3, horizon=2), parts(STEADY, horizon=2)
    rows = np.concatenate([tested.rows for _, _, tested in folds])
    assert rows.tolist() == whole.rows.tolist()
    data, _, second = folds[1]
    spoiled = STEADY.copy()
    spoiled[data.steps_of(second.rows[0]) + 1 :] *= 5
    changed = parts(spoiled, folds=3, horizon=2)
    assert changed[1][2].predictions[0] == second.predictions[0]
    assert changed[2][0].input_scaling.spread > folds[2][0].input_scaling.spread

    outcome = experiment(STEADY, folds=3, horizon=2).run(1)
    errors = np.concatenate([tested.predictions for _, _, tested in folds]) - data.targets[rows]
    assert outcome.values["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert len(outcome.blocks["nrmse"]) == 10


def test_a_step_is_the_last_of_its_samples():
    made = experiment(STEADY[:1499], samples_per_input=4)
    assert made.task.columns(made.files).inputs[:, 0].tolist() == STEADY[3:1499:4].tolist()
    assert made.task.origin(made.files).rows == range(0, 1496, 4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": 500}, "at most 139 folds"),
        ({"season": 2000}, "do not cover one season"),
        ({"pooling": "last"}, "one class or value for each"),
        ({"changes": True, "inputs": 2}, "among its `inputs`"),
    ],
)
def test_settings_that_the_file_cannot_serve_are_refused(settings, message):
    with pytest.raises(SettingsError, match=message):
        experiment(NOISE.T, target=1, **settings)
