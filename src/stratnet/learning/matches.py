"""The hidden game of matchups between strategies, who meets whom, and who wins."""

import numpy as np

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.core.kernels import kernel
from stratnet.core.seeds import uniform
from stratnet.learning.beliefs import GAMES, WINS, Beliefs, learn
from stratnet.learning.orders import fresh_key, shuffled, sorted_by
from stratnet.learning.settings import SimulationSettings


def drawn(settings: SimulationSettings, rng: np.random.Generator) -> Floats:
    r"""Draw the matchups. With balance :math:`\omega`, bandwidth :math:`b` and :math:`u` uniform,

    .. math:: c_{ss'} = (1 - \omega/2)(1 - w) + w u, \qquad w = \sin^2(\pi b / 2), \quad s < s'

    or, as printed, :math:`(1 - \omega/2)(1 - b \sin(\pi u / 2)) + \omega/2`.
    """
    u = rng.random((settings.strategies, settings.strategies))
    lead = 1 - settings.balance / 2
    if settings.matchup_rule == "printed":
        return _from_upper(lead * (1 - settings.bandwidth * np.sin(np.pi * u / 2)) + 1 - lead)
    noise = np.sin(np.pi * settings.bandwidth / 2) ** 2
    return _from_upper(lead * (1 - noise) + noise * u)


def drifted(matchups: Floats, step: float, rng: np.random.Generator) -> Floats:
    """Move each matchup by a normal step, reflected at 0 and 1."""
    moved = (matchups + rng.normal(0, step, matchups.shape)) % 2
    return _from_upper(np.minimum(moved, 2 - moved))


def patched(
    matchups: Floats, size: float, settings: SimulationSettings, rng: np.random.Generator
) -> Floats:
    """Move the matchups part of the way to a newly drawn game, in which strategies swap ranks."""
    ranks = rng.permutation(len(matchups))
    return matchups + size * (drawn(settings, rng)[np.ix_(ranks, ranks)] - matchups)


def _from_upper(values: Floats) -> Floats:
    lead = np.triu(values - 0.5, 1)
    return 0.5 + lead - lead.T


def paired(performance: Floats, ladder: float, rng: np.random.Generator) -> Indices:
    """Return the agents in an order in which each two meet. With an odd number, one sits out.

    On a ladder, they line up by a mix of their place in the random order and their rank.
    """
    order = shuffled(len(performance), fresh_key(rng))[: len(performance) // 2 * 2]
    if not ladder:
        return order
    size = len(performance)
    mixed = np.zeros(size)
    mixed[sorted_by(performance, shuffled(size, fresh_key(rng)))] = ladder * np.arange(size)
    mixed[order] += (1 - ladder) * np.arange(len(order))
    return sorted_by(mixed, order)


@kernel
def play(
    beliefs: Beliefs,
    order: Indices,
    strategy: Indices,
    skill: Floats,
    matchups: Floats,
    record: Ints,
    performance: Floats,
    usage: Indices,
    key: int,
) -> tuple[Indices, Bools]:
    r"""Play each pair's match, and let both learn from it.

    The first wins with probability :math:`a_i c_{ss'} / (a_i c_{ss'} + a_j c_{s's})`. ``skill`` has
    a column for each strategy, or one for all, and ``record`` is each agent's wins and games.
    ``usage`` counts the agents on each strategy. Return the strategy that each agent met, or -1 if
    it sat out, and whether it won.
    """
    varied = skill.shape[1] > 1
    met, won = np.full(len(strategy), -1, np.int32), np.zeros(len(strategy), np.bool_)
    for at in range(0, len(order), 2):
        i, j = np.uint32(order[at]), np.uint32(order[at + 1])
        s, t = np.uint32(strategy[i]), np.uint32(strategy[j])
        mine, theirs = skill[i, s * varied] * matchups[s, t], skill[j, t * varied] * matchups[t, s]
        won[i] = uniform(np.uint64(key + at)) * (mine + theirs) < mine
        won[j], met[i], met[j] = not won[i], t, s
    for k in range(np.uint64(len(strategy))):
        usage[np.uint32(strategy[k])] += 1
        if met[k] >= 0:
            learn(beliefs, k, np.uint32(strategy[k]), met[k], won[k])
            wins, games = record[k, WINS] + won[k], record[k, GAMES] + 1
            record[k, WINS], record[k, GAMES] = wins, games
            performance[k] = (2 * wins - games) / games
    return met, won
