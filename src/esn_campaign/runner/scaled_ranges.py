"""Fit the usual ranges of the weights to each activation.

tanh(2s) with half the weights is tanh. In the same ranges, the two would not be tuned equally well.
The scale of a user's activation is known only once its code has run, so this cannot be planned.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..activations.scale import input_scale
from ..campaign.plan import Campaign, Cell, Search, SearchKey
from ..reservoirs.base import Reservoir
from ..reservoirs.stack import Stack
from ..reservoirs.units import UnitReservoir
from .process import Progress
from .result import OK, Result
from .workers import Workers

_WEIGHTS = ("spectral_radius", "input_scaling", "input_bias")


def with_scaled_ranges(
    campaign: Campaign, searches: Mapping[SearchKey, Search], workers: Workers
) -> dict[SearchKey, Search]:
    scales = {
        at: workers.inspect(_measure, Cell(campaign.variants[at].experiment, 0)).values
        for at in {at for (at, _), search in searches.items() if search.refines}
    }
    return {
        (at, seed): _scaled(search, scales.get(at, {}), campaign.variants[at].stated)
        for (at, seed), search in searches.items()
    }


def _scaled(search: Search, scales: Mapping[str, Any], stated: frozenset[str]) -> Search:
    """A starting value that is not `stated` is scaled too, since the defaults are for tanh."""
    ranges, own = dict(search.ranges), dict(search.own)
    for path, span in search.ranges.items():
        if span.ends and (scale := scales.get(path, 1)) != 1:
            low, high, start = (float(f"{x * scale:.3g}") for x in (*span.ends, own[path]))
            own[path] = own[path] if path in stated else start
            ranges[path] = span.model_copy(update={"log" if span.log else "linear": (low, high)})
    return replace(search, ranges=ranges, own=own)


def _measure(cells: Sequence[Cell], progress: Progress) -> list[Result]:
    """A job whose one result has the scale for the path of each kind of weight."""
    experiment, scales = cells[0].experiment, dict[str, float]()
    for path, layer in _layers("reservoir", experiment.reservoir):
        scale = input_scale(layer.activation.compile(experiment.files))
        scales |= {f"{path}.{name}": scale for name in _WEIGHTS}
    return [Result(OK, {**scales}, {})]


def _layers(path: str, reservoir: Reservoir) -> Iterator[tuple[str, UnitReservoir]]:
    if isinstance(reservoir, Stack):
        for number, layer in enumerate(reservoir.layers, 1):
            yield from _layers(f"{path}.layers.{number}", layer)
    elif isinstance(reservoir, UnitReservoir):
        yield path, reservoir
