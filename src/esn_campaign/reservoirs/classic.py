"""What the reservoirs with one matrix of recurrent weights share."""

from typing import TYPE_CHECKING, ClassVar

from .base import Weights
from .units import Precision, Recurrent

if TYPE_CHECKING:
    from .unit_dynamics import Wiring

MAX_UNITS = 65536  # the kernels number the units with 16 bits
# Above this share of connections, multiplying by all the zeros too is faster than skipping them.
_DENSE_FROM = 0.15


class Classic(Recurrent):
    """s_t = W·x_{t−1} + Win·u_t + bias, where W is a SciPy sparse array."""

    precision: Precision = "single"

    has_lanes: ClassVar[bool] = True

    def wiring(self, weights: Weights, lanes: int, tracks: int) -> "Wiring":
        from .kernels import dense, sparse
        from .unit_dynamics import Wiring

        # Both add up a unit's connections in the same order, and so give the same bits.
        matrix = weights["W"]
        if lanes == 1 and matrix.nnz >= _DENSE_FROM * matrix.shape[0] ** 2:
            return Wiring(dense.recurrence(self.dtype), dense.arrange(matrix, self.dtype))
        return Wiring(
            sparse.recurrence(lanes, tracks), sparse.arrange(matrix, self.dtype, lanes * tracks)
        )
