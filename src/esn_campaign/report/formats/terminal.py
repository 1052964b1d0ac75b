"""Tables for a terminal, or as plain text if the output is piped."""

from rich import box
from rich.cells import set_cell_size
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from ...errors import printable
from ..document import GUTTER, Document, Table

_VERDICT_STYLES = {"better": "green", "worse": "red", "equivalent": "cyan"}
_RULE = box.Box("    \n    \n ── \n    \n ── \n ── \n    \n    \n")


def show(document: Document, console: Console, methods: bool = True, details: bool = False) -> None:
    _say(console, document.title, "bold")
    for warning in document.warnings:
        console.print()
        _say(console, f"WARNING: {warning}", "bold yellow")
    for remark in document.remarks:
        _say(console, remark, "dim")
    said: set[str] = set()
    shown = [table for table in document.tables if details or not table.is_detail]
    for table in shown:
        console.print()
        show_table(table, console)
        for note in (note for note in table.notes if note not in said):
            _say(console, note, "dim")
            said.add(note)
    if hidden := len(document.tables) - len(shown):
        console.print()
        _say(console, f"report.md and `report --details` have {hidden} more table(s).", "dim")
    if methods:
        console.print()
        _say(console, "Methods", "bold")
        _say(console, document.methods)


def show_table(table: Table, console: Console) -> None:
    _say(console, table.title, "bold")
    if table.width() > console.width:
        for segments in console.render_lines(_wrapped(table), pad=False):
            console.print(Text("".join(each.text for each in segments).rstrip()), soft_wrap=True)
        return
    # Laid out by hand where it fits: rich takes a millisecond a row to measure cells.
    widths, rule = table.widths(), "─" * table.width()

    def line(cells: list[str]) -> str:
        padded = [
            set_cell_size(printable(cell), width) for cell, width in zip(cells, widths, strict=True)
        ]
        aligned = [
            " " * (len(cell) - len(cell.rstrip())) + cell.rstrip() if column.numeric else cell
            for cell, column in zip(padded, table.columns, strict=True)
        ]
        return (" " * GUTTER).join(aligned).rstrip()

    lines = [line([column.heading for column in table.columns]), rule, *map(line, table.rows)]
    text = Text("\n".join([*lines, *([rule, *map(line, table.footer)] if table.footer else [])]))
    if console.is_terminal and table.columns[-1].heading == "verdict":
        for word, style in _VERDICT_STYLES.items():
            text.highlight_regex(f"(?m){word}$", style)
    console.print(text, soft_wrap=True)


def _wrapped(table: Table) -> RichTable:
    grid = RichTable(box=_RULE, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for at, column in enumerate(table.columns):
        longest = max(len(row[at]) for row in [*table.rows, *table.footer])
        grid.add_column(
            Text(printable(column.heading).replace("_", " ")),  # so that it wraps between words
            justify="right" if column.numeric else "left",
            overflow="fold",
            no_wrap=longest <= 12 and len(column.heading) <= 12,
        )
    for rows in filter(None, (table.rows, table.footer)):
        for row in rows:
            grid.add_row(*(Text(printable(cell)) for cell in row))
        grid.add_section()
    return grid


def _say(console: Console, text: str, style: str = "") -> None:
    for line in Text(printable(text), style).wrap(console, min(console.width, 100)):
        line.rstrip()
        console.print(line, soft_wrap=True)
