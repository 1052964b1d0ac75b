"""A buffer of the last few rows of a series."""

import numpy as np

from ..numerics.arrays import Array


class Recent:
    """Remembers `reach` rows from one call to the next. Rows before the first are zeros."""

    def __init__(self, reach: int) -> None:
        self._reach = reach
        self._kept: Array | None = None

    def extend(self, rows: Array) -> Array:
        """`rows`, with the `reach` rows before them in front."""
        if self._kept is None:
            self._kept = np.zeros((self._reach, *rows.shape[1:]), rows.dtype)
        series = np.concatenate([self._kept, rows])
        self._kept = series[len(rows) :].copy()
        return series

    def delayed(self, rows: Array, stride: int = 1) -> Array:
        """Each row joined with every `stride`-th one before it, newest first."""
        series = self.extend(rows)
        starts = range(self._reach, -1, -stride)
        return np.concatenate([series[at : at + len(rows)] for at in starts], axis=-1)
