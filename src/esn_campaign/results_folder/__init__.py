"""A campaign's results on disk: the record, the files derived from it, and the store."""

import hashlib
import json
import platform
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..analysis.digests import with_portable_digests
from ..analysis.gate import Finding
from ..analysis.record import DamagedRecordError, Record, json_text
from ..campaign.plan import Campaign
from ..errors import InputError
from ..numerics.provenance import library_versions, model_digest
from ..runner.resources import cpu_name
from ..runner.runner import Tally
from ..runner.store import Store, ignored_folder, stage
from . import derived
from .owner import Owner

RECORD = "record.json"
_STORE = ".store"
_LOCK_SECONDS = 60


class ResultsFolder:
    """The folder that holds one campaign's results.

    A run with `--set` writes to a scratch folder inside it, whose record any later run may replace.
    """

    def __init__(self, name: str, out: Path | None, overrides: tuple[str, ...] = ()) -> None:
        home = out or Path("results", name)
        self._is_scratch = bool(overrides)
        digest = hashlib.sha256("\n".join(overrides).encode()).hexdigest()[:8]
        self.path = home / f"set-{digest}" if overrides else home
        self.store = Store(home / _STORE)

    @classmethod
    def of(cls, campaign: Campaign, out: Path | None) -> "ResultsFolder":
        return cls(campaign.name, out, campaign.overrides)

    def origin(self, campaign: Campaign) -> str:
        """Return the campaign file's path as the record gives it."""
        return Owner(campaign, self.path).origin

    def read(self, campaign: Campaign | None = None) -> Record | None:
        """Return the record, if there is one. Pass a campaign to compare the record with it."""
        file = self.path / RECORD
        if not file.is_file():
            return None
        record = Record.from_json(file.read_bytes(), str(file))
        return with_portable_digests(record, campaign) if campaign else record

    def record_to_respect(self, campaign: Campaign, accept: bool) -> Record | None:
        """Return the record that a run may not change without `--accept`, if there is one.

        Raises `InputError` if the folder holds another campaign's results, or other files that a
        run would overwrite.
        """
        remedy = "Choose another folder with --out, or move this one away."
        try:
            record = self.read(campaign)
        except DamagedRecordError:
            if accept or self._is_scratch:
                return None
            raise
        if record and not Owner(campaign, self.path).owns(record, accept):
            raise InputError(
                f"{self.path} holds the results of {record.campaign!r}. {remedy} "
                "If that campaign was renamed to this one, pass --accept."
            )
        if record is None and not self.store.folder.is_dir():
            for file in (*map(self.path.joinpath, derived.NAMES), *self.path.glob("*.svg")):
                if file.exists():
                    raise InputError(
                        f"{file} has no record beside it, and could be overwritten. {remedy}"
                    )
        return None if self._is_scratch else record

    def check_texts(self, record: Record) -> Iterator[Finding]:
        """Check that each text file beside the record agrees with it."""
        return derived.findings(record, self.path / RECORD, self._texts(*derived.NAMES))

    def _texts(self, *names: str) -> dict[str, str]:
        files = {name: self.path / name for name in names if (self.path / name).is_file()}
        return {name: file.read_text("utf-8-sig", errors="replace") for name, file in files.items()}

    def prepare(self) -> None:
        """Make the folder and its store, and keep the store out of version control."""
        try:
            ignored_folder(self.store.folder)
            if self._is_scratch:
                ignored_folder(self.path)
        except OSError as error:
            raise InputError(
                f"{self.path} cannot be written: {error.strerror}. Use --out."
            ) from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock

        with ExitStack() as stack:
            # Some network file systems have no locks. Each file is still replaced in one step.
            with suppress(NotImplementedError, OSError):
                stack.enter_context(FileLock(self.store.folder / "lock", timeout=_LOCK_SECONDS))
            yield

    def write(self, record: Record, redraw: bool = False) -> bool:
        """Bring every file up to date, and return whether any changed. Call it while `locked`."""
        from ..report.figures import figures_for

        drawings = {f"{each.name}.svg": each for each in figures_for(record)}
        record = record.model_copy(update={"figures": list(drawings)})
        texts = derived.derived_texts(record)
        content = record.content()
        content["seals"] = derived.seals(content, texts)
        texts[RECORD] = json_text(content)
        on_disk = self._texts(*texts)
        files = {name: text.encode() for name, text in texts.items() if on_disk.get(name) != text}
        redraw = redraw or RECORD in files
        stale = [name for name in drawings if redraw or not (self.path / name).exists()]
        files = {name: drawings[name].render() for name in stale} | files
        obsolete: set[str] = set()
        with suppress(DamagedRecordError):
            if RECORD in files and (old := self.read()):
                obsolete = {*old.figures} - {*drawings}
        # Every new file is written before any old one is replaced, and the record is replaced
        # last. If this is interrupted, the old record remains and the next run finishes the job.
        staged = {name: stage(self.store.folder, data, True) for name, data in files.items()}
        for name, file in staged.items():
            file.replace(self.path / name)
        for file in self.path.glob("*.svg"):
            if file.name in obsolete:
                file.unlink()
        return bool(files)

    def note_run(self, tally: Tally, seconds: float) -> None:
        """Write the time and the machine of this run to the store, which git ignores."""
        facts = {
            "finished": time.strftime("%Y-%m-%d %H:%M:%S"),
            "seconds": round(seconds, 2),
            "cells_computed": tally.computed,
            "cells_reused": tally.reused,
            "python": platform.python_version(),
            "machine": platform.machine(),
            "cpu": cpu_name(),
            "libraries": library_versions(),
            "model": model_digest(),
        }
        content = json.dumps(facts, indent=1).encode()
        stage(self.store.folder, content).replace(self.store.folder / "last_run.json")
