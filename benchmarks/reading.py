"""Reading a large CSV file, against `pandas.read_csv`."""

from pathlib import Path

import numpy as np
import pandas as pd

from esn_campaign.files import File
from esn_campaign.report.document import Table
from esn_campaign.tasks import TASKS

from .measure import against, campaign_file, command, figure, seconds, table

_TASK = {"kind": "series", "path": "large.csv", "target": "node_0", "inputs": "node_*"}


def _write(rows: int, columns: int, dated: bool) -> None:
    values = np.random.default_rng(0).normal(size=(rows, columns)).round(6)
    frame = pd.DataFrame(values).add_prefix("node_")
    if dated:
        frame.insert(0, "date", pd.date_range("2020-01-01", periods=rows, freq="s"))
    frame.to_csv(_TASK["path"], index=False)


def _prepare() -> None:
    TASKS.parse(_TASK).sources(lambda name: File(name, Path(name).read_bytes()))


def large_files() -> Table:
    shapes = {
        "1 column": (11_000_000, 1, False),
        "10 columns": (1_065_000, 10, False),
        "500 columns": (21_300, 500, False),
        "dates and 3 columns": (2_075_000, 3, True),
    }
    name = campaign_file("large", {"task": _TASK, "reservoir": "cycle", "seeds": [1]})
    _write(1000, 3, True)
    idle = command("plan", name).megabytes
    rows = []
    for shape, arguments in shapes.items():
        _write(*arguments)
        size = Path(_TASK["path"]).stat().st_size / 2**20
        ours, theirs = seconds(_prepare, 2), seconds(lambda: pd.read_csv(_TASK["path"]), 2)
        peak = command("plan", name).megabytes
        slower, larger = ours / theirs, (peak - idle) / size
        time = [*map(figure, (ours, theirs, slower)), against(slower, 3, at_most=True)]
        memory = [figure(peak), figure(larger), against(larger, 5, at_most=True)]
        rows.append([shape, figure(size), *time, *memory])
    headings = ["file", "MB", "seconds", "pandas", "ratio", "goal", "peak MB", "× the file", "goal"]
    note = f"The multiple leaves out the {figure(idle)} MB that `plan` needs for a small file."
    return table("Reading a large CSV file", headings, rows, note)
