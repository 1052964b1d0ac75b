"""The main metric with each seed's point, and beside it the difference from the baseline."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...analysis.record import Record
from ...analysis.summary import grid, summarise
from ...campaign.plan import value_text
from ...numerics.arrays import Array
from ...tasks.metrics import BASELINES, metric
from .canvas import (
    GREY,
    SHADED,
    Look,
    arm_keys,
    colour,
    legend,
    logarithmic,
    panels,
    points,
    setting_label,
    short,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_LABELS = 16
_MOST_VECTOR_POINTS = 1500
_LOGARITHMIC_FROM = 8  # the largest score over the smallest


def along_the_sweep(record: Record, figure: "Figure") -> None:
    name, arms = record.metrics[0], record.arms
    axes = panels(figure, min(len(arms), 2), height=2.9)
    values, differences = grid(record, name), _differences(record)
    x, spacing = _positions(record, *axes)
    order, dense = np.argsort(x), values.size > _MOST_VECTOR_POINTS
    for at, arm in enumerate(arms):
        place = x + spacing * (at - (len(arms) - 1) / 2)
        look: Look = points(at) | {"rasterized": dense}
        joined = "-" if len(record.sweep) == 1 else "none"
        each_seed = np.repeat(place, values.shape[2])
        axes[0].plot(each_seed, values[:, at].ravel(), **_seed_look(at, dense))
        axes[0].plot(place[order], values[order, at].mean(axis=1), linestyle=joined, **look)
        if arm != record.baseline:
            delta, half = differences[at]
            axes[1].errorbar(place, delta, half, linestyle="none", capsize=2, **look)
            paired = _seed_differences(record, values[:, at], delta, half)
            axes[1].plot(each_seed, paired.ravel(), **_seed_look(at, dense))
    rules = _baselines(record)
    for label, scores in rules.items():
        look = _rule_look(label)
        if len(record.sweep) > 1:
            look["linestyle"] = "none"
        axes[0].plot(x[order], scores[order], marker="_", ms=8, **look)
    _annotate(record, figure, axes, rules)


def arm_by_arm(record: Record, figure: "Figure") -> None:
    """Without a sweep, each arm gets a line of its own, where a long name has room."""
    arms, (values,) = record.arms, grid(record, record.metrics[0])
    axes = panels(figure, min(len(arms), 2), height=min(0.7 + 0.35 * len(arms), 9), sharey=True)
    for at, (seeds, (delta, half)) in enumerate(zip(values, _differences(record), strict=True)):
        look: Look = points(at) | {"linestyle": "none"}
        dense = values.size > _MOST_VECTOR_POINTS
        axes[0].plot(seeds, [at] * len(seeds), **_seed_look(at, dense))
        axes[0].plot(seeds.mean(), at, ms=6, **look)
        if arms[at] != record.baseline:
            axes[1].errorbar(delta, at, xerr=half, capsize=2, **look)
            (paired,) = _seed_differences(record, seeds, delta, half)
            axes[1].plot(paired, [at] * len(seeds), **_seed_look(at, dense))
    axes[0].set_yticks(range(len(arms)), [short(arm, 28) for arm in arms])
    axes[0].set_ylim(len(arms) - 0.5, -0.5)
    for each in axes:
        each.locator_params(axis="x", nbins=5)
    rules = _baselines(record)
    for label, (score,) in rules.items():
        axes[0].axvline(score, **_rule_look(label))
    _annotate(record, figure, axes, rules)


def _seed_look(arm: int, dense: bool) -> Look:
    dots = {"marker": ".", "markersize": 3, "linestyle": "none", "alpha": 0.4}
    return {"color": colour(arm), "rasterized": dense, **dots}


def _seed_differences(record: Record, scores: Array, delta: Array, half: Array) -> Array:
    """[row, seed]: where Δ has no interval, the seeds' own differences show its spread."""
    baseline = grid(record, record.metrics[0])[:, record.arms.index(record.baseline)]
    needed = np.isfinite(delta) & np.isnan(half)
    return np.where(needed[:, None], scores - baseline, np.nan)


def _baselines(record: Record) -> dict[str, Array]:
    """What each simple rule scores in each row, on the baseline arm's test rows."""
    name, arm = record.metrics[0], record.arms.index(record.baseline)
    scores = {
        label: grid(record, f"{rule}_{name}")[:, arm].mean(axis=1)
        for rule, label in BASELINES.items()
    }
    return {label: each for label, each in scores.items() if np.isfinite(each).any()}


def _rule_look(label: str) -> Look:
    style = ("--", ":", "-.", "--")[list(BASELINES.values()).index(label)]
    return {"color": GREY, "linestyle": style, "linewidth": 1}


def _differences(record: Record) -> Array:
    """For each arm, Δ in each row and then half of its interval. NaN stands for none."""
    lines = [line for line in summarise(record, record.metrics[0]) if line.row is not None]
    numbers = np.array([(line.delta, line.high) for line in lines], float)
    numbers[:, 1] = np.abs(numbers[:, 1] - numbers[:, 0])
    return numbers.reshape(len(record.rows), len(record.arms), 2).transpose(1, 2, 0)


def _annotate(
    record: Record, figure: "Figure", axes: list["Axes"], rules: dict[str, Array]
) -> None:
    name, upright = record.metrics[0], bool(record.sweep)
    shown = np.concatenate([grid(record, name).ravel(), *rules.values()])
    if 0 < _LOGARITHMIC_FROM * np.nanmin(shown) < np.nanmax(shown):
        logarithmic(axes[0], "y" if upright else "x")
    labels = (metric(name).label, short(f"Δ from {record.baseline}", 32))
    for each, label in zip(axes, labels, strict=False):
        (each.set_ylabel if upright else each.set_xlabel)(label)
    margin = record.margin.get(name) if len(axes) > 1 else None
    for each in axes[1:]:
        (each.axhline if upright else each.axvline)(0, color=GREY, linewidth=0.8)
        if margin:
            span = each.axhspan if upright else each.axvspan
            span(-margin, margin, color=SHADED["color"], zorder=0)
    keys = arm_keys(record, points) if upright else []
    keys += [(label, _rule_look(label)) for label in rules]
    if margin:
        keys.append(("equivalence margin", SHADED))
    legend(figure, keys)


def _positions(record: Record, *axes: "Axes") -> tuple[Array, float]:
    """Where each row goes along x, and how far apart arms are set there."""
    values: list[Any] = [next(iter(row.values()), "") for row in record.rows]
    numeric = len(record.sweep) == 1 and not any(isinstance(value, str) for value in values)
    spaced = numeric and len(values) > MOST_LABELS
    for each in axes:
        each.set_xlabel(", ".join(setting_label(record, path) for path in record.sweep))
        if not spaced:
            labels = [short(", ".join(map(value_text, row.values())), 16) for row in record.rows]
            step = len(labels) // (MOST_LABELS + 1) + 1
            crowded = sum(map(len, labels[::step])) > 30
            each.set_xticks(
                range(0, len(labels), step), labels[::step], rotation=90 if crowded else 0
            )
            each.set_xlim(-0.5, len(labels) - 0.5)
    return (np.array(values), 0.0) if spaced else (np.arange(len(values)), 0.3 / len(record.arms))
