"""How kernels are compiled."""

import json
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

from stratnet.core.kernel_cache import OPTIONS, KernelCache
from stratnet.core.kernel_compiler import KernelCompiler, SubkernelCompiler

_F = TypeVar("_F", bound=Callable[..., Any])
_COMMON = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: _F) -> _F:
    """Compile on first call, keep the machine code on disk, and run without the GIL."""
    dispatcher = _marked(njit, function, nogil=True)
    if dispatcher is not function:  # They are the same under NUMBA_DISABLE_JIT.
        cast(Any, dispatcher)._cache = KernelCache(function)
    return dispatcher


def subkernel(function: _F) -> _F:
    """Mark a function that only kernels call. It needs no Python entry, so it compiles sooner."""
    return _marked(register_jitable, function)


def bare_subkernel(function: _F) -> _F:
    """Like :func:`subkernel`, for a function that never creates, returns or is returned an array.

    It skips reference counting, which otherwise costs two atomic steps an array at each call.
    """
    return _marked(register_jitable, function, _nrt=False)


def inline_subkernel(function: _F) -> _F:
    """Like :func:`bare_subkernel`, and copied into each caller, for the innermost loops."""
    return _marked(register_jitable, function, _nrt=False, forceinline=True)


def vector_subkernel(function: _F) -> _F:
    """Like :func:`bare_subkernel`, but sums may be reordered to use vector instructions."""
    return _marked(register_jitable, function, _nrt=False, fastmath={"reassoc", "nsz"})


def _marked(decorator: Any, function: _F, **options: Any) -> _F:
    options |= _COMMON
    compiler = KernelCompiler if decorator is njit else SubkernelCompiler
    OPTIONS[function] = json.dumps([compiler.__name__, options], default=sorted)
    return cast(_F, decorator(pipeline_class=compiler, **options)(function))
