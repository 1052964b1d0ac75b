"""A record as tidy rows, for cells.csv, summary.csv and data frames."""

import csv
import io
from typing import Any

from .record import Record
from .summary import summarise

Rows = list[dict[str, Any]]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def cell_rows(record: Record) -> Rows:
    """A swept setting that an arm lacks is blank. Tuned settings get a column each."""
    names = record.value_names()
    tuned = {p: None for v in record.variants if v.tuning for p in v.tuning.chosen or {}}
    return [
        {
            "arm": variant.arm,
            "seed": cell.seed,
            **{path: variant.point.get(path) for path in record.sweep},
            **{p: ((variant.tuning and variant.tuning.chosen) or {}).get(p) for p in tuned},
            "status": cell.status,
            **{name: cell.values.get(name) for name in names},
        }
        for variant, cell in record.cells()
    ]


def summary_rows(record: Record) -> Rows:
    rows = []
    for line in (line for name in record.metrics for line in summarise(record, name)):
        point = dict.fromkeys(record.sweep, "mean") if line.row is None else record.rows[line.row]
        statistics = {key: value for key, value in line._asdict().items() if key != "row"}
        rows.append(
            {"metric": line.metric, **point, "arm": line.arm, "seeds": len(record.seeds)}
            | statistics
        )
    return rows


def to_csv(rows: Rows) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_field, row.values()) for row in rows)
    return text.getvalue()


def _field(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.10g}"
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
