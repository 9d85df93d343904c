import stratnet as sn
from stratnet.core import parallel
from stratnet.experiments import workers


def test_a_worker_runs_on_one_thread_and_only_for_its_own_version(monkeypatch):
    monkeypatch.setattr(workers, "attempt", lambda task: ("", {"threads": parallel.threads()}))
    assert workers._on_worker(None, sn.__version__) == ("", {"threads": 1})
    error, measures = workers._on_worker(None, "0.0.1")
    assert "Install 0.0.1 on every worker" in error
    assert not measures
