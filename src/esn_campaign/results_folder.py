"""A campaign's results on disk: the record, the files derived from it, and the store."""

import hashlib
import json
import os
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .analysis.record import DamagedRecordError, Record
from .analysis.tidy import cell_rows, summary_rows, to_csv
from .campaign.plan import Campaign
from .campaign.source import bundled_folder
from .errors import InputError
from .numerics.provenance import library_versions, model_digest
from .report.build import build_document
from .report.figures import figures_for
from .report.formats import markdown
from .runner.resources import cpu_name
from .runner.runner import Tally
from .runner.store import Store, ignored_folder, stage

RECORD = "record.json"
_STORE = ".store"
_OURS = (RECORD, "cells.csv", "summary.csv", "report.md")
_BUNDLED = "bundled:"


def tables_as_csv(record: Record) -> dict[str, str]:
    return {"cells.csv": to_csv(cell_rows(record)), "summary.csv": to_csv(summary_rows(record))}


class ResultsFolder:
    def __init__(
        self, name: str, campaign: Path | None, out: Path | None, overrides: tuple[str, ...] = ()
    ) -> None:
        self._home = out or Path("results", name)
        self._campaign, self._is_scratch = campaign, bool(overrides)
        digest = hashlib.sha256("\n".join(overrides).encode()).hexdigest()[:8]
        self.path = self._home / f"set-{digest}" if overrides else self._home
        self.store = Store(self._home / _STORE)

    @classmethod
    def of(cls, campaign: Campaign, out: Path | None) -> "ResultsFolder":
        return cls(campaign.name, campaign.path, out, campaign.overrides)

    @property
    def origin(self) -> str:
        """The campaign file as the record names it: no path of this machine."""
        if self._campaign is None:
            return "(dict)"
        file = self._campaign.resolve()
        if file.parent == bundled_folder() and Path.cwd() != bundled_folder().parent:
            return _BUNDLED + file.name
        return Path(os.path.relpath(file, self.path.resolve())).as_posix()

    def read(self) -> Record | None:
        file = self.path / RECORD
        return Record.from_json(file.read_bytes(), str(file)) if file.is_file() else None

    def read_text(self, name: str) -> str | None:
        file = self.path / name
        return file.read_text("utf-8-sig", errors="replace") if file.is_file() else None

    def evidence(self, accept: bool) -> Record | None:
        """The record that a run must respect. Refuses a folder that is not this campaign's."""
        remedy = "Choose another folder with --out, or move this one away."
        try:
            record = self.read()
        except DamagedRecordError:
            if accept or self._is_scratch:
                return None
            raise
        if record and not self._owns(record.campaign, accept):
            raise InputError(
                f"{self.path} holds the results of {record.campaign!r}. {remedy} "
                "If that campaign was renamed to this one, pass --accept."
            )
        if record is None and not self.store.folder.is_dir():
            for file in (*map(self.path.joinpath, _OURS), *self.path.glob("*.svg")):
                if file.exists():
                    raise InputError(
                        f"{file} has no record beside it, and could be overwritten. {remedy}"
                    )
        return None if self._is_scratch else record

    def _owns(self, recorded: str, accept: bool) -> bool:
        """A file that is gone may be succeeded: by one of the same name, or with consent."""
        bundled = recorded.startswith(_BUNDLED)
        file = (bundled_folder() if bundled else self.path.resolve()) / recorded.removeprefix(
            _BUNDLED
        )
        if self._campaign is None or recorded == "(dict)":
            return recorded == self.origin
        return file.resolve() == self._campaign.resolve() or (
            not file.exists() and (accept or file.name == self._campaign.name)
        )

    def prepare(self) -> None:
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

        with FileLock(self.store.folder / "lock"):
            yield

    def write(self, record: Record) -> bool:
        """Bring every file up to date, and say whether any changed. Call it while `locked`."""
        drawings = {f"{each.name}.svg": each for each in figures_for(record)}
        record = record.model_copy(update={"figures": list(drawings)})
        texts = tables_as_csv(record) | {"report.md": markdown.render(build_document(record))}
        texts[RECORD] = record.to_json()
        files = {
            name: text.encode() for name, text in texts.items() if self.read_text(name) != text
        }
        stale = [name for name in drawings if RECORD in files or not (self.path / name).exists()]
        files = {name: drawings[name].render() for name in stale} | files
        obsolete: set[str] = set()
        with suppress(DamagedRecordError):
            obsolete = (
                {*old.figures} - {*drawings}
                if RECORD in files and (old := self.read())
                else obsolete
            )
        # All is written before anything is replaced, and the record goes last: if this is cut
        # short, the old record stands and the next run finishes the job.
        staged = {name: stage(self.store.folder, content, True) for name, content in files.items()}
        for name, file in staged.items():
            file.replace(self.path / name)
        for file in self.path.glob("*.svg"):
            if file.name in obsolete:
                file.unlink()
        return bool(files)

    def note_run(self, tally: Tally, seconds: float) -> None:
        """What differs from run to run stays out of version control."""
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
