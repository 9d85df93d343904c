import numpy as np
import pytest
from oracles import game

import stratnet as sn


@pytest.mark.parametrize("strengths", [None, "any"])
def test_payoff_follows_the_definition_with_mixed_preferences(strengths):
    rng = np.random.default_rng(1)
    ties = game.random_ties(rng, 9, 0.4, strengths)
    wants = rng.random((4, 9)) + np.array([[0], [-0.5], [0.1], [0]])
    table = sn.payoff(ties, sn.Preferences(*wants))
    for i in range(9):
        whole = game.payoff(ties, i, *wants[:, i])
        alone = game.payoff(game.with_rows(ties, i, np.zeros((1, 9)))[0], i, *wants[:, i])
        assert table.payoff.iloc[i] == pytest.approx(whole)
        assert table.controlled.iloc[i] == pytest.approx((whole - alone) / wants[2, i])


def test_both_parametrisations_give_one_payoff():
    ties = game.random_ties(np.random.default_rng(2), 8, 0.5, "any")
    direct = sn.payoff(ties, sn.Preferences(alpha=2, beta=-0.5, gamma=1, delta=0.25))
    through_motives = sn.payoff(ties, sn.Preferences.from_motives(0.5, 0.125, -0.5))
    assert np.allclose(direct, through_motives)


def test_motives_that_do_not_determine_alpha_and_delta_leave_them_undefined():
    table = sn.Preferences.from_motives([1, 0, 1], [0, 1, 2], 0).to_frame(["a", "b", "c"])
    assert table[["alpha", "delta"]].iloc[:2].isna().all(axis=None)
    assert table.loc["c", ["alpha", "delta"]].tolist() == [0.5, 2]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"gamma": 0}, "gamma must be a number from 1e-12"),
        ({"alpha": {"1": 1, "2": -1}}, "alpha .* -1 for actor '2'"),
        ({"beta": np.nan}, "beta must be a number from"),
        ({"beta": "much"}, "beta must be a number"),
        ({"delta": {1: 0.5, 2: 0.5}}, "delta is missing for actor '3'"),
        ({"delta": [0.5, 0.5]}, "2 values for 3 actors"),
    ],
)
def test_invalid_preferences_are_refused_by_name(values, message):
    with pytest.raises(sn.InputError, match=message):
        sn.payoff(1 - np.eye(3), sn.Preferences(**{"alpha": 1, "beta": 0} | values))
