"""Each run is a new process that imports a small package of kernels."""

import os
import subprocess
import sys

import pytest

FILES = {
    "__init__.py": "",
    "numbers.py": "SCALE = 2\nSHIFT = 0\n",
    "parts.py": """
from typing import NamedTuple
from stratnet.core.kernels import subkernel
from toy import numbers
from toy.numbers import SCALE

class Pair(NamedTuple):
    first: int
    second: int

@subkernel
def scaled(x):
    return SCALE * x + numbers.SHIFT

@subkernel
def negated(x):
    return -x
""",
    "entries.py": """
from stratnet.core.kernels import kernel
from toy.parts import negated, scaled

@kernel
def scale(x):
    return scaled(x)

@kernel
def negate(x):
    return negated(x)

@kernel
def first(pair):
    return pair.first
""",
}
RUN = """
from stratnet.cli.progress import watching
from toy.entries import first, negate, scale
from toy.parts import Pair
with watching():
    print(scale(5), negate(5), first(Pair(1, 2)), end=" compiled:")
print("", *(f.__name__ for f in (scale, negate, first) if f.stats.cache_misses), end="")
"""


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in FILES.items():
        (tmp_path / "toy" / name).write_text(text)
    return tmp_path / "toy"


def run(toy):
    home = str(toy.parent / "home")
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    line = [sys.executable, "-c", RUN]
    done = subprocess.run(line, cwd=toy.parent, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new))


def test_an_edit_recompiles_the_kernels_that_it_reaches_and_no_others(toy):
    assert run(toy).stdout == "10 -5 1 compiled: scale negate first"
    edit(toy / "entries.py", "\n@kernel", "\n# A remark.\n@kernel")
    edit(toy / "numbers.py", "SCALE = 2", "SCALE = 30")
    assert run(toy).stdout == "150 -5 1 compiled: scale"
    edit(toy / "numbers.py", "SHIFT = 0", "SHIFT = 10")
    edit(toy / "parts.py", "return -x", "return -x * x")
    edit(toy / "parts.py", "first: int\n    second: int", "second: int\n    first: int")
    assert run(toy).stdout == "160 -25 2 compiled: scale negate first"
    assert len(list(toy.glob("__pycache__/entries.scale.*"))) == 1


@pytest.mark.skipif(os.name != "posix", reason="It moves the home folder.")
def test_an_unwritable_install_caches_at_home_and_mends_a_damaged_file(toy):
    (toy / "__pycache__").touch()  # A file in the folder's place stops even root.
    assert "Later runs skip" in run(toy).stderr
    (stored,) = toy.parent.glob("home/**/entries.negate.*")
    stored.write_bytes(stored.read_bytes()[:100])
    assert run(toy).stdout == "10 -5 1 compiled: negate"


@pytest.mark.skipif(os.name != "posix", reason="It moves the home folder.")
def test_with_nowhere_to_write_kernels_still_run(toy):
    (toy / "__pycache__").touch()
    (toy.parent / "home").touch()
    done = run(toy)
    assert done.stdout == "10 -5 1 compiled: scale negate first"
    assert "set NUMBA_CACHE_DIR" in done.stderr
