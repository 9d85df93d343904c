import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main

LABELS = np.array([f"pupil{k}" for k in range(22)])
FILES = ["oak1.csv", "oak2.csv", "oak3.csv"]


def status(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


@pytest.fixture(autouse=True)
def near(tmp_path, monkeypatch):
    """Write two classes in three waves. Pupil 0 leaves after the first, and 1 after the second."""
    monkeypatch.chdir(tmp_path)
    random, tables = np.random.default_rng(0), {}
    for name in ("oak", "elm"):
        near = tables[name] = pd.DataFrame(random.normal(size=(22, 22)).round(2), LABELS, LABELS)
        near.to_csv(f"{name}_near.csv")
        ties, lists = np.zeros((22, 22), bool), []
        for wave in range(3):
            fresh = (random.normal(size=(22, 22)) + near.to_numpy() > 1.2) & ~np.eye(22, dtype=bool)
            ties = np.where(random.random((22, 22)) < (0.3 if wave else 1), fresh, ties)
            ends = LABELS[np.argwhere(ties[wave:, wave:]) + wave]
            lists.append(pd.DataFrame(ends, columns=["source", "target"]))
            lists[-1].to_csv(f"{name}{wave + 1}.csv", index=False)
            lists[-1]["wave"] = wave + 1
        pd.concat(lists).to_csv(f"{name}.csv", index=False)
    return tables


@pytest.fixture
def given(monkeypatch):
    """Stop a command at the fit, and keep what it handed over."""
    kept = {}

    def stop(**arguments):
        kept.update(arguments)
        raise sn.InputError("Stopped at the fit.")

    monkeypatch.setattr(sn, "population", stop, raising=False)
    return kept


def test_waves_give_a_forecast_a_backtest_and_a_departure_under_pseudonyms(tmp_path, capsys):
    options = ["--covariate", "near=oak_near.csv", "--remove", "pupil5", "--shared", "--pseudonyms"]
    assert status("population", *FILES, "--waves", *options, "-o", "out") == 0
    shown = capsys.readouterr().out + "".join(f.read_text("utf-8") for f in tmp_path.glob("out/*"))
    assert "pupil" not in shown
    assert "oak" not in shown
    assert pd.read_csv("out/terms.csv", index_col="term").low["near"] > 0
    assert len(set(pd.read_csv("out/forecast.csv")["source"])) == 20
    assert "unchanged_rates" in set(pd.read_csv("out/backtest.csv")["model"])
    departure, last = pd.read_csv("out/departure.csv"), pd.read_csv("oak3.csv")
    assert departure["lost_out"].sum() == (last["target"] == "pupil5").sum()


def test_a_covariate_covers_the_fits_roster(near, given):
    status("population", *FILES, "--waves", "--covariate", "near=oak_near.csv", "-o", "out")
    roster = [*given["waves"][-1].labels, "pupil1"]
    expected = near["oak"].loc[roster, roster] * (1 - np.eye(21))
    assert (given["covariates"]["near"].toarray() == expected).all(axis=None)


def test_files_that_each_hold_waves_are_groups_with_covariates_of_their_own(near, given):
    own = ["--covariate", "near=oak_near.csv", "--covariate", "near=elm_near.csv"]
    status("population", "oak.csv", "elm.csv", "--waves", *own, "-o", "out")
    assert list(map(len, given["waves"])) == [44] * 3
    i, k = given["waves"][-1].positions(["elm:pupil3", "elm:pupil8"])
    assert given["covariates"]["near"][i, k] == near["elm"].loc["pupil3", "pupil8"]


def test_a_window_implies_waves_and_other_commands_choose_one(given, capsys):
    Path("log.csv").write_text(Path("oak.csv").read_text("utf-8").replace("wave", "day"))
    status("population", "log.csv", "--window", 1, "-o", "out")
    assert [wave.ties.nnz for wave in given["waves"]] == [len(pd.read_csv(f)) for f in FILES]
    assert status("convert", "log.csv", "--window", 1, "--layer", 2, "-o", "second.csv") == 0
    assert len(pd.read_csv("second.csv")) == len(pd.read_csv("oak2.csv"))


def test_separate_files_are_not_asked_about(given):
    status("population", *FILES, "--separate", "-o", "out")
    assert list(given["networks"]) == ["oak1", "oak2", "oak3"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (FILES, ["--waves", "--separate"]),
        ([*FILES, "--pseudonyms"], ["--waves", "--separate"]),
        (["oak.csv"], ["--waves", "--layer"]),
        (["oak1.csv", "--waves"], ["one wave"]),
        ([*FILES, "--waves", "--separate"], ["Leave one out"]),
        ([*FILES, "--waves", "--previous", "oak1.csv"], ["list every wave"]),
        ([*FILES, "--waves", "--remove", "Pupil5"], ["Did you mean 'pupil5'"]),
        ([*FILES, "--waves", "--remove", "pupil1"], ["not in the last wave"]),
        (["oak.csv", "elm1.csv", "--waves"], ["different numbers of waves"]),
    ],
)
def test_questions_come_before_the_fit(arguments, words, given, capsys):
    assert status("population", *arguments, "-o", "out") == 2
    message = capsys.readouterr().err
    assert all(word in message for word in words)
    assert not given


def test_describe_gives_the_changes_of_one_file_or_several(capsys):
    tables = []
    for arguments in (["oak.csv"], [*FILES, "--waves"]):
        assert status("describe", *arguments, "--json") == 0
        tables.append(pd.DataFrame(json.loads(capsys.readouterr().out)["changes"]))
    assert tables[0]["left"].tolist() == [0, 0]
    assert tables[1]["left"].tolist() == [1, 1]
    assert tables[0]["kept"].tolist() == tables[1]["kept"].tolist()
    assert status("describe", "oak.csv") == 0
    assert f"{tables[0]['jaccard'][1]:.3f}" in capsys.readouterr().out
