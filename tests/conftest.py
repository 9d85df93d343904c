import gc
import json
import os
from pathlib import Path

import pooch
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import stratnet as sn
from stratnet.core.kernel_plans import PLANS, prepare

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


def pytest_configure(config):
    """Compile once before the workers start, and spare them idle threads and garbage hunts."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    gc.set_threshold(200_000)
    if getattr(config.option, "numprocesses", None):
        prepare(*{plan for job in json.loads(PLANS.read_bytes()) for plan in job[0]})


@pytest.fixture(scope="session")
def shared():
    """The folder of real files and reference results, which their licences keep out of the repo."""
    if not (folder := os.environ.get("STRATNET_TEST_DATA")):
        pytest.skip("STRATNET_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def paper(request):
    """The folder of the Medici and bank files, which are downloaded only if that is asked for."""
    if not os.environ.get("STRATNET_TEST_DOWNLOAD"):
        return request.getfixturevalue("shared") / "data/paper"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("STRATNET_DATA", raising=False)
        sn.datasets.medici()
        sn.datasets.bank()
    return pooch.os_cache("stratnet")
