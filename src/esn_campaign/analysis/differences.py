"""How one record differs from another."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..campaign.plan import cell_name, numbered, point_text, value_text
from ..runner.trials import Tuning
from ..tasks.metrics import metric
from .record import CellRecord, Record, VariantRecord


def cell_differences(
    old: CellRecord, new: CellRecord, tolerances: Mapping[str, float]
) -> list[str]:
    """Describe the values that differ by more than the record tolerance.

    A value that only the new cell has does not count.
    """
    if not (old.ok and new.ok):
        return [f"recorded {old.status!r}, now {new.status!r}"]
    # NMSE is 1 − R², and campaigns older than it state no tolerance for it.
    repeated = {"nmse"} - tolerances.keys() if "r2" in old.values else set()
    return [
        f"{name} recorded {value_text(value)}, now {value_text(new.values.get(name))}"
        for name, value in old.values.items()
        if name not in repeated
        and not _close(value, new.values.get(name), _tolerance(name, tolerances, new.tolerance))
    ]


def final_round_differences(
    old: VariantRecord, new: VariantRecord, tolerances: Mapping[str, float]
) -> list[str]:
    """Describe the validation scores that differ between two final rounds of tuning.

    Only the points that were in both rounds are compared.
    """
    earlier = old.tunings
    return [
        difference
        for seed, tuning in new.tunings.items()
        if seed in earlier
        for difference in _scores_apart(
            earlier[seed], tuning, old.settings["tune"]["metric"], tolerances
        )
    ]


def _scores_apart(
    old: Tuning, new: Tuning, name: str, tolerances: Mapping[str, float]
) -> list[str]:
    return [
        f"validation {name} at {point_text(now.point)}, seed={seed} "
        f"recorded {value_text(before)}, now {value_text(after)}"
        for then in old.finalists
        for now in new.finalists
        if then.point == now.point
        for seed, before, after in zip(old.final_seeds, then.scores, now.scores, strict=False)
        if not _close(before, after, _tolerance(name, tolerances, now.tolerance))
    ]


def _tolerance(name: str, stated: Mapping[str, float], fit_tolerance: float) -> float:
    """Return a metric's record tolerance, which the campaign may state.

    An ill-conditioned fit widens the tolerance of a score, but not that of a count or a diagnostic.
    """
    usual = metric(name)
    is_score = usual.better is not None and usual.tolerance > 0
    return stated.get(name, max(usual.tolerance, fit_tolerance) if is_score else usual.tolerance)


def _close(old: Any, new: Any, tolerance: float) -> bool:
    if isinstance(old, int | float) and isinstance(new, int | float):
        return math.isfinite(old) and abs(new - old) <= tolerance * max(1, abs(old))
    return bool(old == new)


class Change(NamedTuple):
    path: str
    old: Any
    new: Any


def setting_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Change]:
    before, after = dict(_flatten(old)), dict(_flatten(new))
    changes = [Change(path, before.get(path), after.get(path)) for path in before | after]
    return [change for change in changes if change.old != change.new]


def input_changes(old: VariantRecord, new: VariantRecord) -> list[str]:
    """Describe the settings, data and plug-ins that differ between two variants."""
    settings = [
        f"{change.path} from {value_text(change.old)} to {value_text(change.new)}"
        for change in setting_changes(old.settings, new.settings)
    ]
    files = [n for n in old.digests | new.digests if old.digests.get(n) != new.digests.get(n)]
    files += opened_changes(old, new)
    return [
        f"the {what} changed ({', '.join(items)})"
        for what, items in (("settings", settings), ("data or plug-in", files))
        if items
    ]


def opened_changes(old: VariantRecord, new: VariantRecord) -> list[str]:
    """Return the files that plug-ins read as they ran, and that differ between the two."""
    before = {cell.seed: cell.opened for cell in old.cells if cell.ok}
    names = set()
    for cell in new.cells:
        then, now = before.get(cell.seed), cell.opened
        if cell.ok and then is not None and now is not None:
            names |= {name for name in then | now if then.get(name) != now.get(name)}
    return sorted(names)


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping) or (key == "layers" and isinstance(value, list)):
            yield from _flatten(numbered(value), f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def by_name(record: Record) -> dict[str, VariantRecord]:
    """Return the variants by their arm and sweep point, whatever the order of the sweep."""
    return {cell_name(v.arm, dict(sorted(v.point.items()))): v for v in record.variants}
