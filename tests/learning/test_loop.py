import inspect

import numpy as np
import pandas as pd
import pytest
from oracles import players
from scipy.stats import chisquare, ttest_ind

import stratnet as sn
from stratnet.learning.settings import PRESETS, SimulationSettings

GAME = np.array(
    [[0.5, 0.8, 0.7, 0.4], [0.2, 0.5, 0.6, 0.7], [0.3, 0.4, 0.5, 0.6], [0.6, 0.3, 0.4, 0.5]]
)
SMALL = {"agents": 60, "strategies": 6, "rounds": 40}


def traits(usage, skill, performance, games):
    shares = usage / usage.sum(axis=1, keepdims=True)
    return [
        shares[0].max(),
        shares[:, 0].mean(),
        (shares[-1] ** 2).sum(),
        abs(np.diff(shares, axis=0)).mean(),
        np.std(performance),
        np.corrcoef(skill, performance)[0, 1],
        np.count_nonzero(games) / len(games),
    ]


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"temperature": 0, "peer_weight": 0.25, "agents": 25},
        {"temperature": 0.2, "peer_weight": 0.75, "rebuild_every": 5},
        {"evidence": "max", "peers": "count", "peer_weight": 0.1},
        {"learner": "thompson", "direction": 1},
        {"learner": "ucb", "ladder": 0.8, "specialisation": 0.5},
    ],
    ids=str,
)
def test_the_loop_agrees_in_distribution_with_one_object_for_each_agent(variant):
    settings, ours, plain = {"agents": 24, "rounds": 15} | variant, [], []
    for seed in range(200):
        run = sn.simulate(matchups=GAME, seed=seed, **settings)
        ours.append(traits(run.usage, run.skill, run.performance, run.games))
        people, history = players.simulate(GAME.tolist(), seed=seed, **settings)
        usage = np.array([np.bincount(row, minlength=4) for row in history])
        state = zip(
            *((p.skill, p.performance, [len(m) for m in p.results]) for p in people), strict=True
        )
        plain.append(traits(usage, *state))
    assert ttest_ind(ours, plain).pvalue.min() > 0.001


def test_a_fair_game_gives_the_closed_form_for_performance():
    run = sn.simulate(agents=4000, rounds=300, balance=1, bandwidth=0, strategies=5)
    assert run.performance.mean() == pytest.approx(0, abs=1e-12)
    error = run.performance - (2 * run.skill * np.log1p(1 / run.skill) - 1)
    assert error.std() < 1 / np.sqrt(300)
    for part in np.array_split(error[np.argsort(run.skill)], 8):
        assert abs(part.mean()) < 0.025


def test_the_top_share_falls_as_balance_rises():
    shares = [
        np.mean([sn.simulate(balance=balance, seed=seed).top_share for seed in range(4)])
        for balance in (0, 0.5, 1)
    ]
    assert shares == sorted(shares, reverse=True)
    assert shares == pytest.approx([0.86, 0.43, 0.35], abs=0.15)


def test_every_setting_is_a_keyword_with_the_same_default():
    keywords = inspect.signature(sn.simulate).parameters
    left_open = dict.fromkeys(["agents", "strategies", *PRESETS["default"]])
    left_open |= dict.fromkeys(
        ["rounds", "skill", "peer_weight", "rule", "temperature", "loyalty", "forgetting"]
    )
    data = dict.fromkeys(["network", "matchups", "patches", "calibrated", "start", "progress"])
    expected = SimulationSettings().model_dump() | left_open | data
    assert {name: keyword.default for name, keyword in keywords.items()} == expected


def test_a_keyword_overrides_the_preset():
    used = sn.simulate(preset="printed", trust="similarity", **SMALL).settings
    assert (used.trust, used.evidence) == ("similarity", "max")


def test_matchups_follow_both_formulas():
    upper = np.triu_indices(50, 1)
    plain = sn.simulate(agents=4, rounds=1, balance=0.4, bandwidth=0).matchups
    assert plain[upper] == pytest.approx(0.8)
    assert plain + plain.T == pytest.approx(1)
    noisy = sn.simulate(agents=4, rounds=1, balance=0).matchups[upper]
    assert [noisy.min(), noisy.mean(), noisy.max()] == pytest.approx([0.5, 0.75, 1], abs=0.01)
    printed = sn.simulate(agents=4, rounds=1, balance=1, preset="printed").matchups[upper]
    assert [printed.min(), printed.max()] == pytest.approx([0.75, 1], abs=0.01)


