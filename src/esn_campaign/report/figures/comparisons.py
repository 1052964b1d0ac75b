"""Figures of the tables' numbers: along the sweep, over two settings, by degree, and of tuning."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ...analysis.record import Record
from ...analysis.summary import grid, summarise
from ...campaign.plan import value_text
from ...campaign.sections import short_label
from ...numerics.arrays import Array
from ...tasks.metrics import metric
from ..details import capacities_by_degree, variant_label
from .canvas import GREY, Drawing, colour, legend, logarithmic, marker, panels, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LABELS, _MOST_VECTOR_POINTS, _MOST_PANELS = 16, 1500, 6


def comparison_figures(record: Record) -> Iterator[Drawing]:
    name = record.metrics[0]
    label = metric(name).label
    if not np.isfinite(grid(record, name)).any():
        return
    if len(record.sweep) == 2:
        yield Drawing(
            "heat_map",
            f"Mean {label} over the two swept settings.",
            functools.partial(_heat_map, record),
        )
    if len(record.sweep) < 2 or (len(record.rows) <= _MOST_LABELS and len(record.arms) > 1):
        caption = f"{label}: the mean, and each seed as a small point."
        if len(record.arms) > 1:
            interval = ", with its joint 95% interval" * (len(record.seeds) > 1)
            caption += f" Right: the difference from {record.baseline}{interval}."
        yield Drawing("comparison", caption, functools.partial(_comparison, record))
    if capacities_by_degree(record):
        yield Drawing("capacity", "Mean capacity by degree.", functools.partial(_capacity, record))
    if any(variant.tuning and variant.tuning.chosen for variant in record.variants):
        caption = "Tuning trials, scored on validation rows. Rings mark the chosen points."
        yield Drawing("tuning", caption, functools.partial(_tuning, record))


def _setting_label(record: Record, path: str) -> str:
    name, label = path.rpartition(".")[2].replace("_", " "), record.sweep.get(path, "")
    return f"{name} {label}" if len(label) == 1 else name


def _positions(record: Record, *axes: "Axes") -> tuple[Array, float]:
    """Where each row goes along x, and how far apart arms are set there."""
    values: list[Any] = [next(iter(row.values()), "") for row in record.rows]
    numeric = len(record.sweep) == 1 and not any(isinstance(value, str) for value in values)
    spaced = numeric and len(values) > _MOST_LABELS
    for each in axes:
        each.set_xlabel(", ".join(_setting_label(record, path) for path in record.sweep))
        if not spaced:
            labels = [short(", ".join(map(value_text, row.values())), 16) for row in record.rows]
            step = len(labels) // (_MOST_LABELS + 1) + 1
            crowded = sum(map(len, labels[::step])) > 30
            each.set_xticks(range(0, len(labels), step), labels[::step], rotation=90 * crowded)
            each.set_xlim(-0.5, len(labels) - 0.5)
    return (np.array(values), 0.0) if spaced else (np.arange(len(values)), 0.3 / len(record.arms))


def _comparison(record: Record, figure: "Figure") -> None:
    name, arms = record.metrics[0], record.arms
    axes = panels(figure, min(len(arms), 2), height=2.9)
    values, lines = grid(record, name), summarise(record, name)
    x, spacing = _positions(record, *axes)
    if not record.sweep:
        spacing = 1.0
        for each in axes:
            ticks = np.arange(len(arms)) - (len(arms) - 1) / 2
            each.set_xticks(ticks, [short(arm, 16) for arm in arms], rotation=45 * (len(arms) > 3))
            each.set_xlim(ticks[0] - 0.5, ticks[-1] + 0.5)
    order, dense = np.argsort(x), values.size > _MOST_VECTOR_POINTS
    for at, arm in enumerate(arms):
        place = x + spacing * (at - (len(arms) - 1) / 2)
        look: dict[str, Any] = {"color": colour(at), "marker": marker(at), "rasterized": dense}
        joined = "-" if len(record.sweep) == 1 else "none"
        seeds = np.repeat(place, values.shape[2]), values[:, at].ravel()
        axes[0].plot(*seeds, ".", color=colour(at), alpha=0.4, ms=3, rasterized=dense)
        axes[0].plot(place[order], values[order, at].mean(axis=1), linestyle=joined, **look)
        if arm != record.baseline:
            own = [(n.delta, n.high) for n in lines if n.arm == arm and n.row is not None]
            delta, high = np.array(own, float).T
            axes[1].errorbar(
                place, delta, np.abs(high - delta), linestyle="none", capsize=2, **look
            )
    axes[0].set_ylabel(metric(name).label)
    for each in axes[1:]:
        each.axhline(0, color=GREY, linewidth=0.8)
        each.set_ylabel(short(f"Δ {metric(name).label} from {record.baseline}"))
    margin = record.margin.get(name) if len(arms) > 1 else None
    if margin:
        axes[1].axhspan(-margin, margin, color="#e8e8e8", zorder=0)
    legend(
        figure,
        arms,
        *([("equivalence margin", {"color": "#e8e8e8", "linewidth": 8})] if margin else []),
    )


def _heat_map(record: Record, figure: "Figure") -> None:
    name, arms = record.metrics[0], record.arms[:_MOST_PANELS]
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
            axis.set_label_text(_setting_label(record, path))
        each.set_title(short(arms[at]) if len(record.arms) > 1 else "")
        if max(means.shape[:2]) <= 7:
            for (row, column), mean in np.ndenumerate(means[..., at]):
                ink = "black" if not mean <= (low + high) / 2 else "white"
                text = f"{mean:.4g}" if np.isfinite(mean) else "failed"
                each.text(column, row, text, ha="center", va="center", color=ink, size=8)
    figure.colorbar(image, ax=axes, label=metric(name).label)


def _capacity(record: Record, figure: "Figure") -> None:
    from matplotlib import colormaps

    (axes,) = panels(figure, 1, height=min(1 + 0.3 * len(record.variants), 8))
    degrees, start = capacities_by_degree(record), np.zeros(len(record.variants))
    for degree, means in degrees.items():
        widths, shade = (
            np.nan_to_num(np.array(means, float)),
            (degree - 1) / max(len(degrees) - 1, 1),
        )
        if widths.any():
            look: dict[str, Any] = {
                "color": colormaps["cividis"](shade),
                "label": f"degree {degree}",
            }
            axes.barh(range(len(start)), widths, left=start, **look)
        start += widths
    axes.set_yticks(range(len(start)), [short(variant_label(record, v)) for v in record.variants])
    axes.set_xlabel("capacity")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=5)


def _tuning(record: Record, figure: "Figure") -> None:
    tuned = [v for v in record.variants if v.tuning and v.tuning.chosen]
    tuned = [variant for variant in tuned if tuned[0].rows[0] in variant.rows]
    ranges = {path: r for v in tuned for path, r in v.settings["tune"]["ranges"].items()}
    paths = list(ranges)[:_MOST_PANELS]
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
        if 0 < 5 * min(scores) < max(scores):
            logarithmic(axes, "y")
        axes.set_xlabel(_setting_label(record, path))
    figure.supylabel(f"validation {metric(tuned[0].settings['tune']['metric']).label}", size=9)
    if record.sweep:
        row = record.rows[tuned[0].rows[0]]
        figure.supxlabel(
            "at " + ", ".join(f"{short_label(p)} {short(value_text(v))}" for p, v in row.items()),
            size=9,
        )
    legend(figure, record.arms)
