"""The look that all figures share, and their bytes, which are the same on every run."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ...analysis.record import Record
from ...errors import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers differ as well.
_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP<X"
GREY = "#666666"
SHADED: dict[str, Any] = {"color": "#e8e8e8", "linewidth": 8}
WIDTH = 7.0
MOST_PANELS = 6

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "text.parse_math": False,  # a `$` in a name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "esn-campaign",
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
}
_NO_STAMPS: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
FILE_FORMATS = tuple(_NO_STAMPS)


class Drawing(NamedTuple):
    name: str
    caption: str
    draw: Callable[["Figure"], None]

    def render(self, file_format: str = "svg") -> bytes:
        from matplotlib import style
        from matplotlib.figure import Figure

        content = io.BytesIO()
        # Missing glyphs and crowded layouts are not worth a warning on every run.
        with style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore"):
            figure = Figure(figsize=(WIDTH, 3), layout="constrained")
            self.draw(figure)
            figure.savefig(content, format=file_format, metadata=_NO_STAMPS[file_format])
        return content.getvalue()


def colour(arm: int) -> str:
    return _COLOURS[arm % len(_COLOURS)]


def marker(arm: int) -> str:
    return _MARKERS[arm % len(_MARKERS)]


def short(text: str, width: int = 40) -> str:
    return "\n".join(textwrap.wrap(printable(text), width, max_lines=2, placeholder="…"))


def setting_label(record: Record, path: str) -> str:
    name, label = path.rpartition(".")[2].replace("_", " "), record.sweep.get(path, "")
    return f"{name} {label}" if len(label) == 1 else name


def panels(
    figure: "Figure", count: int, across: int = 2, height: float = 2.5, **shared: Any
) -> list["Axes"]:
    columns = min(count, across)
    rows = math.ceil(count / columns)
    figure.set_size_inches(WIDTH, height * rows + 0.5)
    axes: list[Axes] = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for unused in axes[count:]:
        unused.remove()
    return axes[:count]


def legend(figure: "Figure", arms: Sequence[str], *others: tuple[str, dict[str, Any]]) -> None:
    """An arm keeps its colour and marker throughout. `others` are further (label, line style)."""
    from matplotlib.lines import Line2D

    own = [(arm, {"color": colour(at), "marker": marker(at)}) for at, arm in enumerate(arms)]
    entries: list[tuple[str, dict[str, Any]]] = [*(own if len(arms) > 1 else []), *others]
    if entries:
        handles = [Line2D([], [], **look) for _, look in entries]
        labels = [short(label, 24) for label, _ in entries]
        across = 3 if max(map(len, labels)) > 18 else 4
        figure.legend(handles, labels, loc="outside upper center", ncols=across)


def logarithmic(axes: "Axes", which: str) -> None:
    """With plain numbers for ticks, since mathtext is off."""
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axes.get_xlim() if which == "x" else axes.get_ylim()
    if high < 100 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())
