"""Figures of what single cells recorded: a panel for each traced row, a line for each arm."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...analysis.record import Record
from ...runner.execute import traced_rows
from ..details import variant_label
from .canvas import (
    LIMIT,
    MOST_PANELS,
    SHADED,
    TRUTH,
    Drawing,
    Look,
    arm_keys,
    curve,
    legend,
    logarithmic,
    omission,
    panels,
    point_title,
    points,
    short,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_Trace = dict[str, Any]
_MOST_COUNTED, _MOST_NAMED = 12, 25  # classes, in a confusion matrix


def _memory(axes: "Axes", trace: _Trace, arm: int) -> None:
    axes.plot(trace["lags"], trace["r2"], **curve(arm))


def _prediction(axes: "Axes", trace: _Trace, arm: int) -> None:
    axes.plot(trace["target"], zorder=1, **TRUTH)
    axes.plot(trace["prediction"], linewidth=1, **curve(arm))
    axes.set_ylabel(short(trace.get("name", "target"), 24))
    if times := trace.get("times"):
        ticks = np.unique(np.linspace(0, len(times) - 1, 5).round().astype(int))
        axes.set_xticks(ticks, [short(str(times[tick]), 20) for tick in ticks])
        axes.set_xlabel("date" if isinstance(times[0], str) else "row")


def _loss(axes: "Axes", trace: _Trace, arm: int) -> None:
    axes.plot(trace["epochs"], trace["values"], markersize=2, **points(arm))


def _windows(axes: "Axes", trace: _Trace, arm: int) -> None:
    if not axes.lines:
        axes.axhline(trace["threshold"], **LIMIT)
        for window in trace["faults"]:
            axes.axvspan(window - 0.5, window + 0.5, color=SHADED["color"], linewidth=0, zorder=0)
    windows = range(1, len(trace["ratios"]) + 1)
    axes.plot(windows, trace["ratios"], linewidth=0.8, **points(arm))


def _histogram(axes: "Axes", trace: _Trace, arm: int) -> None:
    # Bins differ a little in logarithmic width, which would show as a saw tooth.
    density = np.array(trace["shares"]) / np.diff(np.log10(trace["edges"]))
    density[0] = 0 if len(density) > 1 else density[0]  # it also holds everything smaller
    axes.stairs(density, trace["edges"], linewidth=1.4, **curve(arm))
    for band in trace["band"]:
        axes.axvline(band, **LIMIT)


class _Kind(NamedTuple):
    caption: str
    plot: Callable[["Axes", _Trace, int], None]
    x_label: str
    y_label: str
    logarithmic_axes: str = ""
    keys: tuple[tuple[str, Look], ...] = ()  # the legend's entries after those of the arms
    across: int = 2
    look: Callable[[int], Look] = curve


_KINDS = {
    "memory": _Kind("Memory curves", _memory, "lag k", "r²(k)"),
    "prediction": _Kind(
        "The first test rows, predicted and true",
        _prediction,
        "test sample",
        "target",
        keys=(("truth", TRUTH),),
        across=1,
    ),
    "loss": _Kind(
        "Training loss", _loss, "epoch", "mean squared error", logarithmic_axes="xy", look=points
    ),
    "windows": _Kind(
        "Each window's error against the threshold",
        _windows,
        "window",
        "RMSE / baseline",
        logarithmic_axes="y",
        keys=(("threshold", LIMIT), ("fault", SHADED)),
        across=1,
        look=points,
    ),
    "histogram": _Kind(
        "Sizes of the pre-activations",
        _histogram,
        "size of the pre-activation, |s|",
        "share per decade",
        logarithmic_axes="x",
    ),
}


def trace_figures(record: Record) -> Iterator[Drawing]:
    present = {name for variant in record.variants for name in variant.traces}
    which = f", for seed {record.seeds[0]}."
    for name, kind in _KINDS.items():
        if name in present:
            yield Drawing(name, kind.caption + which, functools.partial(_overlay, record, name))
    if count := sum("confusion" in variant.traces for variant in record.variants):
        caption = "Test rows by true and predicted class" + which + omission(count, "matrices")
        yield Drawing("confusion", caption, functools.partial(_confusion, record))


def _overlay(record: Record, name: str, figure: "Figure") -> None:
    kind, traced = _KINDS[name], [v for v in record.variants if name in v.traces]
    rows = sorted(traced_rows(len(record.rows)) & {row for v in traced for row in v.rows})
    height = 1.5 if kind.across == 1 and len(rows) > 1 else 2.3
    for axes, row in zip(panels(figure, len(rows), kind.across, height), rows, strict=True):
        axes.set(xlabel=kind.x_label, ylabel=kind.y_label)
        for variant in (variant for variant in traced if row in variant.rows):
            kind.plot(axes, variant.traces[name], record.arms.index(variant.arm))
        for which in kind.logarithmic_axes:
            logarithmic(axes, which)
        if kind.across == 1 and row != rows[-1]:
            axes.set_xlabel("")
        axes.set_title(point_title(record, record.rows[row]))
    keys = [*arm_keys(record, kind.look), *kind.keys]
    if name == "prediction" and len(record.arms) == 1:
        keys.insert(0, ("prediction", curve(0)))
    if any(variant.traces[name].get("band") for variant in traced):
        keys.append(("width σ of the boost", LIMIT))
    legend(figure, keys)


def _confusion(record: Record, figure: "Figure") -> None:
    traced = [v for v in record.variants if "confusion" in v.traces][:MOST_PANELS]
    is_large = any(len(variant.traces["confusion"]["classes"]) > 6 for variant in traced)
    across, height = (1, 4.5) if is_large else (2, 1.9 if len(traced) == 3 else 2.8)
    for axes, variant in zip(panels(figure, len(traced), across, height), traced, strict=True):
        trace = variant.traces["confusion"]
        classes, counts = trace["classes"], np.array(trace["counts"])
        image = axes.imshow(counts, cmap="Blues", vmin=0, interpolation="none")
        axes.set(xlabel="predicted class", ylabel="true class")
        if len(record.variants) > 1:
            axes.set_title(short(variant_label(record, variant)))
        ticks = range(0, len(classes), math.ceil(len(classes) / _MOST_NAMED))
        labels = [short(classes[tick], 12) for tick in ticks]
        is_crowded = len(labels) * max(map(len, labels)) > (18 if len(traced) == 3 else 36)
        axes.set_xticks(ticks, labels, rotation=90 if is_crowded else 0)
        axes.set_yticks(ticks, labels)
        if len(classes) > _MOST_COUNTED:
            figure.colorbar(image, ax=axes, label="count")
            continue
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if count > 0.6 * counts.max() else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=ink, size=8)
