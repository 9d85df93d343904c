from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import stratnet as sn
from stratnet.studies import recovery
from stratnet.studies import recovery_generators as generators
from stratnet.studies import recovery_scores as scores
from stratnet.studies import recovery_waves as waves
from stratnet.studies.recovery_cases import (
    CASES,
    EQUAL,
    GAME,
    OTHER_NULLS,
    PRIOR,
    SHARED,
    THROUGH_TIME,
    UNDIRECTED,
)
from stratnet.studies.recovery_claims import claims
from stratnet.studies.recovery_generators import MOTIVES, NULLS


def ties_of(plant, seed=0):
    return plant(np.random.default_rng(seed)).network.ties.toarray()


@pytest.mark.parametrize("name", NULLS)
def test_networks_without_closure_are_of_realistic_size_and_degree(name):
    drawn = [ties_of(NULLS[name], seed) for seed in range(5)]
    assert all(40 <= len(ties) <= 80 for ties in drawn)
    assert 3 <= np.mean([ties.sum() / len(ties) for ties in drawn]) <= 8
    assert np.array_equal(drawn[0], ties_of(NULLS[name]))


def test_each_generator_has_the_trait_that_it_is_named_for():
    hub, mutual = ties_of(NULLS["one hub"]), ties_of(NULLS["mutual ties"])
    assert hub.mean(axis=0).max() > 0.5
    assert (mutual * mutual.T).sum() > 0.3 * mutual.sum()
    both = ties_of(NULLS["active and popular"])
    assert np.corrcoef(both.sum(axis=0), both.sum(axis=1))[0, 1] > 0.3
    assert np.ptp(ties_of(NULLS["fixed out-degree"]).sum(axis=1)) == 0
    assert (ties_of(EQUAL.plant).sum(axis=1) == 6).all()


def test_rewiring_keeps_every_degree_and_few_ties():
    real, rewired = sn.datasets.coleman().ties.toarray() > 0, ties_of(NULLS["Coleman rewired"])
    assert all(np.array_equal(real.sum(axis), rewired.sum(axis)) for axis in (0, 1))
    assert rewired[real].mean() < 0.2


def test_choosing_in_turn_gives_the_chances_worked_out_by_hand():
    """Two of three actors name one each. Whoever is second is three times as keen to name back."""
    rng, motives = np.random.default_rng(0), np.tile([np.log(3), 0, 0], (3, 1))
    drawn = [
        generators.choose_in_turn(rng, np.array([1, 1, 0]), motives, np.zeros(3), 0.0) > 0
        for _ in range(1000)
    ]
    pairs = [(ties[0, 1], ties[1, 0]) for ties in drawn]
    counts = [pairs.count(state) for state in product((0, 1), repeat=2)]
    assert chisquare(counts, 1000 * np.array([4, 3, 3, 6]) / 16).pvalue > 0.01


@pytest.mark.parametrize("case", [*OTHER_NULLS, *THROUGH_TIME, UNDIRECTED], ids=lambda c: c.name)
def test_waves_logs_and_undirected_networks_are_what_their_names_say(case):
    planted = case.plant(np.random.default_rng(0))
    ties = planted.network.ties.toarray()
    assert 30 <= len(ties) <= 40
    assert 2 <= ties.sum() / len(ties) <= 10
    assert np.array_equal(ties, ties_of(case.plant))
    assert np.array_equal(ties, ties.T) == ("undirected" in case.name)
    assert (planted.network.log is not None) == ("log" in case.name)
    assert len(planted.waves) == (3 if "waves" in case.name else 0)


def test_a_ministep_gains_what_the_objective_does():
    def objective(ties):
        row = ties[0]
        each = -1.5 + 2 * ties[:, 0] + 0.4 * np.sqrt(ties.sum(axis=0)) - 0.3 * np.sqrt(row.sum())
        return row @ (each + 0.8 * 2 * (1 - 0.5 ** (row @ ties)))

    ties = (np.random.default_rng(0).random((12, 12)) < 0.4) * (1 - np.eye(12))
    expected = [0]
    for k in range(1, 12):
        flipped = ties.copy()
        flipped[0, k] = 1 - ties[0, k]
        expected.append(objective(flipped) - objective(ties))
    assert waves.ministep_gains(ties, 0, 0.8) == pytest.approx(expected)


def test_in_a_period_each_actor_makes_its_changes_and_none_is_undone():
    rng = np.random.default_rng(0)
    start = ties_of(generators.own_model) > 0
    changes = np.array([rng.binomial(start.sum(axis=1), 0.5), rng.poisson(3, 70)])
    end = waves.play_period(rng, start, changes, np.ones((70, 3)), np.zeros(70))
    assert np.array_equal([(start > end).sum(axis=1), (end > start).sum(axis=1)], changes)


