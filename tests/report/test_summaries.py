"""Every summary is at most five sentences, and what it has no room for is kept."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markupsafe import escape

import stratnet as sn
from stratnet.report.study import Claim, Study
from stratnet.report.text.names import actors, move, named
from stratnet.studies.study import Options

LOG = Path(__file__).parents[2] / "examples" / "simulated_matches.csv"
WANTS = sn.Preferences.from_motives(reciprocity=1.2, cycles=0.01, closure=-0.3)
NAMES = ["1", "2", "3", "4"]
CHART = pd.DataFrame(
    [[0.5, 0.7, 0.4, 0.8], [0.3, 0.5, 0.6, 0.8], [0.6, 0.4, 0.5, 0.8], [0.2, 0.2, 0.2, 0.5]],
    NAMES,
    NAMES,
)
SMALL = {"agents": 50, "rounds": 20}
RESULTS = {
    "infer": lambda net: sn.infer(net),
    "infer, undirected": lambda net: sn.infer(net.ties.maximum(net.ties.T).toarray()),
    "infer, one tie at a time": lambda net: sn.infer(net, deviations="single"),
    "stability": lambda net: sn.stability(net, WANTS),
    "form": lambda net: sn.form(start=net, preferences=WANTS, rounds=1),
    "form, with noise": lambda net: sn.form(start=net, preferences=WANTS, noise=0.5, rounds=2),
    "what-if": lambda net: sn.what_if(sn.infer(net), remove="3", cost=0.5, draws=10, rounds=1),
    "ergm": lambda net: sn.population(net, terms="edges,mutual,ttriple"),
    "describe": sn.describe,
    "phases": lambda _: sn.phases(size=7),
    "simulate": lambda _: sn.simulate(**SMALL),
    "simulate, a real game": lambda _: sn.simulate(matchups=CHART, **SMALL),
    "chart": lambda _: sn.read_matchups(CHART),
    "log": lambda _: sn.read_matchups(LOG),
    "balance": lambda _: sn.balance(sn.read_matchups(LOG)),
    "calibrate": lambda _: sn.calibrate(pd.read_csv(LOG, nrows=700), period="month"),
    "patch": lambda _: sn.patch(CHART, ban="1", loyalty=1, trials=2, workers=1, **SMALL),
    "sweep": lambda _: sn.sweep(
        {"model": lambda seed, size: {"area": 1 / size}, "grid": {"size": [0, 2, 3]}}, workers=1
    ),
}


@pytest.fixture(scope="module")
def numbered():
    """Twelve actors whose labels are numbers, of whom one did not answer."""
    ties = 1.0 * (np.random.default_rng(1).random((12, 12)) < 0.3)
    np.fill_diagonal(ties, 0)
    ties[5] = np.nan
    return sn.Network.from_matrix(ties, labels=[str(k) for k in range(1, 13)])


@pytest.mark.parametrize("kind", RESULTS)
def test_a_summary_has_at_most_five_sentences(kind, numbered, brief):
    result = RESULTS[kind](numbered)
    assert brief(result).startswith(result.findings()[0])


def test_what_does_not_fit_goes_lower_in_the_report_and_a_caveat_stays(brief, tmp_path):
    claims = [Claim(f"Claim {k}", "", "0", "does not hold") for k in range(9)]
    study = Study("Title", "", "", claims, ["A remark."], [], [])
    study = replace(study, remarks=[*study.remarks, *Options(None, True, 0).caveat("two runs")])
    assert "quick run" in brief(study).splitlines()[-1]
    assert len(study.findings()) + len(study.details()) == 1 + 9 + 2
    html = sn.write_report(study, tmp_path / "report.html").read_text(encoding="utf-8")
    top, lower = html.split('<section id="further-findings">')
    assert all(escape(said) in lower and escape(said) not in top for said in study.details())


def test_a_label_never_reads_as_a_number(numbered):
    assert actors(["Ann", "7"]) == "actors Ann and 7"
    assert actors(["Ann", "Bo", "Cy"], 2) == "Ann, Bo and Cy"
    assert actors([*"13579"], 2) == "actors 1, 3 and 3 others"
    assert [named("7"), named("7th Army")] == ["Strategy 7", "7th Army"]
    assert re.search(r"is actor \d+, .*\(to actors? \d", sn.stability(numbered, WANTS).summary())
    assert "Strategy 4 least" in sn.read_matchups(CHART).summary()


@pytest.mark.parametrize("before", [0, 0.004, 0.1234, 0.9])
@pytest.mark.parametrize("gap", [0.001, 0.003, 0.019, 0.02])
def test_a_move_is_shown_to_within_half_its_size(before, gap):
    low, high = map(float, re.findall(r"[\d.]+", move(before, before + gap)))
    assert abs(high - low - 100 * gap) <= 50 * gap
