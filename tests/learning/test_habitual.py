"""Loyalty, forgetting, bans, starting shares and real players in the round loop."""

import hashlib
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main
from stratnet.core.parallel import one_thread
from stratnet.learning.habits import TERMS, blank_field, blank_memory
from stratnet.learning.players import Players

NAMES = ["A", "B", "C"]
CHANCES = np.array([[0.5, 0.7, 0.2], [0.3, 0.5, 0.6], [0.8, 0.4, 0.5]])
GAME = pd.DataFrame(CHANCES, NAMES, NAMES)
WITHOUT_C = GAME.loc[["B", "A"], ["B", "A"]]


def players(newcomers=0.0, pauses=(0.0,), **weights):
    """Four players, who last picked B, A, C and A, and so start at 60%, 30% and 10%."""
    memory = blank_memory(4, 3)
    memory.last[:] = [1, 0, 2, 0]
    memory.picks[range(4), memory.last] = memory.ever[range(4), memory.last] = 2
    return Players(
        matchups=GAME,
        weights=np.array([weights.get(term, 0.0) for term in TERMS], float),
        forgetting=0.1,
        span=100.0,
        memory=memory,
        activity=np.array([0.3, 0.4, 0.1, 0.2]),
        skill=np.array([0.0, 1.0, 0.0, 0.0]),
        field=blank_field(3),
        newcomers=newcomers,
        pauses=np.array(pauses),
        period="month",
        period_games=50,
    )


@pytest.mark.parametrize(
    ("settings", "digest"),
    [
        ({}, "c6df54b09ee6"),
        ({"preset": "printed"}, "3b5fa4a71bd2"),
        ({"rule": "greedy", "ladder": 0.5, "direction": 0.5}, "9e57982d9ee7"),
        (
            {"learner": "ucb", "specialisation": 0.3, "drift": 0.01, "patch_every": 7},
            "69bf64062e41",
        ),
        ({"learner": "thompson"}, "c63bd8700ff5"),
        ({"matchups": CHANCES, "strategies": 3, "patches": {9: CHANCES.T}}, "85157f145890"),
    ],
)
def test_neutral_values_give_the_runs_of_version_0_2(settings, digest):
    common = {"agents": 61, "strategies": 6, "rounds": 40, "seed": 3}
    run = sn.simulate(**common | settings, loyalty=0, forgetting=0)
    counts = run.usage.astype("<i8").tobytes() + run.wins.astype("<i8").tobytes()
    assert hashlib.sha256(counts).hexdigest()[:12] == digest


@pytest.mark.parametrize(
    "settings", [{"temperature": 0.2}, {"rule": "greedy"}, {"peers": "count", "direction": 0.8}]
)
def test_the_two_rules_agree_when_next_to_nothing_is_forgotten(settings):
    common = {"matchups": GAME, "agents": 20_000, "rounds": 6, **settings}
    common |= {"start": {"A": 6, "B": 3, "C": 1}}
    plain, habitual = (sn.simulate(**common, forgetting=f).usage_frame() for f in (0, 1e-15))
    assert habitual.to_numpy() == pytest.approx(plain.to_numpy(), abs=0.03)


def test_loyalty_is_in_log_odds():
    run = sn.simulate(
        matchups=GAME, agents=8000, rounds=2, start={"A": 1}, temperature=1e9, loyalty=np.log(8)
    )
    assert run.end_shares == pytest.approx([0.8, 0.1, 0.1], abs=0.015)


def test_evidence_fades_by_the_stated_share():
    sure = {"matchups": GAME, "start": {"A": 1}, "temperature": 1, "loyalty": 100}
    run = sn.simulate(**sure, agents=200, rounds=2, forgetting=0.25)
    faded_wins = np.array([0, 0.75, 1, 1.75])
    assert np.unique(run.evidence[:, 0]) == pytest.approx((faded_wins + 0.5) / 2.75)


