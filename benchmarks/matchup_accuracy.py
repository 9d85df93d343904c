"""Measure how far ``read_matchups`` can be trusted, for the figures in docs/matchups.md.

    python benchmarks/matchup_accuracy.py null|planted|held_out

``null`` and ``held_out`` read the Yomi and Modern logs under ``$STRATNET_TEST_DATA``.

The manual gives the ranges of this table from ``planted``. Normal counters have width 0.3, and hard
ones are 1.5 in a tenth of the pairs. Players are 80% loyal, and good ones favour the same picks.

    counters matches  players  rates    shares   above 0  pairs    75-25    skills
    Normal   1,500    -        93.6%    98.8%    94.5%    92.7%    60.6%    -
    Normal   15,000   -        95.1%    99.4%    97.2%    95.2%    85.5%    -
    Normal   8,000    300      95.8%    99.3%    96.5%    95.9%    82.1%    95.1%
    Hard     1,500    -        94.7%    97.5%    84.2%    93.7%    43.3%    -
    Hard     15,000   -        95.1%    99.3%    96.6%    93.7%    65.8%    -
    Hard     8,000    300      92.8%    98.5%    91.5%    94.1%    66.4%    94.6%
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linprog, minimize
from scipy.special import expit

import stratnet as sn

PLAYERS = ["player_a", "player_b"]


def real_log(name):
    path = Path(os.environ["STRATNET_TEST_DATA"], "data", "matchups", f"{name}_log.csv.gz")
    return pd.read_csv(path).dropna().drop(columns="date")


def planted_game(kind, size, rng):
    """Return log-odds: like the prior, or with hard counters in a tenth of the pairs."""
    rating = rng.normal(0, 0.25, size)
    if kind == "normal":
        own = rng.normal(0, 0.3, (size, size))
    else:
        own = rng.choice([-1.5, 0, 1.5], (size, size), p=[0.05, 0.9, 0.05])
    return rating[:, None] - rating + np.triu(own, 1) - np.triu(own, 1).T


def planted_log(lead, matches, players, rng):
    """Return a log with uneven picks, and the skills. Good players favour the same strategies."""
    size = len(lead)
    usage, count = rng.dirichlet(np.full(size, 2.0)), players or 2
    favourite = rng.choice(size, count, p=usage)
    skill = (
        (rng.normal(0, 0.25, size)[favourite] + rng.normal(0, 0.5, count))
        if players
        else 0 * favourite
    )
    a = rng.integers(count, size=matches)
    seats = np.stack([a, (a + rng.integers(1, count, matches)) % count])
    loyal = rng.random(seats.shape) < (0.8 if players else 0)
    s, t = np.where(loyal, favourite[seats], rng.choice(size, seats.shape, p=usage))
    won = rng.logistic(size=matches) < skill[seats[0]] - skill[seats[1]] + lead[s, t]
    log = pd.DataFrame({"strategy_a": s, "strategy_b": t, "player_a": a, "player_b": seats[1]})
    log = ("n" + log.astype(str)).assign(winner=np.where(won, "a", "b"))
    return log if players else log.drop(columns=PLAYERS), skill - skill.mean()


def solved(table):
    size = len(table)
    return linprog(np.zeros(size), table - 0.5, np.zeros(size), np.ones((1, size)), [1]).x


def claims(game):
    ranked = game.standing.isin(["strong", "weak"]).any()
    return bool(ranked or game.dominated or game.cyclic_interval or game.cycles.cyclic)


def null():
    rng, yomi = np.random.default_rng(0), real_log("yomi")
    small = planted_log(np.zeros((6, 6)), 600, 0, rng)[0]
    for name, log, trials in (
        ("6 strategies, 600 matches", small, 300),
        ("Yomi without players", yomi.drop(columns=PLAYERS), 100),
        ("Yomi", yomi, 100),
        ("Modern", real_log("mtg_modern"), 20),
    ):
        flips = (log.assign(winner=rng.choice(["a", "b"], len(log))) for _ in range(trials))
        print(name, sum(claims(sn.read_matchups(each)) for each in flips), "of", trials, flush=True)


def covered(lead, matches, players, rng):
    log, skill = planted_log(lead, matches, players, rng)
    game = sn.read_matchups(log)
    order = game.strategies.str[1:].astype(int)
    truth = expit(lead[np.ix_(order, order)])
    tiers, mix, share = game.tiers.loc[game.strategies], game.to_frame(), solved(truth)

    def inside(value, low, high):
        return np.asarray((low - 1e-7 <= value) & (value <= high + 1e-7))

    pairs, shares = inside(truth, *game.interval), inside(share, mix.low, mix.high)
    found = {
        "win rates": inside(truth @ game.pick_rates.to_numpy(), tiers.low, tiers.high),
        "shares": shares,
        "shares above 0": shares[share > 1e-7],
        "pairs": pairs[~np.eye(len(truth), dtype=bool)],
        "lopsided pairs": pairs[abs(truth - 0.5) > 0.25],
    }
    if players:
        own = game.skills
        found["skills"] = inside(
            skill[own.index.str[1:].astype(int)], own.skill_low, own.skill_high
        )
    return found


def planted():
    rng = np.random.default_rng(0)
    for kind in ("normal", "hard counters"):
        for matches, players in ((1500, 0), (15_000, 0), (8000, 300)):
            runs = [covered(planted_game(kind, 12, rng), matches, players, rng) for _ in range(60)]
            means = {
                key: f"{np.concatenate([run[key] for run in runs]).mean():.1%}" for key in runs[0]
            }
            print(kind, matches, players, means, flush=True)


def ranking(game):
    """Return the chart of a Bradley-Terry ranking, with a standard normal prior."""
    wins = np.nan_to_num(game.raw) * game.games

    def loss(rating):
        chance = expit(rating[:, None] - rating)
        slope = (game.games * chance - wins).sum(axis=1) + rating
        return rating @ rating / 2 - (wins * np.log(chance)).sum(), slope

    rating = minimize(loss, np.zeros(len(wins)), jac=True, method="L-BFGS-B").x
    return expit(rating[:, None] - rating)


def held_out():
    for name in ("yomi", "mtg_modern"):
        log, rows = real_log(name), []
        log = log[log.winner.isin(["a", "b"])]
        for seed in range(10):
            half = np.random.default_rng(seed).random(len(log)) < 0.5
            test = log[~half & (log.strategy_a != log.strategy_b)]
            game, plain = map(sn.read_matchups, (log[half], log[half].drop(columns=PLAYERS)))
            s, t = (game.strategies.get_indexer(test[f"strategy_{side}"]) for side in "ab")
            skill = [game.skills.skill.reindex(test[seat]).fillna(0).to_numpy() for seat in PLAYERS]
            charts = {
                "raw": np.nan_to_num(game.raw, nan=0.5).clip(0.01, 0.99),
                "ranking": ranking(game),
                "no players": plain.table.to_numpy(),
                "equal skill": game.table.to_numpy(),
            }
            chances = {
                key: np.where((s < 0) | (t < 0), 0.5, each[s, t]) for key, each in charts.items()
            }
            even = chances["equal skill"]
            chances["with skills"] = expit(np.log(even / (1 - even)) + skill[0] - skill[1])
            won = (test.winner == "a").to_numpy()
            rows.append(
                {key: -np.log(np.where(won, p, 1 - p)).mean() for key, p in chances.items()}
            )
        losses = pd.DataFrame(rows).assign(coin=np.log(2))
        best = losses[["raw", "ranking", "coin"]].min(axis=1)
        print(name, losses.mean().round(4).to_dict(), losses.lt(best, axis=0).sum().to_dict())


if __name__ == "__main__":
    {"null": null, "planted": planted, "held_out": held_out}[sys.argv[1]]()
