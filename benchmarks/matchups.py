"""Read and fit a log of a million matches."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Row, command, show, timed

import stratnet as sn


def write_log(path, matches=1_000_000, players=30_000, strategies=30):
    rng = np.random.default_rng(0)
    skill, favourite = rng.normal(size=players), rng.integers(strategies, size=players)
    lead = np.triu(rng.normal(0, 0.4, (strategies, strategies)), 1)
    a, b = seats = rng.integers(players, size=(2, matches))
    others = rng.integers(strategies, size=seats.shape)
    s, t = np.where(rng.random(seats.shape) < 0.7, favourite[seats], others)
    won = rng.logistic(size=matches) < skill[a] - skill[b] + (lead - lead.T)[s, t]
    log = {"player_a": a, "strategy_a": s, "player_b": b, "strategy_b": t}
    pd.DataFrame({**log, "winner": np.where(won, a, b)}).to_csv(path, index=False)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        write_log(path := Path(folder, "log.csv"))
        seconds = timed(lambda: sn.read_matchups(path), 1, warm=False)
        yield Row("Read and fit 1,000,000 matches of 30,000 players", seconds, "10 s")
        yield command(
            "`matchups` on that log, with its report", "matchups", path, "-o", "out", repeats=0
        )


if __name__ == "__main__":
    show(rows())
