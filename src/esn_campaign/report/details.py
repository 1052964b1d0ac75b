"""Tables that only some campaigns have."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..analysis.methods import listed
from ..analysis.record import CellRecord, Record, VariantRecord
from ..analysis.summary import summarise
from ..campaign.plan import cell_name, value_text
from ..campaign.sections import short_label
from ..runner.trials import Tuning, mean_score
from ..tasks.metrics import metric
from .document import Column, Table
from .numbers import NumberFormat

_MOST_LINES = 40


def point_label(record: Record, point: Mapping[str, Any]) -> str:
    """A sweep point, such as "M 4, bits 8"."""
    return ", ".join(f"{record.sweep[path]} {value_text(value)}" for path, value in point.items())


def variant_label(record: Record, variant: VariantRecord) -> str:
    """The arm and its sweep point. The only arm of a sweep is not named."""
    point = point_label(record, variant.point)
    if not point:
        return variant.arm
    return f"{variant.arm}, {point}" if len(record.arms) > 1 else point


def detail_tables(record: Record) -> Iterator[Table]:
    for make in (_operating_points, _flagged_windows, _confusion, _capacities, _band, _failures):
        for table in make(record):
            if len(table.rows) > _MOST_LINES:
                table.notes.append(f"{len(table.rows) - _MOST_LINES} more lines are in cells.csv.")
                del table.rows[_MOST_LINES:]
            if table.rows:
                yield table


def _operating_points(record: Record) -> Iterator[Table]:
    tuned = [
        (v, *_typical_search(v))
        for v in record.variants
        if v.first_tuning and v.first_tuning.chosen
    ]
    if not tuned:
        return
    paths = list({path: None for _, tuning, _ in tuned for path in tuning.chosen or {}})
    name = tuned[0][0].settings["tune"]["metric"]
    scores = [_tuning_scores(tuning, cells, name) for _, tuning, cells in tuned]
    flat = [each for row in scores for each in row]
    numbers = NumberFormat.of(name, flat).fitting(flat)
    has_finals = any(tuning.finalists for _, tuning, _ in tuned)
    headings = ["validation", "test", *(["untuned"] if has_finals else [])]
    rows = [
        [
            variant_label(record, variant),
            *(_chosen_text(tuning, path) for path in paths),
            *map(numbers.text, own[: len(headings)]),
        ]
        for (variant, tuning, _), own in zip(tuned, scores, strict=True)
    ]
    notes = [f"{metric(name).label} at the chosen point, on validation and on test rows."]
    if has_finals:
        notes[0] += " Untuned is the validation score of the arm's own point."
    if any(len(variant.tunings) > 1 for variant, _, _ in tuned):
        notes.append(
            "Each seed had its own search. This is the one with the median validation score, and "
            "cells.csv has the points of all."
        )
    if kept := list(_kept_their_own(record)):
        notes.append(f"No trial was clearly better, so the own point was kept: {'; '.join(kept)}.")
    if any(tuning.at_edge for _, tuning, _ in tuned):
        notes.append("! At or beyond the edge of its range: a wider one might do better.")
    columns = [Column("arm", False), *map(Column, [*map(_setting_heading, paths), *headings])]
    yield Table("Operating points chosen by tuning", columns, rows, notes=notes)


def _setting_heading(path: str) -> str:
    """A stack's layers have the same settings, so those are named with their layer."""
    layers = re.findall(r"layers\.(\d+)", path)
    return short_label(path) + (f" (layer {'.'.join(layers)})" if layers else "")


