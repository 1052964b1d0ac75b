"""`random` with ridge, beside the fastest of rclib, ReservoirPy and ReservoirPy's JAX back end."""

import functools
import itertools
import tempfile
from typing import Any

import numpy as np
import scipy.linalg

import esn_campaign
from esn_campaign.report.document import Table
from esn_campaign.tasks.narma import Narma

from . import peers
from .measure import against, campaign_file, command, figure, one_core, seconds, table
from .peers import Network, Series

_TASK = Narma(order=10, seed=1)
_SWEEP_TASK = Narma(order=10, warmup=200, samples=4000, seed=1)
_FIXED = {"kind": "ridge", "strength": peers.STRENGTH}
_SHAPES = [
    (50, 0.1),
    (100, 0.1),
    (200, 1.0),
    (500, 0.02),
    (500, 0.1),
    (1000, 0.5),
    (2000, 0.005),
    (2000, 0.1),
    (5000, 0.002),
    (5000, 0.02),
]
_NEW_SEEDS = itertools.count(1)
_PRECISIONS = "rclib, ReservoirPy and our readouts compute in float64, and JAX in float32."


def _series(task: Narma, rows: int | None = None) -> Series:
    """With `rows`, the last fifth of that many training rows stands in for the test rows."""
    inputs, targets = (each[:, None].astype(float) for each in task.signals(1))
    stop = task.warmup + (rows or task.samples)
    split = task.warmup + int(0.8 * (rows or task.samples))
    return Series(inputs[:stop], targets[:stop], task.warmup, split)


def _campaign(units: int, connectivity: float, **sections: Any) -> dict[str, Any]:
    reservoir = {"kind": "random", "units": units, "connectivity": connectivity}
    return {
        "task": _TASK.model_dump(),
        "reservoir": reservoir,
        "readout": _FIXED,
        "seeds": {"count": 1},
    } | sections


def _in_double(campaign: dict[str, Any]) -> dict[str, Any]:
    return campaign | {"reservoir": campaign["reservoir"] | {"precision": "double"}}


def _in_python(campaign: dict[str, Any], jobs: int | None = None, repeats: int = 3) -> float:
    """The best of the repeats, each with new seeds, so that no matrix or radius is remembered."""

    def run() -> None:
        seeds = [next(_NEW_SEEDS) for _ in range(campaign["seeds"]["count"])]
        tuning = (
            {"tune": campaign["tune"] | {"seeds": [next(_NEW_SEEDS), next(_NEW_SEEDS)]}}
            if "tune" in campaign
            else {}
        )
        esn_campaign.run(campaign | {"seeds": seeds} | tuning, jobs=jobs)

    return seconds(run, repeats)


def _as_command(campaign: dict[str, Any], repeats: int = 2) -> float:
    name = campaign_file("timed", campaign)
    return min(
        command("run", name, "--out", tempfile.mkdtemp(dir=".")).seconds for _ in range(repeats)
    )


def _blas_seconds(units: int) -> float:
    """For the Gram matrix of the training rows and one factorisation, and nothing else."""
    states = np.random.default_rng(0).normal(size=(_TASK.split({}).train, units))
    return seconds(
        lambda: scipy.linalg.cho_factor(
            (states.T @ states).T, overwrite_a=True, check_finite=False
        ),
        2,
    )


@one_core()
def one_cell() -> Table:
    rows, series = [], _series(_TASK)
    for units, connectivity in _SHAPES:
        seeds = 10 if units < 1000 else 1
        campaign = _campaign(units, connectivity, seeds={"count": seeds})
        single, double, automatic = (
            _in_python(each, 1, 2) / seeds
            for each in (campaign, _in_double(campaign), campaign | {"readout": "ridge"})
        )
        name, peer = peers.fastest(
            functools.partial(peers.error, network=Network(units, connectivity), series=series)
        )
        share = _blas_seconds(units) / single
        rows.append(
            [
                f"{units}, {connectivity}",
                figure(1e3 * single),
                f"{figure(1e3 * peer)} {name}",
                f"{peer / single:.1f}×",
                f"{peer / double:.1f}×",
                f"{share:.0%}",
                "met" if peer / single >= 2 or share >= 0.85 else "MISSED",
                f"{automatic / single:.2f}×",
                against(automatic / single, 1.6, at_most=True),
            ]
        )
    headings = [
        "units, connectivity",
        "ours",
        "fastest peer",
        "ratio",
        "in double",
        "BLAS alone",
        "2× or 85%",
        "automatic strength",
        "at most",
    ]
    note = f"Below 1,000 units ours is a tenth of a campaign of ten seeds. {_PRECISIONS}"
    return table("One cell on one core, ms", headings, rows, note)


@one_core()
def shared_states() -> Table:
    sweeps = {
        "10 strengths": ({"readout.strength": [10.0**-k for k in range(10)]}, _FIXED),
        "10 horizons": ({"task.horizon": list(range(1, 11))}, _FIXED),
        "10 horizons, automatic strength": ({"task.horizon": list(range(1, 11))}, "ridge"),
    }
    rows = []
    for work, (sweep, readout) in sweeps.items():
        ratios = []
        for units in (100, 500, 2000):
            one = _campaign(units, 0.1, task="mackey_glass", readout=readout)
            repeats = 7 if units < 1000 else 2
            ratios.append(
                _in_python(one | {"sweep": sweep}, 1, repeats) / _in_python(one, 1, repeats)
            )
        rows.append([work, *(f"{r:.1f}×" for r in ratios), against(max(ratios), 2.5, at_most=True)])
    headings = ["sweep", "100 units", "500", "2,000", "goal"]
    return table("A sweep on one core, over our own single cell", headings, rows)


