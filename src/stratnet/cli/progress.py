"""Tell standard error how long work is going."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import Any

_EVEN = ("Runs",)
"""The stages whose units are alike enough to tell the time left."""


def _announcing_compiles() -> Any:
    """Return a context in which the first compile is announced. Only now is Numba loaded."""
    from numba.core import event

    from stratnet.core.kernel_cache import storage

    class Notice(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, started: Any) -> None:
            if not self.said:
                self.said = True
                later = "To skip this step in later runs, set NUMBA_CACHE_DIR to a writable folder."
                if storage(started.data["dispatcher"].py_func):
                    later = "Later runs skip this step."
                print(f"Compiling for this computer. {later}", file=sys.stderr)

        def on_end(self, _: Any) -> None:
            """Say nothing more."""

    return event.install_listener("numba:compile", Notice())


@contextmanager
def watching() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a progress callback that is silent on quick work, and announce any compiling."""
    live = sys.stderr.isatty()
    pause, last, shown = 0.2 if live else 5.0, monotonic(), ""
    began: dict[str, tuple[float, int]] = {}

    def show(line: str) -> None:
        """Spaces erase the last line, since older Windows consoles print ANSI codes as text."""
        nonlocal shown
        if live and line != shown:
            print(f"\r{' ' * len(shown)}\r{line}", end="", file=sys.stderr, flush=True)
        elif line and line != shown:
            print(line, file=sys.stderr, flush=True)
        shown = line

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last
        even = stage.startswith(_EVEN)
        since, before = began.setdefault(stage, (monotonic(), done)) if even else (0.0, done)
        if monotonic() - last > pause:
            last = monotonic()
            line = f"{stage}: {done:,} of {total:,}" if done else stage
            if done > before:
                left = (last - since) * (total - done) / (done - before)
                line += f", about {timedelta(seconds=round(left))} left"
            show(line)

    try:
        with _announcing_compiles():
            yield progress
    finally:
        show("")
