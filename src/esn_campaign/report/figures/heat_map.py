"""The main metric over two swept settings, a panel for each arm."""

from typing import TYPE_CHECKING

import numpy as np

from ...analysis.record import Record
from ...analysis.summary import grid
from ...campaign.plan import value_text
from ...tasks.metrics import metric
from .canvas import MOST_PANELS, panels, setting_label, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def heat_map(record: Record, figure: "Figure") -> None:
    name, arms = record.metrics[0], record.arms[:MOST_PANELS]
    (down, across) = record.sweep
    levels = {p: [*dict.fromkeys(value_text(row[p]) for row in record.rows)] for p in record.sweep}
    means = grid(record, name).mean(axis=2).reshape(len(levels[down]), len(levels[across]), -1)
    axes = panels(figure, len(arms), height=2.8)
    low, high = np.nanmin(means), np.nanmax(means)
    for at, each in enumerate(axes):
        image = each.imshow(
            means[..., at],
            cmap="cividis",
            vmin=low,
            vmax=high,
            aspect="auto",
            origin="lower",
            interpolation="none",
        )
        for axis, path in ((each.yaxis, down), (each.xaxis, across)):
            step = len(levels[path]) // 9 + 1
            axis.set_ticks(
                range(0, len(levels[path]), step), [short(t, 12) for t in levels[path][::step]]
            )
            axis.set_label_text(setting_label(record, path))
        each.set_title(short(arms[at]) if len(record.arms) > 1 else "")
        if max(means.shape[:2]) <= 7:
            for (row, column), mean in np.ndenumerate(means[..., at]):
                ink = "black" if not mean <= (low + high) / 2 else "white"
                text = f"{mean:.4g}" if np.isfinite(mean) else "failed"
                each.text(column, row, text, ha="center", va="center", color=ink, size=8)
    figure.colorbar(image, ax=axes, label=metric(name).label)
