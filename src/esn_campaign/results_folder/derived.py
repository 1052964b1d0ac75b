"""The text files that are derived from a record, and the check that they still agree with it.

A later release may word these files differently, and that must not fail the check. So the record
holds a *seal* for each file: a digest of the file together with the rest of the record. If the seal
still matches, neither has been edited since they were written.
"""

import csv
import hashlib
import io
import itertools
import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..analysis.gate import Finding
from ..analysis.record import Record
from ..analysis.tidy import cell_rows, summary_rows, to_csv

NAMES = ("cells.csv", "summary.csv", "report.md")
# Format 1 has these columns, but it computed them by other rules.
_COMPARISONS = {"delta", "ratio", "low", "high", "verdict"}


def derived_texts(record: Record) -> dict[str, str]:
    """Return the text of each derived file, by its name."""
    from ..report.build import build_document
    from ..report.formats import markdown

    return {
        "cells.csv": to_csv(cell_rows(record)),
        "summary.csv": to_csv(summary_rows(record)),
        "report.md": markdown.render(build_document(record)),
    }


def seals(content: Mapping[str, Any], texts: Mapping[str, str]) -> dict[str, str]:
    """Return each text's seal. `content` is the record as its file holds it, not migrated."""
    body = json.dumps({k: v for k, v in content.items() if k != "seals"}, sort_keys=True)
    return {
        name: hashlib.sha256((body + text).encode()).hexdigest()[:16]
        for name, text in texts.items()
    }


def findings(record: Record, record_file: Path, on_disk: Mapping[str, str]) -> Iterator[Finding]:
    """Compare the texts `on_disk` with those that the record gives now."""
    for name, text in derived_texts(record).items():
        if name not in on_disk:
            faults = ["it is missing"]
        elif on_disk[name] == text:
            faults = []
        else:
            faults = list(_edits(name, on_disk[name], text, record_file))
        yield Finding("record", name, "; ".join(faults[:3]) or None)


def _edits(name: str, stored: str, derived: str, record_file: Path) -> Iterator[str]:
    """Describe how a stored text differs, unless an earlier release simply wrote it that way."""
    content = json.loads(record_file.read_bytes())  # a seal is of the record before any migration
    is_table = name.endswith(".csv")
    if content["format"] == 1:
        # Format 1 has no seals, so only the columns that its tables have can be checked.
        if is_table:
            columns = next(csv.reader(io.StringIO(stored)), [])
            yield from _csv_faults(stored, derived, set(columns) - _COMPARISONS)
    elif seals(content, {name: stored})[name] != content.get("seals", {}).get(name):
        yield from _csv_faults(stored, derived) if is_table else _line_faults(stored, derived)


def _line_faults(stored: str, derived: str) -> Iterator[str]:
    lines = itertools.zip_longest(stored.splitlines(), derived.splitlines(), fillvalue="")
    for number, (line, truth) in enumerate(lines, 1):
        if line.rstrip() != truth.rstrip():
            yield f"line {number} is {line[:200]!r}, but the record gives {truth[:200]!r}"
            return


def _csv_faults(stored: str, derived: str, columns: set[str] | None = None) -> Iterator[str]:
    """Describe the rows and fields that differ, in the given columns or else in all."""
    found, wanted = (csv.DictReader(io.StringIO(text)) for text in (stored, derived))
    for row, truth in itertools.zip_longest(found, wanted):
        shown = truth or row
        labels = itertools.takewhile(lambda key: key not in ("status", "seeds"), shown)
        name = ", ".join(f"{key}={shown[key]}" for key in labels)
        if row is None or truth is None:
            yield f"the row {name} is {'missing' if row is None else 'extra'}"
            continue
        for key, value in truth.items():
            if (columns is None or key in columns) and not _same_field(row.get(key), value):
                yield f"{key} at {name} is {row.get(key)!r}, but the recorded cells give {value!r}"


def _same_field(stored: str | None, derived: str) -> bool:
    try:
        return stored == derived or math.isclose(
            float(stored or ""), float(derived), rel_tol=1e-8, abs_tol=1e-14
        )
    except ValueError:
        return False
