"""Random sequences of real commands into one folder, with edits, kills and failed writes."""

import hashlib
import json
import random
import shutil
import sqlite3
from contextlib import closing, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest
from faults import CAN_FORK, broken, contents, killed, visible

from stratnet.cli import main

INPUTS = Path(__file__).with_name("stored") / "0.2.0" / "inputs"
NAMES = "Annika", "Bartek", "Chidi", "Dolores", "Eitan", "Farida"
LINES = [
    "infer ties.csv",
    "stability ties.csv --alpha 1 --beta 0.1",
    "matchups chart.csv",
    "sweep spec.toml --workers 1",
    "sweep network.toml --workers 1",
    "patch chart.csv patched.csv --trials 2 --agents 20 --rounds 6 --workers 1",
]
ON_A_NETWORK = 'model = "metagame"\ntrials = 2\n[fixed]\nrounds = 5\nnetwork = "Annika.csv"\n'
OUT, STORE = Path("out"), "runs.sqlite"


def command(line):
    with redirect_stdout(said := StringIO()), redirect_stderr(said):
        try:
            main([*line.split(), "--no-report", "-o", str(OUT)])
        except SystemExit as end:
            status = end.code
    assert status in (0, 2), said.getvalue()
    return status, said.getvalue()


def results():
    """Return the record and the files that it lists, having checked that none is missing."""
    files = visible(OUT)
    if "run.json" not in files:
        return {}, {}
    record = json.loads(files["run.json"])
    return record, {name: files[name] for name in record["outputs"]}


def stored_runs():
    if not (OUT / STORE).exists():
        return set()
    with closing(sqlite3.connect(OUT / STORE)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            return set()
        return {*database.execute("SELECT key, measures FROM runs")}


def recover():
    """Any next run recovers the folder, even one that then finds no input."""
    assert command("infer absent.csv")[0] == 2
    assert not list(OUT.glob(".part-*"))


def assert_nameless(text):
    assert not [name for name in NAMES if name in text]


def meddle(draw, mine):
    """Add a file, edit a result, or take one's own files away."""
    OUT.mkdir(exist_ok=True)
    action, (_, tables) = draw.random(), results()
    if action < 0.2:
        name = draw.choice([*sorted(tables)[:2], "Annika's notes.txt", "actors.csv"])
        mine[name] = f"Bartek {draw.random()}".encode()
        (OUT / name).write_bytes(mine[name])
    elif action < 0.6:
        for name in mine.keys() - tables.keys():
            (OUT / name).unlink()
            del mine[name]


def attempt(draw, line):
    """Run a line, perhaps into a fault. Return its status, or None if it was killed."""
    fault, at = draw.choice(["none", "once", "lasting", "kill", "kill"]), draw.randint(1, 50)
    if fault == "kill" and CAN_FORK:
        killed(lambda: command(line), at)
        return None
    with broken(0 if fault == "none" else at, lasting=fault == "lasting"):
        status, said = command(line)
    if "--pseudonyms" in line:
        assert_nameless(said)
    return status


def step(draw, base, mine):
    hidden, forced = draw.random() < 0.4, draw.random() < 0.35
    line = base + " --pseudonyms" * hidden + " --overwrite" * forced
    (record, tables), runs = results(), stored_runs()
    status = attempt(draw, line)
    fresh = results()[0] != record  # Also after a kill, a folder with a record is whole.
    if hidden and (status == 0 or (fresh and results()[0])):
        assert_nameless(str(contents(OUT)))
    recover()
    now, files = results()
    assert stored_runs() >= runs
    assert now or not record
    if (now, files) != (record, tables) or status == 0:
        assert status != 2 or hidden, "Only erasing real names can fail after the point of return."
        assert now["command"] == base.split()[0]
        assert forced or record.get("command") in (None, now["command"])
        assert {n: hashlib.sha256(data).hexdigest() for n, data in files.items()} == now["outputs"]
        for name in files if forced else ():
            mine.pop(name, None)
    assert visible(OUT).items() >= mine.items()
    assert {*visible(OUT)} <= {*mine, *files, "run.json", STORE, f"{STORE}-journal"}


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 13))]
)
def test_nothing_is_lost_and_nothing_leaks(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(INPUTS, tmp_path / "work"))
    shutil.copy("ties.csv", "Annika.csv")
    Path("network.toml").write_text(ON_A_NETWORK)
    for line in LINES:  # Load the kernels here, and not in each process that is to be killed.
        assert command(line)[0] == 0
        shutil.rmtree(OUT)
    draw, mine, base = random.Random(seed), {}, LINES[0]
    for number in range(1, 41):
        meddle(draw, mine)
        base = draw.choice(LINES) if draw.random() < 0.4 else base
        step(draw, base, mine)
        if number % 10 == 0:
            assert command(f"{base} --overwrite")[0] == 0
            assert command(base)[0] == 0
            shutil.rmtree(OUT)
            mine.clear()
