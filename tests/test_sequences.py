"""Several sequences in a file: reading, splitting and driving them."""

import io
from importlib import metadata

import numpy as np
import pandas as pd
import pytest

from esn_campaign.errors import InputError
from esn_campaign.experiment import Experiment
from esn_campaign.files import File
from esn_campaign.model import sequences
from esn_campaign.model.sequences import Sequences, SequenceStream
from esn_campaign.model.stream import StateStream
from esn_campaign.readouts import READOUTS
from esn_campaign.reservoirs import RESERVOIRS
from esn_campaign.tasks import TASKS

RANDOM = np.random.default_rng(0)
LABELS = np.repeat([1, 2, 3], 20)  # sorted by class
WAVES = [
    np.round(np.sin(np.arange(length)[:, None] * label / 2 + RANDOM.uniform(0, 6, 2)), 4)
    for label, length in zip(LABELS, RANDOM.integers(20, 40, 60), strict=True)
]
LONG = pd.concat(
    pd.DataFrame(
        {"id": f"s{at}", "step": range(len(wave)), "a": wave[:, 0], "b": wave[:, 1]}
    ).assign(speaker=LABELS[at])
    for at, wave in enumerate(WAVES)
).reset_index(drop=True)
TS = "# Made up\n@problemName waves\n@classLabel true 1 2 3\n@data\n" + "".join(
    ":".join([*(",".join(map(str, channel)) for channel in wave.T), str(label)]) + "\n"
    for wave, label in zip(WAVES, LABELS, strict=True)
)


def csv(frame, name="x.csv"):
    return File(name, frame.to_csv(index=False).encode())


def padded():
    array = np.full((60, 40, 2), np.nan)
    for steps, wave in zip(array, WAVES, strict=True):
        steps[: len(wave)] = wave
    np.savez(content := io.BytesIO(), x=array, y=LABELS)
    return File("x.npz", content.getvalue())


def experiment(file, test=None, units=40, **settings):
    files = {each.name: each for each in (file, test) if each}
    task = TASKS.parse(
        {"kind": "series", "path": file.name, "test": test and test.name, **settings}
    )
    task.sources(files.__getitem__)
    reservoir = RESERVOIRS.parse({"kind": "random", "units": units})
    return Experiment(task, reservoir, READOUTS.parse("ridge"), files)


@pytest.mark.parametrize("chunk", [2**22, 150])
@pytest.mark.parametrize(("pooling", "horizon"), [(None, 2), ("mean", 0), ("last", 0)])
@pytest.mark.parametrize("kind", [{"kind": "random", "units": 20}, "nvar"])
def test_each_sequence_has_the_states_that_it_has_alone(monkeypatch, kind, pooling, horizon, chunk):
    monkeypatch.setattr(sequences, "CHUNK_VALUES", chunk)
    monkeypatch.setattr(sequences, "_BURST_VALUES", chunk)
    dynamics = RESERVOIRS.parse(kind).build(1, 2, {})
    waves = [wave[: 6 + at * 7 % 25] for at, wave in enumerate(WAVES[:20])]
    alone = [StateStream(dynamics, wave, 3).take(len(wave) - 3 - horizon) for wave in waves]
    pool = {None: lambda x: x, "mean": lambda x: x.mean(axis=0), "last": lambda x: x[-1]}[pooling]
    expected = np.vstack([*map(pool, alone)])
    layout = Sequences(np.array([*map(len, waves)]), 3, horizon, pooling)
    stream = SequenceStream(dynamics, np.vstack(waves), layout)
    found = np.vstack([stream.take(7), stream.take(len(expected) - 7)])
    assert found == pytest.approx(expected, abs=1e-5)


def test_all_forms_of_the_same_sequences_give_the_same_result():
    by_time = LONG.sort_values("step", kind="stable")
    labelled_once = LONG.assign(speaker=LONG["speaker"].where(LONG["step"] == 0))
    forms = [
        *(
            experiment(csv(f), sequence="id", label="speaker")
            for f in (LONG, by_time, labelled_once)
        ),
        experiment(File("x.ts", TS.encode())),
        experiment(File("x.ts", b"\xef\xbb\xbf" + TS.replace("\n", "\r\n\r\n").encode())),
        experiment(padded(), key="x", label="y"),
    ]
    first, *others = (form.run(1) for form in forms)
    assert first.values["accuracy"] > 0.9
    assert np.sum(first.traces["confusion"]["counts"], axis=1).tolist() == [4, 4, 4]
    assert len(first.blocks["balanced_accuracy"]) == 10
    assert all(other.values == first.values for other in others)


