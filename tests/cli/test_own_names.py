"""Users' names that are also ours give what ordinary names give.

Each case runs twice: with our columns' names behind a prefix, which keeps their order, and bare.
"""

import csv
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main
from stratnet.core.headers import spare

PREFIX = "qq"
FOLDERS = "ordinary", "bare"
ALWAYS = "index", "level_0", "other", "n", "group", "period", "trial", "a", "a_low", "round_"
SMALL = "--agents", 30, "--rounds", 6
WANTS = "--reciprocity", 1.2, "--closure", 0.1
NETWORK = "ties.csv", "--actors", "people.csv"


def write_game(names):
    rng = np.random.default_rng(0)
    size = len(names)
    lead = np.triu(rng.integers(-20, 21, (size, size)), 1)
    chart = pd.DataFrame(50 + lead - lead.T, names, names)
    chart.to_csv("chart.csv")
    players = np.array([rng.choice(size, 2, replace=False) for _ in range(60 * size)])
    picks = np.where(rng.random(players.shape) < 0.6, players, rng.permutation(players))
    a, b = np.array(names)[players.T]
    log = {"date": pd.date_range("2025-01-01", "2025-04-30", len(a)).date}
    log |= {"player_a": a, "player_b": b}
    log |= dict(zip(("strategy_a", "strategy_b"), np.array(names)[picks.T], strict=True))
    won = rng.random(len(a)) < chart.to_numpy()[tuple(picks.T)] / 100
    pd.DataFrame(log).assign(winner=np.where(won, "a", "b")).to_csv("log.csv", index=False)
    pd.DataFrame(rng.normal(size=(3 * size, size)), columns=names).to_csv("series.csv", index=False)


def write_network(names):
    rng = np.random.default_rng(0)
    ties = rng.random((len(names), len(names))) < 2 / len(names)
    ties |= np.roll(np.eye(len(names), dtype=bool), 1, 1) | (
        ties.T & (rng.random(ties.shape) < 0.5)
    )
    np.fill_diagonal(ties, False)
    pairs = np.array(names)[np.argwhere(ties)]
    pd.DataFrame(pairs, columns=["source", "target"]).to_csv("ties.csv", index=False)
    values = rng.choice(names[:2], ties.shape)
    pd.DataFrame(values, names, names).to_csv("people.csv", index_label="id")


def run(folder, write, names, arguments, report):
    """Return the text of each file that a command writes. ``@`` stands for the prefix."""
    folder.mkdir()
    prefix = PREFIX if folder.name == "ordinary" else ""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.chdir(folder)
        write([prefix + name for name in names])
        out = ["out/edges.csv"] if arguments[0] == "tmfg" else ["out", *report]
        main([str(each).replace("@", prefix) for each in (*arguments, "-o", *out)])
    assert stop.value.code == 0
    files = (file for file in (folder / "out").glob("*.*") if file.suffix in (".csv", ".html"))
    return {file.name: file.read_text("utf-8").replace(PREFIX, "") for file in files}


def header(text):
    return next(csv.reader(re.sub(r"\([0-9a-f]{12}\)", "", text).splitlines()))  # Less any hash.


