"""Read seeds and margins, each of which can be written in several forms."""

from typing import Any

from ..errors import Problem, SettingsError
from .plan import EVERY_METRIC
from .spec import Options, SeedList, SeedRange
from .yaml_tree import plain


def read_margins(given: Any) -> tuple[Any, dict[str, float]]:
    """Split the `margin` section into absolute and relative margins.

    The absolute ones are in a metric's own units, and are still text. The relative ones are
    returned as fractions, so 5% gives 0.05.
    """
    if isinstance(given, str) and not given.endswith("%"):
        message = "Write a percentage, such as 5%, or name the metric: {nrmse: 0.005}."
        raise SettingsError(Problem(("margin",), message))
    margins = {EVERY_METRIC: given} if isinstance(given, str) else given
    if not isinstance(margins, dict):
        return given, {}
    percentages = {
        name: text.removesuffix("%").strip()
        for name, text in margins.items()
        if isinstance(text, str) and text.endswith("%")
    }
    relative = Options.parse({"margin": percentages}).margin
    absolute = {name: text for name, text in margins.items() if name not in relative}
    return absolute, {name: percent / 100 for name, percent in relative.items()}


def read_seeds(given: Any) -> list[int]:
    """Read a list of seeds, or a mapping with `count` and perhaps `start`."""
    if given is None:
        return []
    if isinstance(given, dict):
        span = SeedRange.parse(plain(given))
        return [seed % 2**64 for seed in range(span.start, span.start + span.count)]
    if not isinstance(given, list):
        count = given if given.isdecimal() and len(given) < 21 else 10
        message = f"Write {{count: {count}}} for that many seeds, or [{count}] for that one seed."
        raise SettingsError(Problem((), message))
    try:
        seeds = SeedList.parse({"seeds": plain(given)}).seeds
    except SettingsError as error:
        raise SettingsError(*(Problem(p.path[1:], p.message) for p in error.problems)) from None
    first = {seed: at for at, seed in reversed(list(enumerate(seeds)))}
    if repeated := [at for at, seed in enumerate(seeds) if first[seed] != at]:
        message = "This seed is repeated, and would count twice. Remove one."
        raise SettingsError(*(Problem((at,), message) for at in repeated))
    return seeds


def unused_seeds(start: int, count: int, taken: list[int]) -> list[int]:
    """Return the first `count` seeds from `start` on that are not taken."""
    return sorted({*range(start, start + len(taken) + count)} - {*taken})[:count]
