"""Figures of free-running forecasts, at the first sweep point that has curves."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...analysis.record import Record, VariantRecord
from ...numerics.arrays import Array
from ..details import variant_label
from .canvas import (
    GREY,
    LIMIT,
    MOST_PANELS,
    TRUTH,
    Drawing,
    arm_keys,
    colour,
    curve,
    legend,
    logarithmic,
    omission,
    panels,
    short,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DELAY = 10  # a single variable is drawn against its own past


def free_run_figures(record: Record) -> Iterator[Drawing]:
    traced = [variant for variant in record.variants if "attractor" in variant.traces]
    traced = [variant for variant in traced if traced[0].rows[0] in variant.rows]
    if not traced:
        return
    seed = f", for seed {record.seeds[0]}."
    caption = "The forecast from the start with the median valid time, against the truth"
    caption += seed + omission(len(traced), "arms")
    yield Drawing("free_run", caption, partial(_forecasts, record, traced[:MOST_PANELS]))
    caption = "Error against lead time: the median, and the middle 80% of the starts"
    yield Drawing("lead_time", caption + seed, partial(_lead_times, record, traced))
    caption = "The true attractor, and the end of one long free run of each arm"
    shown = traced[: MOST_PANELS - 1]
    caption += seed + omission(len(traced), "arms", len(shown))
    yield Drawing("attractor", caption, partial(_attractors, record, shown))


def _lead(trace: dict[str, Any], steps: Any) -> Array:
    lead: Array = np.asarray(steps, float) * (trace["exponent"] or 1)
    return lead


def _lead_label(trace: dict[str, Any]) -> str:
    return "lead time in Lyapunov times" if trace["exponent"] else "lead time in steps"


def _forecasts(record: Record, variants: list[VariantRecord], figure: "Figure") -> None:
    all_axes = panels(figure, len(variants), 1, 1.3 if len(variants) > 1 else 2.3, sharex=True)
    for axes, variant in zip(all_axes, variants, strict=True):
        trace = variant.traces["free_run"]
        lead, own = _lead(trace, trace["steps"]), colour(record.arms.index(variant.arm))
        axes.plot(lead, trace["truth"], **TRUTH)
        low, high = axes.get_ylim()
        axes.plot(lead, trace["forecast"], color=own, linewidth=0.9)
        axes.axvline(_lead(trace, trace["valid"]).item(), **LIMIT)
        axes.set_ylim(low - 0.1 * (high - low), high + 0.1 * (high - low))
        axes.set_ylabel(short(trace["name"], 20))
        axes.set_title(short(variant_label(record, variant)), loc="left")
    all_axes[-1].set_xlabel(_lead_label(trace))
    legend(figure, [("truth", TRUTH), ("valid time", LIMIT)])


def _lead_times(record: Record, variants: list[VariantRecord], figure: "Figure") -> None:
    (axes,) = panels(figure, 1, height=3)
    for variant in variants:
        trace = variant.traces["lead_time"]
        lead, arm = _lead(trace, trace["steps"]), record.arms.index(variant.arm)
        axes.fill_between(lead, trace["low"], trace["high"], color=colour(arm), alpha=0.2, lw=0)
        axes.plot(lead, trace["median"], **curve(arm))
    axes.axhline(trace["threshold"], **LIMIT)
    logarithmic(axes, "y")
    axes.set(xlabel=_lead_label(trace), ylabel="error in standard deviations")
    legend(figure, [*arm_keys(record, curve), ("threshold", LIMIT)])


def _attractors(record: Record, variants: list[VariantRecord], figure: "Figure") -> None:
    first = variants[0].traces["attractor"]
    orbits = [("truth", GREY, first["truth"])] + [
        (
            variant_label(record, variant),
            colour(record.arms.index(variant.arm)),
            variant.traces["attractor"]["generated"],
        )
        for variant in variants
    ]
    names = first["names"] + [f"{first['names'][0]}, {_DELAY} steps earlier"]
    all_axes = panels(figure, len(orbits), 3, 2.3, sharex=True, sharey=True)
    for axes, (title, own, columns) in zip(all_axes, orbits, strict=True):
        x, y = columns if len(columns) == 2 else (columns[0][_DELAY:], columns[0][:-_DELAY])
        axes.plot(x, y, color=own, linewidth=0.5)
        axes.plot(x[-1:], y[-1:], ".", color=own)  # a run that has come to rest is only this
        axes.set(xlabel=short(names[0], 24), ylabel=short(names[1], 24), title=short(title, 28))
        axes.locator_params(nbins=5)
        axes.tick_params(labelbottom=True)
