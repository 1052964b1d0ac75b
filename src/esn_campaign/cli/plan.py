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
    from ..campaign.plan import point_text
    from ..files import MAX_BYTES
    from ..report.document import Column, Document, Table
    from ..report.formats import terminal
    from ..results_folder import ResultsFolder
    from ..runner.execute import tuned_cells
    from ..runner.footprint import peak_bytes, refuse_oversized, size_text
    from ..runner.workers import LocalWorkers
    from ..workflows import recorded_tuning

    (loaded,) = load_all([campaign], out, overrides)
    folder, workers, seeds = ResultsFolder.of(loaded, out), LocalWorkers(jobs), loaded.seeds
    tell(f"{loaded.path} → {folder.path}")
    record = folder.record_to_respect(loaded, accept=False)
    tuned = recorded_tuning(loaded, record)
    cells = (tuned_cells(loaded, at, seeds, tuned) for at in range(len(loaded.variants)))
    done = [sum(bool(folder.store.get(cell.key)) for cell in own) for own in cells]
    sizes = list(map(peak_bytes, loaded.variants))
    rows = [
        [variant.arm, point_text(variant.point), f"{finished}/{len(seeds)}", size_text(size)]
        for variant, finished, size in zip(loaded.variants, done, sizes, strict=True)
    ]
    total, at_once = len(rows) * len(seeds), min(workers.slots(), workers.memory // max(sizes))
    trials = sum(search.most_cells for key, search in loaded.searches().items() if key not in tuned)
    notes = []
    if len(rows) > _MOST_LINES:
        notes.append(f"{len(rows) - _MOST_LINES} more lines are not shown.")
    notes.append(f"{total} cells: {sum(done)} done, {total - sum(done)} to compute.")
    if trials:
        notes.append(f"Tuning takes up to {trials} cells first, unless they are stored.")
    notes += [
        f"{at_once} of the largest can run at once, with {size_text(workers.memory)} free.",
        f"Limits: {limits.CELLS:,} cells, and {limits.TUNING_CELLS:,} for tuning; "
        f"a campaign file of {limits.FILE_BYTES // 2**10} KB, "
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
