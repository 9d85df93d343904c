"""Build the wheel into dist/, install it alone, and run it from outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[1]
RUNS = {"infer": ["dataset:sampson"], "simulate": ["--agents", "40", "--rounds", "20"]}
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
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": scratch / "env"}))

    def run(*line):
        subprocess.run(line, cwd=scratch, env=environment, check=True)

    def analyse(command):
        run(scripts / "stratnet", command, *RUNS[command], "-o", command)
        page = (scratch / command / "report.html").read_text(encoding="utf-8")
        assert "<svg" in page, f"The report of {command} has no figure"

    pip, python = (sys.executable, "-m", "pip", "--quiet"), scripts / "python"
    run(*pip, "wheel", "--no-deps", ROOT)
    (wheel,) = scratch.glob("*.whl")
    check_contents(wheel)
    venv.create(scratch / "env", symlinks=os.name != "nt")
    run(*pip, "--python", scratch / "env", "install", "--no-compile", wheel)
    run(python, "-c", IMPORT_ALL)
    with ThreadPoolExecutor() as pool:
        list(pool.map(analyse, RUNS))
    (ROOT / "dist").mkdir(exist_ok=True)
    print("Checked", shutil.copy(wheel, ROOT / "dist"))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder).resolve())
