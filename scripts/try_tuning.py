"""Tune varied small campaigns, and compare each with its untuned self on the test rows.

Exits 1 if a tuned point is significantly worse. `best trial` is what the search would give
without its final round.
"""

import itertools
import sys
from typing import Any

import numpy as np
from scipy import stats

from esn_campaign import workflows
from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.plan import Cell
from esn_campaign.campaign.source import bundled_folder
from esn_campaign.report.document import Column, Table
from esn_campaign.report.formats import markdown
from esn_campaign.runner.execute import execute
from esn_campaign.runner.runner import Runner

EL_NINO = str(bundled_folder() / "data/el_nino.csv")
TASKS = {
    "NARMA-10": {"kind": "narma", "samples": 2000},
    "NARMA-30": {"kind": "narma", "order": 30, "samples": 2000},
    "memory": {"kind": "memory_capacity", "warmup": 200, "samples": 3000, "max_lag": 200},
    "Mackey-Glass": {"kind": "mackey_glass", "samples": 2000},
    "Lorenz": {"kind": "lorenz", "samples": 2000},
    "waveforms": {"kind": "classification", "samples": 3000},
    "El Niño, 1 month": {"kind": "series", "path": EL_NINO, "target": "temperature"},
    "El Niño, 6 months": {"kind": "series", "path": EL_NINO, "target": "temperature", "horizon": 6},
    "El Niño, 3 months": {"kind": "series", "path": EL_NINO, "target": "temperature", "horizon": 3},
    "El Niño, 9 months": {"kind": "series", "path": EL_NINO, "target": "temperature", "horizon": 9},
    "NARMA-10, one series": {"kind": "narma", "samples": 1500, "seed": 7},
}
RESERVOIRS = {
    "random": {"kind": "random", "units": 100},
    "cycle": {"kind": "cycle", "units": 50},
    "hypercube": {"kind": "hypercube", "dim": 6, "history_depth": 4, "activation": "lorentz"},
}
RANGES = {
    "reservoir.spectral_radius": {"linear": [0.5, 1.2]},
    "reservoir.input_scaling": {"log": [0.01, 3]},
    "reservoir.input_bias": {"linear": [0, 1.5]},
}


def compare(task: dict[str, Any], reservoir: dict[str, Any], runner: Runner) -> list[str]:
    """The metric and its untuned mean; a mean and a word for the choice and the best trial."""
    readout = {} if task["kind"] == "memory_capacity" else {"readout": "ridge"}
    tune = {"budget": 16, "ranges": RANGES}
    campaign = load_campaign(
        {"task": task, "reservoir": reservoir, **readout, "seeds": {"count": 10}, "tune": tune}
    )
    (variant,) = campaign.variants
    search, tuning = variant.search, execute(campaign, runner)[0].tunings[None]
    assert search and tuning
    scored = [trial for trial in tuning.trials if trial.score is not None]
    best = min(scored, key=lambda trial: search.sign * trial.score)

    def scores(point: dict[str, Any] | None) -> np.ndarray:
        cells = [Cell(variant.at(point), seed) for seed in campaign.seeds]
        results = runner.results(cells)
        return np.array([results[cell.key].values[search.metric] for cell in cells])

    own = scores(None)
    row = [search.metric, f"{own.mean():.3g}"]
    for found in (scores(tuning.chosen), scores(best.point)):
        row += [f"{found.mean():.3g}", word(search.sign * (found - own))]
    return row


def word(losses: np.ndarray) -> str:
    """By a paired t test at 5%, with no correction: that makes `worse` easier to find."""
    if not losses.any():
        return "same"
    if stats.ttest_1samp(losses, 0).pvalue >= 0.05:
        return "inconclusive"
    return "worse" if losses.mean() > 0 else "better"


def main() -> int:
    with workflows.open_workers(None, None) as workers:
        rows = [
            [task, reservoir, *compare(TASKS[task], RESERVOIRS[reservoir], Runner(workers))]
            for task, reservoir in itertools.product(TASKS, RESERVOIRS)
        ]
    headings = ("task", "reservoir", "metric", "untuned", "tuned", "", "best trial", "")
    print(markdown.table(Table("", [Column(heading, False) for heading in headings], rows)))
    return int(any(row[5] == "worse" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
