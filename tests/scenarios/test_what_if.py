from itertools import product

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.report.text.what_if import checks
from stratnet.scenarios.draws import least_habit


@pytest.fixture(scope="module")
def sampson():
    return sn.infer(sn.datasets.sampson())


def ties_of(formed):
    return set(formed.network.to_networkx().edges)


def test_the_least_habit_is_the_largest_gain_per_changed_tie():
    rng = np.random.default_rng(0)
    for _ in range(5):
        ties = ((rng.random((6, 6)) < 0.4) & ~np.eye(6, dtype=bool)).astype(float)
        theta = rng.uniform([0, 0, -1], [2, 0.5, 1], (6, 3))

        def value(i, row, ties=ties, theta=theta):
            a = ties.copy()
            a[i] = 0
            back = a[:, i] * a[:, i].sum() + a @ a[:, i]
            return theta[i] @ [row @ a[:, i], row @ back, row @ a @ row] - row.sum()

        expected = [
            max(
                (value(i, row) - value(i, ties[i])) / max(abs(row - ties[i]).sum(), 1)
                for row in np.array(list(product((0.0, 1.0), repeat=6)))
                if not row[i]
            )
            for i in range(6)
        ]
        assert least_habit(sn.Network.from_matrix(ties), theta, None) == pytest.approx(expected)


def test_a_tie_kept_for_a_triad_goes_with_the_third_member():
    ties = np.zeros((4, 4))
    ties[:3, :3] = 1 - np.eye(3)
    wants = sn.Preferences.from_motives(reciprocity=0.8, closure=0.3)
    result = sn.what_if(
        sn.Network.from_matrix(ties, [*"abcd"]), preferences=wants, remove="a", draws=3
    )
    assert result.to_frame().to_numpy().tolist() == [
        ["b", "c", True, 0, 1, 1, True],
        ["c", "b", True, 0, 1, 1, True],
    ]


def test_a_cost_above_what_a_returned_tie_is_worth_loses_every_tie():
    pairs = np.kron(np.eye(3), [[0, 1], [1, 0]])
    wants = sn.Preferences(alpha=1.5e3, beta=0, gamma=1, delta=1e-3)
    for cost, lost in ((1.4, 0), (1.6, 6)):
        result = sn.what_if(pairs, preferences=wants, cost=cost, draws=3)
        assert result.draws[["gained", "lost", "drift"]].to_numpy().tolist() == [[0, lost, 0]] * 3


def test_the_comparison_is_the_difference_of_two_runs_with_one_seed(sampson):
    game = {"preferences": sn.Preferences.from_motives(0.9, 0.02, 0.1), "max_ties": 6, "seed": 4}
    result = sn.what_if(sampson.network, remove="Gregory", draws=1, **game)
    before = ties_of(sn.form(start=sampson.network, **game))
    before = {tie for tie in before if "Gregory" not in tie}
    after = ties_of(sn.form(start=sampson.network, remove=["Gregory"], **game))
    table = result.to_frame().set_index(["source", "target"])
    assert before != after
    assert set(table.index[table["lost"] == 1]) == before - after
    assert set(table.index[table["gained"] == 1]) == after - before


def test_habits_hold_the_unchanged_run_and_the_drift_without_them_is_told(sampson):
    held = sn.what_if(sampson, remove="Gregory", draws=10)
    bare = sn.what_if(sampson, remove="Gregory", draws=10, habit=False)
    assert not held.draws["drift"].any()
    assert held.draws["drift_without_habit"].tolist() == bare.draws["drift"].tolist()
    assert ((held.habits == 0) == sampson.to_frame()["equilibrium"]).all()
    assert (held.draws["with_more_habit"] <= held.draws["gained"] + held.draws["lost"]).all()
    assert held.to_frame()["lost"].sum() == pytest.approx(held.draws["lost"].mean())
    assert "The motives alone would add or drop" in " ".join(checks(held))
    assert "cannot tell how the others would react" in bare.findings()[2]


