"""Make tables of results, and write files so that they are complete or not there at all."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

from ..errors import InputError
from ..results_folder import RECORD, derived
from .times import NamedColumns

_SOURCE_SUFFIXES = (".yaml", ".yml", ".py")


def frame_of(columns: NamedColumns) -> pd.DataFrame:
    """Make a DataFrame of named columns. A name that is taken already gets an underscore."""
    unique: dict[str, Any] = {}
    for name, values in columns:
        while name in unique:
            name += "_"
        unique[name] = values
    return pd.DataFrame(unique)


def refuse_protected_path(path: Path, used: Iterable[Path] = ()) -> None:
    """Refuse to write over a campaign, a plug-in, recorded results or one of the `used` files."""
    real = path.resolve()
    if real.exists() and not real.is_file():
        raise InputError(f"{path} is a folder or a device. Give the name of a file to write.")
    name = real.name.lower()
    derived_from_record = name in derived.NAMES or name.endswith(".svg")
    if name == RECORD or (derived_from_record and real.with_name(RECORD).exists()):
        raise InputError(f"{path} belongs to recorded results. Choose another name.")
    if real.suffix.lower() in _SOURCE_SUFFIXES:
        raise InputError(f"{path} is named as a campaign or a plug-in is. Choose another name.")
    if real.exists() and any(each.exists() and real.samefile(each) for each in used):
        raise InputError(f"{path} is a file that the campaign reads. Choose another name.")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a temporary file, which replaces `path` once it is complete."""
    real = path.resolve()
    part = real.with_name(f"{uuid.uuid4().hex}.part")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        file = part.open("xb")
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from None
    try:
        with file:
            yield file
        part.replace(real)
    finally:
        part.unlink(missing_ok=True)
