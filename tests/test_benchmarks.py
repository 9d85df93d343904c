"""The benchmark runner, apart from its times."""

import subprocess
import sys
from pathlib import Path

import pytest

RUNNER = Path(__file__).parents[1] / "benchmarks" / "run.py"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The runner needs Linux.")


def test_everything_public_has_a_row_and_a_rerun_keeps_the_others(tmp_path):
    page = tmp_path / "performance.md"
    for pattern in ("stratnet --help", "deviations.*Coleman"):
        done = subprocess.run(
            [sys.executable, RUNNER, pattern, "--page", page], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    measured = [line for line in page.read_text("utf-8").splitlines() if " MB |" in line]
    assert [line.split("`")[1] for line in measured] == [
        "stratnet --help",
        "infer(deviations='all')",
    ]
