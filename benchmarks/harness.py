"""What a benchmark is made of, and how its time and memory are measured."""

from __future__ import annotations

import ctypes
import gc
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from threadpoolctl import threadpool_limits

import stratnet as sn
from stratnet.core.parallel import one_thread

CORES = sorted(os.sched_getaffinity(0))[:2]
PATIENCE = 1.5
"""How many seconds repeats are worth. A row with a target gets four times as many."""
# A child's peak memory starts from its parent's, so a small process stands between.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""
_timings = {}


class Missing(Exception):
    """The message names what a row needs."""


@dataclass(frozen=True, eq=False)
class Input:
    """A work's first argument, made when first needed and never timed."""

    label: str
    make: Callable | None = None

    def then(self, change, *args, **options):
        """Return the input ``change(value, ...)``, under the same label."""
        return replace(self, make=lambda: change(*arguments(self), *args, **options))


@cache
def arguments(given):
    return (given.make(),) if given.make else ()


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    result: object = None


@dataclass(frozen=True)
class Function:
    """Work in this process. Its memory is what it adds to what was held before."""

    function: Callable
    text: str = ""

    def run(self, *given):
        Path("/proc/self/clear_refs").write_text("5")  # The peak mark starts again.
        before, start = _peak(), time.perf_counter()
        result = self.function(*given)
        return Timing(time.perf_counter() - start, _peak() - before, result)


@dataclass(frozen=True)
class Command:
    """A command line, run in an empty folder. Its input is the file or files for ``FILE``."""

    line: str
    cold: bool = False
    """Whether it has to compile its kernels."""

    @property
    def text(self):
        line = self.line.split()[0] if self.cold else self.line.replace(" -o out", "")
        return f"stratnet {line}"

    def run(self, *given):
        files = iter(np.ravel(given))
        words = [next(files) if word == "FILE" else word for word in self.line.split()]
        line = [sys.executable, "-S", "-c", WATCHER, Path(sys.executable).with_name("stratnet")]
        with tempfile.TemporaryDirectory() as folder:
            env = os.environ | ({"NUMBA_CACHE_DIR": folder} if self.cold else {})
            done = subprocess.run(line + words, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, kilobytes = map(float, done.stdout.split())
        return Timing(seconds, kilobytes / 1024, done.stderr)


def call(name, *args, **options):
    """Return the work ``sn.name(input, ...)``. Its text shows the words and numbers passed."""
    shown = [repr(value) for value in args if isinstance(value, str | int | float)]
    shown += [f"{k}={v!r}" for k, v in options.items() if isinstance(v, str | int | float)]
    return Function(
        lambda *given: attrgetter(name)(sn)(*given, *args, **options),
        f"{name}({', '.join(shown)})" if shown else name,
    )


@dataclass(frozen=True)
class Peer:
    """Another way to do a case's work, on the case's input unless it is ``given`` its own."""

    name: str
    work: Callable | Function | Command
    given: Input | None = None
    faster: float | None = None
    """The target: stratnet is at least this many times faster."""
    within: float | None = None
    """The target: stratnet takes at most this many times as long."""
    agrees: Callable | None = None
    """Whether stratnet's result and the peer's are the same."""
    cores: int | None = None


@dataclass(frozen=True)
class Case:
    """One row. ``seconds`` and ``gigabytes`` are its targets, and ``check`` judges its result."""

    work: Function | Command
    given: Input = Input("")
    peers: tuple[Peer, ...] | list[Peer] = ()
    note: str = ""
    seconds: float | None = None
    gigabytes: float | None = None
    check: Callable | None = None
    cores: int = 2
    converges: bool = False
    """Whether the result must have converged, as a further target."""
    aside: bool = False
    """Whether to keep it off the page although it has a target."""

    @property
    def key(self):
        """The row's first two cells."""
        about = (self.given.label, self.note, "one core" * (self.cores == 1))
        return f"`{self.work.text}`", ", ".join(filter(None, about))

    @property
    def has_target(self):
        against = any(peer.faster or peer.within for peer in self.peers)
        return bool(self.seconds or self.converges or against)

    @property
    def on_page(self):
        return self.has_target and not self.aside

    @property
    def patience(self):
        if isinstance(self.work, Command) and self.work.cold:
            return 0
        return PATIENCE * (4 if self.has_target else 1)


def measure(work, given, cores, patience=PATIENCE):
    """Return a work's timing. One that is both a row and a peer is measured once."""
    if (key := (work, given, cores)) not in _timings:
        _timings[key] = _repeat(*key, patience)
    return _timings[key]


def forget():
    """Let go of the inputs and results so far."""
    arguments.cache_clear()
    _timings.clear()


def _repeat(work, given, cores, patience):
    """Return the median of up to three runs after a first, or the first if it is long."""
    work = Function(work) if callable(work) else work
    values = arguments(given)
    with pinned(cores):
        kernels = _compiled()
        _release()
        first = work.run(*values)
        if first.seconds > patience and kernels == _compiled():
            return first
        del first
        _release()
        runs = []
        while len(runs) < 3 and sum(run.seconds for run in runs) < patience:
            runs.append(work.run(*values))
    return replace(runs[0], seconds=statistics.median(run.seconds for run in runs))


@contextmanager
def pinned(cores):
    """Keep this process, and whatever it starts, on so many cores."""

    def pin(allowed):
        for thread in psutil.Process().threads():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread.id, allowed)

    pin(CORES[:cores])
    try:
        # Both counted the cores when they loaded, and would put two threads on one core.
        with threadpool_limits(cores), one_thread() if cores == 1 else nullcontext():
            yield
    finally:
        pin(CORES)


def _peak():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _release():
    """Hand freed memory back, or the next run would reuse it unseen."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)


def _compiled():
    """Return the state of Numba's cache, to tell whether a run had to compile."""
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(sn.__file__).parent)
    return {path: path.stat().st_mtime for path in folder.rglob("*.nbc")}
