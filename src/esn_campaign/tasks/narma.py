from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..errors import CellError, Problem
from ..files import Files
from ..model.scaling import Scaling
from ..numerics.arrays import Array, Float32, Float64
from ..numerics.seeds import Purpose, substream
from ..settings import FOLDED, Whole
from .input_file import CanReadInput
from .scores import NRMSE_DEFINITION
from .split import Split
from .supervised import Dataset, Supervised

_STANDARD = {10: (0.3, 0.05, 0.1), 20: (0.3, 0.05, 0.01), 30: (0.2, 0.04, 0.001)}
_ARCHIVE = (0.3, 0.05, 0.1)
_DIVERGED = 10
_MAX_DRAWS = 100


class Narma(CanReadInput, Supervised):
    """Reproduce a nonlinear filter of uniform noise, with a memory of `order` steps

    standard  y[t+1] = a·y[t] + b·y[t]·Σ_{i<n} y[t−i] + 1.5·u[t−n+1]·u[t] + d, in tanh for n = 20
    archive   y[t] = tanh(0.3·y[t−1] + 0.05·y[t−1]·Σ_{i=1..n} y[t−i] + 1.5·u[t−n]·u[t] + 0.1)
    """

    kind: Literal["narma"] = "narma"
    variant: Annotated[Literal["standard", "archive"], FOLDED] = Field(
        "standard", description="The literature's equation, or the archive's; scores differ."
    )
    order: Whole = Field(10, ge=1, le=1000, description="10, 20 or 30; any for `archive`.")

    def conflicts(self) -> Iterator[Problem]:
        yield from super().conflicts()
        if self.variant == "standard" and self.order not in _STANDARD:
            yield Problem(
                ("order",),
                "The standard orders are 10, 20 and 30. Use one of them, or `variant: archive`.",
            )

    def metrics(self) -> tuple[str, ...]:
        return "nrmse", "r2"

    def describe(self) -> str:
        caveat = ", whose scores cannot be compared with the literature's"
        span = "spans [0, 0.5]" if self.input else "is uniform on [0, 0.5)"
        return (
            f"NARMA-{self.order} in the {self.variant} variant"
            f"{caveat if self.variant == 'archive' else ''} ({self._describe_rows()}; "
            f"u {span}, and the reservoir's input is 4u − 1; "
            f"{self._describe_seed()}; {NRMSE_DEFINITION})"
        )

    def signals(self, seed: int) -> tuple[Float32, Float64]:
        """The reservoir's input, and the target that belongs to the state after each."""
        from ..numerics.twister import uniform32

        u = uniform32(seed, self.order + self.warmup + self.samples, 0, 0.5)
        return 4 * u[self.order :] - 1, self._targets(u)

    def _targets(self, u: Array) -> Float64:
        """For all but the first `order` inputs, which are the past."""
        from .recurrences import narma

        order, archive = self.order, self.variant == "archive"
        y = np.zeros(len(u))
        lag, abd = (order, _ARCHIVE) if archive else (order - 1, _STANDARD[order])
        narma(u.astype(np.float64), y, order, lag, abd, archive or order == 20)
        return y[order:]

    def prepare(self, files: Files, seed: int, split: Split) -> Dataset:
        u, y, redraws = (
            self._played_signals(files, split)
            if self.input
            else self._bounded_signals(self._seed(seed))
        )
        targets = y[self.warmup :, None]
        return Dataset(
            u[:, None],
            self.warmup,
            targets,
            target_scaling=Scaling(targets[: split.train].mean(axis=0), np.ones(1)),
            input_names=["4u − 1"],
            facts={"redraws": redraws} if self.variant == "standard" and not self.input else {},
        )

    def _played_signals(self, files: Files, split: Split) -> tuple[Float64, Float64, int]:
        scaled = self.played_input(files, split)
        y = self._targets(np.append(np.zeros(self.order), (scaled + 1) / 4))
        if not (bounded := np.abs(y) <= _DIVERGED).all():
            raise CellError(
                f"NARMA-{self.order} diverges at step {bounded.argmin() + 1} of this input; keep "
                "to other `rows`, or use `order: 20` or `variant: archive`, which cannot diverge"
            )
        return scaled, y, 0

    def _bounded_signals(self, seed: int) -> tuple[Float32, Float64, int]:
        for redraws in range(_MAX_DRAWS):
            u, y = self.signals(seed)
            if (np.abs(y) <= _DIVERGED).all():
                return u, y, redraws
            if self.seed is not None:
                raise CellError(
                    f"NARMA-{self.order} diverges for data seed {seed}; "
                    "choose another task.seed, or remove it"
                )
            seed = substream(seed, Purpose.REDRAW)
        raise CellError(f"NARMA-{self.order} diverged in {_MAX_DRAWS} draws; use fewer samples")
