import io

import numpy as np
import pytest

from esn_campaign.experiment import Experiment
from esn_campaign.files import File
from esn_campaign.readouts import READOUTS
from esn_campaign.reservoirs import RESERVOIRS
from esn_campaign.tasks import TASKS
from esn_campaign.tasks.free_run.evaluation import scored_starts, train_for_free_runs

STEPS = np.arange(600)
DRIVE = np.random.default_rng(0).normal(size=600)
TABLE = np.column_stack([np.sin(STEPS / 4) + 0.3 * np.roll(DRIVE, 1), DRIVE])


def forecast(table, **settings):
    """The forecast from the first start, and the row of the table that it begins with."""
    np.save(content := io.BytesIO(), table)
    given = {"target": 1, "inputs": [1, 2], "free_run": {"steps": 40, "starts": 5}, **settings}
    task = TASKS.parse({"kind": "series", "path": "x.npy", **given})
    parts = RESERVOIRS.parse({"kind": "random", "units": 40}), READOUTS.parse("ridge")
    files = {"x.npy": File("x.npy", content.getvalue())}
    replicate = Experiment(task, *parts, files).replicate(1)
    data = task.prepare(files, 0, replicate.split)
    model = train_for_free_runs(task.free_run, replicate, data).model
    starts = scored_starts(task.free_run, replicate, data)
    forecasts, _ = starts.warmed_up(model).forecast(starts.steps, starts.known_inputs)
    return forecasts[:, 0, 0], data.warmup + 1 + starts.rows[0]


def test_no_true_target_after_a_start_reaches_its_forecast_but_other_inputs_do():
    clean, first = forecast(TABLE)
    assert np.abs(clean - TABLE[first : first + 40, 0])[:10].max() < 0.3
    for column, is_heard in [(0, False), (1, True)]:
        spoiled = TABLE.copy()
        spoiled[first:, column] += 1
        assert (forecast(spoiled)[0] != clean).any() == is_heard


def write(project, settings):
    np.save(project.folder / "x.npy", TABLE)
    project.write(
        f"task: {{kind: series, path: x.npy, target: 1, {settings}}}\n"
        "reservoir: {kind: random, units: 30}\nseeds: [1]"
    )


def test_unstated_steps_suit_the_file(project):
    write(project, "inputs: [1, 2], free_run: true")
    project.cli("run", "c")
    assert float(project.rows()[0]["nrmse_24"]) < 0.4
    assert "running free for 24 steps" in (project.results / "report.md").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("free_run: 200", "does not fit in the 99 test rows"),
        ("free_run: 20, inputs: 2", "feeds a target back"),
        ("free_run: 20, inputs: [1, 1]", "each column once"),
    ],
)
def test_a_free_run_that_the_file_cannot_serve_is_refused(project, settings, message):
    write(project, settings)
    assert message in " ".join(project.cli("plan", "c", status=2).output.split())
