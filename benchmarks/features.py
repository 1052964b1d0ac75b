"""Each feature on a small and a large input, from the command line and from Python."""

import functools
from typing import Any

import esn_campaign
from esn_campaign.report.document import Table

from .measure import campaign_file, command, figure, seconds, table

_TUNE = {"budget": 24, "ranges": {"reservoir.input_scaling": {"log": [0.01, 1]}}}


def _campaigns(scale: int) -> dict[str, dict[str, Any]]:
    def sized(kind: str, samples: int = 2000, **settings: Any) -> dict[str, Any]:
        return {"kind": kind, "samples": samples * scale, **settings}

    narma = sized("narma", order=20)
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
        "processing_capacity": {
            "task": sized("processing_capacity", 4000),
            "reservoir": {"dim": 5, "history_depth": 1},
        },
    }


def through_both_interfaces() -> Table:
    rows: dict[str, list[str]] = {}
    for scale in (1, 10):
        for at, (work, campaign) in enumerate(_campaigns(scale).items()):
            campaign["seeds"] = [1, 2]
            in_python = seconds(functools.partial(esn_campaign.run, campaign), 2)
            whole = command("run", campaign_file(f"c{scale}_{at}", campaign)).seconds
            rows.setdefault(work, []).extend(map(figure, (whole, in_python)))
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
