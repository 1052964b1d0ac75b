"""What is not the job itself: starting, compiling, diagnostics, and growth with size."""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.source import bundled_folder, campaigns_in
from esn_campaign.model.stream import StateStream
from esn_campaign.report.document import Table
from esn_campaign.reservoirs.base import Reservoir

from .kernels import noise
from .measure import against, campaign_file, command, figure, seconds, table


def starting() -> Table:
    short = ("run", "narma30", "--set", "readout.epochs=1")
    uncached = os.environ | {"NUMBA_CACHE_DIR": str(Path("cache").resolve())}
    cold = command(*short, "--out", "cold", env=uncached).seconds
    warm = command(*short, "--out", "warm", env=uncached).seconds
    times = [
        ("--help", command("--help", repeats=5).seconds, 0.3),
        ("plan narma30", command("plan", "narma30", repeats=5).seconds, 0.7),
        ("a rerun with nothing to compute", command(*short, repeats=4).seconds, 1.5),
        ("compiling, in the first run of narma30", cold - warm, 15),
    ]
    rows = [[work, figure(time), against(time, goal, " s", True)] for work, time, goal in times]
    return table("Starting", ["command", "seconds", "goal"], rows)


def lyapunov() -> Table:
    @functools.cache
    def extra_per_step(reservoir: Reservoir, seed: int) -> float:
        monitored, plain = (reservoir.build(seed, 1, {}) for _ in range(2))
        monitored.monitor(histogram=False)
        streams = [StateStream(dynamics, noise(2400)) for dynamics in (monitored, plain)]
        on, off = (seconds(functools.partial(each.skip, 800), 3) for each in streams)
        return (on - off) / 800

    rows, totals = [], np.zeros(2)
    for path in campaigns_in(bundled_folder()):
        if not (campaign := load_campaign(path)).expectations:
            continue
        extra = 0.0
        for cell in campaign.cells():
            task, reservoir = cell.experiment.task, cell.experiment.reservoir
            steps = getattr(task, "warmup", 0) + getattr(task, "samples", sum(task.split({})))
            extra += steps * extra_per_step(reservoir, campaign.seeds[0])
        whole = command("check", str(path), "--expect-only", "--jobs", "1").seconds
        totals += whole, extra
        rows.append([campaign.name, figure(whole), figure(extra), f"{extra / (whole - extra):.1%}"])
    share = totals[1] / (totals[0] - totals[1])
    rows.append(["the whole archive", *map(figure, totals), f"{share:.1%}"])
    note = f"On the whole archive, under {against(100 * share, 10, '%', True)}."
    headings = ["campaign", "core-seconds", "of them, the exponent", "extra"]
    return table("The cost of the Lyapunov exponent", headings, rows, note)


def growth() -> Table:
    def narma(samples: int, readout: Any) -> dict[str, Any]:
        task = {"kind": "narma", "order": 20, "samples": samples}
        return {"task": task, "readout": readout, "seeds": [1]}

    def tiny(cells: int) -> dict[str, Any]:
        task = {"kind": "sine", "warmup": 5, "samples": 30}
        return {"task": task, "reservoir": {"kind": "cycle", "units": 4}, "seeds": {"count": cells}}

    def series(rows: int) -> dict[str, Any]:
        np.savetxt(f"{rows}.txt", np.sin(np.arange(rows) * 0.3) + 0.1 * noise(rows), "%.5f")
        return {"task": {"kind": "series", "path": f"{rows}.txt"}, "readout": "ridge", "seeds": [1]}

    def memory(dim: int) -> dict[str, Any]:
        reservoir = {"dim": dim, "history_depth": 64, "spectral_radius": 1}
        return {"task": "memory_capacity", "reservoir": reservoir, "seeds": [1]}

    pairs = {
        "hcnn, 20,000 to 200,000 samples": [narma(n, {"epochs": 50}) for n in (20_000, 200_000)],
        "ridge on a file, 100,000 to 1,000,000 rows": [series(10**5), series(10**6)],
        "1,000 to 10,000 tiny cells": [tiny(1000), tiny(10_000)],
        "a memory-capacity cell at M 64, dim 11 to 13": [memory(11), memory(13)],
    }
    rows = []
    for at, (work, (small, large)) in enumerate(pairs.items()):
        before = command("run", campaign_file(f"small{at}", small), "--fresh", repeats=2)
        after = command("run", campaign_file(f"large{at}", large))
        spans = [
            [f"{figure(old)} to {figure(new)}", f"{new / old:.1f}×"]
            for old, new in zip(before, after, strict=True)
        ]
        rows.append([work, *spans[0], *spans[1]])
    return table("Growth", ["whole process", "seconds", "ratio", "peak MB", "ratio"], rows)
