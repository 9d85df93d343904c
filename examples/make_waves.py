"""Write three synthetic waves of friendship in a school year, and the list of pupils."""

from pathlib import Path

import numpy as np
import pandas as pd

import stratnet as sn

WAVES = ["autumn", "winter", "spring"]
CLASSES = ["A", "B"]
CAP = 5
ABSENT = {"autumn": ["P40"], "winter": [], "spring": ["P07"]}
SILENT = {"autumn": [], "winter": ["P23"], "spring": []}

folder = Path(__file__).with_name("school")
ids = [f"P{number:02}" for number in range(1, 41)]
pupils = pd.DataFrame({"class": np.repeat(CLASSES, len(ids) // len(CLASSES))}, ids)
game = {
    "preferences": sn.Preferences.from_motives(reciprocity=0.6, cycles=0, closure=0.1),
    "same": "class",
    "same_bonus": 0.4,
    "quadratic_cost": 0.01,
    "max_ties": CAP,
    "noise": 0.22,
}

net = sn.form(actors=pupils, start="empty", rounds=30, **game).network
for seed, wave in enumerate(WAVES, 1):
    net = sn.form(start=net, rounds=1, seed=seed, **game).network
    ties = pd.DataFrame(net.ties.toarray(), net.labels, net.labels).astype("Int8")
    ties.loc[SILENT[wave]] = pd.NA
    ties.drop(index=ABSENT[wave], columns=ABSENT[wave]).to_csv(folder / f"{wave}.csv")
pupils.to_csv(folder / "pupils.csv", index_label="id")
