from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import OneCampaign, Out, Overrides
from .output import console, tell


def report(
    campaign: OneCampaign,
    format: Annotated[
        Literal["terminal", "markdown", "html", "latex", "json"],
        typer.Option("--format", "-f", case_sensitive=False, help="What to write to stdout."),
    ] = "terminal",
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save the figures here, as PDF and PNG.")
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Show all of a suite's tables in the terminal too.")
    ] = False,
    out: Out = None,
    overrides: Overrides = None,
) -> None:
    """Show recorded results, without computing."""
    from ..report.build import build_document
    from ..report.figures import figures_for
    from ..report.formats import terminal
    from ..report.render import render
    from ..workflows import load_results

    record, changes, folder = load_results(campaign, out, overrides or ())
    tell(f"Results from {folder}")
    document = build_document(record, changes)
    if format == "terminal":
        terminal.show(document, console(), details=details)
    else:
        print(render(document, record, format), end="")
        for warning in document.warnings:
            tell(f"warning: {warning}")
    if figures:
        figures.mkdir(parents=True, exist_ok=True)
        for drawing in figures_for(record):
            for suffix in ("pdf", "png"):
                path = figures / f"{Path(campaign).stem}_{drawing.name}.{suffix}"
                path.write_bytes(drawing.render(suffix))
                tell(f"Wrote {path}")
