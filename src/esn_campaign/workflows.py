"""Run, check and recall a campaign. The command line and the Python API are thin layers on this."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .analysis import gate
from .analysis.differences import by_name, campaign_changes, input_changes, reconcile
from .analysis.record import DamagedRecordError, Record
from .analysis.recording import make_record
from .analysis.selection import select
from .campaign.load import load_campaign
from .campaign.plan import Campaign
from .campaign.source import find_campaign
from .errors import InputError
from .results_folder import ResultsFolder, tables_as_csv
from .runner.execute import execute
from .runner.runner import Runner, Tally
from .runner.tuning import Tuned
from .runner.workers import LocalWorkers, Workers


class Ran(NamedTuple):
    record: Record
    regressions: list[str]  # cells that differ from the record, which was kept unless accepted
    written: bool


@contextmanager
def open_workers(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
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
) -> Ran:
    if folder is None:
        return Ran(
            make_record(campaign, execute(campaign, Runner(workers, tally=tally)), ""), [], False
        )
    started = time.monotonic()
    folder.evidence(accept)
    folder.prepare()
    computed = execute(campaign, Runner(workers, folder.store, fresh, tally))
    record = make_record(campaign, computed, folder.origin)
    with folder.locked():
        folder.note_run(tally, time.monotonic() - started)
        regressions: list[str] = []
        if old := folder.evidence(accept):  # read again, since another run may have finished
            merged, regressions = reconcile(old, record, campaign.record_tolerance)
            record = record if regressions else merged
        return Ran(record, regressions, (accept or not regressions) and folder.write(record))


def check(
    campaign: Campaign,
    folder: ResultsFolder,
    workers: Workers,
    tally: Tally,
    only: Sequence[str] = (),
    expect_only: bool = False,
) -> list[gate.Finding]:
    """Recompute, never from the store, and write nothing."""
    try:
        recorded = folder.read()
        absence = f"{folder.path} has none; make it with `run`, or pass --expect-only"
    except DamagedRecordError as error:
        recorded, absence = None, str(error)
    if recorded is None and not expect_only:
        return [gate.Finding("record", "the record", absence)]
    voids = [f"--only {each} matches no cell" for each in only if not select(campaign, [each])]
    voids += ["the campaign has no `expect`"] * (expect_only and not campaign.expectations)
    if voids:
        return [gate.Finding("record", "nothing to compare", cause) for cause in voids]

    selection = select(campaign, only) if only else None
    tuned = recorded_tuning(campaign, recorded) if only else {}
    results = execute(campaign, Runner(workers, tally=tally), selection, tuned)
    computed = make_record(campaign, results, folder.origin)
    findings = list(gate.against_expectations(campaign, computed))
    if expect_only or recorded is None:
        if all(finding.skipped for finding in findings):
            findings.append(
                gate.Finding(
                    "record",
                    "nothing to compare",
                    "every expectation needs cells that --only leaves out",
                )
            )
        return [*findings, *gate.without_record(campaign, computed)]
    derived = tables_as_csv(recorded)
    findings += gate.against_record(campaign, computed, recorded)
    findings += gate.against_derived_files(
        {name: folder.read_text(name) for name in derived}, derived
    )
    return findings


def recorded_tuning(campaign: Campaign, recorded: Record | None) -> dict[int, Tuned]:
    """By variant, the recorded searches whose settings still hold."""
    before = by_name(recorded) if recorded else {}
    tuned = {}
    for at, (name, variant) in enumerate(by_name(make_record(campaign, {}, "")).items()):
        if (old := before.get(name)) and old.tuning and not input_changes(old, variant):
            tuned[at] = Tuned(**old.tuning.model_dump())
    return tuned


class Recalled(NamedTuple):
    record: Record
    changes: list[str]  # how the campaign differs from what was recorded
    folder: Path


def recall(name: str | Path, out: Path | None, overrides: Sequence[str] = ()) -> Recalled:
    """The recorded results, which open even if the campaign is now broken or gone."""
    try:
        stem = find_campaign(name).stem
    except InputError:
        stem = Path(name).stem
        if ResultsFolder(stem, None, out).read() is None:
            raise
    folder = ResultsFolder(stem, None, out, tuple(overrides))
    if (record := folder.read()) is None:
        raise InputError(
            f"{folder.path} has no recorded results. Make them with `esn-campaign run`."
        )
    try:
        changes = campaign_changes(record, make_record(load_campaign(name, overrides), {}, ""))
    except InputError as error:
        changes = [f"it no longer loads ({error.messages[0]})"]
    return Recalled(record, changes, folder.path)
