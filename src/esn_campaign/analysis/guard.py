"""What a run may change in the record, and what needs `--accept`."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..campaign.plan import cell_name
from ..runner.trials import Tuning
from .defaults import changed_defaults, explain
from .differences import Change, by_name, cell_differences, final_round_differences, opened_changes
from .methods import listed
from .record import Record, VariantRecord


class Reconciled(NamedTuple):
    record: Record  # the new one, with the recorded values wherever they are within tolerance
    objections: list[str]  # why it may not replace the old one without `--accept`


def reconcile(old: Record, new: Record, tolerances: Mapping[str, float]) -> Reconciled:
    """Merge a run's record with the old one, and list the changes that need `--accept`."""
    merged, objections = new.model_copy(update={"variants": []}), []
    defaults: list[tuple[VariantRecord, Change]] = []
    pairs = list(_with_predecessors(old, new))
    for before, variant in pairs:
        new_defaults = changed_defaults(before, variant) if before else []
        is_same = before and (new_defaults or before.identity == variant.identity)
        if before and is_same and not opened_changes(before, variant):
            differences = list(_differences(before, variant, tolerances))
            if not new_defaults:
                objections += differences
            elif differences:
                defaults += [(variant, change) for change in new_defaults]
            variant = _keep_recorded_values(before, variant, tolerances)
        elif before:
            objections += _new_failures(before, variant)
        merged.variants.append(variant)
    predecessors = [before for before, _ in pairs if before]
    return Reconciled(
        merged, [*explain(defaults, new.arms), *objections, *_dropped(old, new, predecessors)]
    )


def _with_predecessors(
    old: Record, new: Record
) -> Iterator[tuple[VariantRecord | None, VariantRecord]]:
    """Pair each new variant with the recorded one that it continues, if there is one.

    That is the one with the same settings, or else the same name, or else one of a renamed arm that
    differs only in defaults.
    """
    alike, named, now = {v.identity: v for v in old.variants}, by_name(old), by_name(new)
    renamed: dict[str, list[VariantRecord]] = {}
    for name, variant in named.items():
        if name not in now:
            renamed.setdefault(cell_name("", variant.point), []).append(variant)
    for name, variant in now.items():
        same_name, same = named.get(name), alike.get(variant.identity)
        if same_name and same_name.identity == variant.identity:
            same = same_name
        candidates = renamed.get(cell_name("", variant.point), [])
        same_but_for_defaults = (each for each in candidates if changed_defaults(each, variant))
        yield same or same_name or next(same_but_for_defaults, None), variant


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


def _keep_recorded_values(
    old: VariantRecord, new: VariantRecord, tolerances: Mapping[str, float]
) -> VariantRecord:
    """Return the new variant with the recorded values wherever they are within tolerance.

    Another machine's last digits then leave no change in version control.
    """
    earlier = {cell.seed: cell for cell in old.cells if cell.ok}
    cells, same_scores = [], not final_round_differences(old, new, tolerances)
    for cell in new.cells:
        kept = earlier.get(cell.seed, cell)
        same_values = kept.values.keys() == cell.values.keys() and kept.opened == cell.opened
        same_values &= (kept.blocks is None) == (cell.blocks is None)
        same_values &= not cell.tuning or (same_scores and _same_points(kept.tuning, cell.tuning))
        cells.append(kept if same_values and not cell_differences(kept, cell, tolerances) else cell)
    update: dict[str, Any] = {"cells": cells}
    if old.traces and new.traces and cells[0] is next(iter(old.cells), None):
        update["traces"] = old.traces
    if same_scores and _same_points(old.tuning, new.tuning):
        update["tuning"] = old.tuning
    return new.model_copy(update=update)


def _same_points(old: Tuning | None, new: Tuning | None) -> bool:
    """Whether both searches had the same finalists, and chose the same one."""
    if not (old and new):
        return False
    points = [[each.point for each in tuning.finalists] for tuning in (old, new)]
    return old.chosen == new.chosen and points[0] == points[1]


def _new_failures(old: VariantRecord, new: VariantRecord) -> Iterator[str]:
    good = {cell.seed for cell in old.cells if cell.ok}
    if seeds := [cell.seed for cell in new.cells if cell.seed in good and not cell.ok]:
        name = cell_name(new.arm, new.point)
        yield f"failures would replace recorded results: {name}, seeds {listed(seeds)}"


def _dropped(old: Record, new: Record, predecessors: list[VariantRecord]) -> Iterator[str]:
    """Describe the recorded cells that the new record would no longer have."""
    continued, names, seeds = {v.identity for v in predecessors}, by_name(new), set(new.seeds)
    for name, variant in by_name(old).items():
        is_continued = variant.identity in continued or name in names
        if lost := [
            c.seed for c in variant.cells if c.ok and not (is_continued and c.seed in seeds)
        ]:
            yield f"recorded cells would be dropped: {name}, seeds {listed(lost)}"
