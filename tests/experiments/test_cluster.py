import json
import signal

import pytest

import stratnet as sn
from stratnet.experiments import cluster

distributed = pytest.importorskip("distributed")
SPEC = {"model": lambda seed, size: {"area": size**2}, "grid": {"size": [2, 3]}}


@pytest.fixture
def empty(tmp_path):
    """A scheduler with no workers yet, which has written ``scheduler.json``."""
    with distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"scheduler_file": str(tmp_path / "scheduler.json"), "dashboard": False},
    ) as running:
        yield running


def test_a_sweep_waits_aloud_for_the_file_and_then_for_a_worker(empty, tmp_path):
    late, stages = tmp_path / "late.json", []

    def progress(stage, done, total):
        stages.append(stage)
        if "file" in stage:
            (tmp_path / "scheduler.json").rename(late)
        elif "worker" in stage:
            empty.scale(1)

    assert sn.sweep(SPEC, scheduler=str(late), progress=progress).means["area"].tolist() == [4, 9]
    assert list(dict.fromkeys(stages)) == [
        "Waiting for the Dask scheduler's file",
        "Waiting for a Dask worker to join",
        "Runs",
    ]


def test_ctrl_c_ends_the_wait_for_a_worker(empty):
    def interrupt(*_):
        signal.default_int_handler(signal.SIGINT, None)

    with pytest.raises(KeyboardInterrupt):
        sn.sweep(SPEC, scheduler=empty.scheduler_address, progress=interrupt)


def test_losing_the_last_worker_is_told_even_without_a_callback(empty):
    empty.scale(1)
    empty.wait_for_workers(1, timeout=60)
    with cluster.cluster(empty.scheduler_address) as (executor, idle):
        executor._client.retire_workers(list(executor._client.nthreads()), close_workers=True)
        with pytest.warns(UserWarning, match="Waiting for a Dask worker"):
            idle()


def test_a_file_that_another_scheduler_left_is_refused(empty, tmp_path):
    old = {"address": empty.scheduler_address, "id": "Scheduler-gone"}
    (file := tmp_path / "old.json").write_text(json.dumps(old))
    with pytest.raises(sn.InputError, match="Another Dask scheduler"):
        sn.sweep(SPEC, scheduler=str(file))


def test_a_file_that_never_comes_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_FILE_SECONDS", 0.01)
    with pytest.raises(sn.InputError, match=r"has written .*absent\.json"):
        sn.sweep(SPEC, scheduler=str(tmp_path / "absent.json"), progress=lambda *_: None)


def test_a_closed_connection_is_named(empty):
    empty.scale(1)
    with (
        pytest.raises(sn.StratnetError, match="was lost"),
        cluster.cluster(empty.scheduler_address, lambda *_: None) as (executor, _),
    ):
        executor._client.close()
        executor.submit(abs, 1)


@pytest.mark.parametrize("there", [lambda: "0.0.1", lambda: __import__("stratnet.absent")])
def test_another_version_or_none_is_refused_at_once(empty, monkeypatch, there):
    monkeypatch.setattr(cluster, "_version_there", lambda: there)
    with pytest.raises(sn.InputError, match="and on the scheduler"):
        sn.sweep(SPEC, scheduler=empty.scheduler_address)
    monkeypatch.setattr(cluster, "_check_scheduler", lambda _: None)
    empty.scale(1)
    with pytest.raises(sn.InputError, match="The workers' stratnet"):
        sn.sweep(SPEC, scheduler=empty.scheduler_address, progress=lambda *_: None)


def test_a_scheduler_that_speaks_another_version_of_dask_is_named(empty):
    empty.scheduler.handlers["identity"] = lambda unknown: None
    with pytest.raises(sn.InputError, match="same versions of Dask"):
        sn.sweep(SPEC, scheduler=empty.scheduler_address)
