"""Everything that a record has to show."""

from collections.abc import Iterator, Sequence

from ..analysis.contrasts import contrasts
from ..analysis.record import Record
from .baselines import baseline_tables
from .comparison import comparison_table
from .details import detail_tables
from .document import Document, Picture, Table
from .figures import figures_for
from .suite import suite_tables


def build_document(record: Record, changes: Sequence[str] = ()) -> Document:
    """`changes` says how the campaign differs from what was recorded."""
    warning = (
        f"The campaign has changed since these results were recorded: {'; '.join(changes[:6])}."
    )
    return Document(
        title=record.title,
        warnings=[warning] if changes else [],
        remarks=[*record.remarks, *contrasts(record)],
        tables=list(suite_tables(record) if record.suite else _tables(record)),
        pictures=[Picture(f"{each.name}.svg", each.caption) for each in figures_for(record)],
        methods=record.methods,
    )


def _tables(record: Record) -> Iterator[Table]:
    yield from (comparison_table(record, name) for name in record.metrics)
    yield from baseline_tables(record)
    yield from detail_tables(record)
