import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real files and reference results, which their licences keep out of the repo."""
    if not (folder := os.environ.get("STRATNET_TEST_DATA")):
        pytest.skip("STRATNET_TEST_DATA is not set")
    return Path(folder)
