"""Which figures fit a record. Listing them is cheap; matplotlib is loaded only to draw."""

from ...analysis.record import Record
from .canvas import Drawing
from .comparisons import comparison_figures
from .traces import trace_figures


def figures_for(record: Record) -> list[Drawing]:
    return [*comparison_figures(record), *trace_figures(record)]
