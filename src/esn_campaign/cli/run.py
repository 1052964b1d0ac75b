from typing import Annotated

import typer

from .options import Campaigns, Jobs, Out, Overrides, Scheduler, load_all
from .output import console, progress, tell


def run(
    campaigns: Campaigns,
    out: Out = None,
    jobs: Jobs = None,
    overrides: Overrides = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Compute finished cells again.")] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Replace or drop recorded results that no longer hold.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Compute a campaign, print its tables and record the results."""
    from .. import workflows
    from ..campaign.plan import cell_name
    from ..report.build import build_document
    from ..report.formats import terminal
    from ..results_folder import ResultsFolder

    loaded, failed = load_all(campaigns, out, overrides), False
    folders = [ResultsFolder.of(campaign, out) for campaign in loaded]
    for campaign, folder in zip(loaded[1:], folders[1:], strict=True):
        folder.record_to_respect(campaign, accept)
    with workflows.open_workers(jobs, scheduler) as workers:
        for campaign, folder in zip(loaded, folders, strict=True):
            tell(f"{campaign.path} → {folder.path}")
            with progress() as tally:
                ran = workflows.run(campaign, folder, workers, tally, fresh, accept)
            terminal.show(build_document(ran.record), console(), methods=False)
            print(flush=True)
            for variant, cell in ran.record.cells():
                if not cell.ok:
                    tell(
                        f"failed: {cell_name(variant.arm, variant.point, cell.seed)}: {cell.status}"
                    )
                    failed = True
            for objection in ran.objections:
                tell(f"accepted: {objection}" if accept else objection)
            outcome = "results written" if ran.written else "files unchanged"
            if ran.objections and not accept:
                outcome, failed = "the record was kept. If the change is right, pass --accept", True
            tell(f"{tally.computed} cells computed, {tally.reused} reused; {outcome}.")
    if failed:
        raise typer.Exit(1)
