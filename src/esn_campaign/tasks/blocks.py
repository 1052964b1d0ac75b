"""Estimate how much a score depends on which period was used for the test.

The test rows are cut into blocks, and the score is computed again without each one (the jackknife).
That gives each block's *effect*. The effects sum to 0, and their variance divided by their number
is the variance of the score. Arms are then paired block by block, as they are seed by seed.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..errors import CellError
from ..numerics.arrays import Array

Effects: TypeAlias = dict[str, list[float]]

BLOCKS, _LEAST_BLOCKS = 10, 5


def in_time_order(rows: int, horizon: int = 1) -> Array:
    """Return each row's block. Forecasts overlap, so a block is at least one horizon long."""
    blocks = min(BLOCKS, rows // max(2, horizon))
    return np.arange(rows) * blocks // rows


def dealt_out(items: int) -> Array:
    """Assign independent items, such as sequences, to the blocks in turn, as they may be sorted."""
    return np.arange(items) % BLOCKS


def effects(
    blocks: Array, metrics: Sequence[str], score: Callable[[Array], Mapping[str, Any]]
) -> Effects:
    """Return each metric's block effects, or none if there are too few blocks.

    `score` is given a mask of the rows to keep.
    """
    count = int(blocks.max()) + 1
    if count < _LEAST_BLOCKS:
        return {}
    try:
        scores = [score(blocks != block) for block in range(count)]
    except CellError:  # the target is constant once some block is left out
        return {}
    found = {name: np.array([each.get(name) for each in scores], float) for name in metrics}
    return {
        name: ((count - 1) * (values.mean() - values)).tolist()
        for name, values in found.items()
        if np.isfinite(values).all()
    }
