"""A user's own model or metric: what it may be, and when its runs are reused."""

import importlib
import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.experiments.digests import Digest

SOURCE = """
import dataclasses, functools, math
import numpy as np, pandas as pd
RATE, KINDS, TABLE = 2, {"a", "b", "c", "d"}, pd.DataFrame({"x": [1, 2], "y": ["p", "q"]})
UNUSED = bonus = 0
@dataclasses.dataclass
class Agent:
    level: int = 4
    def bonus(self): return self.level + 10
@functools.cache
def helper(n): return 5 if n < 1 else helper(n - 1)
def make(scale):
    def model(seed, size=3, *, shift=0.5):
        inside = sum(RATE for kind in KINDS if kind in {"a", "b", "e"})
        return scale * inside + helper(size) + shift + TABLE.x.sum() + Agent().bonus() + math.pi
    return model
model = make(7)
"""
TINY = {"model": "metagame", "trials": 2, "fixed": {"agents": 20, "rounds": 5}}


def defined(source):
    """Return the model as a notebook's cell would define it."""
    exec(source, space := {"__name__": "__main__"})
    return space["model"]


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("= 2,", "= 3,", True),
        ('"d"}', '"z"}', True),
        ('"q"', '"r"', True),
        ("return 5", "return 6", True),
        ("make(7)", "make(8)", True),
        ("size=3", "size=4", True),
        ("shift=0.5", "shift=0.6", True),
        ("+ 10", "+ 11", True),
        ("int = 4", "int = 5", True),
        ("math.pi", "math.e", True),
        ("scale * inside", "scale + inside", True),
        ("bonus = 0", "bonus = 1", False),
        ("def make", "\n\n# A comment.\ndef make", False),
    ],
)
def test_a_digest_follows_what_a_function_uses_and_nothing_else(old, new, matters):
    assert old in SOURCE
    before, after = defined(SOURCE), defined(SOURCE.replace(old, new))
    after(0)
    assert (Digest(before).text != Digest(after).text) == matters


def test_a_digest_is_the_same_in_other_processes():
    script = f"{SOURCE}\nfrom stratnet.experiments.digests import Digest\nprint(Digest(model).text)"
    line, printed = [sys.executable, "-c", script], set()
    for salt in "12":
        env = os.environ | {"PYTHONHASHSEED": salt}
        printed.add(subprocess.run(line, env=env, capture_output=True, check=True).stdout)
    assert len(printed) == 1


def test_a_changed_function_runs_again_and_loses_nothing(tmp_path):
    def run(source):
        return sn.sweep({"model": defined(source), "trials": 2, "grid": {"size": [1, 2]}}, tmp_path)

    first = run(SOURCE).to_frame()
    changed = run(SOURCE.replace("return 5", "return 6"))
    assert changed.reused == 0
    assert "4 stored runs, made before model, or something that it uses" in changed.summary()
    assert changed.to_frame().seed.tolist() == first.seed.tolist()
    assert changed.to_frame().value.tolist() == pytest.approx(first.value + 1)
    assert changed.settings == {"shift": 0.5}
    back = run(SOURCE)
    assert (back.reused, back.notes) == (4, ())
    pd.testing.assert_frame_equal(back.to_frame(), first)


def test_workers_run_the_code_in_memory_and_not_that_on_disk(tmp_path, monkeypatch):
    (tmp_path / "own_rules.py").write_text("RATE = 1\ndef gain(x): return RATE * x")
    monkeypatch.syspath_prepend(tmp_path)
    rules = importlib.import_module("own_rules")
    spec = {
        "model": lambda seed, x: {"gain": rules.gain(x), "pid": os.getpid()},
        "grid": {"x": [1, 2]},
    }
    assert sn.sweep(spec, tmp_path / "out").means.gain.tolist() == [1, 2]
    rules.RATE = 10
    runs = sn.sweep(spec, tmp_path / "out", workers=2).to_frame()
    assert runs.gain.tolist() == [10, 20]
    assert os.getpid() not in runs.pid.tolist()


def test_a_metric_sees_the_run_and_leaves_its_seed_alone(tmp_path):
    plain = sn.sweep(TINY, tmp_path).to_frame()
    result = sn.sweep(TINY, tmp_path, metrics={"best": lambda run: run.performance.max()})
    assert "2 stored runs, made without your metrics" in result.summary()
    runs = result.to_frame()
    pd.testing.assert_frame_equal(runs.drop(columns="best"), plain)
    again = sn.simulate(**TINY["fixed"], seed=int(runs.seed[1]))
    assert runs.best[1] == pytest.approx(again.performance.max())


def test_answers_may_differ_in_kind_and_a_failure_is_recorded(tmp_path):
    def model(seed, x):
        if x == 3:
            return {"list": [1]}
        odd = {"odd": np.True_} if seed % 2 else {}
        return {"x": np.float32(x), "tiny": 1e-14, "word": "w", "none": None, **odd}

    result = sn.sweep({"model": model, "trials": 8, "grid": {"x": [1, 2, 3]}})
    runs = result.to_frame()[:16]
    assert runs.x_result.tolist() == runs.x.tolist()
    assert runs.odd.notna().tolist() == (runs.seed % 2 == 1).tolist()
    assert result.means.tiny[0] == pytest.approx(1e-14, abs=1e-20)
    assert "8 runs failed: list is of type list" in result.summary()
    page = sn.write_report(result, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<function" not in page


def test_paired_points_share_their_seeds():
    grid = {"a": [1, 2], "b": [1, 2, 3], "c": [1, 2]}
    spec = {"model": lambda seed, a, b, c: b, "trials": 2, "grid": grid, "paired": ["b"]}
    runs = sn.sweep(spec).to_frame()
    assert runs.value.tolist() == runs.b.tolist()
    assert runs.groupby(["a", "c", "trial"]).seed.nunique().max() == 1
    assert runs.seed.nunique() == 8


def test_a_function_that_cannot_be_called_or_sent_is_refused():
    with pytest.raises(sn.InputError, match="unexpected keyword argument 'sise'"):
        sn.sweep({"model": lambda seed, size: size, "grid": {"sise": [1]}})
    lock = threading.Lock()
    with pytest.raises(sn.InputError, match="cannot be sent to a worker"):
        sn.sweep({"model": lambda seed: lock.locked(), "trials": 2}, workers=2)
