"""``simulate``, against the same model in Mesa and in NumPy. Neither peer rebuilds trust."""

import math

import mesa
import numpy as np
from harness import Row, command, show, timed

import stratnet as sn

AGENTS, STRATEGIES, ROUNDS, TEMPERATURE = 2500, 50, 1000, 0.01
OFFSETS = (-3, -2, -1, 1, 2, 3)


class Player(mesa.Agent):
    def __init__(self, model):
        super().__init__(model)
        self.skill, self.peer_weight = self.random.random(), self.random.random()
        self.strategy = self.random.randrange(STRATEGIES)
        self.wins, self.games = [0] * STRATEGIES, [0] * STRATEGIES

    def step(self):
        scores = [
            (1 - self.peer_weight) * (w + 0.5) / (g + 1)
            for w, g in zip(self.wins, self.games, strict=True)
        ]
        for friend in self.friends:
            scores[friend.strategy] += self.peer_weight / len(self.friends)
        top = max(scores)
        odds = [math.exp((score - top) / TEMPERATURE) for score in scores]
        self.choice = self.random.choices(range(STRATEGIES), odds)[0]

    def advance(self):
        self.strategy = self.choice


class Metagame(mesa.Model):
    def __init__(self, matchups):
        super().__init__(seed=0)
        self.matchups = matchups.tolist()
        players = list(Player.create_agents(self, AGENTS))
        for place, player in enumerate(players):
            player.friends = [players[(place + offset) % AGENTS] for offset in OFFSETS]

    def step(self):
        self.agents.do("step")
        self.agents.do("advance")
        order = self.random.sample(list(self.agents), AGENTS)
        for a, b in zip(order[::2], order[1::2], strict=True):
            mine = a.skill * self.matchups[a.strategy][b.strategy]
            theirs = b.skill * self.matchups[b.strategy][a.strategy]
            winner = a if self.random.random() * (mine + theirs) < mine else b
            winner.wins[winner.strategy] += 1
            a.games[a.strategy] += 1
            b.games[b.strategy] += 1


def in_mesa(matchups):
    model = Metagame(matchups)
    for _ in range(ROUNDS):
        model.step()


def in_numpy(matchups):
    rng, everyone = np.random.default_rng(0), np.arange(AGENTS)
    skill, peer_weight = rng.random((2, AGENTS))
    strategy = rng.integers(STRATEGIES, size=AGENTS)
    wins, games = np.zeros((2, AGENTS, STRATEGIES), np.float32)
    own_weight = (1 - peer_weight) / TEMPERATURE
    own = np.repeat(own_weight[:, None] / 2, STRATEGIES, axis=1).astype(np.float32)
    pull = (peer_weight / 6 / TEMPERATURE).astype(np.float32)
    for _ in range(ROUNDS):
        score = own.copy()
        for offset in OFFSETS:
            score[everyone, np.roll(strategy, offset)] += pull
        score -= score.max(axis=1, keepdims=True)
        odds = np.exp(np.maximum(score, -60, out=score), out=score).cumsum(axis=1)
        strategy = (odds > rng.random((AGENTS, 1), np.float32) * odds[:, -1:]).argmax(axis=1)
        a, b = rng.permutation(AGENTS).reshape(2, -1)
        mine, theirs = (
            skill[a] * matchups[strategy[a], strategy[b]],
            skill[b] * matchups[strategy[b], strategy[a]],
        )
        winners = np.where(rng.random(len(a)) * (mine + theirs) < mine, a, b)
        wins[winners, strategy[winners]] += 1
        played = everyone, strategy
        games[played] += 1
        own[played] = own_weight * (wins[played] + 0.5) / (games[played] + 1)


VARIANTS = [
    {"rule": "greedy"},
    {"peer_weight": 0},
    {"temperature": 1},
    {"preset": "printed"},
    {"specialisation": 0.5, "direction": 0.5, "drift": 0.01, "patch_every": 100, "ladder": 0.5},
    {"learner": "ucb"},
    {"learner": "thompson"},
]


def rows():
    matchups, seconds = sn.simulate().matchups, timed(sn.simulate)
    task = "`simulate`, defaults"
    yield Row(task, seconds, "0.4 s; 3x", "NumPy", timed(lambda: in_numpy(matchups), warm=False))
    yield Row(task, seconds, "150x", "Mesa", timed(lambda: in_mesa(matchups), 1, warm=False))
    for variant in VARIANTS:
        name = ", ".join(f"{key} {value}" for key, value in variant.items())
        target = "6 s" if variant.get("learner") == "thompson" else "2 s"
        yield Row(f"`simulate`, {name}", timed(lambda v=variant: sn.simulate(**v), 1), target)
    yield command("`stratnet simulate`, defaults", "simulate", "-o", "out", repeats=1)
    large = ("simulate", "--agents", 10**6, "--rounds", 100, "-o", "out")
    yield command(
        "`stratnet simulate`, a million agents, 100 rounds", *large, target="60 s; 4 GB", repeats=0
    )


if __name__ == "__main__":
    show(rows())
