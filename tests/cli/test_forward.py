import json

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main
from stratnet.io.output import write_csv
from stratnet.network.writing import edge_list

SAMPSON = "dataset:sampson"
WANTS = "--reciprocity", 1.2, "--closure", 0.05


def status(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(each) for each in arguments])
    return stop.value.code


@pytest.fixture(scope="module")
def points(tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "actors.csv"
    return write_csv(path, sn.infer(sn.datasets.sampson()).to_frame())


def test_stability_prints_only_json_and_writes_the_same_verdict(capsys, tmp_path):
    assert status("stability", SAMPSON, "--alpha", 2, "--beta", -0.5, "--json", "-o", tmp_path) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["nash"] is False
    assert printed == json.loads((tmp_path / "verdict.json").read_text("utf-8"))
    listed = pd.read_csv(tmp_path / "deviations.csv")
    assert set(listed[["actor", "change", "target"]].itertuples(index=False, name=None)) == {
        (move["actor"], change, target)
        for move in printed["deviations"]
        for change in ("drop", "add")
        for target in move[change]
    }


def test_a_formed_network_reads_back_and_is_stable(capsys, tmp_path):
    assert status("form", "--start", SAMPSON, *WANTS, "-o", tmp_path, "--no-report") == 0
    assert set(sn.read(tmp_path / "ties.csv").labels) == set(sn.datasets.sampson().labels)
    capsys.readouterr()
    assert status("stability", tmp_path / "ties.csv", *WANTS, "--json") == 0
    assert json.loads(capsys.readouterr().out)["nash"] is True


@pytest.mark.parametrize("filled", [0, 1])
def test_an_edge_list_keeps_isolates_strengths_and_unknown_pairs(tmp_path, filled):
    ties = np.zeros((5, 5))
    if filled:
        ties[0, 1], ties[1, 0], ties[1, 2], ties[3] = 0.25, 1, np.nan, np.nan
    net = sn.Network.from_matrix(ties, ["=a", "NA", "007", "d,e", "Zoë"])
    back = sn.read(write_csv(tmp_path / "ties.csv", edge_list(net)))
    assert len(back) == 5
    back = back.take(back.labels.get_indexer(net.labels))
    assert (back.ties != net.ties).nnz == (back.unknown != net.unknown).nnz == 0
    assert (back.answered == net.answered).all()


def test_a_formed_network_keeps_its_groups_fixed_pairs_and_rows_for_isolates(tmp_path):
    ties = np.zeros((8, 8))
    ties[0, 1], ties[1, 0], ties[0, 2], ties[1, 2], ties[2, 3], ties[4] = 1, 1, 11, 10, 9, 9
    staff = pd.DataFrame({"team": [*"xxxxyyyy"]}, [*"ABCDEFGH"])
    codes = {"missing": 9, "fixed_absent": 10, "fixed_tie": 11}
    net = sn.read(
        pd.DataFrame(ties, staff.index, staff.index), actors=staff, groups="team", **codes
    )
    start, out = sn.write(net, tmp_path / "start.graphml"), tmp_path / "out"
    assert status("form", "--start", start, *WANTS, "-o", out, "--no-report") == 0
    wants = sn.Preferences.from_motives(reciprocity=1.2, closure=0.05)
    formed, back = sn.form(start=net, preferences=wants).network, sn.read(out / "ties.csv")
    assert formed.fixed.nnz == 2 and formed.unknown.nnz == 1
    for name in ("ties", "unknown", "fixed"):
        assert (getattr(back, name) != getattr(formed, name)).nnz == 0
    for name in ("labels", "groups", "answered"):
        assert list(getattr(back, name)) == list(getattr(formed, name))
    pd.testing.assert_frame_equal(back.attributes, formed.attributes)
    rows = pd.read_csv(out / "ties.csv")
    assert {*rows["source"], *rows["target"].dropna()} == {*staff.index}
    assert rows.set_index(["source", "target"])["weight"].isna()["C", "D"]


def test_a_plain_formed_network_is_one_file_with_blank_targets_for_isolates(tmp_path):
    assert status("form", "--actors", 3, "--closure", 0, "-o", tmp_path, "--no-report") == 0
    assert (tmp_path / "ties.csv").read_text() == "source,target,weight\n1,,\n2,,\n3,,\n"
    assert not (tmp_path / "ties.actors.json").exists()


def test_labels_that_csv_cannot_hold_do_not_cost_the_run(capsys, tmp_path):
    net = sn.Network.from_matrix(1 - np.eye(3), ["a b", "a  b", "c"])
    start, out = sn.write(net, tmp_path / "start.graphml"), tmp_path / "out"
    assert status("form", "--start", start, *WANTS, "-o", out, "--no-report") == 0
    assert "ties.csv will not read back" in capsys.readouterr().out
    assert len(pd.read_csv(out / "ties.csv")) == 6


def test_a_roster_gives_the_actors_and_their_groups(tmp_path):
    (roster := tmp_path / "staff.csv").write_text("actor,team\nAnn,x\nBo,x\nCy,y\nDi,y\nEd,z\n")
    groups = "--same", "team", "--same-bonus", 2, "--closure", 0
    assert status("form", "--actors", roster, *groups, "-o", tmp_path, "--no-report") == 0
    formed = sn.read(tmp_path / "ties.csv").to_networkx()
    assert len(formed) == 5
    assert set(formed.edges) == {("Ann", "Bo"), ("Bo", "Ann"), ("Cy", "Di"), ("Di", "Cy")}


@pytest.mark.parametrize("command", ["stability", "form", "what-if"])
def test_real_names_go_in_and_none_comes_out_under_pseudonyms(capsys, tmp_path, points, command):
    arguments = {
        "stability": [SAMPSON, "--preferences", points],
        "form": ["--start", SAMPSON, "--preferences", points, "--remove", "Gregory"],
        "what-if": [SAMPSON, "--remove", "Gregory", "--draws", 3],
    }[command]
    assert status(command, *arguments, "-o", tmp_path, "--pseudonyms") == 0
    text = "".join([*capsys.readouterr(), *(f.read_text("utf-8") for f in tmp_path.iterdir())])
    assert "A01" in text
    assert not [name for name in sn.datasets.sampson().labels if len(name) > 5 and name in text]


def test_pseudonyms_keep_each_actors_own_preferences(capsys, points):
    key, gains = sn.datasets.sampson().pseudonym_key(), []
    for extra in ([], ["--pseudonyms"]):
        assert status("stability", SAMPSON, "--preferences", points, "--json", *extra) == 0
        moves = json.loads(capsys.readouterr().out)["deviations"]
        gains.append({key.get(move["actor"], move["actor"]): move["gain"] for move in moves})
    assert gains[0] and gains[0] == pytest.approx(gains[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stability", SAMPSON], "No preferences"),
        (["stability", SAMPSON, "--alpha", 1, "--closure", 1], "--closure --alpha is not one set"),
        (["stability", SAMPSON, "--alpha", 1, "--beta", 0, "--gamma", 0], "gamma"),
        (["form", *WANTS], "Say who takes part"),
        (["form", "--actors", 2, *WANTS], "at least 3"),
        (["form", "--actors", 9, "--start", SAMPSON, *WANTS], "Leave out --actors"),
        (["form", "--actors", 9, "--undirected", *WANTS], "--undirected needs a network"),
        (["what-if", SAMPSON, "--remove", "Nobody"], "no actor 'Nobody'"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(capsys, tmp_path, arguments, message):
    assert status(*arguments, "-o", tmp_path) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("extra", [[], ["--pseudonyms"]])
def test_an_actor_missing_from_the_preferences_is_named(capsys, tmp_path, points, extra):
    table = pd.read_csv(points).query("actor != 'Basil'")
    short = write_csv(tmp_path / "short.csv", table)
    assert status("stability", SAMPSON, "--preferences", short, *extra) == 2
    assert "'Basil'" in capsys.readouterr().err
