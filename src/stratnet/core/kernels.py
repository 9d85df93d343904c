"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

_F = TypeVar("_F", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: _F) -> _F:
    """Compile on first call, keep the machine code on disk, and run without the GIL."""
    return cast(_F, njit(cache=True, nogil=True, **_OPTIONS)(function))


def subkernel(function: _F) -> _F:
    """Mark a function that only kernels call. It needs no Python entry, so it compiles sooner."""
    return cast(_F, register_jitable(**_OPTIONS)(function))


def bare_subkernel(function: _F) -> _F:
    """Like :func:`subkernel`, for a function that never creates, returns or is returned an array.

    It skips reference counting, which otherwise costs two atomic steps an array at each call.
    """
    return cast(_F, register_jitable(_nrt=False, **_OPTIONS)(function))


def inline_subkernel(function: _F) -> _F:
    """Like :func:`bare_subkernel`, and copied into each caller, for the innermost loops."""
    return cast(_F, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


def vector_subkernel(function: _F) -> _F:
    """Like :func:`bare_subkernel`, but sums may be reordered to use vector instructions."""
    return cast(_F, register_jitable(_nrt=False, fastmath={"reassoc", "nsz"}, **_OPTIONS)(function))
