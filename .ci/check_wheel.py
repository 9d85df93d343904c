"""Install a wheel, and then the last commit by ``git+file``, and run each outside the checkout.

The second takes the first's place in one environment. So the dependencies are installed once, and
the kernels compile once, since Numba's cache goes by the path of the source.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[1]
RUNS = {
    "infer": ["dataset:sampson"],
    "population": ["dataset:sampson"],
    "simulate": ["--agents", "40", "--rounds", "20"],
    "matchups": ["simulated_matches.csv"],
}
IMPORT_ALL = """
import importlib, pkgutil, sys, stratnet
assert stratnet.__file__.startswith(sys.prefix), stratnet.__file__
for module in pkgutil.walk_packages(stratnet.__path__, "stratnet."):
    importlib.import_module(module.name)
"""


def check_contents(wheel):
    """The wheel holds the package's files, templates and data included, and nothing else."""
    files = (path.relative_to(ROOT / "src") for path in (ROOT / "src/stratnet").rglob("*.*"))
    wanted = {path.as_posix() for path in files if "__pycache__" not in path.parts}
    with ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == wanted, f"The wheel and src/ differ in {sorted(held ^ wanted)}"


def main(scratch):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["NUMBA_CACHE_DIR"] = str(scratch / "kernels")
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": scratch / "env"}))
    pip = sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"

    def run(*line):
        subprocess.run(line, cwd=scratch, env=environment, check=True)

    def analyse(folder, command):
        run(scripts / "stratnet", command, *RUNS[command], "-o", folder / command)
        page = (folder / command / "report.html").read_text(encoding="utf-8")
        assert "<svg" in page, f"The report of {command} has no figure"

    def check(name, *source):
        run(*pip, "--python", scratch / "env", "install", "--no-compile", *source)
        run(scripts / "python", "-c", IMPORT_ALL)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(partial(analyse, scratch / name), RUNS))

    run(*pip, "wheel", "--no-deps", ROOT)
    (wheel,) = scratch.glob("*.whl")
    check_contents(wheel)
    venv.create(scratch / "env", symlinks=os.name != "nt")
    shutil.copy(ROOT / "examples/simulated_matches.csv", scratch)
    check("wheel", wheel)
    check("git", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    (ROOT / "dist").mkdir(exist_ok=True)
    print("Checked git+file, and", shutil.copy(wheel, ROOT / "dist"))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder).resolve())
