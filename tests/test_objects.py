"""Arrays, tables, functions and classes in place of files."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from test_export import river
from test_models import PLUGINS

from esn_campaign import InputError, load_model, run

SMALL = {"task": {"kind": "narma", "samples": 300}, "seeds": [1]}
CYCLE = {"kind": "cycle", "units": 10}


def scores(campaign, **options):
    cells = run(campaign, **options).cells
    assert {*cells.status} == {"ok"}
    return cells.nrmse.tolist()


def defined(text):
    """As a notebook's cell would define it."""
    names = {"__name__": "__main__"}
    exec(text, names)
    return list(names.values())[-1]


def test_data_gives_the_results_of_its_file(project):
    frame = river()
    frame.to_csv("river.csv", index=False)
    dated = frame.drop(columns="Day").set_axis(pd.date_range("2020-01-01", periods=300))
    forms = [frame[["Day", "Level"]], dated.Level, frame.Level.to_numpy(), frame.Level.tolist()]
    base = {"reservoir": CYCLE, "seeds": [1]}
    expected = scores(base | {"task": {"kind": "series", "path": "river.csv", "target": "Level"}})
    for data in forms:
        assert scores(base | {"task": {"kind": "series", "data": data}}) == expected
    assert scores(base | {"task": "series", "sweep": {"task.data": forms[1:3]}}) == expected * 2
    table = run(base | {"task": {"kind": "series", "data": dated, "target": "level"}}).predictions()
    assert table.date.tolist() == dated.index[table.row - 1].tolist()


def test_matrices_give_the_results_of_their_files(project):
    generator = np.random.default_rng(0)
    given = {"path": (12, 12), "input_weights": (12, 1), "bias": (12,)}
    given = {name: generator.normal(0, 0.2, shape) for name, shape in given.items()}
    for name, array in given.items():
        np.save(name, array)
    arms = {
        "files": {"reservoir": {name: f"{name}.npy" for name in given}},
        "data": {"reservoir": given},
        "test": {"reservoir": given | {"path": sparse.coo_matrix(given["path"])}},
    }
    assert len({*scores(SMALL | {"reservoir": "matrix", "arms": arms})}) == 1
    sweep = {"reservoir": [given["path"], given["path"].T], "task.samples": np.array([300, 400])}
    assert len({*scores({"task": "narma", "seeds": [1], "sweep": sweep})}) == 4


def test_code_gives_the_results_of_its_file(project):
    for name, text in PLUGINS.items():
        project.write(text, name)
    soft = defined("def soft(s):\n    return 0.7 * s / (1 + abs(s))")
    ring, device, tree = (defined(PLUGINS[f"{name}.py"]) for name in ("ring", "device", "tree"))
    files = [
        {"reservoir": CYCLE | {"activation": {"kind": "python", "file": "soft.py"}}},
        {"reservoir": {"kind": "matrix", "file": "ring.py", "units": 9}},
        {
            "reservoir": {"kind": "python", "file": "device.py"},
            "readout": {"kind": "python", "file": "tree.py"},
        },
    ]
    objects = [
        {"reservoir": CYCLE | {"activation": soft}},
        {"reservoir": {"kind": "matrix", "function": ring, "units": 9}},
        {"reservoir": device, "readout": tree},
    ]
    found = scores(SMALL | {"arms": dict(zip("abcdef", files + objects, strict=True))})
    assert found[:3] == found[3:]


def test_an_estimator_is_a_readout_and_is_left_untrained():
    estimator = Ridge(alpha=0.5)
    readouts = [{"kind": "ridge", "strength": 0.5}, estimator, {"kind": Ridge, "alpha": 0.5}]
    readouts.append({"kind": "python", "file": Ridge(), "alpha": 0.5})
    found = scores(SMALL | {"reservoir": CYCLE, "sweep": {"readout": readouts}})
    assert found == pytest.approx([found[0]] * 4, rel=1e-5)
    assert not hasattr(estimator, "coef_")


def test_an_edited_object_never_gets_old_results(project):
    frame, matrix = river()[["Level"]], np.roll(np.eye(8), 1, 0)
    text = "def f(s):\n    return s / (1 + abs(s))"

    def campaign():
        reservoir = {"kind": "matrix", "path": matrix, "activation": defined(text)}
        return {"task": {"kind": "series", "data": frame}, "reservoir": reservoir, "seeds": [1]}

    found = scores(campaign(), out="kept")
    assert scores(campaign(), out="kept") == found
    assert len(list((project.folder / "kept" / ".store").glob("*.cell"))) == 1
    frame.loc[150, "Level"] += 1
    found += scores(campaign(), out="kept")
    matrix[0, 3] = 0.5
    found += scores(campaign(), out="kept")
    text = text.replace("1 +", "2 +")
    found += scores(campaign(), out="kept")
    assert len({*found}) == 4


def test_live_code_predicts_but_is_saved_only_if_its_weights_are_enough(project):
    inputs = np.linspace(-1, 1, 400)
    model = run(SMALL | {"reservoir": defined(PLUGINS["device.py"])}).model()
    assert model.predict(inputs).shape == (400,)
    with pytest.raises(InputError, match=r"Device.*Put the code in a \.py file"):
        model.save("m.esn")
    assert not list(project.folder.iterdir())
    model = run(SMALL | {"reservoir": {"kind": defined(PLUGINS["ring.py"]), "units": 9}}).model()
    model.save("m.esn")
    assert (load_model("m.esn").predict(inputs) == model.predict(inputs)).all()


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"task": {"kind": "series", "data": [1j, 2j]}}, "not an array of real numbers"),
        ({"task": {"kind": "series", "data": np.ones(9), "path": "a.csv"}}, "not both"),
        ({"reservoir": np.ones((2, 3))}, "not square"),
        ({"reservoir": {"leak_rate": lambda: 1}}, "cannot be a function"),
    ],
)
def test_an_unusable_object_is_refused(section, message):
    with pytest.raises(InputError, match=message):
        run(SMALL | section)


def test_a_numpy_function_is_an_activation():
    sweep = {"reservoir.activation": ["tanh", np.tanh, np.sin]}
    built_in, given, other = scores(SMALL | {"reservoir": CYCLE, "sweep": sweep})
    assert given == pytest.approx(built_in, rel=1e-3)
    assert other != given


def test_a_suite_takes_objects_and_gives_each_tasks_predictions():
    tasks = {"data": {"kind": "series", "data": river()[["Day", "Level"]]}, "narma": SMALL["task"]}
    results = run({"tasks": tasks, "reservoir": CYCLE, "seeds": [1]})
    table = results.predictions()
    assert [*table][-2:] == ["predicted_Level", "predicted_y"]
    assert (table.predicted_y.notna() == (table.task == "narma")).all()
    assert results.model(task="data").targets == ["Level"]
