"""One page that needs no other file."""

import base64
import html
from collections.abc import Mapping

from ...errors import printable
from ..document import Column, Document, Table

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25 }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; border-block: 2px solid }
th, td { padding: .2rem .6rem; text-align: left }
.number { text-align: right; white-space: nowrap }
thead { border-bottom: 1px solid }
tfoot { border-top: 1px solid }
.note, figcaption { color: #555; font-size: .9rem; margin: .4rem 0 }
.warning { background: #fff3cd; border-left: 4px solid #b36b00; padding: .6rem 1rem }
ul.note { padding-left: 1.2rem }
.better { color: #005a8e; font-weight: 600 }
.worse { color: #a84a00; font-weight: 600 }
.equivalent { color: #00704f; font-weight: 600 }
figure { margin: 1.5rem 0; break-inside: avoid }
img { width: 100% }
"""


def _text(text: str) -> str:
    return html.escape(printable(text))


def _cell(tag: str, column: Column, text: str) -> str:
    if column.numeric:
        style = ' class="number"'
    elif column.heading == "verdict" and text in ("better", "worse", "equivalent"):
        style = f' class="{text}"'
    else:
        style = ""
    return f"<{tag}{style}>{_text(text)}</{tag}>"


def _table(table: Table) -> str:
    def section(name: str, rows: list[list[str]], tag: str = "td") -> str:
        lines = (
            "".join(_cell(tag, *pair) for pair in zip(table.columns, row, strict=True))
            for row in rows
        )
        return f"<{name}>{''.join(f'<tr>{line}</tr>' for line in lines)}</{name}>" if rows else ""

    head = section("thead", [[column.heading for column in table.columns]], "th")
    body = section("tbody", table.rows) + section("tfoot", table.footer)
    notes = "".join(f'<p class="note">{_text(note)}</p>' for note in table.notes)
    return (
        f'<h2>{_text(table.title)}</h2><div class="scroll"><table>{head}{body}</table></div>{notes}'
    )


def render(document: Document, drawings: Mapping[str, bytes]) -> str:
    """`drawings` has the SVG of each picture, by file name."""
    figures = [
        f'<figure><img alt="{_text(caption)}" '
        f'src="data:image/svg+xml;base64,{base64.b64encode(drawings[file]).decode()}">'
        f"<figcaption>{_text(caption)}</figcaption></figure>"
        for file, caption in document.pictures
    ]
    remarks = "".join(f"<li>{_text(remark)}</li>" for remark in document.remarks)
    parts = [
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(document.title)}</title><style>{_STYLE}</style></head><body>",
        f"<h1>{_text(document.title)}</h1>",
        *(
            f'<p class="warning"><strong>Warning.</strong> {_text(w)}</p>'
            for w in document.warnings
        ),
        f'<ul class="note">{remarks}</ul>' if remarks else "",
        *map(_table, document.tables),
        *(["<h2>Figures</h2>", *figures] if figures else []),
        f"<h2>Methods</h2><p>{_text(document.methods)}</p></body></html>",
    ]
    return "\n".join(parts) + "\n"
