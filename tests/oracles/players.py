"""The metagame with one object for each agent, written straight from its description."""

import math
import random
from collections import Counter


class Player:
    def __init__(self, rng, strategies, peer_weight, specialisation):
        self.skill = rng.random()
        self.skills = [
            (1 - specialisation) * self.skill + specialisation * rng.random()
            for _ in range(strategies)
        ]
        self.peer_weight = rng.random() if peer_weight == "uniform" else peer_weight
        self.strategy = rng.randrange(strategies)
        self.results = [{} for _ in range(strategies)]
        self.performance, self.friends = 0.0, []

    def count(self, against, won):
        self.results[self.strategy].setdefault(against, []).append(won)
        every = [won for met in self.results for wins in met.values() for won in wins]
        self.performance = (2 * sum(every) - len(every)) / len(every)

    def belief(self, s, rng, evidence, learner):
        met = self.results[s]
        a = 0.5 + sum(sum(wins) for wins in met.values())
        b = 1 + sum(len(wins) for wins in met.values()) - a
        if evidence == "max":
            return max(
                sum(met[t]) / len(met[t]) if t in met else 0.5 for t in range(len(self.results))
            )
        if learner == "thompson":
            return rng.betavariate(a, b)
        return a / (a + b) + (learner == "ucb") * math.sqrt(a * b / (a + b + 1)) / (a + b)

    def choose(self, rng, temperature, evidence, peers, learner, direction):
        heard = Counter()
        for friend in self.friends:
            heard[friend.strategy] += 1 - direction * (friend.performance < self.performance)
        scale = (heard.total() or 1) if peers == "share" else 1
        energy = [
            -self.peer_weight * heard[s] / scale
            - (1 - self.peer_weight) * self.belief(s, rng, evidence, learner)
            for s in range(len(self.results))
        ]
        low = min(energy)
        odds = [
            math.exp((low - e) / temperature) if temperature else e < low + 1e-12 for e in energy
        ]
        return rng.choices(range(len(odds)), odds)[0]


def simulate(
    matchups, agents, rounds, seed, peer_weight="uniform", temperature=0.01, evidence="mean",
    peers="share", learner="counts", direction=0, ladder=0, specialisation=0, rebuild_every=1,
):  # fmt: skip
    """Return the players, and each round's strategies."""
    rng, history = random.Random(seed), []
    players = [Player(rng, len(matchups), peer_weight, specialisation) for _ in range(agents)]

    def ranked():
        return sorted(players, key=lambda player: (player.performance, rng.random()))

    for number in range(rounds):
        if number % rebuild_every == 0:
            line = ranked()
            for place, player in enumerate(line):
                player.friends = line[max(place - 3, 0) : place] + line[place + 1 : place + 4]
        history.append(
            [p.choose(rng, temperature, evidence, peers, learner, direction) for p in players]
        )
        for player, strategy in zip(players, history[-1], strict=True):
            player.strategy = strategy
        rank = {player: place for place, player in enumerate(ranked())}
        drawn = list(enumerate(rng.sample(players, agents // 2 * 2)))
        drawn.sort(key=lambda entry: (1 - ladder) * entry[0] + ladder * rank[entry[1]])
        for (_, a), (_, b) in zip(drawn[::2], drawn[1::2], strict=True):
            mine = a.skills[a.strategy] * matchups[a.strategy][b.strategy]
            won = rng.random() < mine / (
                mine + b.skills[b.strategy] * matchups[b.strategy][a.strategy]
            )
            a.count(b.strategy, won)
            b.count(a.strategy, not won)
    return players, history
