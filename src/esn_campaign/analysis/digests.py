"""Digests of data and plug-in files that do not depend on how git checked out their line ends."""

import hashlib
from collections.abc import Iterator

from ..campaign.plan import Campaign
from ..files import File
from .record import Record


def portable_digests(campaign: Campaign) -> dict[str, str]:
    """Map the digest of each file with CRLF line ends to the digest it would have with LF."""
    return {
        file.digest: _digest(file.content.replace(b"\r\n", b"\n"))
        for file in _text_files(campaign)
        if b"\r\n" in file.content
    }


def with_portable_digests(record: Record, campaign: Campaign) -> Record:
    """Return a copy of the record in which the digests are those of files with LF line ends.

    Format 1 took a file's bytes as they were, so it may hold the digest of the CRLF form.
    """
    recorded = {digest for variant in record.variants for digest in variant.digests.values()}
    portable = portable_digests(campaign)
    for file in _text_files(campaign):
        if file.digest not in recorded:
            with_lf = file.content.replace(b"\r\n", b"\n")
            portable[_digest(with_lf.replace(b"\n", b"\r\n"))] = _digest(with_lf)
    record = record.model_copy()
    record.variants = [
        v.model_copy(update={"digests": {n: portable.get(d, d) for n, d in v.digests.items()}})
        for v in record.variants
    ]
    return record


def _text_files(campaign: Campaign) -> Iterator[File]:
    """Yield the campaign's text files. Like git, this takes a file with a zero byte as binary."""
    files = {f.digest: f for v in campaign.variants for f in v.experiment.files.values()}
    return (file for file in files.values() if b"\0" not in file.content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
