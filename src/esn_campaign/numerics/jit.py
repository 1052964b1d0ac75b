"""How kernels are compiled."""

import functools
import hashlib
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import registry
from numba.core.ccallback import CFunc
from numba.extending import register_jitable

from .kernel_cache import KernelCache, cache_folder
from .provenance import kernel_digest

_Function = TypeVar("_Function", bound=Callable[..., Any])

# No fastmath: it reorders sums and hides NaN. Kernels never allocate, so need no reference counts.
OPTIONS = {"error_model": "numpy", "_nrt": False}

_lock = threading.RLock()


def _target() -> tuple[str, str, str]:
    return cast(tuple[str, str, str], registry.cpu_target.target_context.codegen().magic_tuple())


def target_features() -> str:
    return _target()[2]


def lacks_fma() -> bool:
    """Whether the fused multiply-adds, which keep the bits equal on all CPUs, must be emulated."""
    return _target()[0].startswith("x86") and "+fma" not in target_features().split(",")


def _cache(function: Any, variant: object) -> KernelCache:
    if variant is not None:
        # numba names machine code after the function, and variants must not share a name.
        function.__qualname__ += "_" + hashlib.sha256(repr(variant).encode()).hexdigest()[:8]
    elif function.__closure__:
        raise TypeError(f"{function.__qualname__} is a closure, so it needs a variant")
    package = function.__module__.partition(".")[2].partition(".")[0]
    lanes = os.environ.get("ESN_CAMPAIGN_LANES")
    folder = cache_folder(repr((kernel_digest(package), _target(), lanes, sys.version)))
    source = hashlib.sha256(Path(function.__code__.co_filename).read_bytes()).hexdigest()
    identity = (source, function.__qualname__, function.__code__.co_firstlineno)
    return KernelCache(folder, function.__name__, repr(identity))


def kernel(function: _Function, variant: object = None) -> _Function:
    """An entry point from Python, compiled at its first call. It runs without the GIL.

    `variant` must say all that a closure's code depends on, besides the source.
    """
    cache = _cache(function, variant)
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    compiled._cache = cache
    return cast(_Function, compiled)


def c_function(function: Callable[..., None], signature: Any, variant: object) -> Any:
    """A function that kernels call by its `address`."""
    cache = _cache(function, variant)
    compiled = CFunc(function, (signature.args, signature.return_type), {}, dict(OPTIONS))
    compiled._cache = cache
    compiled.compile()
    return compiled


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
