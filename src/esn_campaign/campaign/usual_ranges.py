"""Where `tune: true` searches each kind's settings.

The ranges of the weights are those for tanh. `runner/scaled_ranges.py` fits them to the activation.
"""

import json
from collections.abc import Iterator, Mapping
from itertools import takewhile

from ..activations.base import Activation
from ..activations.catalogue import LeakyRelu
from ..activations.lorentz import Lorentz
from ..errors import InputError
from ..experiment import Experiment
from ..files import Files
from ..reservoirs.base import Reservoir
from ..reservoirs.nvar import Nvar
from ..reservoirs.stack import Stack
from ..reservoirs.units import Recurrent, UnitReservoir
from .merging import nest, overlay
from .outline import Outline
from .plan import Variant, setting_at
from .sections import spellings, stated_paths
from .spec import Range

_Ranges = Iterator[tuple[str, Range]]

_USUAL_FEATURES = 256
_MOST_DELAYS = 100


class UsualRanges:
    """For the variants of one task."""

    def __init__(self, outline: Outline, variants: list[Variant]) -> None:
        experiments = [variant.experiment for variant in variants]
        self._compared = _compared_paths(outline, {v.arm: v.experiment for v in variants})
        widths = [_width(each) for each in experiments if not isinstance(each.reservoir, Nvar)]
        self._widest_rival = max(widths, default=0) or _USUAL_FEATURES

    def of(self, own: Experiment) -> dict[str, Range]:
        channels = own.task.channels(own.files)
        ranges = _of_reservoir(own.reservoir, channels, own.files, self._most_features(own))
        paths = {f"reservoir.{path}": span for path, span in ranges}
        return {path: span for path, span in paths.items() if path not in self._compared}

    def refuse_wider(self, tried: Experiment, own: Experiment) -> None:
        if _width(tried) > (most := self._most_features(own)):
            raise InputError(f"This point has more than {most} features.")

    def _most_features(self, own: Experiment) -> int:
        """Tuning may make a reservoir as wide as its widest rival, and no wider."""
        return max(_width(own), self._widest_rival)


def _width(experiment: Experiment) -> int:
    channels = experiment.task.channels(experiment.files)
    return experiment.bound_reservoir().width(channels, experiment.files) or 0


def _compared_paths(outline: Outline, arms: Mapping[str, Experiment]) -> set[str]:
    """The settings that are swept, or by which arms differ. No arm is tuned in them."""
    paths = set(outline.sweep)
    for path, values in outline.sweep.items():
        for value in values:
            paths |= stated_paths(overlay({}, nest(path, value)))
    stated = {arm: stated_paths(outline.arms[arm]) for arm in arms}
    settings = [experiment.settings() for experiment in arms.values()]
    for path in set().union(*stated.values()):
        values = [setting_at(each, path) for each in settings]
        held = [json.dumps(value) for value in values if value is not None]
        # Arms that each write out a whole reservoir repeat values without comparing them.
        repeated = len(held) > 1 and len(set(held)) == 1
        if not (repeated and sum(path in own for own in stated.values()) == len(held)):
            paths.add(path)
    return {each for path in paths for each in spellings(path)}


def _of_reservoir(reservoir: Reservoir, channels: int, files: Files, most: int) -> _Ranges:
    if isinstance(reservoir, Stack):
        for number, layer in enumerate(reservoir.layers, 1):
            own = _of_reservoir(layer, channels, files, most)
            yield from ((f"layers.{number}.{path}", span) for path, span in own)
            channels = layer.width(channels, files) or channels
    elif isinstance(reservoir, Nvar):
        yield from _of_nvar(reservoir, channels, files, most)
    elif isinstance(reservoir, UnitReservoir):
        yield from _of_units(reservoir)
        yield from ((f"activation.{p}", span) for p, span in _of_activation(reservoir.activation))


def _of_units(reservoir: UnitReservoir) -> _Ranges:
    """Weights that are given, kept as they are, or scaled channel by channel are left alone."""
    given = {name: value for name, value in reservoir if value is not None}
    if isinstance(given.get("spectral_radius"), float):
        yield "spectral_radius", Range(linear=(0.01, 1.4))
    if isinstance(reservoir.input_scaling, float) and "input_weights" not in given:
        yield "input_scaling", Range(log=(0.002, 4))
    if isinstance(reservoir, Recurrent):
        if "bias" not in given:
            yield "input_bias", Range(log=(0.002, 4))
        yield "leak_rate", Range(choice=[1.0, 0.6, 0.3])


def _of_activation(activation: Activation) -> _Ranges:
    """The gain of tanh is not among them, since it only scales the weights again."""
    if isinstance(activation, Lorentz):
        yield "gamma", Range(linear=(0.1, 2))
        if activation.sigma:
            yield "sigma", Range(log=(0.03, 1))
        else:
            yield "inv_sigma2", Range(log=(1, 1000))
    elif isinstance(activation, LeakyRelu):
        yield "negative_slope", Range(linear=(0.01, 0.9))


def _of_nvar(nvar: Nvar, channels: int, files: Files, most: int) -> _Ranges:
    """Each range fits `most` features by itself. A trial that does not fit counts as failed."""

    def fits(**settings: int) -> bool:
        return nvar.model_copy(update=settings).width(channels, files) <= most

    delays = list(takewhile(lambda count: fits(delays=count), range(1, _MOST_DELAYS + 1)))
    degrees = [degree for degree in (1, 2, 3, 4, 5) if fits(degree=degree)]
    for name, values in (("delays", delays), ("degree", degrees)):
        if len(values) > 1:
            yield name, Range(integer=(values[0], values[-1]))
    yield "stride", Range(choice=[1, 2, 4])
