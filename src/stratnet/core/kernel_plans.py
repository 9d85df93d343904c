"""Compile an analysis's kernels on every core, before it asks for each.

Numba compiles one function at a time, so the other cores need processes of their own, which leave
their machine code in the cache. ``kernel_plans.json`` lists kernels, slowest first, each with its
plans and the types of its arguments. A kernel that it misses compiles when it is called.
"""

import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from numba import config, types

from stratnet.core.parallel import first_done, threads

PLANS = Path(__file__).with_suffix(".json")
_MOST_PROCESSES = 6
"""The slowest kernel is about a quarter of a plan, so more would only take memory."""
_SERVE = f"from {__name__} import _serve; _serve()"


@cache
def prepare(*plans: str) -> None:
    """Compile these plans' kernels, unless the first and last of each are stored already."""
    if config.DISABLE_JIT or threads() == 1:
        return
    planned = json.loads(PLANS.read_bytes())
    listed = {name: [job[1:] for job in planned if name in job[0]] for name in plans}
    wanted = {name for name, jobs in listed.items() if _lacking(jobs[0]) or _lacking(jobs[-1])}
    jobs = deque(job[1:] for job in planned if wanted.intersection(job[0]) and _lacking(job[1:]))
    if len(jobs) > 1:
        _share(jobs, min(threads(), _MOST_PROCESSES, len(jobs)) - 1)


def _share(jobs: deque[list[Any]], others: int) -> None:
    helpers = [_helper() for _ in range(others)]
    with ThreadPoolExecutor(len(helpers)) as pool:
        try:
            feeding = [pool.submit(_feed, helper, jobs) for helper in helpers]
            for job in _taken(jobs):
                _compile(job)
            for future in feeding:
                first_done([future])
        finally:
            for helper in helpers:
                helper.kill()


def _typed(job: list[Any]) -> tuple[Any, tuple[Any, ...]]:
    name, *described = job
    return resolve_name(name), tuple(map(type_of, described))


def type_of(described: Any) -> Any:
    """Return the type of ``"int64"``, the matrix ``"float64[][]"`` or a named tuple.

    A named tuple is the name of its class, followed by its fields.
    """
    if isinstance(described, list):
        name, *fields = described
        return types.BaseTuple.from_types(list(map(type_of, fields)), resolve_name(name))
    scalar, dimensions = getattr(types, described.rstrip("[]")), described.count("[]")
    return types.Array(scalar, dimensions, "C") if dimensions else scalar


def _lacking(job: list[Any]) -> bool:
    kernel, signature = _typed(job)
    return bool(kernel._cache.lacks(signature, kernel.targetctx))


def _compile(job: list[Any]) -> None:
    kernel, signature = _typed(job)
    kernel.compile(signature)


def _taken(jobs: deque[list[Any]]) -> Iterator[list[Any]]:
    """Yield the jobs that no other thread has taken."""
    with suppress(IndexError):
        while True:
            yield jobs.popleft()


def _helper() -> "subprocess.Popen[str]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _SERVE],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        text=True,
    )


def _feed(helper: Any, jobs: deque[list[Any]]) -> None:
    """Hand over a job each time that a helper says that it is ready, until it or they run out."""
    with suppress(OSError), helper:
        for _, job in zip(helper.stdout, _taken(jobs), strict=False):
            print(json.dumps(job), file=helper.stdin, flush=True)


def _serve() -> None:
    print(flush=True)
    for line in sys.stdin:
        _compile(json.loads(line))
        print(flush=True)
    os._exit(0)  # Tidying up the compiler's objects would take half a second.
