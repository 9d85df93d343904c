"""Write a simulated match log of an invented game. It uses nothing from stratnet.

Each player has a skill and a main class, and mostly plays the main. After a loss, a player
sometimes takes up a new main: a class that won one of the latest games, or any class at all.
"""

from pathlib import Path

import numpy as np
import pandas as pd

CLASSES = ["Knight", "Archer", "Mage", "Rogue", "Golem", "Bard"]
STRENGTH = np.array([0.45, 0, 0, 0, 0, -0.4])
COUNTERS = [("Archer", "Mage"), ("Mage", "Golem"), ("Golem", "Rogue"), ("Rogue", "Archer")]
PLAYERS, GAMES_A_DAY = 200, 20
PLAYS_MAIN, SWITCHES, COPIES = 0.85, 0.08, 0.7

rng = np.random.default_rng(0)
lead = np.subtract.outer(STRENGTH, STRENGTH)
for pair in COUNTERS:
    strong, weak = map(CLASSES.index, pair)
    lead[strong, weak] += 0.4
    lead[weak, strong] -= 0.4
skill = rng.normal(0, 0.4, PLAYERS)
main = rng.integers(len(CLASSES), size=PLAYERS)

rows, winners = [], []
for day in pd.date_range("2025-01-01", "2025-12-31").repeat(GAMES_A_DAY):
    a, b = seats = rng.choice(PLAYERS, 2, replace=False)
    s, t = np.where(rng.random(2) < PLAYS_MAIN, main[seats], rng.integers(len(CLASSES), size=2))
    a_wins = rng.logistic() < skill[a] - skill[b] + lead[s, t]
    rows.append((day.date(), a + 1, CLASSES[s], b + 1, CLASSES[t], "a" if a_wins else "b"))
    winners.append(s if a_wins else t)
    if rng.random() < SWITCHES:
        copied, tried = rng.choice(winners[-100:]), rng.integers(len(CLASSES))
        main[b if a_wins else a] = copied if rng.random() < COPIES else tried

columns = ["date", "player_a", "strategy_a", "player_b", "strategy_b", "winner"]
log = pd.DataFrame(rows, columns=columns)
log.to_csv(Path(__file__).with_name("simulated_matches.csv"), index=False)
