"""A whole document for pdflatex. Its booktabs tables can be copied into a paper as they are."""

import functools
import re

from pylatexenc.latexencode import UnicodeToLatexEncoder

from ...errors import printable
from ..document import Document, Table

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{amssymb,booktabs,longtable}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\begin{document}"""
_LONG_TABLE_ROWS, _WIDE_CELL = 35, 30
_NUMBER = re.compile(r"([*†!]*)([-+]?[\d.]+)(?:e([-+]\d+))?")


@functools.cache
def _encoder() -> UnicodeToLatexEncoder:
    # pdflatex cannot set every script, and a visible code point is better than a lost name.
    return UnicodeToLatexEncoder(unknown_char_policy="unihex", unknown_char_warning=False)


def escape(text: str) -> str:
    # After \\ or \midrule, a bare [ or * would be read as an option. Doubled hyphens would join.
    return re.sub(r"[\[\]*]|-(?=-)", r"{\g<0>}", _encoder().unicode_to_latex(printable(text)))


def _number(cell: str) -> str:
    if not (parts := _NUMBER.fullmatch(cell)):
        return escape(cell)
    marks, digits, exponent = parts.groups()
    power = rf"{{\times}}10^{{{int(exponent)}}}" if exponent else ""
    return f"{escape(marks)}${digits}{power}$"


def _table(table: Table) -> str:
    def lines(rows: list[list[str]]) -> list[str]:
        writers = [_number if column.numeric else escape for column in table.columns]
        return [
            " & ".join(w(c) for w, c in zip(writers, row, strict=True)) + r" \\" for row in rows
        ]

    layout = "".join(
        "r" if column.numeric else "l" if width <= _WIDE_CELL else r"p{0.3\linewidth}"
        for column, width in zip(table.columns, table.widths(), strict=True)
    )
    head = [r"\toprule", " & ".join(escape(c.heading) for c in table.columns) + r" \\", r"\midrule"]
    footer = [r"\midrule", *lines(table.footer)] if table.footer else []
    body = [*lines(table.rows), *footer, r"\bottomrule"]
    caption = rf"\caption{{{escape(' '.join([table.title + '.', *table.notes]))}}}"
    if len(table.rows) > _LONG_TABLE_ROWS:
        parts = [rf"\begin{{longtable}}{{{layout}}}", caption + r"\\", *head, r"\endfirsthead"]
        return "\n".join([*parts, *head, r"\endhead", *body, r"\end{longtable}"])
    parts = [r"\begin{table}[!htbp]", r"\centering\small", caption, r"\medskip"]
    return "\n".join(
        [*parts, rf"\begin{{tabular}}{{{layout}}}", *head, *body, r"\end{tabular}", r"\end{table}"]
    )


def render(document: Document) -> str:
    blocks = [
        _PREAMBLE,
        rf"\section*{{{escape(document.title)}}}",
        *(rf"\textbf{{Warning. {escape(warning)}}}" for warning in document.warnings),
        *map(escape, document.remarks),
        *map(_table, document.tables),
        rf"\paragraph{{Methods.}} {escape(document.methods)}",
        r"\end{document}",
    ]
    return "\n\n".join(blocks) + "\n"
