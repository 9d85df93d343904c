import sys
import threading
import time

import numpy as np
import pytest
from numba import config

from stratnet.core import parallel


def threads_used(nested=False):
    def work(_):
        time.sleep(0.02)
        return threads_used() if nested else threading.get_ident()

    found = parallel.in_batches(work, np.arange(1 if nested else 8), stage="", batch=1)
    return found[0] if nested else len(set(found))


@pytest.fixture(autouse=True)
def two_of_eight_cores(monkeypatch):
    monkeypatch.setattr(config, "NUMBA_DEFAULT_NUM_THREADS", 8)
    monkeypatch.setattr(config, "NUMBA_NUM_THREADS", 8)
    monkeypatch.setattr(parallel, "_cores", lambda: 2)


def test_a_quota_lowers_the_default_but_not_a_number_that_was_asked_for(monkeypatch):
    assert threads_used() <= 2
    monkeypatch.setattr(config, "NUMBA_NUM_THREADS", 4)
    meeting = threading.Barrier(4, timeout=30)
    places = parallel.in_batches(lambda _: meeting.wait(), np.arange(4), stage="", batch=1)
    assert sorted(places) == [0, 1, 2, 3]


def test_one_thread_also_holds_for_nested_work():
    with parallel.one_thread():
        assert threads_used() == threads_used(nested=True) == 1
    assert parallel.threads() == 2


def test_every_wait_of_the_caller_for_a_result_is_timed(monkeypatch):
    """Windows notices Ctrl-C only between waits. Starting a thread is a wait that ends at once."""
    caller, untimed, real = threading.get_ident(), [], threading.Condition.wait
    woken = threading.Event()

    def watched(self, timeout=None):
        starting = sys._getframe(2).f_code.co_name == "start"
        if threading.get_ident() == caller and not starting:
            untimed.append(timeout is None)
            if len(untimed) == 3 or timeout is None:
                woken.set()
        return real(self, timeout)

    monkeypatch.setattr(parallel, "WAKE_SECONDS", 0.001)
    monkeypatch.setattr(threading.Condition, "wait", watched)
    assert all(parallel.in_batches(lambda _: woken.wait(30), np.arange(4), stage="", batch=1))
    assert not any(untimed)
