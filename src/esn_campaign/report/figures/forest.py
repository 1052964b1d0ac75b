"""A suite's ratios and their intervals: a line for each task, and a diamond for all of them."""

import math
from typing import TYPE_CHECKING

from ...analysis.record import Record
from ...analysis.suite import Comparison, compare_tasks
from ..suite_notes import label_of, ratio_text
from .canvas import GREY, SHADED, Look, colour, legend, panels, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_FORESTS = 24
_WIDEST = 100  # one huge ratio may not squeeze all the others onto the line at 1
_MOST_SQUEEZE = 2.5  # panels share one scale, unless that shrinks one of them by more than this
_LABEL_ROOM = 0.4  # as a share of half the axis
_TICKS = (1.01, 1.02, 1.05, 1.1, 1.25, 1.5, 2, 3, 5, 10, 30, 100)
_COLOURS = {"better": colour(1), "worse": colour(0), "equivalent": colour(2)}


def forest_plot(record: Record, figure: "Figure") -> None:
    overall = compare_tasks(record)[:MOST_FORESTS]
    lines = len(overall[0].parts) + 1
    height = min(0.8 + 0.26 * lines, 30)
    across = 3 if len(overall) > 4 else 2
    reaches = [_reach(whole) for whole in overall]
    is_shared = math.log(max(reaches)) <= _MOST_SQUEEZE * math.log(min(reaches))
    all_axes = panels(figure, len(overall), across, height, sharey=True)
    for axes, whole, reach in zip(all_axes, overall, reaches, strict=True):
        _panel(axes, whole, max(reaches) if is_shared else reach)
        axes.set_title(short(f"{label_of(whole)} against {record.baseline}", 30))
    scales = "" if is_shared else "; each panel has its own scale"
    figure.supxlabel(f"ratio (above 1 is better{scales})", size=9)
    words = {each.verdict for whole in overall for each in (whole, *whole.parts)}
    keys = [(word, _look(word)) for word in (*_COLOURS, "inconclusive") if word in words]
    if any(each.margin for whole in overall for each in whole.parts):
        keys.append(("equivalence margin", SHADED))
    legend(figure, keys)


def _look(verdict: str | None) -> Look:
    """A settled ratio has a filled marker, so that print in grey loses nothing."""
    ink = _COLOURS.get(verdict or "", GREY)
    return {"color": ink, "marker": "s", "markerfacecolor": ink if ink != GREY else "white"}


def _reach(whole: Comparison) -> float:
    """The ratio at the right end of an axis that has room for all the intervals."""
    shown = [*whole.parts, whole]
    ends = [end for each in shown for end in (each.low, each.ratio, each.high) if end]
    widest = max([abs(math.log(end)) for end in ends] + [each.margin or 0.01 for each in shown])
    return min(math.exp(1.1 * min(widest, 10)), _WIDEST)


def _panel(axes: "Axes", whole: Comparison, reach: float) -> None:
    shown = [*whole.parts, whole]
    for line, each in enumerate(shown):
        if each.margin:
            band = math.exp(-each.margin), math.exp(each.margin)
            axes.fill_betweenx([line - 0.5, line + 0.5], *band, color=SHADED["color"], linewidth=0)
        if each.ratio is None:
            axes.text(1, line, " no ratio", va="center", color=GREY, size=8)
            continue
        look, place = _look(each.verdict), min(max(each.ratio, 1 / reach), reach)
        if each.low and each.high:
            axes.plot([each.low, each.high], [line, line], color=look["color"])
        if place != each.ratio:
            look["marker"], side = (">", "right") if place > 1 else ("<", "left")
            axes.text(place, line, f"  {ratio_text(each)}  ", ha=side, va="center", size=8)
        elif each is whole:
            look |= {"marker": "D", "markersize": 7}
        axes.plot(place, line, clip_on=False, **look)
    axes.axvline(1, color=GREY, linewidth=0.8, zorder=1)
    axes.axhline(len(shown) - 1.5, color=GREY, linewidth=0.5)
    axes.set(xscale="log", xlim=(1 / reach, reach), ylim=(len(shown) - 0.5, -0.5))
    axes.set_yticks(range(len(shown)), [short(each.task, 24) for each in shown])
    tick = max(each for each in _TICKS if each <= max(reach, _TICKS[0]))
    # An inner tick needs room for its label on both sides.
    room = _LABEL_ROOM * math.log(max(reach, tick))
    inner = [each for each in _TICKS if room <= math.log(each) <= math.log(tick) - room]
    above = [*inner[:1], tick]
    ticks = sorted([1, *above, *(1 / each for each in above)])
    axes.set_xticks(ticks, [f"{each:g}" if each >= 1 else f"{each:.2g}" for each in ticks])
    axes.minorticks_off()
