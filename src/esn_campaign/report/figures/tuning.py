"""The trials at the first tuned sweep point, a panel for each tuned setting."""

from typing import TYPE_CHECKING

from ...analysis.record import Record
from ...campaign.plan import value_text
from ...campaign.sections import short_label
from ...tasks.metrics import metric
from .canvas import MOST_PANELS, colour, legend, logarithmic, marker, panels, setting_label, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def tuning_trials(record: Record, figure: "Figure") -> None:
    tuned = [v for v in record.variants if v.tuning and v.tuning.chosen]
    tuned = [variant for variant in tuned if tuned[0].rows[0] in variant.rows]
    ranges = {path: r for v in tuned for path, r in v.settings["tune"]["ranges"].items()}
    paths = list(ranges)[:MOST_PANELS]
    for axes, path in zip(panels(figure, len(paths), sharey=True), paths, strict=True):
        scores = []
        for variant in (v for v in tuned if path in v.settings["tune"]["ranges"]):
            assert variant.tuning
            at = record.arms.index(variant.arm)
            for trial in variant.tuning.trials:
                if trial.score is None:
                    continue
                x = (
                    short(str(trial.point[path]), 16)
                    if "choice" in ranges[path]
                    else trial.point[path]
                )
                axes.plot(x, trial.score, marker(at), color=colour(at), alpha=0.7)
                scores.append(trial.score)
                if trial.point == variant.tuning.chosen:
                    axes.plot(x, trial.score, "o", color=colour(at), ms=11, fillstyle="none")
        if "log" in ranges[path]:
            logarithmic(axes, "x")
        if scores and 0 < 5 * min(scores) < max(scores):
            logarithmic(axes, "y")
        axes.set_xlabel(setting_label(record, path))
    figure.supylabel(f"validation {metric(tuned[0].settings['tune']['metric']).label}", size=9)
    if record.sweep:
        row = record.rows[tuned[0].rows[0]]
        figure.supxlabel(
            "at " + ", ".join(f"{short_label(p)} {short(value_text(v))}" for p, v in row.items()),
            size=9,
        )
    legend(figure, record.arms)
