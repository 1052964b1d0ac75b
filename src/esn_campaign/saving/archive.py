"""The container of a model file: a zip of JSON, .npy arrays and plug-in files, with a checksum."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array

FORMAT = 1
MAX_BYTES = 2 * 2**30
"""The most that a model file may hold, unpacked."""

_DESCRIPTION, _CHECKSUM = "model.json", "checksum"


class Archive(NamedTuple):
    description: dict[str, Any]
    arrays: Mapping[str, Array]
    plugins: list[bytes]  # in the order in which the description names them

    def to_bytes(self) -> bytes:
        """Return the zip file. The same model always gives the same bytes."""
        text = json.dumps({"format": FORMAT, **self.description}, indent=1, ensure_ascii=False)
        members = {_DESCRIPTION: text.encode()}
        members |= {f"arrays/{name}.npy": _npy(array) for name, array in self.arrays.items()}
        members |= {f"plugins/{at}": content for at, content in enumerate(self.plugins)}
        members[_CHECKSUM] = _checksum(members)
        _check_size("The model", sum(map(len, members.values())))
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, data in sorted(members.items()):
                member = zipfile.ZipInfo(name)
                member.external_attr = 0o644 << 16
                archive.writestr(member, data)
        return content.getvalue()

    @classmethod
    def read(cls, path: Path) -> "Archive":
        if not path.is_file():
            raise InputError(f"{path}: There is no such file. Make one with `export --model`.")
        with refusing_damage(path):
            members = _members(path)
            description = json.loads(members[_DESCRIPTION])
            if (version := description.pop("format")) > FORMAT:
                raise InputError(
                    f"{path}: Its format, {version}, is from a later release. Upgrade esn-campaign."
                )
            if members.pop(_CHECKSUM) != _checksum(members):
                raise ValueError("it was changed after it was saved")
            arrays = {
                name.removeprefix("arrays/").removesuffix(".npy"): _array(data)
                for name, data in members.items()
                if name.startswith("arrays/")
            }
            count = sum(name.startswith("plugins/") for name in members)
            return cls(description, arrays, [members[f"plugins/{at}"] for at in range(count)])


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turn any error from reading a damaged model file into one `InputError`."""
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise InputError(
            f"{path}: This is not a model file, or it is damaged ({cause}). "
            "Copy it again, or make a new one with `export --model`."
        ) from None


def _members(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        listed = [member for member in archive.infolist() if not member.is_dir()]
        _check_size(f"{path}: Unpacked, it", sum(member.file_size for member in listed))
        # Read no more than each member's declared size, in case that is false.
        return {each.filename: archive.open(each).read(each.file_size) for each in listed}


def _check_size(subject: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{subject} has {size:,} bytes, and the limit is {MAX_BYTES:,}. Use a smaller model."
        )


def _checksum(members: Mapping[str, bytes]) -> bytes:
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    return hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest().encode()


def _npy(array: Array) -> bytes:
    content = io.BytesIO()
    np.save(content, np.array(array, order="C"), allow_pickle=False)
    return content.getvalue()


def _array(data: bytes) -> Array:
    return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
