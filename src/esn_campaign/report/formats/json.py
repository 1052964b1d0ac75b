"""The tables as they are shown, and the numbers behind them in full."""

import json

from ...analysis.record import Record
from ...analysis.tidy import cell_rows, summary_rows
from ..document import Document


def render(document: Document, record: Record) -> str:
    tables = [
        {
            "title": table.title,
            "columns": [column.heading for column in table.columns],
            "rows": [*table.rows, *table.footer],
            "notes": table.notes,
        }
        for table in document.tables
    ]
    content = {
        "title": document.title,
        "warnings": document.warnings,
        "remarks": document.remarks,
        "tables": tables,
        "summary": summary_rows(record),
        "cells": cell_rows(record),
        "methods": document.methods,
    }
    return json.dumps(content, indent=1) + "\n"
