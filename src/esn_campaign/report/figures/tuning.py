"""The trials at the first tuned sweep point, a panel for each tuned setting."""

from typing import TYPE_CHECKING, Any

from ...analysis.record import Record, VariantRecord
from ...tasks.metrics import metric
from .canvas import (
    GREY,
    MOST_PANELS,
    Look,
    arm_keys,
    colour,
    legend,
    logarithmic,
    panels,
    point_title,
    points,
    setting_label,
    short,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RING: Look = {"marker": "o", "markersize": 11, "fillstyle": "none", "linestyle": "none"}


def _tuned_variants(record: Record) -> list[VariantRecord]:
    tuned = [v for v in record.variants if v.first_tuning and v.first_tuning.chosen]
    return [variant for variant in tuned if tuned[0].rows[0] in variant.rows]


def tuned_ranges(record: Record) -> dict[str, Any]:
    """The range of each setting that the figure has a panel for, if there is room."""
    tuned = _tuned_variants(record)
    return {path: r for v in tuned for path, r in v.settings["tune"]["ranges"].items()}


def tuning_trials(record: Record, figure: "Figure") -> None:
    tuned, ranges = _tuned_variants(record), tuned_ranges(record)
    paths, scores = list(ranges)[:MOST_PANELS], []
    all_axes = panels(figure, len(paths), sharey=True)
    for axes, path in zip(all_axes, paths, strict=True):
        for variant in (v for v in tuned if path in v.settings["tune"]["ranges"]):
            tuning = variant.first_tuning
            assert tuning
            arm = record.arms.index(variant.arm)
            for trial in tuning.trials:
                if trial.score is None:
                    continue
                value = trial.point[path]
                x = short(str(value), 16) if "choice" in ranges[path] else value
                axes.plot(x, trial.score, alpha=0.7, **points(arm))
                scores.append(trial.score)
                if trial.point == tuning.chosen:
                    axes.plot(x, trial.score, color=colour(arm), zorder=3, **_RING)
        if "log" in ranges[path]:
            logarithmic(axes, "x")
        axes.set_xlabel(setting_label(record, path))
    if scores and 0 < 5 * min(scores) < max(scores):
        logarithmic(all_axes[0], "y")
    label = metric(tuned[0].settings["tune"]["metric"]).label
    figure.supylabel(short(f"{label} (validation)", 36), size=9, multialignment="center")
    if record.sweep:
        figure.supxlabel(f"at {point_title(record, record.rows[tuned[0].rows[0]])}", size=9)
    keys = arm_keys(record, lambda arm: points(arm) | {"linestyle": "none"})
    legend(figure, [*keys, ("chosen", _RING | {"color": GREY})])
