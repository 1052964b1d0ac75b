"""Scaling, a reservoir and a trained readout."""

from dataclasses import dataclass

import numpy as np

from ..errors import CellError
from ..numerics.arrays import Array, Float64
from ..readouts.base import Fitted
from ..reservoirs.base import Dynamics
from .scaling import Scaling
from .stream import StateStream


@dataclass(frozen=True)
class Model:
    input_scaling: Scaling
    reservoir: Dynamics
    features: Dynamics  # the reservoir, and whatever else the readout sees
    readout: Fitted
    output_scaling: Scaling

    def predict(self, inputs: Array) -> Float64:
        """The outputs after each row of inputs, starting from rest. Classes get a score each."""
        stream = StateStream(self.features, self.input_scaling.apply(inputs))
        return self.read_out(stream, len(inputs))

    def read_out(self, stream: StateStream, count: int) -> Float64:
        """The outputs for the next `count` states of a stream of this model's features."""
        outputs = np.concatenate([self.readout.predict(chunk) for chunk in stream.chunks(count)])
        if not np.isfinite(outputs).all():
            raise CellError("the predictions are not finite; scale the inputs down")
        return self.output_scaling.undo(outputs)
