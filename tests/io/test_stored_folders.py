"""Folders that 0.2.0 wrote, by the commands in ``LINES`` with ``--no-report``, open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from faults import contents

import stratnet as sn
from stratnet.cli import main

STORED = Path(__file__).with_name("stored") / "0.2.0"
LINES = {
    "infer": "inputs/ties.csv",
    "stability": "inputs/ties.csv --preferences infer/actors.csv",
    "population": "inputs/ties.csv --shared",
    "simulate": "--agents 12 --rounds 5",
    "matchups": "inputs/chart.csv",
    "sweep": "inputs/spec.toml",
    "patch": "inputs/chart.csv inputs/patched.csv --trials 2 --agents 20 --rounds 6",
}
TINY = {"model": "metagame", "trials": 2, "fixed": {"agents": 20, "rounds": 5}}


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def status(command, out, *more):
    with pytest.raises(SystemExit) as end:
        main([command, *LINES[command].split(), "--no-report", "-o", out, *more])
    return end.value.code


@pytest.mark.parametrize("owner", LINES)
def test_only_its_own_command_replaces_a_stored_folder(owner, capsys):
    for other in LINES.keys() - {owner}:
        assert status(other, owner) == 2
        message = capsys.readouterr().err
        assert f"another command, {owner}" in message
        assert "--overwrite" in message
    assert contents(Path(owner)) == contents(STORED / owner)
    assert status(owner, owner) == 0
    record = json.loads(Path(owner, "run.json").read_text("utf-8"))
    assert record["command"] == owner
    assert {*contents(Path(owner))} - {"runs.sqlite"} == {"run.json", *record["outputs"]}
    if owner in ("sweep", "patch"):
        runs = [pd.read_csv(top / owner / "runs.csv") for top in (STORED, Path())]
        pd.testing.assert_frame_equal(runs[0], runs[1][runs[0].columns])
        assert rows(owner) == 4


def test_stored_tables_are_still_inputs():
    stored = json.loads(Path("stability/verdict.json").read_text("utf-8"))
    assert status("stability", "again") == 0
    assert json.loads(Path("again/verdict.json").read_text("utf-8"))["nash"] == stored["nash"]
    games = [sn.read_matchups(file) for file in ("matchups/matchups.csv", "inputs/chart.csv")]
    pd.testing.assert_frame_equal(games[0].to_frame(), games[1].to_frame())
    assert len(sn.read("simulate/trust.csv", undirected=True).labels) == 12


def rows(folder):
    with closing(sqlite3.connect(Path(folder, "runs.sqlite"))) as database:
        return database.execute("SELECT count(*) FROM runs").fetchone()[0]


def test_overwrite_never_deletes_a_finished_run():
    with pytest.raises(sn.InputError, match=r"another sweep.*overwrite=True"):
        sn.sweep(TINY, "sweep", seed=1)
    assert sn.sweep(TINY, "sweep", seed=1, overwrite=True).reused == 0
    assert status("patch", "sweep", "--overwrite") == 0
    assert json.loads(Path("sweep/run.json").read_text("utf-8"))["settings"]["paired"]
    assert status("matchups", "sweep", "--overwrite") == 0
    assert not Path("sweep/runs.csv").exists()
    assert sn.sweep("inputs/spec.toml", "sweep", overwrite=True).reused == 4


@pytest.mark.parametrize("reading", [[], ["--encoding", "utf-8"]])
def test_overwrite_spares_a_result_that_a_patch_reads(reading):
    line = "patch matchups/matchups.csv --ban Rock --trials 2 --agents 20 --rounds 6 --no-report"
    with pytest.raises(SystemExit, match="2" if reading else "0"):
        main([*line.split(), *reading, "-o", "matchups", "--overwrite"])
    assert contents(Path("matchups"))["matchups.csv"] == contents(STORED)["matchups/matchups.csv"]


def test_an_unfinished_sweep_keeps_other_commands_out(capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sn.sweep("inputs/spec.toml", "out", progress=interrupt)
    for other in ("infer", "patch"):
        assert status(other, "out") == 2
        assert "--overwrite" in capsys.readouterr().err
    assert sn.sweep("inputs/spec.toml", "out").reused == 1


def test_pseudonyms_take_over_only_a_store_that_cannot_hold_names():
    assert sn.sweep("inputs/spec.toml", "sweep", pseudonyms=True).reused == 4
    own = {"model": lambda seed: {"leader": "Annika"}}
    sn.sweep(own, "own")
    with pytest.raises(sn.InputError, match="may show real names"):
        sn.sweep(own, "own", pseudonyms=True, overwrite=True)
