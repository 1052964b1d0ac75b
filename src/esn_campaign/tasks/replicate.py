"""What a task is evaluated on: a reservoir, a readout, one seed and one split of the rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..files import Files
from ..model.features import features_for
from ..model.stream import StateStream
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from ..plugins.base import plugins_in
from ..readouts.base import Readout
from ..reservoirs.base import Dynamics, Reservoir
from .split import Split


@dataclass
class Replicate:
    reservoir: Reservoir
    readout: Readout | None
    seed: int
    files: Files
    split: Split  # in a tuning trial, it lies within the training rows
    channels: int
    validation: bool = False  # whether this is a tuning trial
    histogram: bool = False
    progress: Callable[[float], None] = lambda share: None
    dynamics: Dynamics = field(init=False)
    features: Dynamics = field(init=False)  # what the readout sees

    def __post_init__(self) -> None:
        self.features = self.dynamics = self.reservoir.build(self.seed, self.channels, self.files)
        self.dynamics.monitor(self.histogram)
        if self.readout:
            self.features = features_for(self.readout, self.dynamics, self.channels)

    @property
    def data_seed(self) -> int:
        return substream(self.seed, Purpose.DATA)

    @property
    def readout_seed(self) -> int:
        return substream(self.seed, Purpose.READOUT)

    @property
    def same_bits_everywhere(self) -> bool:
        """Users' code may call libraries whose last bits depend on the machine."""
        return not any(plugin.file for plugin in plugins_in([self.reservoir, self.readout]))

    def with_training_noise(self, inputs: Array, steps: int) -> Array:
        """The inputs, with the reservoir's `training_noise` on the first `steps` of them."""
        if not self.reservoir.training_noise:
            return inputs
        generator = np.random.default_rng(substream(self.seed, Purpose.TRAINING_NOISE))
        noisy = inputs.astype(float)
        noisy[:steps] += generator.normal(0, self.reservoir.training_noise, noisy[:steps].shape)
        return noisy

    def drive(self, inputs: Array, warmup: int) -> StateStream:
        """The states from rest, after the warm-up."""
        # There is no headway to report while driving, but it is a chance to be stopped.
        return StateStream(self.features, inputs, warmup, lambda: self.progress(0.0))

    def diagnostics(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Of the last drive."""
        return self.features.diagnostics(self.features.state)
