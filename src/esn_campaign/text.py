"""Decode the bytes of a user's text file, whatever its encoding."""

import re
from contextlib import suppress

from .errors import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_BYTES = 200_000
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0e-\x1f]")  # a sign of UTF-16, or of a binary file


def decode(data: bytes, name: str) -> str:
    # Most files are UTF-8, and need not wait for chardet to be imported.
    if not _CONTROL_CHARACTER.search(data[:_SAMPLE_BYTES]):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")

    import chardet

    examined = _SAMPLE_BYTES if data.isascii() else len(data) + 1  # an accent may come late
    found = chardet.detect(data, max_bytes=examined, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{name}: This is not a text file. Save it as UTF-8.")
    return data.decode(found["encoding"], errors="replace")
