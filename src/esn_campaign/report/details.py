"""Tables that only some campaigns have."""

from collections.abc import Iterator

from ..analysis.methods import listed
from ..analysis.record import Record, VariantRecord
from ..analysis.summary import summarise
from ..campaign.plan import cell_name, value_text
from ..campaign.sections import short_label
from .document import Column, Table

_MOST_LINES = 40


def variant_label(record: Record, variant: VariantRecord) -> str:
    point = [f"{record.sweep[path]} {value_text(value)}" for path, value in variant.point.items()]
    return ", ".join([*([variant.arm] if len(record.arms) > 1 or not point else []), *point])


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
        (v, v.tuning, v.tuning.chosen) for v in record.variants if v.tuning and v.tuning.chosen
    ]
    paths = list({path: None for _, _, chosen in tuned for path in chosen})
    rows = [
        [variant_label(record, variant)]
        + ["!" * (path in tuning.at_edge) + value_text(chosen.get(path, "")) for path in paths]
        for variant, tuning, chosen in tuned
    ]
    notes = ["! At the edge of its range: a wider one might do better."]
    columns = [Column("arm", False), *(Column(short_label(path)) for path in paths)]
    at_edge = any(tuning.at_edge for _, tuning, _ in tuned)
    yield Table("Operating points chosen by tuning", columns, rows, notes=notes * at_edge)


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
    """For each variant."""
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
        for row, mean, cut in zip(rows, means, _means(record, f"cut_off_{degree}"), strict=True):
            row.append("" if mean is None else f"{'†' * bool(cut)}{mean:.2f}")
    cut_off = any("†" in text for row in rows for text in row[1:])
    notes = ["† The search at this degree was cut off for at least one seed."] * cut_off
    columns = [Column("arm", False), *(Column(str(degree)) for degree in degrees)]
    yield Table("Mean capacity by degree", columns, rows, notes=notes)


def _band(record: Record) -> Iterator[Table]:
    if "share_in_band" in record.value_names():
        shares = zip(record.variants, _means(record, "share_in_band"), strict=True)
        rows = [
            [variant_label(record, v), f"{share:.3f}"] for v, share in shares if share is not None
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
