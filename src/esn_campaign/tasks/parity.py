from typing import Literal

import numpy as np
from pydantic import Field

from ..files import Files
from ..settings import Whole
from .base import Sampled, Seeded
from .split import Split
from .supervised import Dataset, Supervised


class Parity(Sampled, Seeded, Supervised):
    """Tell the product of the last `order` inputs, which are ±1 at random

    y[t] = u[t]·u[t−1]·…·u[t−n+1]. Chance is an accuracy of 0.5.
    """

    kind: Literal["parity"] = "parity"
    order: Whole = Field(5, ge=1, le=100, description="How many inputs are multiplied.")

    def metrics(self) -> tuple[str, ...]:
        return ("accuracy",)

    def describe(self) -> str:
        return (
            f"the parity of the last {self.order} inputs ({self._describe_rows()}; "
            f"the input is ±1 at random; {self._describe_seed()})"
        )

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        from ..numerics.twister import uniform32

        past = self.order - 1
        draws = uniform32(self._seed(seed), past + self.warmup + self.samples, -1, 1)
        u = np.where(draws < 0, -1.0, 1.0)
        products = np.lib.stride_tricks.sliding_window_view(u, self.order).prod(axis=1)
        labels = (products[self.warmup :, None] > 0).astype(int)
        return Dataset(
            u[past:, None], self.warmup, labels, classes=["−1", "+1"], target_names=["parity"]
        )
