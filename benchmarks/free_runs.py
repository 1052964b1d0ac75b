"""Free-running forecasts on one core, beside rclib."""

import functools

import numpy as np

from esn_campaign.campaign.load import load_campaign
from esn_campaign.report.document import Table
from esn_campaign.tasks.free_run.evaluation import scored_starts, train_for_free_runs

from .measure import against, figure, seconds, table

_STEPS = 5000


def _ours(units: int, density: float, precision: str, starts: int) -> float:
    """Seconds for one step of one run."""
    campaign = {
        "task": {"kind": "lorenz", "free_run": {"steps": _STEPS, "starts": starts}},
        "reservoir": {
            "kind": "random",
            "units": units,
            "connectivity": density,
            "precision": precision,
        },
        "readout": {"kind": "ridge", "strength": 1e-6},
    }
    experiment = load_campaign(campaign).variants[0].experiment
    task, replicate = experiment.task, experiment.replicate(1)
    data = task.prepare({}, 1, replicate.split)
    model = train_for_free_runs(task.free_run, replicate, data).model
    runs = scored_starts(task.free_run, replicate, data).warmed_up(model)
    return seconds(functools.partial(runs.forecast, _STEPS), 4) / (_STEPS * starts)


def _rclib(units: int, density: float) -> float:
    import rclib

    task = load_campaign({"task": "lorenz"}).variants[0].experiment.task
    series = task.series(1, 3000)
    series = np.asfortranarray((series - series.mean(axis=0)) / series.std(axis=0))
    model = rclib.ESN()
    model.add_reservoir(
        rclib.reservoirs.RandomSparse(
            units, 0.95, sparsity=density, input_scaling=0.1, include_bias=True, seed=1
        )
    )
    model.set_readout(rclib.readouts.Ridge(1e-6, include_bias=True, solver="cholesky"))
    model.fit(series[:-1], series[1:], washout_len=200)
    return seconds(functools.partial(model.predict_generative, series[-1:], _STEPS), 3) / _STEPS


def against_rclib() -> Table:
    rows = []
    for units, density in [(500, 0.02), (500, 0.1), (100, 0.1), (2000, 0.005)]:
        peer = _rclib(units, density)
        for starts, goal in [(1, 2), (50, 5)]:
            single, double = (_ours(units, density, each, starts) for each in ("single", "double"))
            times = [figure(time * 1e6) for time in (single, double, peer)]
            ratios = [
                f"{peer / single:.1f}×",
                f"{peer / double:.1f}×",
                against(peer / single, goal),
            ]
            rows.append([f"{units}, {density}, {starts}", *times, *ratios])
    headings = [
        "units, connectivity, starts",
        "single",
        "double",
        "rclib",
        "ratio",
        "in double",
        "goal",
    ]
    return table("Free runs, µs for a step of a run", headings, rows, "rclib computes in float64.")
