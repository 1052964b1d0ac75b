"""The main metric over two swept settings, a panel for each arm."""

from typing import TYPE_CHECKING

import numpy as np

from ...analysis.record import Record
from ...analysis.summary import grid
from ...campaign.plan import value_text
from ...tasks.metrics import metric
from ..numbers import NumberFormat
from .canvas import MOST_PANELS, label_logarithmic, panels, setting_label, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOGARITHMIC_FROM = 20  # the largest mean over the smallest
_MOST_LABELLED = 12  # squares across the whole figure that have room for their numbers


def heat_map(record: Record, figure: "Figure") -> None:
    from matplotlib.colors import LogNorm, Normalize

    name, arms = record.metrics[0], record.arms[:MOST_PANELS]
    (down, across) = record.sweep
    levels = {p: [*dict.fromkeys(value_text(row[p]) for row in record.rows)] for p in record.sweep}
    means = grid(record, name).mean(axis=2).reshape(len(levels[down]), len(levels[across]), -1)
    axes = panels(figure, len(arms), height=2.1 if len(arms) == 3 else 2.8)
    low, high = np.nanmin(means), np.nanmax(means)
    is_logarithmic = 0 < _LOGARITHMIC_FROM * low < high
    scale = LogNorm(low, high) if is_logarithmic else Normalize(low, high)
    finite = means[np.isfinite(means)].tolist()
    numbers = NumberFormat.of(name, finite).fitting(finite)
    beside = 3 if len(arms) == 3 else min(len(arms), 2)
    is_labelled = max(means.shape[:2]) <= 7 and beside * means.shape[1] <= _MOST_LABELLED
    for at, each in enumerate(axes):
        image = each.imshow(
            means[..., at], "cividis", scale, aspect="auto", origin="lower", interpolation="none"
        )
        for axis, path in ((each.yaxis, down), (each.xaxis, across)):
            step = len(levels[path]) // 9 + 1
            axis.set_ticks(
                range(0, len(levels[path]), step), [short(t, 12) for t in levels[path][::step]]
            )
            axis.set_label_text(setting_label(record, path))
        each.set_title(short(arms[at]) if len(record.arms) > 1 else "")
        if is_labelled:
            for (row, column), mean in np.ndenumerate(means[..., at]):
                text = numbers.text(mean) if np.isfinite(mean) else "failed"
                ink = "white" if np.isfinite(mean) and scale(mean) <= 0.5 else "black"
                each.text(column, row, text, ha="center", va="center", color=ink, size=7)
    bar = figure.colorbar(image, ax=axes, label=metric(name).label)
    if is_logarithmic:
        label_logarithmic(bar.ax.yaxis)
