import math
from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from ...errors import CellError, Problem
from ...files import Files
from ...settings import Seed, Whole
from ..base import Fit, Readout, States, TrainingSet

_FINAL_RATE_SHARE = 0.01
_LOSS_POINTS = 60


class Hcnn(Readout):
    """The archive's hypercube CNN: one convolution, pooling of opposite corners, a linear layer

    z[c,v] = b[c] + Σ_j k[c,j]·x[v ^ 2ʲ]
    y[c,v] = clip(z·(27 + z²) / (27 + 9z²), −1, 1)
    out[o] = d[o] + Σ_c Σ_{v < N/2} H[o,c,v]·max(y[c,v], y[c,N−1−v])
    """

    kind: Literal["hcnn"] = "hcnn"
    channels: Whole = Field(16, ge=1, le=1024, description="The convolution's channels.")
    epochs: Whole = Field(200, ge=1, le=10**6, description="Passes over the training rows.")
    batch_size: Whole = Field(64, ge=1, le=10**9, description="Rows for each Adam step.")
    learning_rate: float = Field(
        0.0015, gt=0, le=1e6, description="The first rate; it falls to 1% along a cosine."
    )
    seed: Seed | None = Field(None, description="Pins the starting weights for all replicates.")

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
        return 4 * units * (rows + 64 * self.channels)

    def describe(self) -> str:
        start = "" if self.seed is None else f", from starting weights of seed {self.seed}"
        return (
            f"a hypercube CNN readout ({self.channels} channels) trained with Adam for "
            f"{self.epochs} epochs in batches of {self.batch_size}, at a cosine-annealed rate "
            f"from {self.learning_rate:g}{start}"
        )

    def fit(
        self,
        states: States,
        training: TrainingSet,
        seed: int,
        files: Files,
        progress: Callable[[float], None],
    ) -> Fit:
        from ...numerics.twister import shuffled
        from .network import Network
        from .walk import Pass

        rows = np.ascontiguousarray(states.take(len(training.targets)))
        targets = np.array(training.targets, np.float32, order="C")
        usable = np.flatnonzero(training.usable)
        dim, start = states.size.bit_length() - 1, seed if self.seed is None else self.seed
        network = Network(dim, self.channels, targets.shape[1], start, self.batch_size)
        losses = []
        for epoch in range(self.epochs):
            order = usable[shuffled(len(usable), epoch + 1)]
            job = Pass(rows, targets, order, self.batch_size, self._rate(epoch), training.classify)
            losses.append(network.train(job))
            if not math.isfinite(losses[-1]):
                raise CellError(f"the loss is not finite in epoch {epoch + 1}; lower learning_rate")
            progress((epoch + 1) / self.epochs)
        if not np.isfinite(network.weights).all():
            raise CellError("the readout's weights are not finite; lower learning_rate")
        shown = np.unique(np.geomspace(1, self.epochs, _LOSS_POINTS).round().astype(int)).tolist()
        loss = {"epochs": shown, "values": [losses[epoch - 1] for epoch in shown]}
        return Fit(network, {}, {"loss": loss})

    def _rate(self, epoch: int) -> float:
        high, low = self.learning_rate, _FINAL_RATE_SHARE * self.learning_rate
        rate = low + (high - low) * (1 + math.cos(math.pi * epoch / self.epochs)) / 2
        return float(np.float32(rate))  # rounding hides the last bit of the system's cosine
