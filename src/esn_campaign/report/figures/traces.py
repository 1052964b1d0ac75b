"""Figures of what single cells recorded: a panel for each traced row, a line for each arm."""

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...analysis.record import Record
from ...campaign.plan import value_text
from ...runner.execute import traced_rows
from ..details import variant_label
from .canvas import (
    GREY,
    MOST_PANELS,
    SHADED,
    Drawing,
    colour,
    legend,
    logarithmic,
    marker,
    panels,
    short,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_Trace = dict[str, Any]
_TARGET: dict[str, Any] = {"color": "#bbbbbb", "linewidth": 3}
_LIMIT: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}


def _memory(axes: "Axes", trace: _Trace, arm: int) -> None:
    axes.plot(trace["lags"], trace["r2"], color=colour(arm))


def _prediction(axes: "Axes", trace: _Trace, arm: int) -> None:
    axes.plot(trace["target"], zorder=1, **_TARGET)
    axes.plot(trace["prediction"], color=colour(arm), linewidth=0.9)
    axes.set_ylabel(short(trace.get("name", "target"), 24))
    if times := trace.get("times"):
        ticks = np.unique(np.linspace(0, len(times) - 1, 5).round().astype(int))
        axes.set_xticks(ticks, [short(str(times[tick]), 20) for tick in ticks])
        axes.set_xlabel("date" if isinstance(times[0], str) else "row")


def _loss(axes: "Axes", trace: _Trace, arm: int) -> None:
    axes.plot(trace["epochs"], trace["values"], color=colour(arm), marker=marker(arm), ms=2)


def _windows(axes: "Axes", trace: _Trace, arm: int) -> None:
    if not axes.lines:
        axes.axhline(trace["threshold"], **_LIMIT)
        for window in trace["faults"]:
            axes.axvspan(window - 0.5, window + 0.5, color=SHADED["color"], linewidth=0, zorder=0)
    windows = range(1, len(trace["ratios"]) + 1)
    axes.plot(windows, trace["ratios"], color=colour(arm), marker=marker(arm), linewidth=0.8)


def _histogram(axes: "Axes", trace: _Trace, arm: int) -> None:
    # Bins differ a little in logarithmic width, which would show as a saw tooth.
    density = np.array(trace["shares"]) / np.diff(np.log10(trace["edges"]))
    density[0] = 0 if len(density) > 1 else density[0]  # it also holds everything smaller
    axes.stairs(density, trace["edges"], color=colour(arm), linewidth=1.4)
    for band in trace["band"]:
        axes.axvline(band, **_LIMIT)


class _Kind(NamedTuple):
    caption: str
    plot: Callable[["Axes", _Trace, int], None]
    x_label: str
    y_label: str
    logarithmic_axes: str = ""
    extras: tuple[tuple[str, dict[str, Any]], ...] = ()
    across: int = 2


_KINDS = {
    "memory": _Kind("Memory curves", _memory, "lag k", "r²(k)"),
    "prediction": _Kind(
        "The first test rows, predicted and true",
        _prediction,
        "test row",
        "value",
        "",
        (("target", _TARGET),),
        1,
    ),
    "loss": _Kind("Training loss", _loss, "epoch", "mean squared error", "xy"),
    "windows": _Kind(
        "Each window's error against the threshold",
        _windows,
        "window",
        "RMSE / baseline",
        "y",
        (("threshold", _LIMIT), ("fault", SHADED)),
        1,
    ),
    "histogram": _Kind(
        "Sizes of the pre-activations",
        _histogram,
        "|s|",
        "share per decade",
        "x",
        (("σ, if any", _LIMIT),),
    ),
}


def trace_figures(record: Record) -> Iterator[Drawing]:
    present = {name for variant in record.variants for name in variant.traces}
    which = f", for seed {record.seeds[0]}."
    for name, kind in _KINDS.items():
        if name in present:
            yield Drawing(name, kind.caption + which, functools.partial(_overlay, record, name))
    if "confusion" in present:
        yield Drawing(
            "confusion",
            "Test rows by true and predicted class" + which,
            functools.partial(_confusion, record),
        )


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
        point = (f"{record.sweep[path]} {value_text(v)}" for path, v in record.rows[row].items())
        axes.set_title(short(", ".join(point)))
    legend(figure, record.arms, *kind.extras)


def _confusion(record: Record, figure: "Figure") -> None:
    traced = [v for v in record.variants if "confusion" in v.traces][:MOST_PANELS]
    for axes, variant in zip(panels(figure, len(traced), height=2.8), traced, strict=True):
        classes, counts = (
            variant.traces["confusion"]["classes"],
            np.array(variant.traces["confusion"]["counts"]),
        )
        axes.imshow(counts, cmap="Greys", vmin=0, interpolation="none")
        axes.set(xlabel="predicted", ylabel="true", title=short(variant_label(record, variant)))
        if len(classes) <= 10:
            labels = [short(name, 12) for name in classes]
            axes.set_xticks(range(len(labels)), labels, rotation=45 * (len(labels) > 4))
            axes.set_yticks(range(len(labels)), labels)
            for (row, column), count in np.ndenumerate(counts):
                ink = "white" if count > counts.max() / 2 else "black"
                axes.text(column, row, str(count), ha="center", va="center", color=ink, size=8)
