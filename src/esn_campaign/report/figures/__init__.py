"""Which figures fit a record. Listing them is cheap; matplotlib is loaded only to draw."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...analysis.record import Record
from ...analysis.suite import compare_tasks
from ...analysis.summary import LEAST_REPLICATES, grid
from ...tasks.metrics import metric
from ..details import capacities_by_degree
from .canvas import Drawing, omission
from .capacity import capacity_bars
from .comparisons import MOST_LABELS, along_the_sweep, arm_by_arm
from .forest import MOST_FORESTS, forest_plot
from .free_runs import free_run_figures
from .heat_map import heat_map
from .traces import trace_figures
from .tuning import tuned_ranges, tuning_trials


def figures_for(record: Record) -> list[Drawing]:
    if record.suite:
        caption = (
            f"Each task's ratio against {record.baseline} and their geometric mean, with any "
            "joint 95% intervals."
        )
        caption += omission(len(compare_tasks(record)), "comparisons", MOST_FORESTS)
        forest = Drawing("forest", caption, partial(forest_plot, record))
        return [forest] if len(record.arms) > 1 else []
    return [*_of_the_tables(record), *trace_figures(record), *free_run_figures(record)]


def _of_the_tables(record: Record) -> Iterator[Drawing]:
    label = metric(record.metrics[0]).label
    if not np.isfinite(grid(record, record.metrics[0])).any():
        return
    if len(record.sweep) == 2:
        caption = f"Mean {label} over the two swept settings." + omission(len(record.arms), "arms")
        yield Drawing("heat_map", caption, partial(heat_map, record))
    if len(record.sweep) < 2 or (len(record.rows) <= MOST_LABELS and len(record.arms) > 1):
        caption = f"{label}: the mean, and each seed as a small point."
        if len(record.arms) > 1:
            interval = (
                ", with its joint 95% interval" if len(record.seeds) >= LEAST_REPLICATES else ""
            )
            caption += f" Right: the difference from {record.baseline}{interval}."
        draw = along_the_sweep if record.sweep else arm_by_arm
        yield Drawing("comparison", caption, partial(draw, record))
    if capacities_by_degree(record):
        yield Drawing("capacity", "Mean capacity by degree.", partial(capacity_bars, record))
    if tuned_ranges(record):
        caption = "Tuning trials, scored on validation rows. Rings mark the chosen points."
        if any(cell.tuning for _, cell in record.cells()):
            caption += " These are the searches of the first seed."
        caption += omission(len(tuned_ranges(record)), "settings")
        yield Drawing("tuning", caption, partial(tuning_trials, record))
