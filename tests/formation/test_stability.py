from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles import game
from scipy.sparse import csr_array

import stratnet as sn


def mixed(rng, actors):
    low, high = np.array([[0, -0.8, 0.5, 0]]).T, np.array([[rng.uniform(0, 3), 0.8, 1.5, 0.7]]).T
    return rng.uniform(low, high, (4, actors))


def settled(ties, wants, cap=None, **variants):
    """Make single changes until none pays, so that deeper deviations decide the verdicts."""
    ties = ties.copy()
    for i in list(range(len(ties))) * 12:
        rows = np.vstack([ties[i], game.alternatives(ties, i, "single", cap)])
        value = game.varied_payoffs(game.with_rows(ties, i, rows), ties, i, wants, **variants)
        ties[i] = rows[value.argmax()]
    return ties


def check(net, ties, wants, cap=None, settings=None, **variants):
    verdict = sn.stability(net, sn.Preferences(*wants), max_ties=cap, **(settings or {}))
    table, actors = verdict.to_frame(), range(len(ties))
    best = [game.best_gain(ties, i, wants, cap=cap, **variants) for i in actors]
    assert table.gain.tolist() == pytest.approx(best, abs=1e-8)
    assert verdict.nash == (max(best) < 1e-8)
    for i, (drop, add, gain) in enumerate(table[["drop", "add", "gain"]].to_numpy()):
        moved = ties.copy()
        moved[i, [int(k) - 1 for k in drop]], moved[i, [int(k) - 1 for k in add]] = 0, 1
        after, before = game.varied_payoffs(np.array([moved, ties]), ties, i, wants, **variants)
        assert after - before == pytest.approx(gain, abs=1e-8)

    lone = max(game.best_gain(ties, i, wants, "single", cap, **variants) for i in actors) > 1e-8
    assert verdict.first_order != lone
    for move in verdict.pairs.itertuples():
        pair = int(move.actor) - 1, int(move.partner) - 1
        gains = game.pair_gains(ties, *pair, [move.new_tie], [move.new_tie_back], wants, **variants)
        assert gains[0][0] == pytest.approx(move.gain, abs=1e-8)
        assert np.isnan(move.partner_gain) or gains[1][0] == pytest.approx(
            move.partner_gain, abs=1e-8
        )
    if verdict.pairwise_nash:
        whole = cap is not None or variants.get("quadratic") or variants.get("change")
        assert not game.some_pair_agrees(ties, wants, 2 if whole else 21, cap or np.inf, **variants)
    return verdict


def test_verdicts_match_brute_force_with_mixed_preferences():
    rng, seen = np.random.default_rng(0), Counter()
    for case in range(120):
        actors = rng.integers(3, 8)
        ties = game.random_ties(rng, actors, rng.random(), "any" if case % 2 else None)
        wants = mixed(rng, actors)
        if case % 4:
            ties = settled(ties, wants)
        verdict = check(ties, ties, wants)
        seen[verdict.first_order, verdict.nash, verdict.pairwise_nash] += 1
    assert len(seen) == 5


@pytest.mark.parametrize("cap", [None, 3])
@pytest.mark.parametrize(("quadratic", "change"), [(0, 0), (0.1, 0), (0, 0.2), (0.05, 0.1)])
def test_the_payoff_variants_match_brute_force(cap, quadratic, change):
    rng = np.random.default_rng(1)
    for case in range(12):
        wants, team = mixed(rng, 8), rng.choice(["a", "b", None], 8)
        pair_bonus = game.random_ties(rng, 8, 0.1, [-1, 0.7, 1.5])
        same_bonus = rng.choice([-0.5, 0.6, 1.3])
        alike = (team[:, None] == team) & pd.notna(team)
        variants = {
            "quadratic": quadratic,
            "change": change,
            "bonus": pair_bonus + same_bonus * alike,
        }
        ties = game.random_ties(rng, 8, 0.4)
        ties *= ties.cumsum(axis=1) <= (cap or 8)
        if case % 3:
            ties = settled(ties, wants, cap, **variants)
        net = sn.Network.from_matrix(ties)
        net = replace(net, attributes=pd.DataFrame({"team": team}, net.labels))
        settings = {"quadratic_cost": quadratic, "change_cost": change, "pair_bonus": pair_bonus}
        settings |= {"same": "team", "same_bonus": same_bonus}
        check(net, ties, wants, cap, settings, **variants)


