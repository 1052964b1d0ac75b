"""The findings of `check`: recomputed results against expectations and against the record."""

import csv
import io
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from ..campaign.plan import Campaign, cell_name, value_text
from .differences import by_name, cell_differences, input_changes
from .expectations import judge
from .record import Record

Kind = Literal["expectation", "cell", "record"]


class Finding(NamedTuple):
    kind: Kind
    subject: str
    failure: str | None = None
    skipped: bool = False


def against_expectations(campaign: Campaign, computed: Record) -> Iterator[Finding]:
    for each in judge(campaign.expectations, computed):
        failure = None
        if each.arm is None:
            failure = f"it matches no cell; check its arm, seed and sweep values ({each.origin})"
        elif not each.skipped and not each.holds:
            actual = "no value" if each.actual is None else value_text(each.actual) or "none"
            failure = f"expected {each.requirement}, computed {actual} ({each.origin})"
        yield Finding("expectation", each.subject(computed), failure, each.skipped)


def without_record(campaign: Campaign, computed: Record) -> Iterator[Finding]:
    """With no record to hold them to, cells must at least not fail."""
    for variant in computed.variants:
        cells = {cell.seed: cell for cell in variant.cells}
        for seed in campaign.seeds:
            failure = cells[seed].status if seed in cells and not cells[seed].ok else None
            yield Finding(
                "cell", cell_name(variant.arm, variant.point, seed), failure, seed not in cells
            )


def against_record(campaign: Campaign, computed: Record, recorded: Record) -> Iterator[Finding]:
    """Cells that were not selected must still be in the record, with the campaign's settings."""
    before, after = by_name(recorded), by_name(computed)
    for name, variant in after.items():
        old = before.get(name)
        earlier = {cell.seed: cell for cell in old.cells} if old else {}
        fresh = {cell.seed: cell for cell in variant.cells}
        changes = input_changes(old, variant) if old else []
        for seed in campaign.seeds:
            subject = cell_name(variant.arm, variant.point, seed)
            if seed not in earlier:
                yield Finding(
                    "cell", subject, "it is missing from the record; record it with `run`"
                )
                continue
            # A cell that was not recomputed is held to itself, which finds a failure or a NaN.
            now = fresh.get(seed, earlier[seed])
            faults = cell_differences(earlier[seed], now, campaign.record_tolerance)
            unrecorded = (now.values.keys() & computed.metrics) - earlier[seed].values.keys()
            faults += [f"{name} is not recorded" for name in sorted(unrecorded) if earlier[seed].ok]
            cause = " and ".join(changes) or "only the code changed, or the record was edited"
            failure = "; ".join([*faults[:3], cause]) if faults or changes else None
            yield Finding("cell", subject, failure, skipped=not failure and seed not in fresh)
    seeds = set(campaign.seeds)
    for name, variant in before.items():
        for cell in variant.cells:
            if name not in after or cell.seed not in seeds:
                subject = cell_name(variant.arm, variant.point, cell.seed)
                yield Finding("cell", subject, "it is recorded, but the campaign no longer has it")
    for name in ("baseline", "margin"):
        if getattr(recorded, name) != getattr(computed, name):
            yield Finding("record", name, "the settings changed; record them with `run`")


def against_derived_files(
    stored: Mapping[str, str | None], derived: Mapping[str, str]
) -> Iterator[Finding]:
    """Each CSV file must say what the record's cells imply."""
    for name, text in derived.items():
        on_disk = stored[name]
        faults = ["it is missing"] if on_disk is None else list(_csv_faults(on_disk, text))
        yield Finding("record", name, "; ".join(faults[:3]) or None)


def _csv_faults(stored: str, derived: str) -> Iterator[str]:
    found, wanted = (csv.DictReader(io.StringIO(text)) for text in (stored, derived))
    for row, truth in itertools.zip_longest(found, wanted):
        shown = truth or row
        labels = itertools.takewhile(lambda key: key not in ("status", "seeds"), shown)
        name = ", ".join(f"{key}={shown[key]}" for key in labels)
        if row is None or truth is None:
            yield f"the row {name} is {'missing' if row is None else 'extra'}"
            continue
        for key, value in truth.items():
            if not _same_field(row.get(key), value):
                yield f"{key} at {name} is {row.get(key)!r}, but the recorded cells give {value!r}"


def _same_field(stored: str | None, derived: str) -> bool:
    try:
        return stored == derived or math.isclose(
            float(stored or ""), float(derived), rel_tol=1e-8, abs_tol=1e-14
        )
    except ValueError:
        return False
