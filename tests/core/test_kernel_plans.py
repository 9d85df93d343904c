"""The plans keep up with the kernels, and other processes really compile them.

After a change to a kernel's arguments, ``python tests/core/test_kernel_plans.py`` records the plans
again, each in a new process with an empty cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pkgutil import resolve_name

import pytest
from numba import types
from numba.core import event

import stratnet as sn
from stratnet.core import kernel_plans
from stratnet.core.kernel_plans import PLANS, type_of

WANTS = sn.Preferences.from_motives(1, 0.05, 0.1)
WORK = {
    "exact": lambda net: sn.infer(net),
    "single": lambda net: sn.infer(net, deviations="single"),
    "chance": lambda net: sn.infer(net, deviations="single"),
    "population": lambda net: sn.goodness_of_fit(sn.population(net), draws=2),
    "response": lambda net: [sn.form(None, WANTS, start=net, quadratic_cost=c) for c in (0, 0.1)],
    "stability": lambda net: [sn.stability(net, WANTS, quadratic_cost=c) for c in (0, 0.1)],
}


@pytest.mark.parametrize("plan", WORK)
def test_a_plan_lists_the_signatures_that_its_analysis_calls(plan, monkeypatch):
    monkeypatch.setattr(kernel_plans, "threads", lambda: 1)
    WORK[plan](sn.datasets.sampson())
    jobs = [job[1:] for job in json.loads(PLANS.read_bytes()) if plan in job[0]]
    assert jobs
    for name, *described in jobs:
        assert tuple(map(type_of, described)) in resolve_name(name).signatures, __doc__


TOYS = """
from stratnet.core.kernels import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def head(x):
    return x[0, 0]
"""
RUN = """
import json, pathlib, time, numpy, toys
from stratnet.core import kernel_plans as plans
plans.PLANS = pathlib.Path("plans.json")
jobs = [[["toys"], "toys:double", "int64"], [["toys"], "toys:head", "float64[][]"]]
plans.PLANS.write_text(json.dumps(jobs))
plans.threads = lambda: 2
def wait_for_the_helper(job, compile=plans._compile):
    while plans._lacking(jobs[1][1:]):
        time.sleep(0.05)
    compile(job)
plans._compile = wait_for_the_helper
plans.prepare("toys")
print(toys.double(4), toys.head(numpy.eye(2)), len(toys.head.stats.cache_misses))
"""


def test_what_a_helper_compiles_is_not_compiled_again(tmp_path):
    (tmp_path / "toys.py").write_text(TOYS)
    line = [sys.executable, "-c", RUN]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("8 1.0 0\n", "")


def described(kind):
    if isinstance(kind, types.BaseNamedTuple):
        made = kind.instance_class
        return [f"{made.__module__}:{made.__name__}", *map(described, kind.types)]
    if isinstance(kind, types.Array):
        return described(kind.dtype) + "[]" * kind.ndim
    return {"bool": "boolean"}.get(kind.name, kind.name)


class Recorder(event.Listener):
    """Prints each kernel that Python itself calls, with the seconds that it took to compile."""

    def __init__(self):
        self.began = []

    def on_start(self, _):
        self.began.append(time.process_time())

    def on_end(self, ended):
        seconds, function = time.process_time() - self.began.pop(), ended.data["dispatcher"].py_func
        job = [f"{function.__module__}:{function.__name__}", *map(described, ended.data["args"])]
        if not self.began and "Record" not in str(job) and "Tuple" not in str(job):
            print(json.dumps([seconds, job]))


def record():
    found = {}
    for plan in [name for name in WORK if name != "chance"]:
        with tempfile.TemporaryDirectory() as folder:
            environment = os.environ | {"NUMBA_CACHE_DIR": folder, "NUMBA_NUM_THREADS": "1"}
            lines = subprocess.check_output([sys.executable, __file__, plan], env=environment)
        for seconds, job in map(json.loads, lines.splitlines()):
            entry = found.setdefault(json.dumps(job), [seconds, set(), job])
            entry[1].add("chance" if ".permutation." in job[0] else plan)
    rows = sorted(found.values(), key=lambda entry: -entry[0])
    text = ",\n".join(json.dumps([sorted(plans), *job]) for _, plans, job in rows)
    PLANS.write_text(f"[\n{text}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1:]:
        with event.install_listener("numba:compile", Recorder()):
            WORK[sys.argv[1]](sn.datasets.sampson())
    else:
        record()
