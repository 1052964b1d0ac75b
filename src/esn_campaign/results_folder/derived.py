"""The text files that are derived from a record, and whether those on disk still say what it says.

A later release may word them otherwise. So the record holds a seal for each: a digest of the file
together with the rest of the record, which shows that neither was edited since.
"""

import csv
import hashlib
import io
import itertools
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from ..analysis.gate import Finding
from ..analysis.record import Record
from ..analysis.tidy import cell_rows, summary_rows, to_csv
from ..report.build import build_document
from ..report.formats import markdown

NAMES = ("cells.csv", "summary.csv", "report.md")
_NOT_AS_IN_FORMAT_1 = ("delta", "ratio", "low", "high", "verdict", "reason", "seeds_needed", "nmse")


def derived_texts(record: Record) -> dict[str, str]:
    tables = map(to_csv, (cell_rows(record), summary_rows(record)))
    return dict(zip(NAMES, [*tables, markdown.render(build_document(record))], strict=True))


def seals(content: Mapping[str, Any], texts: Mapping[str, str]) -> dict[str, str]:
    """`content` is a record as its file holds it, before any migration."""
    body = json.dumps({k: v for k, v in content.items() if k != "seals"}, sort_keys=True)
    return {
        name: hashlib.sha256((body + text).encode()).hexdigest()[:16]
        for name, text in texts.items()
    }


def findings(
    record: Record, content: Mapping[str, Any], on_disk: Mapping[str, str]
) -> Iterator[Finding]:
    found = seals(content, on_disk)
    for name, text in derived_texts(record).items():
        faults: list[str] = []
        if name not in on_disk:
            faults = ["it is missing"]
        elif content["format"] == 1:
            # It has no seals, and its verdicts and wording followed the rules of its time.
            if name.endswith(".csv"):
                faults = list(_csv_faults(on_disk[name], text, _NOT_AS_IN_FORMAT_1))
        elif found[name] != record.seals.get(name):
            compare = _csv_faults if name.endswith(".csv") else _line_faults
            faults = list(compare(on_disk[name], text))
        yield Finding("record", name, "; ".join(faults[:3]) or None)


def _line_faults(stored: str, derived: str) -> Iterator[str]:
    lines = itertools.zip_longest(stored.splitlines(), derived.splitlines(), fillvalue="")
    for number, (line, truth) in enumerate(lines, 1):
        if line.rstrip() != truth.rstrip():
            yield f"line {number} is {line[:200]!r}, but the record gives {truth[:200]!r}"
            return


def _csv_faults(stored: str, derived: str, ignored: tuple[str, ...] = ()) -> Iterator[str]:
    found, wanted = (csv.DictReader(io.StringIO(text)) for text in (stored, derived))
    for row, truth in itertools.zip_longest(found, wanted):
        shown = truth or row
        labels = itertools.takewhile(lambda key: key not in ("status", "seeds"), shown)
        name = ", ".join(f"{key}={shown[key]}" for key in labels)
        if row is None or truth is None:
            yield f"the row {name} is {'missing' if row is None else 'extra'}"
            continue
        for key, value in truth.items():
            if key not in ignored and not _same_field(row.get(key), value):
                yield f"{key} at {name} is {row.get(key)!r}, but the recorded cells give {value!r}"


def _same_field(stored: str | None, derived: str) -> bool:
    try:
        return stored == derived or math.isclose(
            float(stored or ""), float(derived), rel_tol=1e-8, abs_tol=1e-14
        )
    except ValueError:
        return False
