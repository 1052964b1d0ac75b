"""Find a campaign file, and read it and the files that it names."""

from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, quoted, suggestion
from ..files import MAX_BYTES, File
from ..text import decode
from . import limits

_PACKAGE = Path(__file__).resolve().parent.parent
_SUFFIXES = ("", ".yaml", ".yml")


def bundled_folder() -> Path:
    """Return the folder of the bundled campaigns, in an installed wheel or in a checkout."""
    in_wheel = _PACKAGE / "bundled"
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent.parent / "campaigns"


def campaigns_in(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")])


def find_campaign(name: str | Path) -> Path:
    """Look for a campaign as a path, then in ./campaigns, then among the bundled ones."""
    bare = str(name) == Path(name).name
    folders = [Path(), Path("campaigns"), *([bundled_folder()] if bare else [])]
    for path in (folder / f"{name}{suffix}" for folder in folders for suffix in _SUFFIXES):
        if path.is_file():
            return path
    nearby = (Path(name).parent, Path("campaigns"), bundled_folder())
    known = dict.fromkeys(path.stem for folder in nearby for path in campaigns_in(folder))
    raise InputError(
        f"There is no campaign {quoted(str(name))}. {suggestion(Path(name).stem, known)}"
    )


def path_from(folder: Path, name: str) -> Path:
    """Return the path of a file that a campaign names, perhaps with `~` or backslashes."""
    return folder / Path(name.replace("\\", "/")).expanduser()


def read_campaign(path: Path) -> str:
    return decode(_read_bytes(path, limits.FILE_BYTES), str(path))


def read_file(path: Path) -> File:
    """Read a data file that was given directly, and not through a campaign."""
    if not path.exists():
        raise InputError(f"{path}: There is no such file. Correct the path.")
    return File(str(path), _read_bytes(path, MAX_BYTES))


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        if (size := path.stat().st_size) > limit:
            raise InputError(
                f"{path}: It has {size:,} bytes, and the limit is {limit:,}. Shorten it."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path}: It cannot be read: {error.strerror}. Check its permissions."
        ) from None


@dataclass
class FolderReader:
    """Reads the files that a campaign names, each once, so that all cells see the same content.

    It may start with files that are only in memory, such as those that stand for Python objects.
    """

    folder: Path
    _seen: dict[str, File] = field(default_factory=dict)

    def __call__(self, name: str) -> File:
        if name not in self._seen:
            path = path_from(self.folder, name)
            if not path.is_file():
                raise FileNotFoundError(name)
            self._seen[name] = File(name, _read_bytes(path, MAX_BYTES))
        return self._seen[name]

    def explain_missing(self, name: str) -> str:
        path = self.folder / name
        neighbours = [each.name for each in path.parent.glob("*") if each.is_file()]
        return (
            f"There is no file {quoted(str(path))} (paths start from the campaign's folder). "
            + (suggestion(path.name, neighbours) if neighbours else "Correct the path.")
        )
