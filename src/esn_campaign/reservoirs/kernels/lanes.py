"""W·x for several runs of one sparse matrix, each in a lane of the vector.

States are [unit, lane], so a scattered load fetches a whole vector. Lanes never mix.
"""

from ...numerics.arrays import Array, aligned_zeros
from ...numerics.elementary import fma
from ...numerics.jit import inline
from ...numerics.tiles import WIDTH, load_rows, spread, store, zeros_for
from .dense import copy_states
from .sparse import BUNDLE, Connections
from .step import Recurrence, keeps_nothing

_AT_ONCE = 4  # units, whose sums stay in registers in either precision


def _new_history(connections: Connections, tracks: int) -> Array:
    size = (len(connections.starts) - 1) * BUNDLE
    return aligned_zeros(size, WIDTH, dtype=connections.weights.dtype)


@inline
def _sum_up(connections: Connections, last: Array, step: int, sums: Array) -> None:
    starts, sources, weights = connections
    for bundle in range(len(starts) - 1):
        for unit in range(0, BUNDLE, _AT_ONCE):
            total = zeros_for(sums, _AT_ONCE)
            for at in range(starts[bundle] + unit, starts[bundle + 1], BUNDLE):
                heard = load_rows(last, sources, at, _AT_ONCE)
                total = fma(spread(weights, 2 * at, 2, _AT_ONCE), heard, total)
            store(sums, (bundle * BUNDLE + unit) * WIDTH, WIDTH, total)


RECURRENCE = Recurrence(_new_history, copy_states, _sum_up, keeps_nothing)
