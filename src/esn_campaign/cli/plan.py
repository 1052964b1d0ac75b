from .options import Jobs, OneCampaign, Out, Overrides, load_all
from .output import console, tell

_MOST_LINES = 200


def plan(
    campaign: OneCampaign, out: Out = None, jobs: Jobs = None, overrides: Overrides = None
) -> None:
    """Check a campaign file, and list what `run` would compute."""
    from ..analysis.contrasts import contrasts
    from ..analysis.recording import make_record
    from ..campaign import limits
    from ..campaign.plan import FINALISTS, Cell, point_text
    from ..files import MAX_BYTES
    from ..report.document import Column, Document, Table
    from ..report.formats import terminal
    from ..results_folder import ResultsFolder
    from ..runner.footprint import peak_bytes, refuse_oversized, size_text
    from ..runner.workers import LocalWorkers
    from ..workflows import recorded_tuning

    (loaded,) = load_all([campaign], out, overrides)
    folder, workers, seeds = ResultsFolder.of(loaded, out), LocalWorkers(jobs), loaded.seeds
    tell(f"{loaded.path} → {folder.path}")
    record = folder.record_to_respect(loaded, accept=False)
    tuned = recorded_tuning(loaded, record)
    done = []
    for at, variant in enumerate(loaded.variants):
        chosen = tuned[at].chosen if at in tuned else None
        experiment = variant.at(chosen)
        known = chosen or not variant.search
        done.append(sum(bool(known and folder.store.get(Cell(experiment, s).key)) for s in seeds))
    sizes = list(map(peak_bytes, loaded.variants))
    rows = [
        [variant.arm, point_text(variant.point), f"{finished}/{len(seeds)}", size_text(size)]
        for variant, finished, size in zip(loaded.variants, done, sizes, strict=True)
    ]
    total, at_once = len(rows) * len(seeds), min(workers.slots(), workers.memory // max(sizes))
    searches = [v.search for at, v in enumerate(loaded.variants) if v.search and at not in tuned]
    trials = sum(s.budget * len(s.seeds) + FINALISTS * len(s.final_seeds) for s in searches)
    notes = []
    if len(rows) > _MOST_LINES:
        notes.append(f"{len(rows) - _MOST_LINES} more lines are not shown.")
    notes.append(f"{total} cells: {sum(done)} done, {total - sum(done)} to compute.")
    if trials:
        notes.append(f"Tuning takes up to {trials} cells first, unless they are stored.")
    notes += [
        f"{at_once} of the largest can run at once, with {size_text(workers.memory)} free.",
        f"Limits: {limits.CELLS:,} cells; a campaign file of {limits.FILE_BYTES // 2**10} KB, "
        f"nested {limits.NESTING} deep, with {limits.EXPANDED_VALUES:,} values after aliases; "
        f"data files of {size_text(MAX_BYTES)}.",
    ]
    columns = [
        Column("arm", False),
        Column("point", False),
        Column("seeds done"),
        Column("memory per cell"),
    ]
    table = Table("Cells", columns, rows[:_MOST_LINES], notes=notes)
    planned = make_record(loaded, {}, "")
    remarks = [*planned.remarks, *contrasts(planned)]
    terminal.show(Document(loaded.title, [], remarks, [table], [], ""), console(), methods=False)
    refuse_oversized(loaded, loaded.variants, workers.memory)
