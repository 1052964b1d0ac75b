"""The nonlinear vector autoregression (NVAR) of next-generation reservoir computing."""

import itertools
import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from ..errors import CellError, Problem
from ..files import Files
from ..numerics.arrays import Array
from ..settings import Whole
from .base import Dynamics, Reservoir
from .recent import Recent

_MAX_FEATURES = 20_000


class Nvar(Reservoir):
    """Next-generation reservoir computing (Gauthier et al. 2021): recent inputs and their products

    The features are u[t], u[t − stride], … (`delays` samples), and then their distinct products of
    2, 3, … up to `degree` factors, in float64.
    """

    kind: Literal["nvar"] = "nvar"
    delays: Whole = Field(2, ge=1, le=10_000, description="How many samples, the newest included.")
    stride: Whole = Field(1, ge=1, le=10_000, description="The steps between those samples.")
    degree: Whole = Field(2, ge=1, le=20, description="The most factors in a product.")
    product_delays: Whole | None = Field(
        None, ge=1, description="Only this many of the newest samples enter the products."
    )

    def describe(self) -> str:
        among = f" of the last {self.product_delays}" if self.product_delays else ""
        products = f", with all products{among} up to degree {self.degree}"
        return (
            f"a nonlinear vector autoregression on the last {self.delays} inputs at stride "
            f"{self.stride}{products if self.degree > 1 else ''}{self.describe_training_noise()}"
        )

    def width(self, channels: int, files: Files) -> int:
        factors = self._factors(channels)
        return channels * self.delays + math.comb(factors + self.degree, self.degree) - factors - 1

    def unfit_for(self, channels: int, files: Files) -> Iterator[Problem]:
        if (width := self.width(channels, files)) > _MAX_FEATURES:
            yield Problem(
                ("degree",),
                f"With {channels} input channel(s) this makes {width:.6g} features, and the limit "
                f"is {_MAX_FEATURES:,}. Lower `degree`, `delays` or `product_delays`.",
            )

    def replicates_differ(self) -> bool:
        return bool(self.training_noise)

    def build(self, seed: int, channels: int, files: Files) -> Dynamics:
        return _Products(self, channels, self._factors(channels))

    def _factors(self, channels: int) -> int:
        """Return how many of the delayed input values enter the products."""
        return channels * min(self.delays, self.product_delays or self.delays)


class _Products(Dynamics):
    def __init__(self, settings: Nvar, channels: int, factors: int) -> None:
        self._settings, self.input_columns = settings, range(channels)
        linear = channels * settings.delays
        # Each product is an earlier feature times one input, so it costs one multiplication.
        places: dict[tuple[int, ...], int] = {(at,): at for at in range(linear)}
        for degree in range(2, settings.degree + 1):
            for product in itertools.combinations_with_replacement(range(factors), degree):
                places[product] = len(places)
        pairs = [(places[product[:-1]], product[-1]) for product in list(places)[linear:]]
        self._pairs, self.size = np.array(pairs, np.uint32).reshape(-1, 2), len(places)

    def rest(self) -> Recent:
        return Recent((self._settings.delays - 1) * self._settings.stride)

    def advance(self, state: Recent, inputs: Array) -> Array:
        from .kernels.products import multiply

        linear = state.delayed(inputs.astype(float), self._settings.stride)
        features = np.empty((*inputs.shape[:-1], self.size))
        features[..., : linear.shape[-1]] = linear
        multiply(features.reshape(-1, self.size), self._pairs)
        # Free runs, whose inputs have a third axis, may diverge without failing the cell.
        if inputs.ndim == 2 and not np.isfinite(features).all():
            raise CellError("the products of the inputs are not finite; lower the degree")
        return features

    def side_by_side(self, runs: int) -> Dynamics:
        return self
