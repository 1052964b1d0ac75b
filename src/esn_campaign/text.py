"""Users' bytes as text."""

import chardet

from .errors import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_ENOUGH_OF_ASCII = 200_000


def decode(data: bytes, name: str) -> str:
    examined = _ENOUGH_OF_ASCII if data.isascii() else len(data) + 1  # an accent may come late
    found = chardet.detect(data, max_bytes=examined, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{name}: This is not a text file. Save it as UTF-8.")
    return data.decode(found["encoding"], errors="replace")
