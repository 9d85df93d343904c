import os
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

import stratnet as sn
from stratnet.cli import main
from stratnet.experiments import store

BIN = Path(sys.executable).parent
TOML = """
model = "metagame"
trials = 10
seed = 1
[fixed]
agents = 200
strategies = 5
rounds = 500
[grid]
balance = [0.0, 1.0]
peer_weight = [0.5, "uniform"]
"""
TINY = {
    "model": "metagame",
    "trials": 3,
    "fixed": {"agents": 20, "rounds": 5},
    "grid": {"balance": [0, 1]},
}


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    (path := tmp_path_factory.mktemp("spec") / "sweep.toml").write_text(TOML)
    return path


@pytest.fixture(scope="module")
def expected(spec):
    sn.sweep(spec, spec.parent / "one", workers=1)
    return (spec.parent / "one/runs.csv").read_bytes()


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_two_workers_give_the_same_table(spec, expected, tmp_path):
    sn.sweep(spec, tmp_path, workers=2)
    assert (tmp_path / "runs.csv").read_bytes() == expected


def test_a_dask_cluster_gives_the_same_table_though_a_worker_is_killed(spec, expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        line = [BIN / "dask", "worker", cluster.scheduler_address, "--host", "127.0.0.1"]
        line += ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [
            subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)
        ]

        def kill_one(stage, done, total):
            if done == 5:
                workers[0].kill()

        try:
            cluster.wait_for_workers(2, timeout=60)
            for name, progress in (("whole", None), ("killed", kill_one)):
                sn.sweep(
                    spec, tmp_path / name, scheduler=cluster.scheduler_address, progress=progress
                )
                assert (tmp_path / name / "runs.csv").read_bytes() == expected
            assert workers[0].wait(5)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.skipif(os.name != "posix", reason="It sends POSIX signals.")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_killed_sweep_resumes_to_the_same_table(spec, expected, tmp_path, name):
    script = (
        "import os, signal, sys, stratnet as sn\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # Background jobs ignore it.
        f"stop = lambda stage, done, total: done == 7 and os.killpg(0, signal.{name})\n"
        "sn.sweep(sys.argv[1], sys.argv[2], workers=2, progress=stop)"
    )
    line = [sys.executable, "-c", script, spec, tmp_path]
    ended = subprocess.run(line, start_new_session=True, capture_output=True, check=False)
    assert ended.returncode == -getattr(signal, name)
    assert sn.sweep(spec, tmp_path, workers=1).reused == 7
    assert (tmp_path / "runs.csv").read_bytes() == expected


def test_a_failed_write_loses_no_finished_run(tmp_path, monkeypatch):
    put, written = store.Store.put, []

    def fill_the_disk(self, *run):
        if len(written) == 4:
            raise sqlite3.OperationalError("database or disk is full")
        written.append(put(self, *run))

    with monkeypatch.context() as patched:
        patched.setattr(store.Store, "put", fill_the_disk)
        with pytest.raises(sn.InputError, match="disk is full"):
            sn.sweep(TINY, tmp_path, workers=1)
    assert sn.sweep(TINY, tmp_path, workers=1).reused == 4


def test_more_points_and_trials_reuse_the_finished_runs(tmp_path):
    first = sn.sweep(TINY, tmp_path, workers=1).to_frame()
    grid = {"rule": ["greedy", "boltzmann"], "balance": [1.0, 0.5, 0.0]}
    wider = sn.sweep(TINY | {"trials": 4, "grid": grid}, tmp_path, workers=1)
    assert (wider.reused, wider.runs) == (6, 24)
    runs = wider.to_frame()
    assert runs.seed.is_unique
    assert set(first.seed) <= set(runs.seed[runs.rule == "boltzmann"])
    row = runs.iloc[5]
    again = sn.simulate(**TINY["fixed"], rule=row.rule, balance=row.balance, seed=int(row.seed))
    assert again.top_share == pytest.approx(row.top_share)
    sample = runs.top_share[:4]
    interval = stats.t.interval(0.95, 3, sample.mean(), stats.sem(sample))
    assert wider.means.loc[0, ["top_share_low", "top_share_high"]].tolist() == pytest.approx(
        interval
    )


def test_other_work_is_refused_and_left_untouched(tmp_path):
    sn.sweep(TINY, tmp_path / "sweep", workers=1)
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis/draft.txt").write_text("mine")
    others = [
        ("sweep", TINY | {"seed": 5}),
        ("sweep", TINY | {"fixed": {"agents": 30, "rounds": 5}}),
        ("thesis", TINY),
    ]
    for name, other in others:
        before = contents(tmp_path / name)
        with pytest.raises(sn.InputError, match="holds"):
            sn.sweep(other, tmp_path / name, workers=1)
        assert contents(tmp_path / name) == before


def test_a_folder_in_use_is_refused(tmp_path):
    def intrude(stage, done, total):
        with pytest.raises(sn.InputError, match="Another sweep"):
            sn.sweep(TINY, tmp_path, workers=1)

    assert sn.sweep(TINY | {"trials": 1}, tmp_path, workers=1, progress=intrude).failed == 0


def test_a_failed_run_is_recorded_fails_the_command_and_is_retried(tmp_path):
    spec = tmp_path / "sweep.toml"
    spec.write_text(
        'model = "formation"\ntrials = 2\n[fixed]\nactors = 8\nreciprocity = 1.5\n'
        '[grid]\ndynamics = ["best", "pairwise"]\n'
    )
    with pytest.raises(SystemExit, match=r"^1$"):
        main(["sweep", str(spec), "-o", str(tmp_path / "out"), "--workers", "1", "--no-report"])
    runs = pd.read_csv(tmp_path / "out/runs.csv")
    assert (
        runs.error.str.contains("need alpha and delta", na=False).tolist()
        == [False] * 2 + [True] * 2
    )
    assert runs.returned[:2].tolist() == [1, 1]
    steps = []
    again = sn.sweep(spec, tmp_path / "out", workers=1, progress=lambda *step: steps.append(step))
    assert (again.reused, again.failed) == (2, 2)
    assert steps == [("Runs", 1, 2), ("Runs", 2, 2)]


def test_an_interval_for_a_share_of_yes_stays_between_0_and_1():
    fixed = {"actors": 8, "reciprocity": 1.2, "closure": -0.3, "rounds": 2, "max_ties": 3}
    means = sn.sweep({"model": "formation", "trials": 4, "fixed": fixed}).means.iloc[0]
    assert 0 <= means.converged_low < means.converged < means.converged_high <= 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": {"ballance": [0]}}, "Did you mean 'balance'"),
        ({"grid": {"balance": [0, 2]}}, "balance cannot be 2"),
        ({"grid": {"balance": [1, 1.0]}}, "twice"),
        ({"grid": {"agents": [30]}}, "both fixed and in the grid"),
        ({"trails": 3}, "Did you mean 'trials'"),
        ({"model": "formation", "fixed": {"actors": 9}, "grid": {}}, "Give alpha and beta"),
    ],
)
def test_a_wrong_spec_is_refused_before_anything_runs(tmp_path, change, message):
    with pytest.raises(sn.InputError, match=message):
        sn.sweep(TINY | change, tmp_path / "out")
    assert not (tmp_path / "out").exists()