@pytest.mark.parametrize("settings", [{"label": "speaker"}, {"target": "a", "horizon": 2}])
def test_no_sequence_is_split_and_tuning_sees_no_test_sequence(settings):
    made = experiment(csv(LONG), sequence="id", **settings)
    seen = {}
    for validation in (False, True):
        replicate = made.replicate(1, validation)
        ((data, _, tested),), (split,) = made.task.parts(replicate), made.task.splits(replicate)
        names = [{*data.index(rows)["sequence"]} for rows in (np.arange(split.train), tested.rows)]
        assert not names[0] & names[1]
        seen[validation] = names[0] | names[1] if validation else names[0]
        assert not data.classes or {*data.targets[tested.rows, 0]} == {0, 1, 2}
    assert seen[True] == seen[False]


def test_a_forecast_stays_within_its_sequence():
    values = experiment(csv(LONG), sequence="id", target="a", warmup=0).run(1).values
    steps = np.concatenate([np.diff(wave[:, 0]) for wave in WAVES[48:]])
    assert values["persistence_rmse"] == pytest.approx(np.sqrt(np.mean(steps**2)))
    assert values["rmse"] < values["persistence_rmse"]


def test_a_constant_target_is_one_value_for_each_sequence():
    made = experiment(csv(LONG), sequence="id", target="speaker", pooling="last")
    ((data, trained, tested),) = made.task.parts(made.replicate(1))
    assert data.input_names == ["a", "b"]
    assert {*data.targets[tested.rows, 0]} == {1, 2, 3}
    wave = WAVES[int(data.index(tested.rows)["sequence"][0][1:])]
    assert trained.model.predict(wave) == pytest.approx(tested.predictions[:1], abs=1e-3)


def test_a_test_file_may_order_its_columns_and_classes_differently():
    odd = LONG["id"].str[1:].astype(int) % 2 == 1
    test = LONG[odd].sort_values(["speaker", "id"], ascending=False, kind="stable").iloc[:, ::-1]
    made = experiment(csv(LONG[~odd]), csv(test, "t.csv"), sequence="id", label="speaker")
    assert tuple(made.replicate(1).split) == (30, 0, 30)
    assert made.run(1).values["accuracy"] > 0.9


def test_one_series_can_be_tested_on_another_file_and_tuned_on_its_own():
    wave = pd.DataFrame({"y": np.sin(np.arange(700) / 3)})
    made = experiment(csv(wave[:500]), csv(wave[500:], "t.csv"))
    assert tuple(made.replicate(1).split) == (459, 0, 159)
    assert made.task.splits(made.replicate(1, validation=True)) == [(367, 1, 91)]
    assert max(made.run(1, validation).values["nrmse"] for validation in (False, True)) < 0.01


def changed(row, column, value):
    frame = LONG.astype({column: object})
    frame.loc[row, column] = value
    return csv(frame)


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [
        (changed(5, "a", None), {}, "line 7: The column 'a' has a gap"),
        (changed(5, "id", None), {}, "line 7: The column 'id' is empty"),
        (changed(5, "step", 2), {}, "line 7: Time repeats or runs backwards in the sequence 's0'"),
        (csv(LONG), {"warmup": 25}, "leaves none after a warm-up of 25"),
        (csv(LONG), {"folds": 2}, "one series in one file"),
        (csv(LONG), {"inputs": ["a", "id"]}, "cannot be an input"),
        (csv(LONG[LONG["id"] == "s0"]), {}, "one sequence"),
        (File("x.ts", TS.replace(":1\n", ":7\n", 1).encode()), {}, "line 5: It ends in '7'"),
        (File("x.ts", (TS + "1,x:2,3:1").encode()), {}, "line 65: 'x' is not a number"),
        (File("x.ts", (TS + "1,2:1").encode()), {}, "line 65: It has 1 channel"),
        (File("x.ts", b"1,2,3"), {}, "@data"),
    ],
)
def test_faults_are_refused_with_their_place(file, settings, message):
    columns = {"sequence": "id", "label": "speaker"} if file.name == "x.csv" else {}
    with pytest.raises(InputError, match=message):
        experiment(file, **columns, **settings)


def archived(name):
    """The training and the test file of a data set that the `aeon` wheel ships."""
    try:
        folder = metadata.distribution("aeon").locate_file(f"aeon/datasets/data/{name}")
    except metadata.PackageNotFoundError:
        pytest.skip("needs `pip install --no-deps aeon`")
    names = f"{name}_TRAIN.ts", f"{name}_TEST.ts"
    return [File(each, (folder / each).read_bytes()) for each in names]


def test_japanese_vowels_are_told_apart_with_the_defaults():
    made = experiment(*archived("JapaneseVowels"), units=256)
    assert tuple(made.replicate(1).split) == (270, 0, 370)
    assert min(made.run(seed).values["accuracy"] for seed in (1, 2, 3)) >= 0.97


def test_a_ts_file_of_values_is_a_regression():
    made = experiment(*archived("Covid3Month"))
    assert made.task.metrics() == ("nrmse", "rmse")
    assert tuple(made.replicate(1).split) == (140, 0, 61)
