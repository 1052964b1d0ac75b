from typing import Literal

from ..files import Files
from .base import Dynamics, Reservoir
from .nvar import Nvar


class NoReservoir(Reservoir):
    """No reservoir: the readout sees the inputs themselves"""

    kind: Literal["none"] = "none"

    def describe(self) -> str:
        return f"no reservoir{self.describe_training_noise()}"

    def width(self, channels: int, files: Files) -> int:
        return channels

    def replicates_differ(self) -> bool:
        return bool(self.training_noise)

    def build(self, seed: int, channels: int, files: Files) -> Dynamics:
        return Nvar(delays=1, degree=1).build(seed, channels, files)