@pytest.mark.parametrize("quadratic", [0.02, 0.1, 0.3])
def test_closure_that_barely_outweighs_a_quadratic_cost_is_found(quadratic):
    rng, joined = np.random.default_rng(2), 0
    for _ in range(10):
        ties = game.random_ties(rng, 8, 0.9)
        ties[:2] = 0
        wants = np.array([[0, quadratic + rng.uniform(0.1, 0.35), 1, 0.5]] * 8).T
        settings = {"quadratic_cost": quadratic}
        verdict = check(ties, ties, wants, settings=settings, quadratic=quadratic)
        joined += len(verdict.to_frame()["add"].iloc[0]) > 0
    assert 0 < joined < 10


def test_weak_ties_that_an_actor_is_indifferent_to_can_break_pairwise_stability():
    ties = np.zeros((3, 3))
    ties[0, 1] = ties[1, 0] = 0.5
    wants = np.tile([[0.0], [0], [1], [0]], 3)
    bonus = np.ceil(ties)
    settings = {"pair_bonus": bonus}
    assert check(ties, ties, wants, None, settings, bonus=bonus).pairwise_nash
    wants[0, 0] = 0.1
    assert check(ties, ties, wants, None, settings, bonus=bonus).pairwise_nash is False


def test_a_pair_can_agree_on_a_fraction_where_no_corner_helps_both():
    wants = np.array([[3, 0.5, 0], [0, 0, 0], [1, 1, 1], [0, 0, 0]])
    assert not game.some_pair_agrees(np.zeros((3, 3)), wants, levels=2)
    verdict = check(np.zeros((3, 3)), np.zeros((3, 3)), wants)
    assert (verdict.nash, verdict.pairwise_nash, len(verdict.pairs)) == (True, False, 1)


def test_a_distant_dense_group_is_worth_joining_as_a_whole():
    ties = np.zeros((9, 9))
    ties[1:, 1:] = 1 - np.eye(8)
    verdict = check(ties, ties, np.tile([[0], [0.2], [1], [0]], 9))
    assert verdict.first_order
    assert verdict.to_frame()["add"].iloc[0] == tuple("23456789")


def test_locked_pairs_groups_and_non_respondents_are_never_varied():
    rng = np.random.default_rng(2)
    for _ in range(10):
        ties, wants = game.random_ties(rng, 8, 0.4), mixed(rng, 8)
        ties[0] = 0
        fixed, groups = game.random_ties(rng, 8, 0.25) > 0, rng.integers(0, 4, 8) // 3
        rules = {"fixed": csr_array(fixed), "groups": groups, "answered": np.arange(8) > 0}
        verdict = sn.stability(
            replace(sn.Network.from_matrix(ties), **rules), sn.Preferences(*wants)
        )
        free = ~fixed & (groups[:, None] == groups) & ~np.eye(8, dtype=bool)
        free[0] = False
        best = [game.best_gain(ties, i, wants, free=np.flatnonzero(free[i])) for i in range(1, 8)]
        assert verdict.to_frame().gain.iloc[1:].tolist() == pytest.approx(best, abs=1e-8)
        for move in verdict.pairs.itertuples():
            i, j = int(move.actor) - 1, int(move.partner) - 1
            assert free[i, j] or move.tie == move.new_tie
            assert free[j, i] or move.tie_back == move.new_tie_back


@pytest.mark.parametrize("name", ["sampson", "coleman"])
def test_actors_in_equilibrium_gain_nothing_at_their_estimate(name):
    fit = sn.infer(getattr(sn.datasets, name)(), deviations="all")
    found = sn.best_response(fit.network, fit)
    assert found.proven.all()
    assert ((found.gain == 0) == fit.to_frame().equilibrium).all()
    assert found.gain.tolist() == pytest.approx(fit.best_deviations().gain.tolist())


def test_motives_without_alpha_leave_pairwise_stability_open():
    verdict = sn.stability(np.zeros((4, 4)), sn.Preferences.from_motives(0.5, 0, 0.1))
    assert (verdict.nash, verdict.pairwise_nash) == (True, None)
    assert "undefined for actors 1, 2, 3 and 4" in verdict.summary()


def test_a_search_that_runs_out_of_steps_settles_nothing():
    wants = sn.Preferences(alpha=1, beta=0.5)
    assert sn.stability(1 - np.eye(9), wants).nash is True
    assert sn.stability(1 - np.eye(9), wants, max_steps=10).nash is None


@pytest.mark.parametrize(
    ("variants", "message"),
    [
        ({"quadratic_cost": -1}, "quadratic_cost must be"),
        ({"change_cost": 0.1}, "ties must be 0 or 1"),
        ({"same_bonus": 1}, "same_bonus= and same= go together"),
        ({"pair_bonus": np.ones((2, 2))}, "3 x 3"),
    ],
)
def test_bad_variants_are_refused(variants, message):
    with pytest.raises(sn.InputError, match=message):
        sn.stability((1 - np.eye(3)) / 2, sn.Preferences(1, 0), **variants)