MODES = [
    {},
    {"rule": "greedy", "peer_weight": 1},
    {"preset": "printed"},
    {"learner": "thompson"},
    {"learner": "ucb", "temperature": 1e6},
    {"loyalty": 50, "forgetting": 0.1},
    {"calibrated": players(0.1, loyalty=2, evidence=1, peers=1, recent_share=0.5)},
]


@pytest.mark.parametrize("mode", MODES)
def test_arms_agree_until_a_ban_and_throughout_without_a_change(mode):
    def usage(patches):
        return sn.simulate(matchups=GAME, agents=101, rounds=30, patches=patches, **mode).usage

    alone, banned = usage(None), usage({4: WITHOUT_C})
    assert (usage({4: GAME.iloc[::-1]}) == alone).all()
    assert (banned[:3] == alone[:3]).all()
    assert alone[3, 2] > 0
    assert not banned[3:, 2].any()
    assert (banned.sum(axis=1) == 101).all()


@pytest.mark.parametrize("mode", [{}, {"forgetting": 0.1}])
def test_a_later_table_lifts_a_ban(mode):
    patches = {1: WITHOUT_C, 3: GAME}
    run = sn.simulate(matchups=GAME, rounds=3, temperature=1e6, patches=patches, **mode)
    expected = [[1 / 2, 1 / 2, 0]] * 2 + [[1 / 3] * 3]
    assert run.usage_frame().to_numpy() == pytest.approx(np.array(expected), abs=0.04)


def test_a_ban_is_named_and_leaves_the_metrics():
    run = sn.simulate(matchups=GAME, agents=50, rounds=20, peer_weight=0, patches={2: WITHOUT_C})
    assert "C was left out of the last chart, and so banned." in run.findings()
    assert run.metrics()["top_strength"] == pytest.approx(0.6)
    assert run.metrics()["ndcg_chance"] == pytest.approx((1 + 1 / np.log2(3)) / 2)


def test_threads_change_nothing():
    settings = {"calibrated": MODES[-1]["calibrated"], "agents": 17_000, "rounds": 3}
    with one_thread():
        alone = sn.simulate(**settings)
    assert (sn.simulate(**settings).strategy == alone.strategy).all()


@pytest.mark.parametrize(
    "text", ["strategy,share\nC,0.25\nA,0.75", "A;75%\nC;25%", "deck\tplayers\nA\t30\nB\t0\nC\t10"]
)
def test_starting_shares_are_the_first_round(tmp_path, text):
    (file := tmp_path / "start.csv").write_text(text)
    assert sn.simulate(matchups=GAME, agents=40, rounds=1, start=file).usage.tolist() == [
        [30, 0, 10]
    ]


def test_each_actor_gets_its_own_values_by_label():
    net = sn.datasets.sampson()
    skill = pd.Series(1e-9, net.labels[::-1])
    skill[net.labels[2]] = 1
    weights = np.linspace(0, 1, len(net))
    run = sn.simulate(network=net, skill=skill, peer_weight=weights, rounds=30)
    assert run.to_frame().performance[net.labels[2]] == 1
    assert (run.peer_weight == weights).all()
    assert len(sn.simulate(skill=[0.5] * 7, rounds=1).agents) == 7


def test_real_players_start_at_their_shares_with_their_skills():
    run = sn.simulate(calibrated=players(loyalty=50), agents=100)
    assert (run.usage == [60, 30, 10]).all()
    assert sorted(run.skill) == pytest.approx([np.exp(-1)] * 60 + [1] * 40)
    assert len(run.usage) == 30  # 50 games, at 1 / 0.3 / 2 a round.
    assert re.match(r"From the start of the run to its end, A [a-z ]+ 60(\.0+)?%", run.summary())
    assert "about 1 month," in run.summary()
    assert (run.calibrated, run.real_game, run.settings.forgetting) == (True, True, 0.1)


