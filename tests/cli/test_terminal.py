import itertools
import subprocess
import sys

import stratnet as sn
from stratnet.cli import progress


def test_the_package_runs_as_a_module():
    line = [sys.executable, "-m", "stratnet", "--version"]
    assert subprocess.check_output(line, text=True) == f"stratnet {sn.__version__}\n"


def report(monkeypatch, live):
    monkeypatch.setattr(progress, "monotonic", itertools.count(0, 10).__next__)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: live)
    with progress.watching() as tell:
        for call in [("Waiting for a worker", 0, 1)] * 2 + [("Actors", 1, 2)]:
            tell(*call)


def test_a_terminal_is_left_clean_without_escape_codes(monkeypatch, capsys):
    report(monkeypatch, live=True)
    screens = [""]
    for text in capsys.readouterr().err.split("\r"):
        screens.append((text + screens[-1][len(text) :]).rstrip())
    assert [screen for screen in screens if screen] == ["Waiting for a worker", "Actors: 1 of 2"]
    assert screens[-1] == ""


def test_a_log_gets_each_line_once(monkeypatch, capsys):
    report(monkeypatch, live=False)
    assert capsys.readouterr().err == "Waiting for a worker\nActors: 1 of 2\n"
