"""Whose results a folder holds."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..analysis.digests import portable_digests
from ..analysis.record import Record
from ..campaign.plan import Campaign
from ..campaign.source import bundled_folder

_BUNDLED = "bundled:"
_NO_FILE = "(dict)"


@dataclass(frozen=True)
class Owner:
    campaign: Campaign
    folder: Path

    @property
    def origin(self) -> str:
        """The campaign file as the record names it, relative to the folder where possible."""
        if self.campaign.path is None:
            return _NO_FILE
        file = _located(self.campaign.path)
        if file.parent == bundled_folder() and Path.cwd() != bundled_folder().parent:
            return _BUNDLED + file.name
        try:
            return Path(os.path.relpath(file, self.folder.resolve())).as_posix()
        except ValueError:  # on Windows, no relative path leads to another drive
            return file.as_posix()

    def owns(self, record: Record, accept: bool) -> bool:
        """If the recorded file no longer exists, one with its name, or with consent, takes over."""
        own = self.campaign.path
        if own is None or record.campaign == _NO_FILE:
            return record.campaign == self.origin
        start = bundled_folder() if record.campaign.startswith(_BUNDLED) else self.folder.resolve()
        recorded = start / record.campaign.removeprefix(_BUNDLED)
        if not recorded.exists():
            return accept or recorded.name == own.name
        if _located(recorded) == _located(own):
            return True
        # Links to one file are different campaigns if each finds other data beside it.
        return recorded.samefile(own) and self._reads_the_files_of(record)

    def _reads_the_files_of(self, record: Record) -> bool:
        portable = portable_digests(self.campaign)
        own = {d for v in self.campaign.variants for d in v.experiment.digests().values()}
        recorded = {d for v in record.variants for d in v.digests.values()}
        return {portable.get(d, d) for d in own} == {portable.get(d, d) for d in recorded}


def _located(file: Path) -> Path:
    """Absolute, but a link stays a link: the paths in a campaign start from where that lies."""
    return file.parent.resolve() / file.name
