"""What every benchmark shares: timing, the data folder and the result row."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

COMMAND = Path(sys.executable).with_name("stratnet")
# A child's peak memory starts from its parent's, so a small process stands between.
WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Row:
    task: str
    seconds: float
    target: str = ""
    peer: str = ""
    peer_seconds: float | None = None
    megabytes: float | None = None

    def __str__(self):
        ratio = ""
        if self.peer_seconds:
            ratio = (
                f"{self.peer_seconds / self.seconds:,.1f}x {self.peer} ({self.peer_seconds:.3g} s)"
            )
        memory = f"{self.megabytes:,.0f} MB" if self.megabytes else ""
        return f"| {self.task} | {self.seconds:.3g} s | {memory} | {ratio} | {self.target} |"


def show(rows):
    print("| Task | Time | Peak memory | Against a peer | Target |\n|---|---|---|---|---|")
    for row in rows:
        print(row, flush=True)


def data(name):
    """A file under ``$STRATNET_TEST_DATA/data``."""
    if not (folder := os.environ.get("STRATNET_TEST_DATA")):
        sys.exit("Set STRATNET_TEST_DATA to the folder that holds data/ and reference/.")
    return Path(folder) / "data" / name


def timed(work, repeats=3, warm=True):
    """The median time of ``work()``, after one call that loads its kernels."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def command(task, *arguments, target="", repeats=3, cold=False):
    """Time the command in a scratch folder; if ``cold``, with no compiled kernels to load.

    With 0 ``repeats`` it runs once, with no run before it.
    """
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | ({"NUMBA_CACHE_DIR": folder} if cold else {})
        peaks = []

        def run():
            line = [COMMAND, *map(str, arguments)]
            watched = [sys.executable, "-S", "-c", WATCHER, *line]
            peak = subprocess.check_output(watched, cwd=folder, env=environment)
            peaks.append(int(peak) / 1024)

        seconds = timed(run, 1 if cold else max(repeats, 1), warm=bool(repeats) and not cold)
    return Row(task, seconds, target, megabytes=peaks[-1])


def random_ties(actors, density, seed):
    rng = np.random.default_rng(seed)
    return (rng.random((actors, actors)) < density) * (1 - np.eye(actors))
