"""The package's exceptions, and helpers for the wording of their messages."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

KeyPath: TypeAlias = tuple[str | int, ...]


class InputError(Exception):
    """Something the user gave cannot be used. Each message names the place and the remedy.

    Attributes
    ----------
    messages
        One message for each problem that was found.

    Examples
    --------
    >>> import esn_campaign
    >>> try:
    ...     esn_campaign.run({"task": "nrama"})
    ... except InputError as error:
    ...     print("Did you mean 'narma'?" in error.messages[0])
    True
    """

    def __init__(self, *messages: str) -> None:
        super().__init__(*messages)
        self.messages = list(dict.fromkeys(messages))

    def __str__(self) -> str:
        return "\n".join(self.messages)


@dataclass(frozen=True)
class Problem:
    """What is wrong with one setting, and the keys that lead to that setting."""

    path: KeyPath
    message: str

    def under(self, *parents: str | int) -> "Problem":
        return Problem((*parents, *self.path), self.message)

    def __str__(self) -> str:
        return f"{dotted(self.path)}: {self.message}" if self.path else self.message


class SettingsError(InputError):
    """One or more settings are invalid. The campaign's reader adds the file and the line."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*map(str, problems))
        self.problems = problems


class CellError(Exception):
    """One cell failed, for the stated cause. The other cells are still computed."""


class RegressionError(Exception):
    """Cells with the recorded settings and data no longer give the recorded results."""


def dotted(path: KeyPath) -> str:
    """Write a path as `reservoir.layers[2].units`. Users count a list's items from 1."""
    parts = [f"[{key + 1}]" if isinstance(key, int) else key for key in path]
    return ".".join(parts).replace(".[", "[")


def quoted(value: object) -> str:
    """Quote a value for a message, and shorten it if it is long."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the closest choice, or lists them if none is close."""
    names = list(choices)
    folded = {name.casefold(): name for name in names}
    close = difflib.get_close_matches(word[:100].casefold(), folded, n=1)
    close = close or [name for name in folded if len(word) > 2 and word.casefold() in name]
    if close:
        return f"Did you mean {folded[close[0]]!r}?"
    return f"Choose from: {', '.join(names[:30])}." if names else "Remove it."


def printable(text: str) -> str:
    """Replace control characters, which could steer a terminal or break a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)
