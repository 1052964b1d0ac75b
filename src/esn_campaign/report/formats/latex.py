"""A whole document for pdflatex. Its booktabs tables can be copied into a paper as they are."""

import functools
import re

from pylatexenc.latexencode import (
    RULE_DICT,
    UnicodeToLatexConversionRule,
    UnicodeToLatexEncoder,
    get_builtin_uni2latex_dict,
)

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
_NOT_IN_T1 = {*map(ord, "ĦħĸĿŀŉŦŧ")}
_GREEK = range(0x391, 0x3CA)
_SYMBOLS = "–—‘’“”†‡•…‰€™←↑→↓↔−∞≈≠≤≥√∑∂∈∝∼≡⋅ℓℝℕℤℂ"


@functools.cache
def _encoder() -> UnicodeToLatexEncoder:
    """Other characters need further packages, and a visible code point is better than an error."""
    known = get_builtin_uni2latex_dict()
    codes = [*range(0x180), *_GREEK, *map(ord, _SYMBOLS)]
    usable = {code: known[code] for code in codes if code in known and code not in _NOT_IN_T1}
    return UnicodeToLatexEncoder(
        conversion_rules=[UnicodeToLatexConversionRule(RULE_DICT, usable)],
        unknown_char_policy="unihex",
        unknown_char_warning=False,
    )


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
