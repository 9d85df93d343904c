"""What agents believe about the strategies, and the choice weights that follow.

A round changes one of an agent's own scores, so the weights are kept from round to round.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stratnet.core.arrays import Bools, Floats
from stratnet.core.kernels import bare_subkernel, inline_subkernel, kernel, vector_subkernel
from stratnet.learning.settings import SimulationSettings

WINS, GAMES = 0, 1
"""The last axis of a table that holds both counts."""
_EQUAL = 1e-12
"""Scores this close are tied."""
_RANGE, _CANCELLED = 1e30, 1e-6
"""Weights are rescaled when their total leaves this range, and added afresh if it falls so far."""
_LOWEST, _HIGHEST, _STEPS = -200, 100, 16
_POWERS = np.exp(np.arange(_LOWEST * _STEPS, _HIGHEST * _STEPS + 1) / _STEPS)
_POWERS[0] = 0.0


class Beliefs(NamedTuple):
    """Each agent's counts, and the choice weights that follow from them."""

    wins: NDArray[np.uint32]
    games: NDArray[np.uint32]
    pairs: NDArray[np.uint32]
    """Wins and games by agent, strategy and opposing strategy; empty unless they are kept."""
    peer_weight: Floats
    score: Floats
    """The own part of each strategy's score."""
    weight: Floats
    """``exp((score - base) / temperature)``."""
    base: Floats
    """Moved to the top score whenever the weights would overflow or vanish."""
    total: Floats
    peak: Floats
    """The highest total since it was last added up afresh, which bounds its rounding error."""
    precision: float
    """One over the temperature; huge for greedy choice."""
    by_max: bool
    optimism: float
    """The posterior standard deviations that an upper confidence bound adds."""


def prior_beliefs(peer_weight: Floats, config: SimulationSettings) -> Beliefs:
    """Return agents who have played nothing, and so rate every strategy at one half."""
    size, strategies = shape = len(peer_weight), config.strategies
    optimism = config.exploration if config.learner == "ucb" else 0.0
    temperature = 0.0 if config.greedy else config.temperature
    base = (1 - peer_weight) * (0.5 + optimism * _posterior_sd(0.0, 0.0))
    return Beliefs(
        wins=np.zeros(shape, np.uint32),
        games=np.zeros(shape, np.uint32),
        pairs=np.zeros((size if config.keeps_pairs else 0, strategies, strategies, 2), np.uint32),
        peer_weight=peer_weight,
        score=np.repeat(base[:, None], strategies, axis=1),
        weight=np.ones(shape),
        base=base,
        total=np.full(size, float(strategies)),
        peak=np.zeros(size),
        precision=1 / max(temperature, 1e-100),
        by_max=config.evidence == "max",
        optimism=optimism,
    )


@inline_subkernel
def odds(lead: float, precision: float) -> float:
    """Return ``exp(lead * precision)`` to 12 digits, held within a range that cannot overflow.

    A table and a short series do not branch. ``np.exp`` slows a run by 8%, and a greedy one by 80%.
    """
    power = lead * precision * (abs(lead) > _EQUAL)
    place = (min(max(power, _LOWEST), _HIGHEST) - _LOWEST) * _STEPS
    whole = np.uint32(place + 0.5)
    x = (place - whole) * (1 / _STEPS)
    series = 1 + x + x * x * (1 / 2 + x * (1 / 6) + x * x * (1 / 24 + x * (1 / 120)))
    return float(_POWERS[whole] * series)


@inline_subkernel
def learn(beliefs: Beliefs, i: int, s: int | np.uint32, against: int, won: bool) -> None:
    """Count a result, and bring the strategy's weight up to date."""
    beliefs.wins[i, s] += won
    beliefs.games[i, s] += 1
    if len(beliefs.pairs):
        beliefs.pairs[i, s, against, WINS] += won
        beliefs.pairs[i, s, against, GAMES] += 1
    _rescore(beliefs, i, s)
    weight = odds(beliefs.score[i, s] - beliefs.base[i], beliefs.precision)
    beliefs.total[i] += weight - beliefs.weight[i, s]
    beliefs.weight[i, s] = weight
    beliefs.peak[i] = max(beliefs.peak[i], beliefs.total[i])
    if beliefs.total[i] < _CANCELLED * beliefs.peak[i]:
        beliefs.total[i] = beliefs.peak[i] = _sum(beliefs.weight, i)
    if not 1 / _RANGE < beliefs.total[i] < _RANGE:
        reweigh(beliefs, i)


@inline_subkernel
def _rescore(beliefs: Beliefs, i: int, s: int | np.uint32) -> None:
    belief = evidence(beliefs, i, s)
    if beliefs.optimism:
        belief += beliefs.optimism * _posterior_sd(beliefs.wins[i, s], beliefs.games[i, s])
    beliefs.score[i, s] = (1 - beliefs.peer_weight[i]) * belief


@kernel
def ban(beliefs: Beliefs, banned: Bools) -> None:
    """Give the banned strategies a score that no peers can lift, and restore any that are back."""
    for i in range(len(beliefs.score)):
        for s in range(len(banned)):
            if banned[s]:
                beliefs.score[i, s] = -np.inf
            elif beliefs.score[i, s] == -np.inf:
                _rescore(beliefs, i, s)
        reweigh(beliefs, i)


@inline_subkernel
def reweigh(beliefs: Beliefs, i: int) -> None:
    """Work out ``i``'s weights afresh, relative to the top score."""
    top = -np.inf
    for s in range(beliefs.score.shape[1]):
        top = max(top, beliefs.score[i, s])
    for s in range(beliefs.score.shape[1]):
        beliefs.weight[i, s] = odds(beliefs.score[i, s] - top, beliefs.precision)
    beliefs.base[i] = top
    beliefs.total[i] = beliefs.peak[i] = _sum(beliefs.weight, i)


@vector_subkernel
def _sum(table: Floats, i: int) -> float:
    total = 0.0
    for s in range(table.shape[1]):
        total += table[i, s]
    return total


@inline_subkernel
def evidence(beliefs: Beliefs, i: int, s: int | np.uint32) -> float:
    """Return ``i``'s own estimate of how often ``s`` wins."""
    if beliefs.by_max:
        return _best_rate(beliefs.pairs, i, s)
    return posterior_mean(beliefs.wins[i, s], beliefs.games[i, s])


@bare_subkernel
def _best_rate(pairs: NDArray[np.uint32], i: int, s: int | np.uint32) -> float:
    most = 0.0
    for against in range(pairs.shape[2]):
        games = pairs[i, s, against, GAMES]
        most = max(most, pairs[i, s, against, WINS] / games if games else 0.5)
    return most


@bare_subkernel
def posterior_mean(wins: float, games: float) -> float:
    """Return the mean of the posterior Beta(wins + 1/2, losses + 1/2)."""
    return (wins + 0.5) / (games + 1.0)


@bare_subkernel
def _posterior_sd(wins: float, games: float) -> float:
    """Return the standard deviation of that posterior."""
    mean = posterior_mean(wins, games)
    return float(np.sqrt(mean * (1 - mean) / (games + 2.0)))


@kernel
def final_evidence(beliefs: Beliefs) -> Floats:
    """Overwrite the scores, which a finished run no longer needs, with the plain evidence."""
    for i in range(len(beliefs.score)):
        for s in range(beliefs.score.shape[1]):
            beliefs.score[i, s] = evidence(beliefs, i, s) if beliefs.games[i, s] else 0.5
    return beliefs.score
