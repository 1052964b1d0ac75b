"""Users' bytes as text."""

import charset_normalizer

from .errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(data: bytes, name: str) -> str:
    # Files of numbers look like noise to the detector, so no degree of it is a reason to refuse.
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1e3).best()
    if match is None:
        raise InputError(f"{name}: This is not a text file. Save it as UTF-8.")
    return str(match)
