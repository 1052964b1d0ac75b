"""How kernels are compiled and cached.

numba's own cache misses a change in a callee's file. Ours lies in a folder named after the source of
the kernels and the CPU, so stale code is never found and the installation may be read-only.
"""

import functools
import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import registry
from numba.extending import register_jitable

from .provenance import kernel_digest

_Function = TypeVar("_Function", bound=Callable[..., Any])

# No fastmath: it reorders sums and hides NaN. Kernels never allocate, so need no reference counts.
OPTIONS = {"error_model": "numpy", "_nrt": False}

_lock = threading.RLock()


def _target() -> tuple[str, str, str]:
    return cast(tuple[str, str, str], registry.cpu_target.target_context.codegen().magic_tuple())


def target_features() -> str:
    return _target()[2]


@functools.cache
def _cache_folder(package: str) -> Path | None:
    identity = (kernel_digest(package), _target(), os.environ.get("ESN_CAMPAIGN_LANES"))
    root = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("esn-campaign"))
    folder = root / hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


def _compile(decorator: Callable[..., Any], function: Any, variant: object) -> Any:
    if variant is not None:
        # A cache file for each variant: two processes that add to one index can mix its entries.
        function.__qualname__ += "_" + hashlib.sha256(repr(variant).encode()).hexdigest()[:8]
    folder = _cache_folder(function.__module__.partition(".")[2].partition(".")[0])
    with _lock:
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
        try:
            return decorator(cache=folder is not None, **OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = previous


def kernel(function: _Function, variant: object = None) -> _Function:
    """An entry point from Python, compiled at its first call. It runs without the GIL.

    `variant` must say all that a closure's code depends on, besides the source.
    """
    compiled = _compile(functools.partial(numba.njit, nogil=True), function, variant)
    if variant is not None:
        # numba would hash the pickled closure, which differs in every process.
        compiled._cache._index_key = lambda signature, codegen: signature
    return cast(_Function, compiled)


def c_function(function: Callable[..., None], signature: Any, variant: object) -> Any:
    """A function that kernels call by its `address`."""
    return _compile(functools.partial(numba.cfunc, signature), function, variant)


def inline(function: _Function) -> _Function:
    """A piece of a kernel."""
    return cast(_Function, register_jitable(forceinline=True, **OPTIONS)(function))


def once(factory: _Function) -> _Function:
    """Cache a kernel factory, so that threads asking together get one kernel."""
    cached = functools.cache(factory)

    @functools.wraps(factory)
    def locked(*arguments: Any) -> Any:
        with _lock:
            return cached(*arguments)

    return cast(_Function, locked)
