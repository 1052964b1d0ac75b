"""The parity of recent random bits, which needs both memory and nonlinearity."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from ..errors import Problem
from ..files import Files
from ..settings import Whole
from .input_file import CanReadInput
from .split import Split
from .supervised import Dataset, Supervised


class Parity(CanReadInput, Supervised):
    """Tell the product of the last `order` inputs, which are ±1 at random

    y[t] = u[t]·u[t−1]·…·u[t−n+1]. Chance is an accuracy of 0.5. An input from a file counts
    as +1 in the upper half of its range, and as −1 in the lower.
    """

    kind: Literal["parity"] = "parity"
    order: Whole = Field(5, ge=1, le=100, description="How many inputs are multiplied.")
    noise: float | None = Field(
        None, gt=0, le=1e6, description="Std of Gaussian noise on the bits that are heard."
    )

    def conflicts(self) -> Iterator[Problem]:
        yield from super().conflicts()
        if self.noise and self.input:
            yield Problem(("noise",), "An input from a file is used as it is. Remove this.")

    def metrics(self) -> tuple[str, ...]:
        return ("accuracy",)

    def describe(self) -> str:
        bits = "an input counts as ±1 by its half of the range" if self.input else "inputs are ±1"
        if self.noise:
            bits += f", with Gaussian noise of std {self.noise:g}"
        return (
            f"the parity of the last {self.order} inputs ({self._describe_rows()}; "
            f"{self._describe_seed()}; {bits})"
        )

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        from ..numerics.twister import uniform32

        past = self.order - 1
        if self.input:
            u = self.played_input(files, split)
        else:
            draws = uniform32(self._seed(seed), self.warmup + self.samples, -1, 1)
            u = np.where(draws < 0, -1.0, 1.0)
        bits = np.append(np.ones(past), np.where(u < 0, -1.0, 1.0))
        products = np.lib.stride_tricks.sliding_window_view(bits, self.order).prod(axis=1)
        if self.noise:
            u = u + np.random.default_rng(self._seed(seed)).normal(0, self.noise, len(u))
        return Dataset(
            u[:, None],
            self.warmup,
            (products[self.warmup :, None] > 0).astype(int),
            known=np.arange(self.warmup, len(u)) >= past,
            classes=["−1", "+1"],
            target_names=["parity"],
        )
