"""The look that all figures share, and their bytes, which are the same on every run."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ...analysis.record import Record
from ...campaign.plan import value_text
from ...errors import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers differ as well.
_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP<X"
_DASHES = ("-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (5, 1.2, 1.2, 1.2)))
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LEGEND_WIDTH, _KEY_WIDTH = 105, 8  # in letters: a whole row, and one key with its spacing

Look: TypeAlias = dict[str, Any]  # keywords for a Matplotlib line

GREY = "#666666"
TRUTH: Look = {"color": "#bbbbbb", "linewidth": 2.8}
LIMIT: Look = {"color": GREY, "linestyle": "--", "linewidth": 1}
SHADED: Look = {"color": "#e8e8e8", "linewidth": 8}
WIDTH = 7.0
MOST_PANELS = 6

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
    "legend.frameon": False,
    "legend.columnspacing": 1.4,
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


def points(arm: int) -> Look:
    """An arm keeps its colour in all figures. Markers and dashes tell arms apart in grey print."""
    return {"color": colour(arm), "marker": _MARKERS[arm % len(_MARKERS)]}


def curve(arm: int) -> Look:
    return {"color": colour(arm), "linestyle": _DASHES[arm % len(_DASHES)]}


def short(text: str, width: int = 40) -> str:
    return "\n".join(textwrap.wrap(printable(text), width, max_lines=2, placeholder="…"))


def setting_label(record: Record, path: str) -> str:
    name, label = path.rpartition(".")[2].replace("_", " "), record.sweep.get(path, "")
    return f"{name} {label}" if len(label) == 1 else name


def point_title(record: Record, point: Mapping[str, Any]) -> str:
    """A sweep point, such as "M = 4, bits = 8"."""
    parts = (
        f"{record.sweep[path].replace('_', ' ')} = {value_text(v)}" for path, v in point.items()
    )
    return short(", ".join(parts))


def omission(count: int, what: str, most: int = MOST_PANELS) -> str:
    """The sentence that a caption needs if some panels are left out."""
    return f" The first {most} of {count} {what} are shown." if count > most else ""


def panels(
    figure: "Figure", count: int, across: int = 2, height: float = 2.5, **shared: Any
) -> list["Axes"]:
    columns = 3 if count == 3 and across == 2 else min(count, across)  # no lone third panel
    rows = math.ceil(count / columns)
    figure.set_size_inches(WIDTH, height * rows + 0.5)
    axes: list[Axes] = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for unused in axes[count:]:
        unused.remove()
    return axes[:count]


def arm_keys(record: Record, look: Callable[[int], Look]) -> list[tuple[str, Look]]:
    """The legend's entries for the arms. A single arm needs none."""
    keys = [(arm, look(at)) for at, arm in enumerate(record.arms)]
    return keys if len(keys) > 1 else []


def legend(figure: "Figure", entries: Sequence[tuple[str, Look]]) -> None:
    """Above the panels, in as few rows as fit."""
    from matplotlib.lines import Line2D

    if not entries:
        return
    labels = [short(label, 24) for label, _ in entries]
    widths = [min(len(label), 24) + _KEY_WIDTH for label in labels]
    most = len(labels) if sum(widths) <= _LEGEND_WIDTH else _LEGEND_WIDTH // max(widths)
    columns = math.ceil(len(labels) / math.ceil(len(labels) / most))
    # Matplotlib fills the columns first, and a reader takes the rows first.
    order = sorted(range(len(labels)), key=lambda at: at % columns)
    figure.legend(
        [Line2D([], [], **entries[at][1]) for at in order],
        [labels[at] for at in order],
        loc="outside upper center",
        ncols=columns,
    )


def logarithmic(axes: "Axes", which: str) -> None:
    """Make the axis "x" or "y" logarithmic. Call it after everything is plotted."""
    axes.set(**{f"{which}scale": "log"})
    label_logarithmic(axes.xaxis if which == "x" else axes.yaxis)


def label_logarithmic(axis: "Axis") -> None:
    """Matplotlib's own labels need mathtext, which is off. All of an axis's are written alike."""
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    low, high = sorted(axis.get_view_interval())
    if high < 100 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 3, 5) if high < 10 * low else (1, 2, 5)))
    is_plain = low > 2e-4 and high < 1e5
    axis.set_major_formatter(FuncFormatter(lambda v, _: f"{v:g}" if is_plain else _power(v)))
    axis.set_minor_formatter(NullFormatter())


def _power(value: float) -> str:
    digits, exponent = f"{value:e}".split("e")
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return power if float(digits) == 1 else f"{float(digits):g}×{power}"