def test_scores_follow_their_definitions():
    truth = pd.Series([1.0, 2, 3, 4], list("abcd"))
    guess = pd.Series([3.0, 5, 2, 1], list("dcba"))
    table = pd.DataFrame({"closure": guess, "closure_low": guess - 1, "closure_high": guess + 0.5})
    assert scores.coverage(table, "closure", truth) == 0.5
    assert np.isnan(scores.coverage(table, "cycles", truth))
    assert scores.spearman(guess, truth) == pytest.approx(0.8)
    assert scores.spearman(0 * guess, truth) == 0
    assert scores.place(45, pd.Series(np.arange(181.0))) == 5


def test_the_plain_rivals_are_the_usual_ones():
    net, rng = sn.datasets.coleman(), np.random.default_rng(0)
    expected = nx.clustering(nx.Graph(net.ties.toarray() > 0))
    found = scores.plain_counts(net)["local clustering"]
    assert found.tolist() == pytest.approx(list(expected.values()))
    assert scores.plain_test(net.ties.toarray(), rng) == 1
    random = (rng.random((60, 30, 30)) < 0.2) * (1 - np.eye(30))
    assert np.mean([scores.plain_test(ties, rng) for ties in random]) < 0.25
    mirrored = [np.triu(ties) + np.triu(ties).T for ties in random]
    assert np.mean([scores.plain_test(ties, rng) for ties in mirrored]) < 0.25


def flawless_runs():
    row = {"false_mean": 0.0, "false_actors": 0.0, "differ": 0.0, "rank_population": 0.9}
    row |= {"rank_triad count": 0.5, "rank_local clustering": 0.5}
    row |= {f"covered_{name}": 0.9 for name in MOTIVES} | {"covered_mean": 1.0}
    return pd.DataFrame(
        {"case": case.name, **row, **{f"place_{name}": k % 20 for name in MOTIVES}}
        for case in CASES
        for k in range(case.networks)
    )


@pytest.mark.parametrize(
    ("case", "column", "value", "failing"),
    [
        ("one hub", "false_mean", 1, "worst generator"),
        ("groups", "false_actors", 1, "an actor's interval"),
        (SHARED.name, "differ", 1, "shared motives"),
        ("own model, 400 actors", "covered_cycles", 0.97, "400 actors"),
        (GAME.name, "rank_population", np.nan, "ranked by closure"),
        (EQUAL.name, "rank_triad count", 0.95, "triad count"),
        ("log, replies", "false_actors", 1, "in logs, an actor's interval"),
        ("own model, waves", "covered_closure", 0.8, "own model, waves"),
        (UNDIRECTED.name, "covered_mean", 0, "holds mean closure"),
        (PRIOR.name, "place_closure", 0, "fall evenly"),
    ],
)
def test_one_fault_fails_one_claim(case, column, value, failing):
    runs = flawless_runs()
    runs.loc[runs["case"] == case, column] = value
    (failed,) = (claim for claim in claims(runs) if claim.verdict != "holds")
    assert failed.verdict == "does not hold"
    assert failing in failed.claim


def test_a_run_tabulates_the_generators_that_it_tried(tmp_path, declared, monkeypatch):
    nulls = [CASES[0], *(case for case in OTHER_NULLS if case.quick)]
    monkeypatch.setattr(recovery, "CASES", (*nulls, SHARED, EQUAL, PRIOR))
    declared("recovery", quick=True).save(tmp_path)
    false, covered = (pd.read_csv(tmp_path / f"{n}.csv") for n in ("false_closure", "coverage"))
    assert false["case"].tolist() == [case.name for case in nulls]
    assert covered["case"].tolist() == [SHARED.name, PRIOR.name]


@pytest.mark.long
def test_a_quick_run_scores_every_generator_and_decides_nothing(tmp_path, declared):
    study = declared("recovery", quick=True)
    study.save(tmp_path)
    false = pd.read_csv(tmp_path / "false_closure.csv", index_col="case")
    assert false.index.tolist() == [*NULLS, *(case.name for case in OTHER_NULLS if case.quick)]
    assert false.notna().all(axis=None)
    assert false["false_mean"].sum() < false["plain_test"].sum()
    assert pd.read_csv(tmp_path / "ranking.csv", index_col="case").loc[EQUAL.name].notna().all()
    assert {claim.verdict for claim in study.claims} == {"not determined"}