@pytest.mark.parametrize(
    ("community", "settings", "moved"),
    [
        (players(loyalty=50), {"loyalty": 0}, 1),
        (players(0.4, **dict.fromkeys(TERMS, 10)), {}, 0.4),
        (players(pauses=(0, 0, 0, np.e - 1), loyalty=50, pause=-50), {}, 0.25),
    ],
)
def test_overrides_newcomers_and_pauses_loosen_loyalty(community, settings, moved):
    run = sn.simulate(calibrated=community, agents=8000, rounds=1, **settings)
    expected = (1 - moved) * np.array([0.6, 0.3, 0.1]) + moved / 3
    assert run.end_shares == pytest.approx(expected, abs=0.015)


def test_a_round_adds_its_worth_of_games_to_the_field():
    field = blank_field(3)
    field.ever[2] = 4
    community = replace(players(1.0, lasting_share=1), field=field)
    run = sn.simulate(calibrated=community, agents=8000, rounds=2, patches={1: WITHOUT_C, 2: GAME})
    picks = 0.5 + np.array([0.5 / 0.3, 0.5 / 0.3, 4])  # There are 1 / 0.3 effective players.
    assert run.end_shares == pytest.approx(picks / picks.sum(), abs=0.015)
    assert field.ever.tolist() == [0, 0, 4]


def test_a_smaller_game_bans_the_rest():
    run = sn.simulate(calibrated=players(loyalty=50), matchups=WITHOUT_C, agents=100)
    assert run.banned.tolist() == [False, False, True]
    assert not run.usage[:, 2].any()
    assert run.matchups == pytest.approx(CHANCES)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"loyalty": 1, "rule": "greedy"}, "greedy choice ignores"),
        ({"forgetting": 0.1, "learner": "ucb"}, "learner='counts'"),
        ({"loyalty": 1, "preset": "printed"}, "evidence='mean'"),
        ({"forgetting": 2}, "forgetting cannot be 2"),
        ({"calibrated": players(), "temperature": 0.01}, "temperature= has no meaning"),
        ({"calibrated": players(), "learner": "ucb"}, "learner= has no meaning"),
        ({"calibrated": players(), "start": {"A": 1}}, "start= has no meaning"),
        (
            {"calibrated": players(), "matchups": GAME.rename({"C": "D"}).T.rename({"C": "D"})},
            "has D",
        ),
        ({"matchups": WITHOUT_C, "patches": {1: GAME}}, "has C, which the game lacks"),
        ({"matchups": GAME, "patches": {1: GAME.iloc[:1, :1]}}, "at least two"),
        ({"matchups": GAME, "start": {"D": 1}}, "has D"),
        ({"matchups": GAME, "start": {"A": -1}}, "0 or more"),
        ({"matchups": GAME, "start": {"A": 0}}, "above 0"),
        ({"skill": [0.5, 0, 1, 1]}, "skill cannot be 0"),
        ({"skill": [1] * 5, "agents": 6}, "5 values for 6 agents"),
        ({"network": sn.datasets.sampson(), "peer_weight": {"nobody": 1}}, "lacks"),
    ],
)
def test_what_has_no_meaning_is_refused(settings, message):
    with pytest.raises(sn.InputError, match=message):
        sn.simulate(**settings)


def test_an_uncalibrated_real_game_says_first_that_it_is_no_forecast():
    run = sn.simulate(matchups=GAME, agents=50, rounds=20)
    assert run.summary().startswith("This is not a forecast")
    assert "NDCG" not in run.summary()
    assert run.metrics().keys() == sn.simulate(agents=50, rounds=20).metrics().keys()


def test_the_command_takes_a_calibration_s_folder(tmp_path, capsys):
    players(loyalty=50).save(tmp_path / "players.json")
    out = tmp_path / "run"
    with pytest.raises(SystemExit) as stop:
        main(["simulate", "--calibrated", str(tmp_path), "--agents", "50", "-o", str(out)])
    assert stop.value.code == 0
    assert "A stayed at 60.0%" in capsys.readouterr().out
    assert pd.read_csv(out / "usage.csv").shape == (30, 4)
    page = (out / "report.html").read_text("utf-8")
    assert "Share at the start" in page
    assert "temperature" not in page + (out / "run.json").read_text("utf-8")
