"""Folders that released versions wrote, under ``stored/FORMAT``, still open whole.

``stored/rules.json`` has runs under each version of each model's rules. Of the first version's,
0.2.0 made those without ``matchups``.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.experiments import defaults, formation, metagame
from stratnet.experiments.models import MODELS
from stratnet.learning.settings import SimulationSettings

STORED = Path(__file__).with_name("stored")
SPECS = sorted(STORED.glob("*/*.toml"))
GAMES = STORED / "1/games"
TINY = {"model": "metagame", "trials": 2, "fixed": {"agents": 20, "rounds": 5}}


def ask(folder, query):
    with closing(sqlite3.connect(folder / "runs.sqlite")) as database:
        return database.execute(query).fetchall()


def copied(name, tmp_path):
    return shutil.copytree(STORED / "1" / name, tmp_path / "out")


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: f"{spec.parent.name}-{spec.stem}")
def test_a_stored_sweep_resumes_with_every_run(spec, tmp_path):
    stored = spec.with_suffix("")
    shutil.copytree(stored, out := tmp_path / "out")
    for _ in ("migrating", "migrated"):
        result = sn.sweep(spec, out)
        assert result.reused == result.runs == 4
        assert (out / "runs.csv").read_bytes() == (stored / "runs.csv").read_bytes()
    assert ("counted win rates as they are" in result.summary()) == (spec.stem == "counts")


def test_migration_records_the_first_defaults_and_each_seed(tmp_path):
    out = copied("metagame", tmp_path)
    seeds = sn.sweep(STORED / "1/metagame.toml", out).to_frame().seed
    assert ask(out, "PRAGMA user_version") == [(2,)]
    assert {seed for (seed,) in ask(out, "SELECT seed FROM runs")} == {*seeds}
    (origin,) = (json.loads(text) for (text,) in ask(out, "SELECT record FROM origins"))
    assert origin["settings"].items() >= {"agents": 20, "temperature": 0.01}.items()
    assert (origin["rules"], origin["varied"]) == ({"metagame": 1}, ["balance"])


def test_a_refused_folder_is_not_migrated(tmp_path):
    out = copied("metagame", tmp_path)
    with pytest.raises(sn.InputError, match="holds another sweep"):
        sn.sweep(TINY, out)
    assert (out / "runs.sqlite").read_bytes() == (STORED / "1/metagame/runs.sqlite").read_bytes()


def test_runs_on_a_log_as_it_used_to_be_fitted_are_kept_and_explained(tmp_path):
    out = copied("log", tmp_path)
    for reused in (0, 4):
        result = sn.sweep(GAMES / "log.toml", out)
        assert result.reused == reused
        assert "4 stored runs, made with the chart that 0.2.0 fitted" in result.summary()
    assert ask(out, "SELECT count(*) FROM runs") == [(8,)]
    assert (out / "runs-0.2.0.csv").read_bytes() == (STORED / "1/log/runs.csv").read_bytes()


def test_an_old_patch_resumes_unpaired_and_says_so(tmp_path):
    out, games = copied("patch", tmp_path), (GAMES / "chart.csv", GAMES / "patched.csv")
    before = pd.read_csv(out / "patch.csv", index_col=0)
    result = sn.patch(*games, out, trials=3, agents=20, rounds=10)
    assert np.allclose(result.to_frame().change, before.change)
    more = sn.patch(*games, out, trials=4, agents=20, rounds=10)
    assert result.sweep.reused == more.sweep.reused == 6
    assert more.sweep.to_frame().seed.is_unique
    assert "begun unpaired" in more.summary()


@pytest.mark.parametrize("model", MODELS)
def test_results_change_only_with_the_version_of_the_rules(model, monkeypatch):
    """If this fails, raise the model's ``RULES`` and add its runs. Never edit the older ones."""
    monkeypatch.chdir(STORED)
    for case in json.loads((STORED / "rules.json").read_text("utf-8"))[model][
        str(MODELS[model].RULES)
    ]:
        run = sn.sweep({"model": model, "fixed": case["fixed"]}, workers=1).to_frame().iloc[0]
        expected = {name: np.nan if x is None else x for name, x in case["run"].items()}
        assert run[list(expected)].to_dict() == pytest.approx(expected, abs=1e-7, nan_ok=True)


def test_every_setting_has_a_value_that_keys_leave_unsaid():
    assert {*defaults.unsaid("metagame"), "seed"} == {*SimulationSettings.model_fields}
    assert {*defaults.unsaid("formation")} == {*formation.FormationSettings.model_fields}


def test_a_run_records_every_setting_and_neutral_ones_change_nothing(tmp_path):
    sn.sweep(TINY, tmp_path)
    ((text,),) = ask(tmp_path, "SELECT record FROM origins JOIN runs ON id = origin GROUP BY id")
    expected = SimulationSettings(agents=20, rounds=5).model_dump(exclude={"seed"})
    assert json.loads(text)["settings"] == expected
    wider = sn.sweep(TINY | {"grid": {"loyalty": [0, 1], "forgetting": [0, 0.1]}}, tmp_path)
    assert (wider.reused, wider.failed) == (2, 0)


def test_runs_under_other_rules_are_kept_but_not_reused(tmp_path, monkeypatch):
    out, spec = copied("metagame", tmp_path), STORED / "1/metagame.toml"
    with monkeypatch.context() as changed:
        changed.setattr(metagame, "RULES", 2)
        result = sn.sweep(spec, out)
    assert result.reused == 0
    assert "4 stored runs, made under version 1 of the metagame model's rules" in result.summary()
    assert sn.sweep(spec, out).reused == 4


def test_a_changed_default_is_noticed(tmp_path, monkeypatch):
    class Warmer(SimulationSettings):
        temperature: float = 0.5

    sn.sweep(TINY, tmp_path)
    monkeypatch.setattr(metagame, "SimulationSettings", Warmer)
    with pytest.raises(sn.InputError, match=r"temperature \(0.01 there, 0.5 here\)"):
        sn.sweep(TINY, tmp_path)
    assert sn.sweep(TINY | {"grid": {"temperature": [0.01]}}, tmp_path).reused == 2
