"""Small results of slow searches, shared by the cells of one process."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def remembered(key: Hashable, search: Callable[[], _Result]) -> _Result:
    """`key` has all that decides the result, so the matrices that it comes from are not kept."""
    slot: list[_Result] = _slot(key)
    if not slot:
        slot.append(search())
    return slot[0]


@functools.lru_cache(maxsize=4096)
def _slot(key: Hashable) -> list[Any]:
    return []
