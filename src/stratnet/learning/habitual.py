"""Agents who choose by the rule of :mod:`habits`: loyal or forgetful ones, and real players."""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Bools, Floats, Indices
from stratnet.core.kernels import inline_subkernel, kernel
from stratnet.core.seeds import uniform
from stratnet.learning.habits import (
    EVIDENCE,
    FIELD,
    LOYALTY,
    PEERS,
    TERM_COUNT,
    Field,
    Memory,
    blank_memory,
    pick,
    read_terms,
    remember,
    watch,
    weigh,
)
from stratnet.learning.players import Players
from stratnet.learning.settings import SimulationSettings
from stratnet.learning.starts import apportioned
from stratnet.learning.trust import Peers, tie_weight

_COLDEST = 1e-12
"""The temperature of greedy choice, at which scores that differ only by rounding still tie."""


class Habits(NamedTuple):
    """What the agents remember, and how they weigh it."""

    memory: Memory
    weights: Floats
    """By agent and term. Terms past the last column have no weight."""
    seen: Floats
    """The field's terms."""
    offsets: Floats
    """0, or -inf for a banned strategy."""
    pauses: Floats
    forgetting: float
    newcomers: float


def invented_habits(config: SimulationSettings, peer_weight: Floats, last: Indices) -> Habits:
    """Return the source's agents, with loyalty and forgetting added."""
    memory = blank_memory(config.agents, config.strategies)
    memory.last[:] = last
    temperature = _COLDEST if config.greedy else max(config.temperature, _COLDEST)
    weights = np.empty((config.agents, LOYALTY + 1))
    weights[:, EVIDENCE] = (1 - peer_weight) / temperature
    weights[:, PEERS] = peer_weight / temperature
    weights[:, LOYALTY] = config.loyalty
    seen, offsets = np.zeros((TERM_COUNT - FIELD, config.strategies)), np.zeros(config.strategies)
    return Habits(memory, weights, seen, offsets, np.zeros(1), config.forgetting, 0.0)


def games_per_round(players: Players) -> float:
    """Return the games of the log that one game for every agent stands for."""
    return float(players.activity.sum() ** 2 / (players.activity**2).sum() / 2)


class Community:
    """Agents drawn from real players in proportion to their games, and the field that they see."""

    def __init__(
        self, players: Players, config: SimulationSettings, rng: np.random.Generator
    ) -> None:
        by_pick = np.argsort(players.memory.last, kind="stable")
        drawn = by_pick[apportioned(players.activity[by_pick], config.agents, rng)]
        self.skill: Floats = np.exp(players.skill[drawn] - players.skill.max())
        self._field = Field(*(np.array(part, float) for part in players.field))
        self._games, self._span = games_per_round(players), float(players.span)
        weights = np.tile(players.weights, (config.agents, 1))
        weights[:, LOYALTY] = config.loyalty
        nothing = np.zeros(config.strategies)
        self.habits = Habits(
            memory=Memory._make(part[drawn] for part in players.memory),
            weights=weights,
            seen=watch(self._field, nothing, nothing, 0.0, self._span),
            offsets=np.zeros(config.strategies),
            pauses=np.array(players.pauses, float),
            forgetting=config.forgetting,
            newcomers=float(players.newcomers),
        )

    def watch(self, strategy: Indices, met: Indices, won: Bools) -> None:
        """Add a round to the field, scaled to the games of the log that it stands for."""
        played, size = met >= 0, len(self.habits.offsets)
        each = 2 * self._games / played.sum()
        picks, wins = (each * np.bincount(strategy[who], minlength=size) for who in (played, won))
        self.habits.seen[:] = watch(self._field, picks, wins, self._games, self._span)


@kernel
def choose_by_habit(
    habits: Habits,
    peers: Peers,
    performance: Floats,
    before: Indices,
    direction: float,
    by_share: bool,
    key: int,
    agents: tuple[int, int],
    after: Indices,
) -> None:
    """Write a range of agents' next strategies, given what their peers played ``before``.

    Each agent has three random numbers of its own, so a patch cannot shift another's.
    """
    size = len(habits.offsets)
    terms, odds = np.empty((TERM_COUNT, size)), np.empty(size)
    for i in range(agents[0], agents[1]):
        if uniform(np.uint64(key + 3 * i)) < habits.newcomers:
            _blank(habits.memory, i)
        days = habits.pauses[int(uniform(np.uint64(key + 3 * i + 1)) * len(habits.pauses))]
        read_terms(habits.memory, i, habits.seen, days, terms)
        if habits.memory.last[i] >= 0:  # A newcomer has no peers yet, as in a log.
            _listen(peers, performance, before, direction, by_share, i, terms[PEERS])
        total = weigh(terms, habits.weights[i], habits.offsets, odds)
        after[i] = pick(odds, total * uniform(np.uint64(key + 3 * i + 2)))


@inline_subkernel
def _blank(memory: Memory, i: int) -> None:
    for s in range(memory.picks.shape[1]):
        memory.picks[i, s] = memory.wins[i, s] = memory.met[i, s] = memory.ever[i, s] = 0.0
    memory.last[i], memory.won[i] = -1, 0.0


@inline_subkernel
def _listen(
    peers: Peers,
    performance: Floats,
    before: Indices,
    direction: float,
    by_share: bool,
    i: int,
    support: Floats,
) -> None:
    """Put the picks of ``i``'s trusted peers in place of its opponents'."""
    heard = 0.0
    for s in range(len(support)):
        support[s] = 0.0
    for p in range(peers.start[i], peers.end[i]):
        played = before[peers.neighbours[p]]
        if played >= 0:
            weight = tie_weight(peers, performance, direction, i, p)
            support[played] += weight
            heard += weight
    if by_share and heard:
        for s in range(len(support)):
            support[s] /= heard


@kernel
def remember_round(habits: Habits, strategy: Indices, met: Indices, won: Bools) -> None:
    """Let each agent who played remember its game. One who sat out keeps only its pick."""
    for i in range(len(strategy)):
        if met[i] >= 0:
            remember(habits.memory, i, strategy[i], met[i], 1.0 * won[i], habits.forgetting)
        else:
            habits.memory.last[i] = strategy[i]
