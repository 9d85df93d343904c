"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_F = TypeVar("_F", bound=Callable[..., Any])
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: _F) -> _F:
    """Compile on first call, keep the machine code on disk, and run without the GIL."""
    return cast(_F, njit(**_OPTIONS)(function))


def vector_kernel(function: _F) -> _F:
    """Like :func:`kernel`, but let sums be reordered so that they use vector instructions."""
    return cast(_F, njit(fastmath={"reassoc", "nsz"}, **_OPTIONS)(function))
