"""The report.md of a results folder."""

import re

from ...errors import printable
from ..document import Document, Table

_SPECIAL = re.compile(r"[\\`*\[\]<>|$~&#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text))


def table(content: Table) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        line([escape(column.heading) for column in content.columns]),
        line(["---:" if column.numeric else ":---" for column in content.columns]),
        *(line([escape(cell) for cell in row]) for row in [*content.rows, *content.footer]),
    ]
    return "\n\n".join(["\n".join(lines), *map(escape, content.notes)])


def render(document: Document) -> str:
    blocks = [
        f"# {escape(document.title)}",
        *(f"> **Warning.** {escape(warning)}" for warning in document.warnings),
        "\n".join(f"- {escape(remark)}" for remark in document.remarks),
        *(f"## {escape(each.title)}\n\n{table(each)}" for each in document.tables),
        "## Figures" if document.pictures else "",
        *(f"![{escape(p.caption)}]({p.file})\n\n{escape(p.caption)}" for p in document.pictures),
        f"## Methods\n\n{escape(document.methods)}",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