def numbers(page):
    """Return the numbers in a page's text. Figures are laid out to fit the names."""
    text = re.sub(r"(?s)<(svg|style|script).*?</\1>|<[^>]*>|\b[0-9a-f]{12,}\b", " ", page)
    return re.findall(r"\d[\d.,]*", text), page.count("<svg"), page.count("<th")


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.mark.parametrize("report", [["--no-report"], long([])], ids=["tables", "page"])
@pytest.mark.parametrize(
    ("write", "arguments"),
    [
        (write_game, ["matchups", "chart.csv"]),
        (write_game, ["matchups", "log.csv"]),
        (write_game, ["balance", "chart.csv", "--lock", "@index"]),
        long(write_game, ["calibrate", "log.csv"]),
        (write_game, ["simulate", "--matchups", "chart.csv", *SMALL, "--pair-counts"]),
        (write_game, ["tmfg", "series.csv", "--correlate", "returns"]),
        (write_network, ["infer", *NETWORK, "--same", "@index", "--graphml"]),
        (write_network, ["population", *NETWORK, "--terms", "edges", "--same", "@level_0"]),
        long(write_network, ["population", *NETWORK, "--kinds", "@other", "--remove", "@n"]),
        (write_network, ["stability", *NETWORK, *WANTS, "--same", "@n", "--same-bonus", 0.1]),
        (write_network, ["form", "--start", *NETWORK, *WANTS, "--remove", "@index"]),
        (write_network, ["what-if", *NETWORK, "--remove", "@index", "--draws", 1]),
        (write_network, ["simulate", "--network", *NETWORK, "--rounds", 6, "--strategies", 3]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_our_columns_as_names_change_nothing(tmp_path, write, arguments, report):
    first = run(tmp_path / "first", write, ALWAYS, arguments, ["--no-report"])
    ours = {name for text in first.values() for name in header(text) if not name.isdigit()}
    names = sorted(ours.union(ALWAYS))
    ordinary, bare = (run(tmp_path / name, write, names, arguments, report) for name in FOLDERS)
    assert bare.keys() == ordinary.keys()
    for name, text in bare.items():
        if name.endswith(".html"):
            assert numbers(text) == numbers(ordinary[name])
            continue
        found, expected = header(text), header(ordinary[name])
        assert len(set(found)) == len(found), name
        assert [h.rstrip("_") for h in found] == [h.rstrip("_") for h in expected], name
        assert text.splitlines()[1:] == ordinary[name].splitlines()[1:], name
    if "matchups.csv" in bare:
        tables = (sn.read_matchups(tmp_path / n / "out/matchups.csv").table for n in FOLDERS)
        assert next(tables).equals(next(tables).add_prefix(PREFIX).add_prefix(PREFIX, axis=0))
    if arguments[0] == "infer":
        wants = sn.read_preferences(tmp_path / "bare/out/actors.csv")
        assert sorted(wants.given["closure"].index) == names


def test_a_free_name_keeps_its_header():
    assert spare(["a", "a_", "b"], ["a", "a__"]) == {"a": "a___", "a_": "a_", "b": "b"}


def test_a_patch_keeps_a_strategy_apart_from_the_interval_of_another():
    chart = np.array([[0.5, 0.7, 0.4], [0.3, 0.5, 0.6], [0.6, 0.4, 0.5]])
    found = []
    for names in (["a", "a_high", "a_low"], ["a", "b", "c"]):
        game = pd.DataFrame(chart, names, names)
        found.append(result := sn.patch(game, 1 - game, trials=3, agents=20, rounds=6))
        means = result.sweep.to_frame().groupby("patch", sort=False)
        for name in names:
            assert result.sweep.means[f"share_{name}"].tolist() == pytest.approx(
                means[f"share_{name}"].mean().tolist()
            )
        assert sorted(result.shares().index) == names


def test_a_sweep_keeps_every_setting_and_metric(tmp_path):
    def model(seed, **settings):
        noise = seed % 7
        return {"a": noise, "a_low": 10 + noise, "trial": 20, "trial_result": 30, "Runs": 40}

    grid = {"trial": [1, 2], "runs": [3], "error": [4], "a_high": [5]}
    result = sn.sweep({"model": model, "grid": grid, "trials": 3}, tmp_path / "out", workers=1)
    runs, means = result.to_frame(), result.means
    assert runs.columns.is_unique
    assert means.columns.is_unique
    assert runs["trial_"].tolist() == [1, 2, 3] * 2
    assert means[[*grid, "runs_"]].to_numpy().tolist() == [[1, 3, 4, 5, 3], [2, 3, 4, 5, 3]]
    assert means[["trial_result_result", "trial_result"]].iloc[0].tolist() == [20, 30]
    assert result.headers["a"] == ["a", "a_low_", "a_high_"]
    shifted = means[result.headers["a"]].to_numpy() + 10
    assert means[result.headers["a_low"]].to_numpy() == pytest.approx(shifted)
    page = sn.write_report(result, tmp_path / "report.html").read_text("utf-8")
    assert "Runs_" in page


def test_a_metric_may_share_its_name_with_one_of_the_model():
    spec = {"model": "formation", "fixed": {"actors": 4, "reciprocity": 0.1}}
    means = sn.sweep(spec, metrics={"ties": lambda run: -1}, workers=1).means
    assert means[["ties_result", "ties"]].iloc[0].tolist() == [-1, 0]


def test_terms_and_fits_may_be_named_like_ours():
    monks, rng = sn.datasets.sampson(), np.random.default_rng(0)
    matrices = rng.random((3, 18, 18))
    fits = [
        sn.population(monks, terms="edges", same="group", covariates=dict(zip(names, matrices)))  # noqa: B905
        for names in (["edges", "same_group", "Ties"], "xyz")
    ]
    assert list(fits[0].terms.index) == ["edges", "same_group", "edges_", "same_group_", "Ties"]
    assert fits[0].terms.to_numpy() == pytest.approx(fits[1].terms.to_numpy(), nan_ok=True)
    text = sn.compare(dict(zip(("term", "term_low"), fits, strict=True))).to_csv()
    table = list(csv.reader(text.splitlines()))
    assert len(set(table[0])) == 7
    assert len({row[0] for row in table}) == len(table)


def test_a_category_and_an_attribute_that_spell_one_term_both_count():
    monks = sn.datasets.sampson()
    people = pd.DataFrame({"a": [*"xxy"] * 6, "a_y": np.arange(18) % 5}, monks.labels)
    network = replace(monks, attributes=people)
    terms = sn.population(network, terms="edges", receiver=["a", "a_y"]).terms
    assert list(terms.index) == ["edges", "receiver_a_y", "receiver_a_y_"]


def test_the_trust_graph_keeps_an_attribute_named_like_a_result():
    monks = sn.datasets.sampson()
    network = replace(monks, attributes=monks.attributes.assign(skill="mine"))
    kept = sn.simulate(network=network, rounds=2, strategies=2).trust.attributes
    assert set(kept["skill_attribute"]) == {"mine"}
