"""Shrinking, intervals and claims; and a log's dates."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit, log_expit

import stratnet as sn
from stratnet.cli import main
from stratnet.games.simplex import safest

DATED = pd.DataFrame(
    {
        "date": ["2023-12-31 23:00", "2024-01-01 00:00", "2024-01-31 18:00", "2024-06-01 09:00"],
        "winner": list("AABC"),
        "loser": list("BBAA"),
    }
)


def counts(*rows):
    return sn.read_matchups(pd.DataFrame(rows, columns=["deck", "versus", "won", "lost"]))


def played(chance, games, rng):
    a, b = np.triu_indices(len(chance), 1)
    won = rng.binomial(games, chance[a, b])
    return counts(*((f"s{s}", f"s{t}", w, games - w) for s, t, w in zip(a, b, won, strict=True)))


@pytest.mark.parametrize("shape", [(2, 2), (7, 3), (3, 7), (40, 40)])
def test_the_quick_solver_finds_the_value_that_linprog_does(shape):
    games = np.random.default_rng(0).normal(size=(6, *shape))
    games[0], games[1] = 0, games[1].round()
    for game, mix in zip(games, safest(games), strict=True):
        rows, size = np.column_stack([game, -np.ones(len(game))]), shape[1]
        bounds = [(0, None)] * size + [(None, None)]
        best = linprog(np.eye(size + 1)[-1], rows, 0 * game[:, 0], [[1] * size + [0]], [1], bounds)
        assert (game @ mix).max() == pytest.approx(best.fun, abs=1e-8)
        assert mix.min() >= 0


def test_the_posterior_matches_weighted_draws_from_the_prior():
    rng, size = np.random.default_rng(0), 400_000
    widths = abs(0.5 * rng.standard_cauchy((2, size, 1)))
    rating, own = widths * rng.normal(size=(2, size, 3))
    lead, won = rating - np.roll(rating, -1, axis=1) + own, np.array([14, 12, 5])
    weight = np.exp((won * log_expit(lead) + (20 - won) * log_expit(-lead)).sum(axis=1))
    mean = np.average(expit(lead), 0, weight)
    error = np.average((expit(lead) - mean) ** 2, 0, weight) ** 0.5
    game, at = (
        counts(("A", "B", 14, 6), ("B", "C", 12, 8), ("C", "A", 5, 15)),
        ([0, 1, 2], [1, 2, 0]),
    )
    assert game.table.to_numpy()[at] == pytest.approx(mean, abs=0.01)
    assert game.draws(4000).std(axis=0)[at] == pytest.approx(error, rel=0.1)


def test_draws_agree_with_the_table_and_its_intervals():
    rng = np.random.default_rng(0)
    players = rng.integers(40, size=(2, 1500))
    picks = np.where(rng.random(players.shape) < 0.9, players % 4, rng.integers(4, size=(2, 1500)))
    won = rng.logistic(size=1500) < (picks[0] - picks[1]) / 2 + (players[0] - players[1]) / 15
    sides = ["player_a", "player_b", "strategy_a", "strategy_b"]
    log = "n" + pd.DataFrame(np.vstack([players, picks]).T, columns=sides).astype(str)
    game = sn.read_matchups(log.assign(winner=np.where(won, "a", "b")))
    draws, (low, high) = game.draws(4000), game.interval
    assert draws + draws.transpose(0, 2, 1) == pytest.approx(1)
    assert draws.mean(axis=0) == pytest.approx(game.table.to_numpy(), abs=0.003)
    assert ((low < draws) & (draws < high))[:, game.played].mean() == pytest.approx(0.95, abs=0.01)
    assert game.pick_rates.tolist() == pytest.approx(np.bincount(picks.ravel()) / 3000)


def test_coin_flips_seldom_yield_a_claim():
    rng = np.random.default_rng(0)
    games = [played(np.full((5, 5), 0.5), 40, rng) for _ in range(40)]
    assert sum("cannot be told from coin flips" not in game.summary() for game in games) <= 2


def test_a_clear_cycle_and_a_clear_loser_are_claimed_but_a_rare_winner_is_not():
    ring = [("A", "B", 350, 150), ("B", "C", 350, 150), ("C", "A", 350, 150)]
    game = counts(*ring, *((name, "Dud", 450, 50) for name in "ABC"), ("Fluke", "A", 9, 0))
    assert game.cycles.cyclic == 1
    assert "which beats" in game.summary()
    assert game.standing[["Dud", "Fluke"]].tolist() == ["weak", "rare"]
    assert game.tiers.index[-1] == "Fluke"
    assert "Fluke" not in " ".join(game.findings())
    assert list(counts(*ring, *((name, "Dud", 450, 50) for name in "ABC")).dominated) == ["Dud"]


@pytest.mark.parametrize("games", [30, 1000, 10**9])
def test_clean_sweeps_are_not_taken_for_chance(games):
    game = counts(("A", "B", games, 0), ("B", "C", games, 0), ("C", "A", games, 0))
    assert game.table.loc["A", "B"] > max(0.9, 1 - 5 / games**0.5)
    assert game.cycles.cyclic == 1
    ranked = counts(("A", "B", games, 0), ("B", "C", games, 0), ("A", "C", games, 0))
    assert (ranked.standing["A"], ranked.cyclic_interval) == ("strong", None)


def test_a_chart_says_that_it_has_no_sampling_error():
    game = sn.read_matchups(chart := pd.DataFrame([[0.5, 0.7], [0.3, 0.5]], [*"AB"], [*"AB"]))
    assert (game.draws(5), game.pick_rates) == (None, None)
    assert "no sampling error" in game.summary()
    assert game.tiers[["win_rate", "viable"]].to_numpy().ravel() == pytest.approx([0.6, 1, 0.4, 0])
    for keywords in ({"since": "2024"}, {"min_games": 5}):
        with pytest.raises(sn.InputError, match=next(iter(keywords))):
            sn.read_matchups(chart, **keywords)


@pytest.mark.parametrize(
    ("keywords", "rows"),
    [
        ({"since": 2024}, 3),
        ({"until": "2024-01"}, 3),
        ({"since": "2024-01-01", "until": "2024-01-31"}, 2),
        ({"min_games": 2}, 3),
    ],
)
def test_a_part_of_a_log(keywords, rows):
    assert len(sn.read_matchups(DATED, **keywords).matches) == rows


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"since": "03/04/2024"}, "such as 2024-03-31"),
        ({"since": ""}, "such as 2024-03-31"),
        ({"since": "2025"}, "runs from 2023-12-31"),
        ({"min_games": 4}, "Give 3 or less"),
    ],
)
def test_a_part_that_cannot_be_had(keywords, message):
    with pytest.raises(sn.InputError, match=message):
        sn.read_matchups(DATED, **keywords)


def test_the_command_writes_tiers_and_trends(tmp_path):
    DATED.to_csv(tmp_path / "log.csv", index=False)
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["matchups", str(tmp_path / "log.csv"), "-o", str(tmp_path / "out"), "--since=2024"])
    header = (tmp_path / "out" / "tiers.csv").read_text("utf-8-sig").splitlines()[0]
    assert header == "strategy,games,pick_rate,win_rate,low,high,viable,dominated"
    trends = pd.read_csv(tmp_path / "out" / "trends.csv", index_col=["period", "strategy"])
    assert trends.loc["2024-01", "A"].tolist()[:3] == [2, 0.5, 0.5]
    assert trends.loc["2024-06", "C"].tolist()[:3] == [1, 0.5, 1]


def test_tournament_logs_have_intervals_for_skill(shared):
    for name in ("yomi", "mtg_modern"):
        game = sn.read_matchups(shared / "data" / "matchups" / f"{name}_log.csv.gz")
        assert game.skills.notna().all(axis=None)
