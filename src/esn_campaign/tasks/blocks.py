"""How much a score owes to the luck of the test period.

The test rows are cut into blocks, and the score is computed again without each one (the jackknife).
That gives each block's *effect*: the effects sum to 0, and their variance over their number is the
variance of the score. Arms are then paired block by block, as they are seed by seed.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..errors import CellError
from ..numerics.arrays import Array

Effects: TypeAlias = dict[str, list[float]]

BLOCKS, _LEAST_BLOCKS = 10, 5


def in_time_order(rows: int, horizon: int = 1) -> Array:
    """Each row's block. Forecasts overlap by their horizon, so a block is at least that long."""
    blocks = min(BLOCKS, rows // max(2, horizon))
    return np.arange(rows) * blocks // rows


def dealt_out(items: int) -> Array:
    """Each item's block, for independent items such as whole sequences, which may be sorted."""
    return np.arange(items) % BLOCKS


def effects(
    blocks: Array, metrics: Sequence[str], score: Callable[[Array], Mapping[str, Any]]
) -> Effects:
    """`score` is given a mask of the rows to keep. With too few blocks there are no effects."""
    count = int(blocks.max()) + 1
    if count < _LEAST_BLOCKS:
        return {}
    try:
        scores = [score(blocks != block) for block in range(count)]
    except CellError:  # all that varies lies in one block
        return {}
    found = {name: np.array([each.get(name) for each in scores], float) for name in metrics}
    return {
        name: ((count - 1) * (values.mean() - values)).tolist()
        for name, values in found.items()
        if np.isfinite(values).all()
    }