def test_the_plain_losses_come_first_and_the_game_is_no_prediction(sampson):
    result = sn.what_if(sampson, remove="Peter", draws=10)
    fans = set(sampson.network.to_networkx().predecessors("Peter"))
    assert set(result.losses.query("lost_out == 1").index) == fans
    assert result.findings()[0].startswith(f"If Peter left, {len(fans)} people would lose")
    assert "does not predict" in result.findings()[2]
    assert len(result.findings()) <= 5 and "firm" not in result.summary()


def test_thirteen_managers_lose_the_chief_executive_as_an_adviser(shared):
    advice = sn.read(shared / "data/formats/krackhardt_advice.csv")
    assert (
        sn.what_if(advice, remove=7, draws=1)
        .findings()[0]
        .startswith("If actor 7 left, 13 people would lose")
    )


def test_the_order_of_rows_does_not_matter(sampson):
    shuffled = sampson.network.take(np.random.default_rng(0).permutation(18))
    one, other = (sn.what_if(net, cost=1.2, draws=4, seed=2) for net in (sampson, shuffled))
    pd.testing.assert_frame_equal(one.to_frame(), other.to_frame())


def test_changes_that_any_rise_in_cost_would_bring_are_told(sampson):
    result = sn.what_if(sampson, cost=1.001, draws=3)
    assert "least move of the cost" in result.findings()[0]
    assert result.to_frame()["lost"].max() == 1
    assert not result.to_frame()["firm"].any()


def test_runs_that_do_not_converge_are_counted(sampson):
    result = sn.what_if(sampson, remove="Gregory", draws=2, habit=False, rounds=1)
    assert "4 of 4 runs did not converge" in result.summary()


def test_non_respondents_and_weak_ties_are_allowed():
    ties = np.random.default_rng(2).choice([0, 0, 0.5, 1], (8, 8))
    ties[0] = np.nan
    result = sn.what_if(ties, cost=1.5, draws=3)
    assert not result.draws["drift"].any()
    assert len(result.to_frame()) and "1" not in result.to_frame()["source"].tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Nothing would change"),
        ({"remove": "Nobody"}, "no actor 'Nobody'"),
        ({"cost": 0}, "cost must"),
        ({"cost": np.nan}, "cost must"),
        ({"cost": 2, "bound": np.inf}, "bound must"),
        ({"cost": 2, "draws": 0}, "draws must"),
        ({"cost": 2, "change_cost": 0.1}, "habit=False"),
    ],
)
def test_bad_settings_are_named(sampson, settings, message):
    with pytest.raises(sn.InputError, match=message):
        sn.what_if(sampson, **settings)


@pytest.mark.parametrize("seed", [0, 8])
def test_a_tie_that_its_habit_exactly_pays_for_is_kept(seed):
    result = sn.what_if(sn.datasets.sampson(), remove="Peter", draws=8, seed=seed)
    assert result.habits["Louis"] == pytest.approx(1)
    assert result.to_frame().query("source == 'Louis' and target == 'Albert'").empty


@pytest.mark.parametrize(
    "extreme",
    [
        {"preferences": sn.Preferences.from_motives(reciprocity=9e11)},
        {"preferences": sn.Preferences(9e11, 0, delta=1)},
        {"preferences": sn.Preferences(0, 0, gamma=1e-12)},
        {"habit": False, "change_cost": 9e11},
        {"habit": False, "pair_bonus": np.full((18, 18), -9e11)},
    ],
)
def test_a_cost_that_takes_an_amount_past_its_limit_is_refused_before_any_work(extreme):
    told = []
    with pytest.raises(sn.InputError, match="At the new cost of a tie"):
        sn.what_if(sn.datasets.sampson(), cost=0.5, progress=lambda *a: told.append(a), **extreme)
    assert not told


def test_runs_without_habits_stop_after_one_that_does_not_settle(sampson):
    result = sn.what_if(sampson, remove="Peter", draws=3, rounds=1)
    assert result.draws.drift_without_habit.notna().tolist() == [True, False, False]
