"""Collect every problem in a campaign, each with the place where it was written."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError, KeyPath, Problem, SettingsError
from .yaml_tree import Text

_MAX_MESSAGES = 50


class Complaints:
    def __init__(self, name: str) -> None:
        self.messages: list[str] = []
        self._name = name

    def add(self, tree: Any, path: KeyPath, message: str) -> None:
        """Add a message about the value at `path` in `tree`, with its file and line."""
        text = f"{_origin(tree, path) or self._name}: {Problem(path, message)}"
        if text not in self.messages:
            self.messages.append(text)
        if len(self.messages) > _MAX_MESSAGES:
            raise InputError(
                *self.messages[:_MAX_MESSAGES], "There may be more; correct these first."
            )

    @contextmanager
    def about(self, tree: Any, *path: str | int) -> Iterator[None]:
        """Catch the block's errors and add them, as being about the part of `tree` at `path`."""
        try:
            yield
        except SettingsError as error:
            for problem in error.problems:
                self.add(tree, (*path, *problem.path), problem.message)
        except InputError as error:
            self.messages += [each for each in error.messages if each not in self.messages]

    def raise_if_any(self) -> None:
        if self.messages:
            raise InputError(*self.messages)


def _origin(tree: Any, path: KeyPath) -> str:
    """Return where the value at `path` was written, or else the last key on the way to it."""
    origin = ""
    for step in path:
        if isinstance(tree, dict) and step in tree:
            key = next(key for key in tree if key == step)
            origin, tree = getattr(key, "origin", "") or origin, tree[step]
        elif isinstance(tree, list) and isinstance(step, int) and step < len(tree):
            tree = tree[step]
            if isinstance(tree, dict):
                origin = getattr(next(iter(tree), ""), "origin", "") or origin
        else:
            break
    return tree.origin if isinstance(tree, Text) and tree.origin else origin
