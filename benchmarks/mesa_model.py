"""The default metagame as an idiomatic Mesa model, with fixed trust."""

import math

import mesa
from peers import AGENTS, OFFSETS, STRATEGIES, TEMPERATURE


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