def _tuned() -> tuple[dict[str, Any], str, float]:
    """The peer makes the same 24 trials on two seeds, and has no final round."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    arms, ranges = (0.1, 0.05), {"spectral_radius": (0.3, 1.3), "input_scaling": (0.01, 1)}
    whole, held_out = _series(_TASK), _series(_TASK, _TASK.split({}).train)
    with one_core():
        name, _ = peers.fastest(
            functools.partial(peers.error, network=Network(300), series=held_out)
        )

    def tune_and_test(connectivity: float) -> None:
        def objective(trial: Any) -> float:
            radius = trial.suggest_float("radius", *ranges["spectral_radius"])
            scaling = trial.suggest_float("scaling", *ranges["input_scaling"], log=True)
            networks = (Network(300, connectivity, radius, scaling, seed) for seed in (101, 102))
            return sum(peers.error(name, network, held_out) for network in networks)

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
        study.optimize(objective, 24)
        for seed in range(1, 11):
            peers.error(name, Network(300, connectivity, seed=seed, **study.best_params), whole)

    peer = seconds(lambda: peers.on_all_cores(tune_and_test, zip(arms)), 2)
    stated = {
        "reservoir.spectral_radius": {"linear": list(ranges["spectral_radius"])},
        "reservoir.input_scaling": {"log": list(ranges["input_scaling"])},
    }
    campaign = _campaign(
        300,
        0.1,
        seeds={"count": 10},
        tune={"budget": 24, "ranges": stated},
        arms={str(each): {"reservoir": {"connectivity": each}} for each in arms},
    )
    return campaign, name, peer


def _sweep() -> tuple[dict[str, Any], str, float]:
    """Each size is given to the peer that is fastest at it."""
    sizes, radii, series = [2000, 1000, 500, 200, 100], [0.7, 0.8, 0.9, 0.95], _series(_SWEEP_TASK)
    with one_core():
        names = {
            n: peers.fastest(functools.partial(peers.error, network=Network(n), series=series))[0]
            for n in sizes
        }
    jobs = [
        (names[units], Network(units, radius=radius, seed=seed), series)
        for units, radius, seed in itertools.product(sizes, radii, range(1, 11))
    ]
    peer = seconds(lambda: peers.on_all_cores(peers.error, jobs))
    sweep = {"reservoir.units": sizes, "reservoir.spectral_radius": radii}
    campaign = _campaign(100, 0.1, task=_SWEEP_TASK.model_dump(), seeds={"count": 10}, sweep=sweep)
    return campaign, " and ".join(dict.fromkeys(names.values())), peer


def _sequences() -> tuple[dict[str, Any], str, float]:
    """Ten seeds of 500 units classify 1,000 noisy waves of 30 steps and 4 channels."""
    generator, labels = np.random.default_rng(0), np.arange(1000) % 5
    phases = np.arange(30)[:, None] * (labels[:, None, None] + 1) / 5 + np.arange(4)
    sequences = np.sin(phases) + generator.normal(0, 0.5, phases.shape)
    np.savez("waves.npz", x=sequences, y=labels)
    data = {"sequences": sequences, "labels": labels, "split": 800}
    with one_core():
        name, _ = peers.fastest(functools.partial(peers.accuracy, network=Network(500), **data))
    jobs = [(name, Network(500, seed=seed), *data.values()) for seed in range(1, 11)]
    peer = seconds(lambda: peers.on_all_cores(peers.accuracy, jobs), 2)
    task = {"kind": "series", "path": "waves.npz", "key": "x", "label": "y", "pooling": "last"}
    return _campaign(500, 0.1, task=task, seeds={"count": 10}), name, peer


def whole_campaigns() -> Table:
    rows = []
    for work, measure, goal in [
        ("2 arms tuned, 24 trials, 10 seeds, 300 units", _tuned, 8),
        ("a sweep of 200 cells, 100 to 2,000 units", _sweep, 5),
        ("1,000 short sequences, 10 seeds, 500 units", _sequences, 10),
    ]:
        campaign, name, peer = measure()
        ours, whole = _in_python(campaign, repeats=2), _as_command(campaign)
        double = _in_python(_in_double(campaign), repeats=1 if peer > 20 else 2)
        ratios = [f"{peer / each:.1f}×" for each in (ours, double, whole)]
        rows.append(
            [work, figure(ours), f"{figure(peer)} {name}", *ratios, against(peer / ours, goal)]
        )
    headings = ["work", "ours", "fastest peer", "ratio", "in double", "as a command", "goal"]
    note = (
        "Both sides are timed in a Python that has loaded them. The command also starts Python, "
        f"and writes the record and its figures. {_PRECISIONS}"
    )
    return table("Echo state networks on all cores, seconds", headings, rows, note)
