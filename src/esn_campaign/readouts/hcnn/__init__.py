"""The hypercube CNN readout. This module has its settings, and `layout` explains its kernels."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from ...errors import CellError, Problem
from ...files import Files
from ...numerics.arrays import Array
from ...settings import FOLDED, Seed, Whole, fold
from ..base import Fit, Fitted, Readout, States, TrainingSet
from .best_epoch import WAITING_BYTES

_FINAL_RATE_FRACTION = 0.01
_LOSS_POINTS = 60  # the most epochs whose loss is kept for the figure
# The settings that only the library's design has, and their defaults there.
_LIBRARY_DEFAULTS = {
    "slices": 1,
    "final_rate_fraction": _FINAL_RATE_FRACTION,
    "decay_epochs": None,
    "restore_best": True,
    "holdout_fraction": 0.0,
}


class Hcnn(Readout):
    """The hypercube CNN: one convolution, pooling of opposite corners, a linear layer

    z[c,v] = b[c] + Σ_j k[c,j]·x[v ^ 2ʲ], and in the library's design + k[c,dim]·x[v]
    y[c,v] = clip(z·(27 + z²) / (27 + 9z²), −1, 1)
    out[o] = d[o] + Σ_c Σ_{v < N/2} H[o,c,v]·max(y[c,v], y[c,N−1−v])
    """

    kind: Literal["hcnn"] = "hcnn"
    design: Annotated[Literal["archive", "library"], FOLDED] = Field(
        "archive", description="The archive's network, or that of `hypercube-esn` 2.0."
    )
    channels: Whole = Field(16, ge=1, le=1024, description="The convolution's channels.")
    epochs: Whole = Field(200, ge=1, le=10**6, description="Passes over the training rows.")
    batch_size: Whole = Field(64, ge=1, le=10**9, description="Rows for each Adam step.")
    learning_rate: float = Field(
        0.0015, gt=0, le=1e6, description="The first rate; it falls along a cosine."
    )
    seed: Seed | None = Field(None, description="Pins the starting weights for all replicates.")
    slices: Whole | None = Field(
        None,
        ge=1,
        le=64,
        description="Library design: how many of the newest states it reads, a power of two (1).",
    )
    final_rate_fraction: float | None = Field(
        None, ge=0, le=1, description="Library design: the last rate over the first (0.01)."
    )
    decay_epochs: Whole | None = Field(
        None,
        ge=1,
        le=10**6,
        description="Library design: the epoch in which the rate reaches its floor (the last).",
    )
    restore_best: bool | None = Field(
        None, description="Library design: keep the best epoch's weights, not the last's (true)."
    )
    holdout_fraction: float | None = Field(
        None,
        ge=0,
        le=0.5,
        description="Library design: the last share of the training rows, which choose the best "
        "epoch and are not trained on. With 0, the default, all training rows choose it.",
    )

    @model_validator(mode="before")
    @classmethod
    def _with_defaults_of_the_design(cls, data: Any) -> Any:
        if isinstance(data, Mapping) and fold(data.get("design")) == "library":
            return _LIBRARY_DEFAULTS | dict(data)
        return data

    def conflicts(self) -> Iterator[Problem]:
        if self.design == "archive":
            message = "Only the library's design has this. Add `design: library`, or remove it."
            for name in _LIBRARY_DEFAULTS:
                if getattr(self, name) is not None:
                    yield Problem((name,), message)
            return
        if self.ages.bit_count() != 1:
            yield Problem(
                ("slices",),
                f"{self.slices} slices do not form a hypercube. Use 1, 2, 4, 8, 16, 32 or 64.",
            )
        if self.holdout_fraction and not self.restore_best:
            yield Problem(
                ("holdout_fraction",),
                "Rows are held out only to choose the best epoch. Remove this, or remove "
                "`restore_best: false`.",
            )

    @property
    def ages(self) -> int:
        return self.slices or 1

    def unfit_for(self, units: int) -> Iterator[Problem]:
        if units < 32 or units & (units - 1):
            yield Problem(
                ("kind",),
                f"hcnn reads the corners of a hypercube, so it needs 32, 64, 128, … units, not "
                f"{units}. Change `reservoir.units`, or use `readout: ridge`.",
            )

    def replicates_differ(self) -> bool:
        return self.seed is None

    def memory_bytes(self, units: int, rows: int) -> int:
        waiting = WAITING_BYTES if self.restore_best else 0
        return 4 * units * self.ages * (rows + 64 * self.channels) + waiting

    def describe(self) -> str:
        start = "" if self.seed is None else f", from starting weights of seed {self.seed}"
        network, floor, kept = f"{self.channels} channels", "", ""
        if self.design == "library":
            read = "the newest state" if self.ages == 1 else f"the newest {self.ages} states"
            network += f", in the design of hypercube-esn 2.0, reading {read}"
            last = self.decay_epochs or self.epochs
            floor = f" to {self._final_rate():g} in epoch {last}" if last > 1 else ", held constant"
        if self.restore_best:
            kept = ", keeping the epoch that scored best on the training rows"
        if self.holdout_fraction:
            kept += f"' last {100 * self.holdout_fraction:g}%, which were held out"
        return (
            f"a hypercube CNN readout ({network}) trained with Adam for "
            f"{self.epochs} epochs in batches of {self.batch_size}, at a cosine-annealed rate "
            f"from {self.learning_rate:g}{floor}{start}{kept}"
        )

    def fit(
        self,
        states: States,
        training: TrainingSet,
        seed: int,
        files: Files,
        progress: Callable[[float], None],
    ) -> Fit:
        from .network import Network
        from .parameters import glorot_uniform
        from .training import Examples, collect, train

        targets = np.array(training.targets, np.float32, order="C")
        rows = collect(states, len(targets), self.ages)
        examples = Examples(rows, targets, training.classify, *self._split(training.usable))
        dim, seed = states.size.bit_length() - 1, seed if self.seed is None else self.seed
        if self.design == "archive":
            seed %= 2**32  # the original used only the low 32 bits
        start = glorot_uniform(dim, self._taps(dim), self.channels, targets.shape[1], seed)
        rates = [self._rate(epoch) for epoch in range(self.epochs)]
        trained = train(start, examples, self.batch_size, rates, progress)
        shown = np.unique(np.geomspace(1, self.epochs, _LOSS_POINTS).round().astype(int)).tolist()
        loss = {"epochs": shown, "values": [trained.losses[epoch - 1] for epoch in shown]}
        values: dict[str, float] = {"best_epoch": trained.epoch} if self.restore_best else {}
        return Fit(Network(trained.parameters, self.ages), values, {"loss": loss})

    def restore(self, arrays: Mapping[str, Array], seed: int, files: Files) -> Fitted:
        from .network import Network
        from .parameters import Parameters

        saved = Parameters(*(np.array(arrays[name], np.float32) for name in Parameters._fields))
        outputs, positions = saved.output_biases.size, max(saved.head.shape[-1:], default=0)
        dim, channels = max(positions.bit_length(), 5), self.channels
        shapes = (channels, self._taps(dim)), (channels,), (outputs, channels, 1 << dim - 1)
        if not outputs or tuple(array.shape for array in saved) != (*shapes, (outputs,)):
            raise CellError("the saved weights do not fit the readout's settings; export it again")
        return Network(saved, self.ages)

    def _taps(self, dim: int) -> int:
        return dim + 1 if self.design == "library" else dim

    def _split(self, usable: Array) -> tuple[Array, Array | None]:
        """Return the rows that are trained on, and those that choose the best epoch."""
        rows = np.flatnonzero(usable)
        if not self.holdout_fraction:
            return rows, rows if self.restore_best else None
        held_out = max(1, math.floor(len(rows) * self.holdout_fraction + 0.5))
        return rows[:-held_out], rows[-held_out:]

    def _final_rate(self) -> float:
        fraction = self.final_rate_fraction
        return self.learning_rate * (_FINAL_RATE_FRACTION if fraction is None else fraction)

    def _rate(self, epoch: int) -> float:
        """Return an epoch's learning rate.

        The archive's cosine stops one epoch short of the final rate, and the library's reaches it.
        """
        span = self.epochs if self.design == "archive" else (self.decay_epochs or self.epochs) - 1
        angle = math.pi * min(epoch, span) / max(span, 1)
        high, low = self.learning_rate, self._final_rate()
        rate = low + (high - low) * (1 + math.cos(angle)) / 2
        return float(np.float32(rate))  # rounding hides the last bit of the system's cosine
