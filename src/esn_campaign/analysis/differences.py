"""How one record differs from another."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ..campaign.plan import cell_name, value_text
from ..tasks.metrics import metric
from .record import CellRecord, Record, VariantRecord


def cell_differences(
    old: CellRecord, new: CellRecord, tolerances: Mapping[str, float]
) -> list[str]:
    """Beyond the record tolerance. A value that only the new cell has is no difference."""
    if not (old.ok and new.ok):
        return [f"recorded {old.status!r}, now {new.status!r}"]
    return [
        f"{name} recorded {value_text(value)}, now {value_text(new.values.get(name))}"
        for name, value in old.values.items()
        if not _close(value, new.values.get(name), tolerances.get(name, metric(name).tolerance))
    ]


def _close(old: Any, new: Any, tolerance: float) -> bool:
    if isinstance(old, int | float) and isinstance(new, int | float):
        return math.isfinite(old) and abs(new - old) <= tolerance * max(1, abs(old))
    return bool(old == new)


def input_changes(old: VariantRecord, new: VariantRecord) -> list[str]:
    """What changed besides the code."""
    before, after = dict(_flatten(old.settings)), dict(_flatten(new.settings))
    settings = [
        f"{path} from {value_text(before.get(path))} to {value_text(after.get(path))}"
        for path in before | after
        if before.get(path) != after.get(path)
    ]
    files = [n for n in old.digests | new.digests if old.digests.get(n) != new.digests.get(n)]
    return [
        f"the {what} changed ({', '.join(items)})"
        for what, items in (("settings", settings), ("data or plug-in", files))
        if items
    ]


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def by_name(record: Record) -> dict[str, VariantRecord]:
    return {cell_name(v.arm, dict(sorted(v.point.items()))): v for v in record.variants}


def campaign_changes(old: Record, new: Record) -> list[str]:
    """How the campaign that `new` describes differs from the recorded one, cells aside."""
    changes = [
        f"its {name} changed"
        for name in ("title", "arms", "baseline", "seeds", "rows", "margin")
        if getattr(old, name) != getattr(new, name)
    ]
    before, after = by_name(old), by_name(new)
    for name in (name for name in before if name in after):
        changes += input_changes(before[name], after[name])
    return list(dict.fromkeys(change.replace("its rows", "its sweep") for change in changes))


def reconcile(
    old: Record, new: Record, tolerances: Mapping[str, float]
) -> tuple[Record, list[str]]:
    """`new` with the recorded values wherever they still hold, and the cells where they do not."""
    recorded = {variant.identity: variant for variant in old.variants}
    merged, regressions = new.model_copy(update={"variants": []}), []
    for variant in new.variants:
        before = recorded.get(variant.identity)
        earlier = {cell.seed: cell for cell in before.cells if cell.ok} if before else {}
        cells, unchanged = [], True
        for cell in variant.cells:
            kept = earlier.get(cell.seed)
            if kept and (differences := cell_differences(kept, cell, tolerances)):
                name = cell_name(variant.arm, variant.point, cell.seed)
                regressions.append(f"{name}: {'; '.join(differences[:3])}")
            cells.append(kept if kept and kept.values.keys() == cell.values.keys() else cell)
            unchanged &= cells[-1] is kept
        update: dict[str, Any] = {"cells": cells}
        if before and cells and cells[0] is next(iter(before.cells), None):
            update["traces"] = before.traces if before.traces and variant.traces else variant.traces
        if before and unchanged:
            update["tuning"] = before.tuning
        merged.variants.append(variant.model_copy(update=update))
    return merged, regressions
