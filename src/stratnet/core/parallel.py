"""Spread kernels over the cores.

Kernels release the GIL, so plain threads suffice. Unlike ``prange`` they balance uneven work, cost
no compiling, are safe after a fork, and leave the main thread free for progress and Ctrl-C.
"""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import cache
from threading import get_ident
from typing import TypeAlias, TypeVar

import numpy as np
from numba import config

from stratnet.core.arrays import Bools, Ints

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with the name of a stage, the units done and the units in all."""

WAKE_SECONDS = 0.25
"""The longest single wait. On Windows, Ctrl-C is not noticed until a wait on a lock ends."""

_T = TypeVar("_T")
_LIMIT: ContextVar[int | None] = ContextVar("threads", default=None)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep the calling thread's work to one core, where others already use the rest."""
    token = _LIMIT.set(1)
    try:
        yield
    finally:
        _LIMIT.reset(token)


def threads() -> int:
    """Return how many cores the calling thread may use."""
    asked: int = _LIMIT.get() or config.NUMBA_NUM_THREADS
    return min(asked, _cores()) if asked == config.NUMBA_DEFAULT_NUM_THREADS else asked


@cache
def _cores() -> int:
    """Numba's default heeds CPU affinity, but not a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def _inherit(context: Context) -> None:
    for variable, value in context.items():
        variable.set(value)


def per_thread(make: Callable[[], _T]) -> Callable[[], _T]:
    """Return a function that gives each thread scratch space of its own, made once."""
    made = cache(lambda _: make())
    return lambda: made(get_ident())


def first_done(
    futures: Collection[Future[_T]], idle: Callable[[], object] = lambda: None
) -> set[Future[_T]]:
    """Return the finished futures as soon as there is one, and call ``idle`` now and then."""
    while not (done := wait(futures, WAKE_SECONDS, FIRST_COMPLETED).done):
        idle()
    return done


def in_batches(
    work: Callable[[Ints], _T],
    items: Ints,
    *,
    stage: str,
    progress: Progress | None = None,
    batch: int | None = None,
    stop: Bools | None = None,
) -> list[_T]:
    """Return ``work(part)`` for consecutive parts of ``items``, on ``NUMBA_NUM_THREADS`` threads.

    On an error or Ctrl-C, ``stop[0]`` is set so that a long kernel that watches it can return.
    Even one part gets a thread, since Ctrl-C can crash a kernel that the main thread calls.
    """
    count = threads()
    size = batch or int(np.clip(len(items) // (4 * count), 1, 4096))
    starts = range(0, len(items), size)
    results = []
    pool = ThreadPoolExecutor(count, initializer=_inherit, initargs=(copy_context(),))
    try:
        futures = [pool.submit(work, items[start : start + size]) for start in starts]
        for start, future in zip(starts, futures, strict=True):
            first_done([future])
            results.append(future.result())
            if progress:
                progress(stage, min(start + size, len(items)), len(items))
    except BaseException:
        if stop is not None:
            stop[0] = True
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    return results
