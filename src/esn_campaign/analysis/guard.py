"""What a run may change in the record, and what needs `--accept`."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..campaign.plan import cell_name
from .defaults import changed_defaults, explain
from .differences import Change, by_name, cell_differences, final_round_differences, opened_changes
from .methods import listed
from .record import Record, VariantRecord


class Reconciled(NamedTuple):
    record: Record  # the new one, with the recorded values wherever they still hold
    objections: list[str]  # why it may not replace the old one without consent


def reconcile(old: Record, new: Record, tolerances: Mapping[str, float]) -> Reconciled:
    merged, objections = new.model_copy(update={"variants": []}), []
    defaults: list[tuple[VariantRecord, Change]] = []
    pairs = list(_with_predecessors(old, new))
    for before, variant in pairs:
        ours = changed_defaults(before, variant) if before else []
        is_same = before and (ours or before.identity == variant.identity)
        if before and is_same and not opened_changes(before, variant):
            differences = list(_differences(before, variant, tolerances))
            if not ours:
                objections += differences
            elif differences:
                defaults += [(variant, change) for change in ours]
            variant = _keep_what_holds(before, variant, tolerances)
        elif before:
            objections += _new_failures(before, variant)
        merged.variants.append(variant)
    succeeded = [before for before, _ in pairs if before]
    return Reconciled(
        merged, [*explain(defaults, new.arms), *objections, *_dropped(old, new, succeeded)]
    )


def _with_predecessors(
    old: Record, new: Record
) -> Iterator[tuple[VariantRecord | None, VariantRecord]]:
    """Each new variant after the recorded one with its settings, or else with its name."""
    alike, named, now = {v.identity: v for v in old.variants}, by_name(old), by_name(new)
    renamed: dict[str, list[VariantRecord]] = {}
    for name, variant in named.items():
        if name not in now:
            renamed.setdefault(cell_name("", variant.point), []).append(variant)
    for name, variant in now.items():
        namesake, same = named.get(name), alike.get(variant.identity)
        if namesake and namesake.identity == variant.identity:
            same = namesake
        candidates = renamed.get(cell_name("", variant.point), [])
        aged = (each for each in candidates if changed_defaults(each, variant))
        yield same or namesake or next(aged, None), variant


def _differences(
    old: VariantRecord, new: VariantRecord, tolerances: Mapping[str, float]
) -> Iterator[str]:
    earlier = {cell.seed: cell for cell in old.cells if cell.ok}
    found = {
        cell.seed: cell_differences(earlier[cell.seed], cell, tolerances)
        for cell in new.cells
        if cell.seed in earlier
    }
    for seed, faults in [*found.items(), (None, final_round_differences(old, new, tolerances))]:
        if faults:
            name = cell_name(new.arm, new.point, seed)
            yield f"differs from the record: {name}: {'; '.join(faults[:3])}"


def _keep_what_holds(
    old: VariantRecord, new: VariantRecord, tolerances: Mapping[str, float]
) -> VariantRecord:
    """So that the last digits of another machine leave no diff."""
    earlier = {cell.seed: cell for cell in old.cells if cell.ok}
    cells = []
    for cell in new.cells:
        kept = earlier.get(cell.seed, cell)
        same_values = kept.values.keys() == cell.values.keys() and kept.opened == cell.opened
        same_values &= (kept.blocks is None) == (cell.blocks is None)
        cells.append(kept if same_values and not cell_differences(kept, cell, tolerances) else cell)
    update: dict[str, Any] = {"cells": cells}
    if old.traces and new.traces and cells[0] is next(iter(old.cells), None):
        update["traces"] = old.traces
    if old.tuning and new.tuning and not final_round_differences(old, new, tolerances):
        points = [[each.point for each in t.finalists] for t in (old.tuning, new.tuning)]
        if old.tuning.chosen == new.tuning.chosen and points[0] == points[1]:
            update["tuning"] = old.tuning
    return new.model_copy(update=update)


def _new_failures(old: VariantRecord, new: VariantRecord) -> Iterator[str]:
    good = {cell.seed for cell in old.cells if cell.ok}
    if seeds := [cell.seed for cell in new.cells if cell.seed in good and not cell.ok]:
        name = cell_name(new.arm, new.point)
        yield f"failures would replace recorded results: {name}, seeds {listed(seeds)}"


def _dropped(old: Record, new: Record, succeeded: list[VariantRecord]) -> Iterator[str]:
    going_on, names, seeds = {v.identity for v in succeeded}, by_name(new), set(new.seeds)
    for name, variant in by_name(old).items():
        goes_on = variant.identity in going_on or name in names
        if lost := [c.seed for c in variant.cells if c.ok and not (goes_on and c.seed in seeds)]:
            yield f"recorded cells would be dropped: {name}, seeds {listed(lost)}"
