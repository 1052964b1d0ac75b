"""Information processing capacity, stacked by degree."""

from typing import TYPE_CHECKING

import numpy as np

from ...analysis.record import Record
from ..details import capacities_by_degree, variant_label
from .canvas import panels, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def capacity_bars(record: Record, figure: "Figure") -> None:
    from matplotlib import colormaps

    (axes,) = panels(figure, 1, height=min(1 + 0.3 * len(record.variants), 8))
    degrees, start = capacities_by_degree(record), np.zeros(len(record.variants))
    for degree, means in degrees.items():
        widths = np.nan_to_num(np.array(means, float))
        if widths.any():
            shade = colormaps["viridis"](0.1 + 0.85 * (degree - 1) / max(len(degrees) - 1, 1))
            axes.barh(range(len(start)), widths, 0.7, start, color=shade, label=f"degree {degree}")
        start += widths
    axes.set_yticks(range(len(start)), [short(variant_label(record, v)) for v in record.variants])
    axes.set_xlabel("information processing capacity")
    axes.set_xlim(0, 1.03 * start.max() or 1)
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=5)