def _typical_search(variant: VariantRecord) -> tuple[Tuning, list[CellRecord]]:
    """The only search, or the one with the median validation score; and the cells that it tuned."""
    ranked = sorted(
        variant.tunings.items(), key=lambda pair: pair[1].validation(pair[1].chosen) or 0
    )
    seed, tuning = ranked[len(ranked) // 2]
    return tuning, [cell for cell in variant.cells if seed in (None, cell.seed)]


def _kept_their_own(record: Record) -> Iterator[str]:
    for variant in record.variants:
        searches = len(variant.tunings)
        if kept := sum(tuning.kept_own for tuning in variant.tunings.values()):
            share = f" ({kept} of {searches} seeds)" if searches > 1 else ""
            yield variant_label(record, variant) + share


def _tuning_scores(tuning: Tuning, cells: list[CellRecord], name: str) -> list[float | None]:
    tests = [cell.values.get(name) for cell in cells]
    return [
        tuning.validation(tuning.chosen),
        mean_score([each if isinstance(each, int | float) else None for each in tests]),
        tuning.validation(tuning.finalists[0].point) if tuning.finalists else None,
    ]


def _chosen_text(tuning: Tuning, path: str) -> str:
    value = (tuning.chosen or {}).get(path, "")
    mark = "!" if path in tuning.at_edge else ""
    return mark + ("unset" if value is None else value_text(value))


def _flagged_windows(record: Record) -> Iterator[Table]:
    rows = [
        [
            variant_label(record, variant),
            str(cell.seed),
            str(cell.values["flagged_windows"] or "none"),
        ]
        for variant, cell in record.cells()
        if "flagged_windows" in cell.values
    ]
    yield Table(
        "Flagged windows", [Column("arm", False), Column("seed"), Column("windows", False)], rows
    )


def _confusion(record: Record) -> Iterator[Table]:
    for variant in record.variants:
        matrix = variant.traces.get("confusion")
        if matrix and len(matrix["classes"]) <= 10 and len(record.rows) == 1:
            columns = [Column("true class", False), *map(Column, matrix["classes"])]
            rows = [
                [n, *map(str, counts)]
                for n, counts in zip(matrix["classes"], matrix["counts"], strict=True)
            ]
            title = f"Test rows by predicted class: {variant.arm}, seed {record.seeds[0]}"
            yield Table(title, columns, rows)


def _means(record: Record, name: str) -> list[float | None]:
    """The mean of this value over the seeds, for each variant."""
    means = {(line.row, line.arm): line.mean for line in summarise(record, name)}
    return [means[variant.rows[0], variant.arm] for variant in record.variants]


def capacities_by_degree(record: Record) -> dict[int, list[float | None]]:
    names = [name for name in record.value_names() if name.startswith("capacity_")]
    return dict(
        sorted((int(name.removeprefix("capacity_")), _means(record, name)) for name in names)
    )


def _capacities(record: Record) -> Iterator[Table]:
    if not (degrees := capacities_by_degree(record)):
        return
    rows = [[variant_label(record, variant)] for variant in record.variants]
    for degree, means in degrees.items():
        numbers = NumberFormat(2).fitting(means, digits=2)
        for row, mean, cut in zip(rows, means, _means(record, f"cut_off_{degree}"), strict=True):
            row.append(("†" if cut else "") + numbers.text(mean))
    cut_off = any("†" in text for row in rows for text in row[1:])
    notes = ["† The search at this degree was cut off for at least one seed."] if cut_off else []
    columns = [Column("arm", False), *(Column(str(degree)) for degree in degrees)]
    yield Table("Mean capacity by degree", columns, rows, notes=notes)


def _band(record: Record) -> Iterator[Table]:
    if "share_in_band" in record.value_names():
        shares = zip(record.variants, _means(record, "share_in_band"), strict=True)
        numbers = NumberFormat(3, digits=2)
        rows = [
            [variant_label(record, v), numbers.text(share)]
            for v, share in shares
            if share is not None
        ]
        yield Table(
            "Share of pre-activations with |s| < σ", [Column("arm", False), Column("mean")], rows
        )


def _failures(record: Record) -> Iterator[Table]:
    seeds: dict[tuple[str, str], list[int]] = {}
    for variant, cell in record.cells():
        if not cell.ok:
            seeds.setdefault((cell_name(variant.arm, variant.point), cell.status), []).append(
                cell.seed
            )
    rows = [[name, listed(failed), cause] for (name, cause), failed in seeds.items()]
    columns = [Column(heading, False) for heading in ("cell", "seeds", "cause")]
    yield Table("Failed cells", columns, rows, notes=["No mean is given where a seed failed."])
