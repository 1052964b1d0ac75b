"""One BLAS thread for each cell, since its sums come out differently with other numbers."""

import functools
from contextlib import ExitStack
from typing import Any

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""The environment of a new process, which also holds for the libraries that it loads later."""


@functools.cache
def _controller() -> Any:
    """Made once, since its search of the loaded libraries can deadlock with an import."""
    import scipy.linalg  # noqa: F401  # only libraries that are loaded can be limited
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def pin_blas() -> ExitStack:
    """Holds until closed. Call it in each thread: MKL and OpenMP keep a limit for each."""
    stack = ExitStack()
    stack.enter_context(_controller().limit(limits=1))
    return stack
