"""What `check` finds when it compares recomputed results with expectations and the record."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..campaign.plan import Campaign, cell_name, value_text
from .defaults import changed_defaults, explain
from .differences import Change, by_name, cell_differences, final_round_differences, input_changes
from .expectations import judge
from .record import Record, VariantRecord

Kind = Literal["expectation", "cell", "record"]


class Finding(NamedTuple):
    """One thing that was checked. `failure` says why it failed, and is None if it did not."""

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
    """Check only that no cell failed, since there is no record to compare them with."""
    for variant in computed.variants:
        cells = {cell.seed: cell for cell in variant.cells}
        for seed in campaign.seeds:
            failure = cells[seed].status if seed in cells and not cells[seed].ok else None
            yield Finding(
                "cell", cell_name(variant.arm, variant.point, seed), failure, seed not in cells
            )


def against_record(campaign: Campaign, computed: Record, recorded: Record) -> Iterator[Finding]:
    """Compare every cell with the record.

    A cell that was not selected must still be in the record, with the campaign's settings.
    """
    before, after = by_name(recorded), by_name(computed)
    in_tables = {*computed.metrics} & {*recorded.metrics}  # a later release may add a table
    defaults: list[tuple[VariantRecord, Change]] = []
    for name, variant in after.items():
        old = before.get(name)
        new_defaults = changed_defaults(old, variant) if old else []
        earlier = {cell.seed: cell for cell in old.cells} if old else {}
        fresh = {cell.seed: cell for cell in variant.cells}
        changes = input_changes(old, variant) if old and not new_defaults else []
        cause = " and ".join(changes) or "only the code changed, or the record was edited"
        if new_defaults:
            cause = f"only a default changed ({', '.join(change.path for change in new_defaults)})"
        for seed in campaign.seeds:
            subject = cell_name(variant.arm, variant.point, seed)
            if seed not in earlier:
                yield Finding(
                    "cell", subject, "it is missing from the record; record it with `run`"
                )
                continue
            # A cell that was not recomputed is compared with itself, to find a failure or a NaN.
            now = fresh.get(seed, earlier[seed])
            faults = cell_differences(earlier[seed], now, campaign.record_tolerance)
            unrecorded = (now.values.keys() & in_tables) - earlier[seed].values.keys()
            faults += [f"{name} is not recorded" for name in sorted(unrecorded) if earlier[seed].ok]
            failure = "; ".join([*faults[:3], cause]) if faults or changes else None
            if failure:
                defaults += [(variant, change) for change in new_defaults]
            yield Finding("cell", subject, failure, skipped=not failure and seed not in fresh)
        if old and (faults := final_round_differences(old, variant, campaign.record_tolerance)):
            yield Finding("record", f"the tuning of {name}", "; ".join([*faults[:3], cause]))
    for message in explain(defaults, computed.arms):
        yield Finding("record", "a default", f"{message} `run --accept` takes the new one.")
    seeds = set(campaign.seeds)
    for name, variant in before.items():
        for cell in variant.cells:
            if name not in after or cell.seed not in seeds:
                subject = cell_name(variant.arm, variant.point, cell.seed)
                yield Finding("cell", subject, "it is recorded, but the campaign no longer has it")
    for name in ("baseline", "margin", "relative_margin"):
        if getattr(recorded, name) != getattr(computed, name):
            yield Finding("record", name, "the settings changed; record them with `run`")
