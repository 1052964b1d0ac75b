"""A document in any format, as text."""

import io
from typing import Literal, TypeAlias, get_args

from ..analysis.record import Record
from ..errors import InputError, suggestion
from .comparison import PAGE_WIDTH
from .document import Document
from .figures import figures_for
from .formats import html, json, markdown, terminal

Format: TypeAlias = Literal["terminal", "markdown", "html", "latex", "json"]


def render(document: Document, record: Record, format: Format) -> str:
    match format:
        case "terminal":
            from rich.console import Console

            text = io.StringIO()
            terminal.show(
                document,
                Console(file=text, width=PAGE_WIDTH, force_jupyter=False, color_system=None),
            )
            return text.getvalue()
        case "markdown":
            return markdown.render(document)
        case "html":
            return html.render(document, {f"{f.name}.svg": f.render() for f in figures_for(record)})
        case "latex":
            from .formats import latex

            return latex.render(document)
        case "json":
            return json.render(document, record)
    raise InputError(f"There is no format {format!r}. {suggestion(format, get_args(Format))}")
