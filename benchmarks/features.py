"""Each feature on a small and a large input, from the command line and from Python."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import esn_campaign
from esn_campaign.report.document import Table

from .kernels import noise
from .measure import against, campaign_file, command, figure, seconds, table

_TUNE = {"budget": 24, "ranges": {"reservoir.input_scaling": {"log": [0.01, 1]}}}
_LEAKY = """\
import numpy as np

class Leaky:
    def __init__(self, channels, rng, units=100):
        self.w = rng.normal(0, 0.9 / units**0.5, (units, units))
        self.w_in, self.x = rng.normal(0, 0.1, (units, channels)), np.zeros(units)

    def step(self, u):
        self.x = 0.5 * self.x + 0.5 * np.tanh(self.w @ self.x + self.w_in @ u)
        return self.x
"""


def _campaigns(scale: int) -> dict[str, dict[str, Any]]:
    def sized(kind: str, samples: int = 2000, **settings: Any) -> dict[str, Any]:
        return {"kind": kind, "samples": samples * scale, **settings}

    narma = sized("narma", order=20)
    chip, drive = f"chip{scale}.csv", noise(2000 * scale)
    nodes = {
        f"node{lag}": np.tanh(np.roll(drive, lag) + 0.5 * np.roll(drive, lag + 1))
        for lag in range(8)
    }
    pd.DataFrame({"drive": drive, **nodes}).to_csv(chip, index=False)
    np.save("W.npy", noise(200, 200))
    Path("leaky.py").write_text(_LEAKY)
    limited = {"state_bits": 8, "noise_before": 1e-3, "noise_after": 1e-3}
    return {
        "narma, ridge": {"task": narma, "readout": "ridge"},
        "with a histogram": {"task": narma, "readout": "ridge", "histogram": True},
        "with noise and rounding": {"task": narma, "readout": "ridge", "reservoir": limited},
        "with 24 tuning trials": {"task": narma, "readout": "ridge", "tune": _TUNE},
        "mackey_glass, random": {"task": sized("mackey_glass"), "reservoir": "random"},
        "lorenz, cycle": {"task": sized("lorenz"), "reservoir": "cycle"},
        "sine, delay_line": {"task": sized("sine"), "reservoir": "delay_line"},
        "classification, hcnn": {"task": sized("classification"), "readout": {"epochs": 20}},
        "nvar": {"task": narma, "reservoir": {"kind": "nvar", "delays": 20}},
        "stack": {"task": narma, "reservoir": {"kind": "stack", "layers": ["random", "cycle"]}},
        "matrix": {"task": narma, "reservoir": {"kind": "matrix", "path": "W.npy"}},
        "python reservoir": {"task": narma, "reservoir": {"kind": "python", "file": "leaky.py"}},
        "free runs": {"task": sized("lorenz", free_run=500), "reservoir": "random"},
        "a file with folds": {
            "task": {"kind": "series", "path": chip, "target": "node0", "folds": 5},
            "reservoir": "random",
        },
        "a recorded device": {
            "task": {"kind": "memory_capacity", "input": {"path": chip, "column": "drive"}},
            "reservoir": {"kind": "recorded", "states": "node*"},
        },
        "a suite of three tasks": {
            "tasks": [narma, sized("parity"), sized("sine")],
            "reservoir": "random",
        },
        "processing_capacity": {
            "task": sized("processing_capacity", 4000),
            "reservoir": {"dim": 5, "history_depth": 1},
        },
    }


def _export_and_predict(scale: int) -> dict[str, tuple[float, float]]:
    """Seconds of the command and of Python."""
    campaign = _campaigns(scale)["a file with folds"] | {"seeds": [1]}
    name, chip = campaign_file(f"model{scale}", campaign), campaign["task"]["path"]
    results = esn_campaign.run(name)
    export = command("export", name, "--model", f"{name}.esn").seconds, seconds(results.model, 2)
    in_python = seconds(
        lambda: esn_campaign.load_model(f"{name}.esn").predict(pd.read_csv(chip)), 2
    )
    return {
        "export": export,
        "predict": (command("predict", f"{name}.esn", chip).seconds, in_python),
    }


def python_reservoir() -> Table:
    Path("leaky.py").write_text(_LEAKY)
    scope: dict[str, Any] = {}
    exec(_LEAKY, scope)
    rows, inputs = [], noise(20_000, 1).astype(float)
    for units in (10, 100, 1000):
        ours = esn_campaign.Reservoir(kind="python", file="leaky.py", units=units)
        own = scope["Leaky"](1, np.random.default_rng(0), units)
        loop = seconds(lambda own=own: np.array([own.step(u) for u in inputs]), 3)
        ratio = seconds(functools.partial(ours.states, inputs), 3) / loop
        rows.append([str(units), f"{ratio:.2f}×", against(ratio, 1.2, at_most=True)])
    return table("A `python` reservoir, over its own loop", ["units", "ratio", "goal"], rows)


def through_both_interfaces() -> Table:
    rows: dict[str, list[str]] = {}
    for scale in (1, 10):
        for at, (work, campaign) in enumerate(_campaigns(scale).items()):
            campaign["seeds"] = [1, 2]
            in_python = seconds(functools.partial(esn_campaign.run, campaign), 2)
            whole = command("run", campaign_file(f"c{scale}_{at}", campaign)).seconds
            rows.setdefault(work, []).extend(map(figure, (whole, in_python)))
        for work, times in _export_and_predict(scale).items():
            rows.setdefault(work, []).extend(map(figure, times))
    for points in (4, 400):
        sweep = {"reservoir.input_scaling": [(n + 1) / points for n in range(points)]}
        campaign = _campaigns(1)["narma, ridge"] | {"reservoir": {"dim": 5}, "sweep": sweep}
        name = campaign_file(f"report{points}", campaign)
        results = esn_campaign.run(name)
        for form in ("terminal", "markdown", "html", "latex", "json"):
            whole = command("report", name, "--format", form).seconds
            in_python = seconds(functools.partial(results.report, form), 2)
            rows.setdefault(f"report as {form}", []).extend(map(figure, (whole, in_python)))
    headings = ["feature", "small: command", "Python", "large: command", "Python"]
    note = (
        "Two seeds of 2,000 or 20,000 samples (twice that for the capacity); reports of 20 or "
        "2,000 cells. The command also starts Python, loads the kernels and draws the figures."
    )
    return table("Features, seconds", headings, [[k, *v] for k, v in rows.items()], note)