@pytest.mark.parametrize("rule", ["greedy", "boltzmann"])
@pytest.mark.parametrize("peer_weight", [0, 1])
def test_ties_favour_no_strategy(rule, peer_weight):
    options = {"agents": 4, "strategies": 5, "rounds": 1, "rule": rule, "peer_weight": peer_weight}
    first = [sn.simulate(seed=seed, **options).strategy[0] for seed in range(150)]
    assert chisquare(np.bincount(first, minlength=5)).pvalue > 0.001


def test_extreme_temperatures_reach_their_limits():
    greedy = sn.simulate(rule="greedy", **SMALL).usage
    assert (sn.simulate(temperature=1e-300, **SMALL).usage == greedy).all()
    assert chisquare(sn.simulate(temperature=1e300, **SMALL).usage.sum(axis=0)).pvalue > 0.001


@pytest.mark.parametrize(
    ("neutral", "active"),
    [
        ({"specialisation": 0}, {"specialisation": 0.5}),
        ({"direction": 0}, {"direction": 0.5}),
        ({"drift": 0}, {"drift": 0.05}),
        ({"patch_every": 10, "patch_size": 0}, {"patch_every": 10}),
        ({"ladder": 0}, {"ladder": 0.5}),
        ({"learner": "ucb", "exploration": 0}, {"learner": "ucb"}),
        ({"learner": "thompson", "exploration": 0}, {"learner": "thompson"}),
        ({"pair_counts": True}, {"preset": "printed"}),
    ],
    ids=str,
)
def test_each_extension_is_the_base_model_at_its_neutral_value(neutral, active):
    base = sn.simulate(**SMALL).wins
    assert (sn.simulate(**SMALL, **neutral).wins == base).all()
    assert (sn.simulate(**SMALL, **active).wins != base).any()


def test_one_seed_gives_one_result_on_any_number_of_threads(monkeypatch):
    runs = []
    for threads in (1, 3):
        monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", threads)
        runs.append(sn.simulate(agents=9000, strategies=5, rounds=10, learner="thompson").wins)
    assert (runs[0] == runs[1]).all()


def test_counts_add_up_with_an_odd_number_and_past_sixteen_bits():
    run = sn.simulate(
        agents=5, strategies=2, rounds=90_000, rule="greedy", peer_weight=1, pair_counts=True
    )
    assert run.games.sum() == 2 * run.wins.sum() == 4 * 90_000
    assert run.games.max() > 2**16
    assert (run.pair_counts.sum(axis=2) == np.stack([run.wins, run.games], axis=-1)).all()
    assert run.performance == pytest.approx(2 * run.wins.sum(axis=1) / run.games.sum(axis=1) - 1)


def test_a_scheduled_patch_is_matched_by_name_and_changes_the_favourite():
    before = pd.DataFrame([[0.5, 0.9], [0.1, 0.5]], ["rock", "fist"], ["rock", "fist"])
    after = pd.DataFrame([[0.5, 0.99], [0.01, 0.5]], ["fist", "rock"], ["fist", "rock"])
    run = sn.simulate(
        agents=200, rounds=400, matchups=before, patches={30: after}, peer_weight=0, temperature=0.1
    )
    assert run.patch_rounds == (30,)
    assert run.usage[28, 0] > 130 > 70 > run.usage[-1, 0]


def test_drifting_matchups_stay_probabilities():
    game = sn.simulate(drift=0.5, patch_every=7, **SMALL).matchups
    assert game.min() >= 0
    assert game + game.T == pytest.approx(1)


def test_a_real_network_is_the_peer_graph_whatever_its_order():
    net = sn.datasets.sampson()
    run = sn.simulate(network=net, rounds=30)
    assert (run.influence != net.ties).nnz == 0
    order = np.random.default_rng(0).permutation(18)
    assert (sn.simulate(network=net.take(order), rounds=30).wins == run.wins[order]).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"balance": 1.5}, "balance cannot be 1.5"),
        ({"temperature": float("nan")}, "temperature cannot be nan"),
        ({"agents": 3}, "agents cannot be 3"),
        ({"peer_weight": "mixed"}, "peer_weight cannot be 'mixed'"),
        ({"matchups": [[0.5, 0.7], [0.7, 0.5]]}, "must add up to 1"),
        ({"matchups": GAME, "strategies": 9}, "the data have 4"),
        ({"matchups": GAME, "patches": {0: GAME}}, "round from 1"),
        ({"agents": 10**8, "strategies": 5000}, "GB of memory"),
    ],
)
def test_bad_settings_are_refused_before_the_run(settings, message):
    with pytest.raises(sn.StratnetError, match=message):
        sn.simulate(**settings)
