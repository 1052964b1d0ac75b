"""What a task is evaluated on: a reservoir, a readout, one seed and one split of the rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np

from ..files import Files
from ..model.features import features_for
from ..model.shared_runs import Replay, SharedRuns
from ..model.stream import StateStream
from ..numerics.arrays import Array
from ..numerics.seeds import Purpose, substream
from ..plugins.base import plugins_in
from ..readouts.base import Readout
from ..reservoirs.base import Dynamics, Reservoir
from .split import Split

_Value = TypeVar("_Value")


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
    shared: SharedRuns | None = None  # if the cell is computed in a batch
    dynamics: Dynamics = field(init=False)
    features: Dynamics = field(init=False)  # what the readout sees
    _last_driven: list[Dynamics] = field(init=False)  # a list, which copies for folds write to

    def __post_init__(self) -> None:
        if self.shared:
            self.dynamics = self.shared.dynamics()
        else:
            self.dynamics = self.reservoir.build(self.seed, self.channels, self.files)
            self.dynamics.monitor(self.histogram)
        self.features = self._features_of(self.dynamics)
        self._last_driven = [self.features]

    def _features_of(self, dynamics: Dynamics) -> Dynamics:
        return features_for(self.readout, dynamics, self.channels) if self.readout else dynamics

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
        features, memo, inputs = self.features, None, inputs.reshape(len(inputs), -1)
        if self.shared and (run := self.shared.run(inputs, self.heartbeat)):
            features = self._features_of(Replay(self.dynamics, inputs, run))
            memo = self.shared.memo(run)
        self._last_driven[0] = features
        return StateStream(features, inputs, warmup, self.heartbeat, memo)

    def once(self, name: str, key: object, compute: Callable[[], _Value]) -> _Value:
        """Compute a value, unless the batch's last one of this name had the same key."""
        latest = self.shared.latest if self.shared else {}
        if name not in latest or latest[name][0] != key:
            latest[name] = key, compute()
        return cast(_Value, latest[name][1])

    def heartbeat(self) -> None:
        """Report no headway, but give the runner a chance to stop the cell."""
        self.progress(0.0)

    def diagnostics(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The values and traces that describe the last drive."""
        (features,) = self._last_driven
        return features.diagnostics(features.state)
