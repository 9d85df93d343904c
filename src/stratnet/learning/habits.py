"""The choice rule of players who are loyal, form habits, watch the field and forget.

The log-odds of a strategy are a weighted sum of ``TERMS``. The first two are the source's rule,
with weights ``(1 - peer_weight) / temperature`` and ``peer_weight / temperature``. Fitting a log,
forecasting it and the round loop all read and remember through this file.
"""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import inline_subkernel, kernel
from stratnet.learning import beliefs

TERMS = {
    "evidence": "the player's own fading win rate with the strategy",
    "peers": "the share of its peers who play it; in a log, of its recent opponents",
    "loyalty": "it was the player's last pick",
    "win_stay": "it was the last pick, and won",
    "pause": "it was the last pick, times the log of 1 + the days since",
    "habit": "the log of the player's fading count of picks of it",
    "favourite": "the log of all the player's picks of it so far",
    "untried": "the player has never picked it",
    "recent_share": "if untried, the log of its share of everyone's recent picks",
    "lasting_share": "if untried, the log of its share of all picks so far",
    "field_wins": "its recent win rate in everyone's games",
}
EVIDENCE, PEERS, LOYALTY, WIN_STAY, PAUSE, HABIT, FAVOURITE, UNTRIED, FIELD = range(9)
"""Places among the terms. Those from ``FIELD`` on come from watching everyone."""
TERM_COUNT = len(TERMS)
RECENT, LASTING, WIN_RATE = range(TERM_COUNT - FIELD)
"""The rows of what :func:`watch` returns. Shares are multiples of an even share."""
_NEVER_PICKED = 0.02
"""The count of picks that stands for none, whose log would not be finite."""
_LOGS = np.log(np.arange(1024.0).clip(1))
_EVEN_GAMES = 50.0
"""The even games that a strategy's win rate in the field starts with."""


class Memory(NamedTuple):
    """What players remember. The tables are by player and strategy, and fade with each game."""

    picks: Floats
    wins: Floats
    met: Floats
    """Their opponents' picks."""
    last: Indices
    """The last pick, or -1."""
    won: Floats
    """Its score: 1, 0.5 or 0."""
    ever: Floats
    """All the picks so far, which do not fade."""


class Field(NamedTuple):
    """Everyone's games, by strategy."""

    picks: Floats
    wins: Floats
    """Both fade."""
    ever: Floats
    """All the picks so far."""


def blank_memory(players: int, strategies: int) -> Memory:
    """Return players who have not played."""
    picks, wins, met, ever = np.zeros((4, players, strategies))
    return Memory(picks, wins, met, np.full(players, -1, np.int32), np.zeros(players), ever)


def blank_field(strategies: int) -> Field:
    """Return a field in which no game has been played."""
    return Field(*np.zeros((3, strategies)))


@inline_subkernel
def remember(memory: Memory, i: int, own: int, other: int, score: float, forgetting: float) -> None:
    """Let a player's counts fade by the share ``forgetting``, and add one game."""
    for s in range(memory.picks.shape[1]):
        memory.picks[i, s] *= 1 - forgetting
        memory.wins[i, s] *= 1 - forgetting
        memory.met[i, s] *= 1 - forgetting
    memory.picks[i, own] += 1
    memory.ever[i, own] += 1
    memory.wins[i, own] += score
    memory.met[i, other] += 1
    memory.last[i], memory.won[i] = own, score


@kernel
def watch(field: Field, picks: Floats, wins: Floats, games: float, span: float) -> Floats:
    """Add some games to the field, and return its terms, by term and strategy.

    What it held fades by a factor of e for every ``span`` of them.
    """
    size, kept = len(picks), np.exp(-games / span)
    seen, recent, lasting = np.empty((TERM_COUNT - FIELD, size)), size / 2, size / 2
    for s in range(size):
        field.picks[s] = kept * field.picks[s] + picks[s]
        field.wins[s] = kept * field.wins[s] + wins[s]
        field.ever[s] += picks[s]
        recent, lasting = recent + field.picks[s], lasting + field.ever[s]
    for s in range(size):
        seen[RECENT, s] = np.log(size * (field.picks[s] + 0.5) / recent)
        seen[LASTING, s] = np.log(size * (field.ever[s] + 0.5) / lasting)
        seen[WIN_RATE, s] = (field.wins[s] + _EVEN_GAMES / 2) / (field.picks[s] + _EVEN_GAMES)
    return seen


@inline_subkernel
def read_terms(memory: Memory, i: int, seen: Floats, days: float, terms: Floats) -> None:
    """Write, by term and strategy, what a player weighs after a pause of so many days.

    ``seen`` comes from :func:`watch`. The peers are the player's recent opponents.
    """
    size, met = memory.picks.shape[1], 1e-300
    for s in range(size):
        met += memory.met[i, s]
    for s in range(size):
        picks, ever = memory.picks[i, s], memory.ever[i, s]
        terms[EVIDENCE, s] = beliefs.posterior_mean(memory.wins[i, s], picks)
        terms[PEERS, s] = memory.met[i, s] / met
        terms[LOYALTY, s] = terms[WIN_STAY, s] = terms[PAUSE, s] = 0.0
        terms[HABIT, s] = np.log(1 + picks * (1 / _NEVER_PICKED)) if picks > 1e-12 else 0.0
        terms[FAVOURITE, s] = _LOGS[int(ever)] if 0 <= ever < len(_LOGS) else np.log(ever)
        terms[UNTRIED, s] = untried = 1.0 if ever == 0 else 0.0
        terms[FIELD + RECENT, s] = untried * seen[RECENT, s]
        terms[FIELD + LASTING, s] = untried * seen[LASTING, s]
        terms[FIELD + WIN_RATE, s] = seen[WIN_RATE, s]
    last = memory.last[i]
    if last >= 0:
        terms[LOYALTY, last] = 1.0
        terms[WIN_STAY, last] = memory.won[i]
        terms[PAUSE, last] = np.log1p(days)


@inline_subkernel
def weigh(terms: Floats, weights: Floats, offsets: Floats, odds: Floats) -> float:
    """Write each strategy's odds, and return their total. An offset of -inf bans a strategy."""
    for s in range(len(odds)):
        odds[s] = offsets[s]
    for term in range(len(weights)):
        for s in range(len(odds)):
            odds[s] += weights[term] * terms[term, s]
    top, total = -np.inf, 0.0
    for s in range(len(odds)):
        top = max(top, odds[s])
    for s in range(len(odds)):
        odds[s] = beliefs.odds(odds[s] - top, 1.0)
        total += odds[s]
    return total


@inline_subkernel
def pick(odds: Floats, spot: float) -> int:
    """Return the strategy that lies this far along the odds."""
    chosen = 0
    for s in range(len(odds)):
        if odds[s] > 0 and spot >= 0:
            chosen = s
        spot -= odds[s]
    return chosen
