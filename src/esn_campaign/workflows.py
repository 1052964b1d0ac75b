"""Run and check a campaign, or load its results. The command line and the API both call this."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .analysis import gate
from .analysis.defaults import campaign_changes
from .analysis.differences import opened_changes
from .analysis.digests import with_portable_digests
from .analysis.guard import reconcile
from .analysis.record import DamagedRecordError, Record
from .analysis.recording import make_record
from .analysis.selection import select
from .campaign.load import load_campaign
from .campaign.plan import Campaign, SearchKey
from .campaign.source import find_campaign
from .errors import InputError
from .plugins.dependencies import edited
from .results_folder import ResultsFolder
from .runner.execute import execute
from .runner.runner import Runner, Tally
from .runner.trials import Tuning
from .runner.workers import LocalWorkers, Workers


class RunOutcome(NamedTuple):
    record: Record
    objections: list[str]  # why the old record may not be replaced without `accept`
    written: bool  # whether any file in the results folder changed


@contextmanager
def open_workers(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Start local workers, or connect to a Dask scheduler, and close them afterwards."""
    workers: Workers
    if scheduler:
        from .runner.cluster import ClusterWorkers

        workers = ClusterWorkers(scheduler)
    else:
        workers = LocalWorkers(jobs)
    try:
        yield workers
    finally:
        workers.close()


def run(
    campaign: Campaign,
    folder: ResultsFolder | None,
    workers: Workers,
    tally: Tally,
    fresh: bool = False,
    accept: bool = False,
) -> RunOutcome:
    """Compute the campaign's cells, and update its results folder if it has one.

    With `fresh`, stored cells are computed again. With `accept`, the new record replaces the old
    one even if their numbers differ.
    """
    if folder is None:
        computed = execute(campaign, Runner(workers, tally=tally))
        return RunOutcome(make_record(campaign, computed, ""), [], written=False)
    started = time.monotonic()
    old = folder.record_to_respect(campaign, accept)
    folder.prepare()
    tunings = {} if fresh and accept else recorded_tuning(campaign, old)
    runner = Runner(workers, folder.store, fresh, tally)
    computed = execute(campaign, runner, recorded=tunings, choose_again=accept)
    record = make_record(campaign, computed, folder.origin(campaign))
    if old and (outdated := _with_edited_plugins(old, record) & {at for at, _ in tunings}):
        # These searches were made with a file that has changed since, so they are made again.
        tunings = {key: tuning for key, tuning in tunings.items() if key[0] not in outdated}
        computed = execute(campaign, runner, recorded=tunings, choose_again=accept)
        record = make_record(campaign, computed, folder.origin(campaign))
    with folder.locked():
        folder.note_run(tally, time.monotonic() - started)
        objections: list[str] = []
        # It is read again, since another run may have finished meanwhile.
        if old := folder.record_to_respect(campaign, accept):
            record, objections = reconcile(old, record, campaign.record_tolerance)
        if objections and not accept:
            return RunOutcome(record, objections, written=False)
        return RunOutcome(record, objections, written=folder.write(record))


def _with_edited_plugins(old: Record, new: Record) -> set[int]:
    """Return the indices of the variants whose plug-ins read a file that has changed.

    Which files a plug-in reads is known only once it has run.
    """
    before = {variant.identity: variant for variant in old.variants}
    return {
        at
        for at, variant in enumerate(new.variants)
        if variant.identity in before and opened_changes(before[variant.identity], variant)
    }


def check(
    campaign: Campaign,
    folder: ResultsFolder,
    workers: Workers,
    tally: Tally,
    only: Sequence[str] = (),
    expect_only: bool = False,
) -> list[gate.Finding]:
    """Compute the cells again, and compare them with the expectations and the record.

    The store is not used, and nothing is written.
    """
    try:
        recorded = folder.read(campaign)
        why_missing = f"{folder.path} has none; make it with `run`, or pass --expect-only"
    except DamagedRecordError as error:
        recorded, why_missing = None, str(error)
    if recorded is None and not expect_only:
        return [gate.Finding("record", "the record", why_missing)]
    empty_checks = [
        f"--only {each} matches no cell" for each in only if not select(campaign, [each])
    ]
    if expect_only and not campaign.expectations:
        empty_checks.append("the campaign has no `expect`")
    if empty_checks:
        return [gate.Finding("record", "nothing to compare", cause) for cause in empty_checks]

    selection = select(campaign, only) if only else None
    tuned = recorded_tuning(campaign, recorded)
    results = execute(campaign, Runner(workers, tally=tally), selection, tuned)
    computed = make_record(campaign, results, folder.origin(campaign))
    findings = list(gate.against_expectations(campaign, computed))
    if expect_only or recorded is None:
        if all(finding.skipped for finding in findings):
            cause = "every expectation needs cells that --only leaves out"
            findings.append(gate.Finding("record", "nothing to compare", cause))
        return [*findings, *gate.without_record(campaign, computed)]
    findings += gate.against_record(campaign, computed, recorded)
    return [*findings, *folder.check_texts(recorded)]


def recorded_tuning(campaign: Campaign, recorded: Record | None) -> dict[SearchKey, Tuning]:
    """Return the recorded searches that can be used again.

    A search can be used if it succeeded, its settings and data are unchanged, and none of the seeds
    of its final round is now a reported seed.
    """
    tunings = {v.identity: v.tunings for v in (recorded.variants if recorded else ()) if v.tunings}
    planned = make_record(campaign, {}, "").variants if tunings else []
    return {
        (at, seed): tuning
        for at, variant in enumerate(planned)
        for seed, tuning in tunings.get(variant.identity, {}).items()
        if tuning.chosen
        and any(trial.score is not None for trial in tuning.trials)
        and (seed is not None or not {*tuning.final_seeds} & {*campaign.seeds})
    }


class LoadedResults(NamedTuple):
    record: Record
    changes: list[str]  # how the campaign differs from what was recorded
    folder: Path


def load_results(
    name: str | Path, out: Path | None, overrides: Sequence[str] = ()
) -> LoadedResults:
    """Load the recorded results. They open even if the campaign file is now broken or gone."""
    try:
        stem = find_campaign(name).stem
    except InputError:
        stem = Path(name).stem
        if ResultsFolder(stem, out).read() is None:
            raise
    folder = ResultsFolder(stem, out, tuple(overrides))
    if (record := folder.read()) is None:
        raise InputError(
            f"{folder.path} has no recorded results. Make them with `esn-campaign run`."
        )
    try:
        campaign = load_campaign(name, overrides)
        planned = make_record(campaign, {}, "")
        changes = campaign_changes(with_portable_digests(record, campaign), planned)
        if names := _edited_since(record, campaign, folder):
            changes.append(f"the data or plug-in changed ({', '.join(names)})")
    except InputError as error:
        changes = [f"it no longer loads ({error.messages[0]})"]
    return LoadedResults(record, changes, folder.path)


def _edited_since(record: Record, campaign: Campaign, folder: ResultsFolder) -> list[str]:
    """Return the files that plug-ins read as they ran, and that are known to have changed."""
    files = {variant.arm: variant.experiment.files for variant in campaign.variants}
    opened = {(v.arm, *pair) for v, cell in record.cells() for pair in (cell.opened or {}).items()}
    return sorted(
        {
            name
            for arm, name, digest in opened
            if edited({name: digest}, files.get(arm, {}), folder.store.folder)
        }
    )
