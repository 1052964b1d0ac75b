from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, SerializeAsAny

from ..errors import Problem, SettingsError
from ..files import File, Files, Reader
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from .base import Dynamics, Reservoir, Weights


class Stack(Reservoir):
    """A deep reservoir: each layer is driven by the states of the one before

    The readout sees the states of all layers. They count from 1: `reservoir.layers.2.units`.
    """

    kind: Literal["stack"] = "stack"
    layers: list[SerializeAsAny[Reservoir]] = Field(
        min_length=1, max_length=64, description="Reservoirs of any kind, the input's first."
    )

    @classmethod
    def parse(cls, data: Any) -> Self:
        from . import RESERVOIRS

        if not isinstance(given := data.get("layers"), list):
            return super().parse(data)
        layers, problems = [], list[Problem]()
        for at, layer in enumerate(given):
            try:
                layers.append(RESERVOIRS.parse(layer))
            except SettingsError as error:
                problems += [problem.under("layers", at) for problem in error.problems]
        if problems:
            raise SettingsError(*problems)
        return super().parse({**data, "layers": layers})

    def conflicts(self) -> Iterator[Problem]:
        for at, layer in enumerate(self.layers):
            if layer.training_noise:
                message = "This is noise on the task's inputs. Move it up, beside `layers`."
                yield Problem(("layers", at, "training_noise"), message)

    def describe(self) -> str:
        layers = "; then ".join(layer.describe() for layer in self.layers)
        return f"a stack of reservoirs, all read out ({layers}){self.describe_training_noise()}"

    def sources(self, read: Reader) -> list[File]:
        files = []
        for at, layer in enumerate(self.layers):
            try:
                files += layer.sources(read)
            except SettingsError as error:
                raise SettingsError(*(p.under("layers", at) for p in error.problems)) from None
        return files

    def width(self, channels: int, files: Files) -> int | None:
        widths = [layer.width(fed, files) for layer, fed in self._fed_layers(channels, files)]
        return None if None in widths else sum(filter(None, widths))

    def unfit_for(self, channels: int, files: Files) -> Iterator[Problem]:
        for at, (layer, fed) in enumerate(self._fed_layers(channels, files)):
            yield from (problem.under("layers", at) for problem in layer.unfit_for(fed, files))

    def memory_bytes(self, channels: int, files: Files) -> int:
        return sum(
            layer.memory_bytes(fed, files) + 16 * fed * (layer.width(fed, files) or 0)
            for layer, fed in self._fed_layers(channels, files)
        )

    def replicates_differ(self) -> bool:
        return bool(self.training_noise) or any(layer.replicates_differ() for layer in self.layers)

    def build(self, seed: int, channels: int, files: Files) -> Dynamics:
        return self._chain(seed, channels, lambda layer, _, *drawn: layer.build(*drawn, files))

    def rebuild(self, weights: Weights, seed: int, channels: int, files: Files) -> Dynamics:
        def layer_from_weights(layer: Reservoir, prefix: str, seed: int, fed: int) -> Dynamics:
            own = {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
            return layer.rebuild(own, seed, fed, files)

        return self._chain(seed, channels, layer_from_weights)

    def _chain(self, seed: int, channels: int, make: Callable[..., Dynamics]) -> Dynamics:
        """The first layer is the reservoir that this seed would draw on its own."""
        layers: list[Dynamics] = []
        for at, layer in enumerate(self.layers):
            own_seed = substream(seed, Purpose.LAYER + at) if at else seed
            layers.append(make(layer, _prefix(at), own_seed, layers[-1].size if at else channels))
        return _Layers(layers)

    def _fed_layers(self, channels: int, files: Files) -> Iterator[tuple[Reservoir, int]]:
        """Each layer with its number of inputs, as far as that is known before building."""
        for layer in self.layers:
            yield layer, channels
            if (width := layer.width(channels, files)) is None:
                return
            channels = width


def _prefix(at: int) -> str:
    return f"layers.{at + 1}."


class _Layers(Dynamics):
    def __init__(self, layers: Sequence[Dynamics]) -> None:
        self._layers, self.size = layers, sum(layer.size for layer in layers)
        self.weights = {
            _prefix(at) + name: array
            for at, layer in enumerate(layers)
            for name, array in layer.weights.items()
        }

    def rest(self) -> list[Any]:
        return [layer.rest() for layer in self._layers]

    def advance(self, state: list[Any], inputs: Array) -> Array:
        states = [inputs]
        for layer, own in zip(self._layers, state, strict=True):
            states.append(layer.advance(own, states[-1]))
        return np.concatenate(states[1:], axis=-1)

    def side_by_side(self, runs: int) -> Dynamics:
        return _Layers([layer.side_by_side(runs) for layer in self._layers])

    def monitor(self, histogram: bool) -> None:
        for layer in self._layers:
            layer.monitor(histogram=False)

    def diagnostics(self, state: list[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """No layer hears a later one, so the stack's exponent is the largest of theirs."""
        found = [each.diagnostics(own)[0] for each, own in zip(self._layers, state, strict=True)]
        if not all("chaotic" in values for values in found):
            return {}, {}
        exponents = [values["lyapunov"] for values in found if values["lyapunov"] is not None]
        chaotic = max(values["chaotic"] for values in found)
        return {"lyapunov": max(exponents, default=None), "chaotic": chaotic}, {}
