"""Players who follow the calibrated rule as the manual gives it, one game at a time."""

import numpy as np
import pandas as pd
from scipy.special import softmax

NAMES = (
    *("evidence", "peers", "loyalty", "win_stay", "pause", "habit"),
    *("favourite", "untried", "recent_share", "lasting_share", "field_wins"),
)


def play(rng, weights, forgetting, span, players=60, size=5, days=100, daily=30):
    """Return a log, and the log chance of each of its picks. New players keep arriving."""
    picks, wins, met, ever = np.zeros((4, players, size))
    last, won, seen = np.zeros((players, size)), np.zeros(players), np.zeros(players)
    recent, recent_wins, lasting = np.zeros((3, size))
    strength, rows, logs = rng.normal(0, 0.4, size), [], []
    theta = np.array([weights.get(name, 0.0) for name in NAMES])
    for day in range(days):
        shares = [np.log((x + 0.5) / (x + 0.5).mean()) for x in (recent, lasting)]
        rate, today = (recent_wins + 25) / (recent + 50), np.zeros((2, size))
        for _ in range(daily):
            pair, chosen = rng.choice(2 + (players - 2) * (day + 9) // (days + 8), 2, False), []
            for i in pair:
                new = ever[i] == 0
                terms = [
                    (wins[i] + 0.5) / (picks[i] + 1),
                    met[i] / (met[i].sum() or 1),
                    *(last[i], last[i] * won[i], last[i] * np.log1p(day - seen[i])),
                    *(np.log(0.02 + picks[i]), np.log(ever[i].clip(1)), new),
                    *(new * shares[0], new * shares[1], rate),
                ]
                chances = softmax(theta @ terms)
                chosen.append(chances.cumsum().searchsorted(rng.random()))
                logs.append(np.log(chances[chosen[-1]]))
            first = rng.logistic() < strength[chosen[0]] - strength[chosen[1]]
            for i, own, other, score in zip(
                pair, chosen, chosen[::-1], (first, not first), strict=True
            ):
                for table, s, more in ((picks, own, 1), (wins, own, score), (met, other, 1)):
                    table[i] *= 1 - forgetting
                    table[i, s] += more
                last[i], won[i], seen[i] = np.arange(size) == own, score, day
                ever[i, own] += 1
                today[:, own] += 1, score
            rows.append(
                (day, *(f"p{i}" for i in pair), *(f"s{s}" for s in chosen), "ba"[int(first)])
            )
        recent, recent_wins = np.exp(-daily / span) * np.array([recent, recent_wins]) + today
        lasting = lasting + today[0]
    columns = ["date", "player_a", "player_b", "strategy_a", "strategy_b", "winner"]
    log = pd.DataFrame(rows, columns=columns)
    log["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(log["date"], "D")
    return log, np.array(logs)
