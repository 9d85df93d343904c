import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main

SHARED = ["--shared", "--no-report"]


def status(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["population", *map(str, arguments)])
    return stop.value.code


def save(path, matrix, labels):
    i, j = np.nonzero(matrix)
    pd.DataFrame({"source": labels[i], "target": labels[j], "weight": matrix[i, j]}).to_csv(
        path, index=False
    )


@pytest.fixture
def school(tmp_path, monkeypatch):
    """Two classes with the same ids, each with a roster, an earlier wave and a covariate."""
    monkeypatch.chdir(tmp_path)
    labels, near = np.array([f"pupil{k}" for k in range(40)]), {}
    for seed, name in enumerate(["oak", "elm"]):
        random = np.random.default_rng(seed)
        together = np.equal.outer(np.arange(40) < 20, np.arange(40) < 20)
        ties = (random.random((40, 40)) < np.where(together, 0.12, 0.03)) * (1 - np.eye(40))
        near[name] = (random.normal(size=(40, 40)) + ties).round(2) * (1 - np.eye(40))
        save(f"{name}.csv", ties, labels)
        save(
            f"{name}_before.csv", abs(ties - (random.random((40, 40)) < 0.02 + 0.3 * ties)), labels
        )
        save(f"{name}_near.csv", near[name], labels)
        roles = np.where(np.arange(40) % 3 == seed, "prefect", "junior")
        team = np.where(np.arange(40) < 20, "<b>red", "$blue$")
        roster = pd.DataFrame({"id": labels, "team": team, "role": roles, "age": np.arange(40) % 5})
        roster.to_csv(f"{name}_list.csv", index=False)
    return near


def terms(folder):
    return pd.read_csv(f"{folder}/terms.csv", index_col="term")


def test_the_files_hold_the_fit(school, tmp_path):
    options = ["--actors", "oak_list.csv", "--same", "team", "--kinds", "team"]
    options += ["--receiver", "role"]
    assert status("oak.csv", *options, "-o", "out") == 0
    net = sn.read("oak.csv", actors="oak_list.csv")
    fit = sn.population(net, same=["team"], kinds="team", receiver="role")
    assert "receiver_role_prefect" in fit.terms.index
    pd.testing.assert_frame_equal(terms("out"), fit.terms)
    actors = pd.read_csv("out/actors.csv", index_col="actor")
    assert actors["closure_low"].tolist() == pytest.approx(fit.to_frame()["closure_low"].tolist())
    record = json.loads((tmp_path / "out/run.json").read_text("utf-8"))
    assert record["verdict"] == "fitted"
    assert record["sampling"] == asdict(fit.sampling)
    assert record["fits"] == pd.read_csv("out/goodness.csv")["fits"].all() == fit.goodness.fits
    assert {"motives.csv", "differences.csv", "report.html"} < set(record["outputs"])
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "<b>red" not in page
    for words in ("&lt;b&gt;red", "simulated from the fit", "no basis for decisions", "pupil39"):
        assert words in page


def test_a_covariate_keeps_its_signs_and_sizes(school):
    given = ["--actors", "oak_list.csv", "--covariate", "near=oak_near.csv"]
    assert status("oak.csv", *given, *SHARED, "-o", "out") == 0
    net = sn.read("oak.csv", actors="oak_list.csv")
    fit = sn.population(net, covariates={"near": school["oak"]}, shared=True)
    pd.testing.assert_frame_equal(terms("out"), fit.terms)
    goodness = pd.read_csv("out/goodness.csv", index_col="statistic")
    assert goodness["observed"].tolist() == pytest.approx(fit.goodness.table["observed"].tolist())


@pytest.mark.parametrize("names", [["oak"], ["oak", "elm"]])
def test_pseudonyms_keep_the_estimates_and_leak_no_name(school, names, tmp_path, capsys):
    given = ["--same", "team", "--difference", "age", "--receiver", "role"]
    for name in names:
        given += [f"{name}.csv", "--actors", f"{name}_list.csv", "--previous", f"{name}_before.csv"]
        given += ["--covariate", f"near={name}_near.csv"]
    assert status(*given, "--no-report", "-o", "open") == 0
    capsys.readouterr()
    assert status(*given, "--pseudonyms", "-o", "hidden") == 0
    shown = capsys.readouterr().out + "".join(
        f.read_text("utf-8") for f in tmp_path.glob("hidden/*")
    )
    for word in ("pupil", "oak", "elm.csv", "prefect", "junior"):
        assert word not in shown
    plain, hidden = terms("open"), terms("hidden")
    assert hidden.index.str.startswith("receiver_column3").sum() == 1
    hidden = hidden.rename({"same_column1": "same_team", "difference_column2": "difference_age"})
    # Renaming reorders the actors, and so changes the chains' random numbers.
    for term in ("reciprocity", "closure", "same_team", "difference_age", "near"):
        assert abs(plain.coefficient[term] - hidden.coefficient[term]) < plain.se[term] / 2


def test_one_roster_is_dealt_out_among_different_people(school, tmp_path, capsys):
    for name in ("elm.csv", "elm_list.csv"):
        (tmp_path / name).write_text((tmp_path / name).read_text("utf-8").replace("pupil", "child"))
    everyone = pd.concat(map(pd.read_csv, ["oak_list.csv", "elm_list.csv"]))
    everyone.to_csv("all.csv", index=False)
    both = ["oak.csv", "elm.csv", *SHARED, "--same", "team"]
    assert status(*both, "--actors", "all.csv", "-o", "one") == 0
    assert status(*both, "--actors", "oak_list.csv", "--actors", "elm_list.csv", "-o", "two") == 0
    pd.testing.assert_frame_equal(terms("one"), terms("two"))
    pd.concat([everyone, pd.DataFrame({"id": ["Zed"]})]).to_csv("all.csv", index=False)
    assert status(*both, "--actors", "all.csv", "-o", "one") == 2
    assert "Zed of --actors would belong to none" in capsys.readouterr().err


def test_a_complete_network_ends_with_its_verdict(tmp_path, capsys):
    np.savetxt(tmp_path / "all.txt", 1 - np.eye(6), "%d")
    assert status(tmp_path / "all.txt", "-o", tmp_path / "out") == 0
    assert json.loads((tmp_path / "out/run.json").read_text("utf-8"))["verdict"] == "complete"
    assert pd.read_csv(tmp_path / "out/goodness.csv", index_col="statistic").empty
    assert "<svg" not in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "content", "words"),
    [
        (["oak.csv"], "", "listed twice"),
        (["elm.csv", "--previous", "oak_before.csv"], "", "1 time for 2 networks"),
        (["--covariate", "x.csv"], "", "NAME=FILE"),
        (["--covariate", "x=x.csv"], "pupil1,Zed,2", "not in the network (Zed)"),
        (["--covariate", "x=x.csv"], "pupil1,pupil2,2\npupil1,pupil2,3", "two values for pupil1"),
    ],
)
def test_bad_input_gets_one_message(school, arguments, content, words, tmp_path, capsys):
    (tmp_path / "x.csv").write_text(f"source,target,weight\n{content}\n")
    assert status("oak.csv", *arguments, "-o", "out") == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
