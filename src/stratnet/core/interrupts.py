"""Let Ctrl-C land between kernels.

Numba runs Python code to hand back a kernel's arrays and named tuples. An interrupt that arrived
during the kernel is raised there, where it becomes a ``SystemError`` or crashes the interpreter.
"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread
from typing import Any

from stratnet.core.parallel import Progress


@contextmanager
def between_kernels(progress: Progress | None) -> Iterator[Progress]:
    """Hold Ctrl-C back until the callback that this yields is called, or the block ends.

    The callback also calls ``progress``. A second Ctrl-C is not held back.
    """
    usual: Any = signal.getsignal(signal.SIGINT)
    held: list[tuple[Any, ...]] = []

    def release() -> None:
        if held:
            usual(*held.pop())

    def hold(*interrupt: Any) -> None:
        release()
        held.append(interrupt)

    def report(stage: str, done: int, total: int) -> None:
        release()
        if progress:
            progress(stage, done, total)

    if not callable(usual) or current_thread() is not main_thread():
        yield report
        return
    signal.signal(signal.SIGINT, hold)
    try:
        yield report
    finally:
        signal.signal(signal.SIGINT, usual)
    release()
