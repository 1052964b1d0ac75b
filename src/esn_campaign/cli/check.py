from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError, printable
from .options import Campaigns, Jobs, Out, Scheduler, load_all
from .output import progress, tell

if TYPE_CHECKING:
    from ..analysis.gate import Finding


def check(
    campaigns: Campaigns,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SELECTOR",
            help="Only these cells, such as arm=A,seed=1 or task=NAME. Repeatable.",
        ),
    ] = None,
    expect_only: Annotated[
        bool, typer.Option("--expect-only", help="Compare with `expect`, and not with the record.")
    ] = False,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a JUnit report.")
    ] = None,
    out: Out = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Recompute, and compare with recorded and expected results."""
    from .. import workflows
    from ..report.junit import junit_xml
    from ..results_folder import ResultsFolder

    if junit and (junit.is_dir() or (junit.is_file() and junit.suffix.lower() != ".xml")):
        raise InputError(
            f"--junit needs the name of a report to write, such as check.xml, not {junit}."
        )
    if junit:
        junit.unlink(missing_ok=True)  # if this check stops early, CI must not show the last one
    loaded, findings = load_all(campaigns, out), {}
    with workflows.open_workers(jobs, scheduler) as workers:
        for campaign in loaded:
            folder = ResultsFolder.of(campaign, out)
            tell(f"{campaign.path} against {'its expectations' if expect_only else folder.path}")
            with progress() as tally:
                found = workflows.check(campaign, folder, workers, tally, only or (), expect_only)
            _show(campaign.name, found)
            findings[campaign.name] = found
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_bytes(junit_xml(findings))
    if any(finding.failure for found in findings.values() for finding in found):
        raise typer.Exit(1)


def _show(name: str, findings: list["Finding"]) -> None:
    failures = [finding for finding in findings if finding.failure]
    for finding in failures:
        print(printable(f"MISS {finding.subject}: {finding.failure}"))
    counts = []
    for kind in ("expectation", "cell"):
        if own := [finding for finding in findings if finding.kind == kind]:
            skipped = sum(finding.skipped for finding in own)
            held = sum(not (finding.failure or finding.skipped) for finding in own)
            count = f"{held} of {len(own) - skipped} {kind}s hold"
            counts.append(f"{count}, {skipped} skipped" if skipped else count)
    print(printable("; ".join([f"{name}: {'FAILED' if failures else 'ok'}", *counts])), flush=True)
