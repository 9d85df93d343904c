"""Fit the choice rule by Fisher scoring: a conditional logit whose memory fades at fitted rates."""

from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil

import numpy as np
from scipy.special import expit, logit

from stratnet.core.arrays import Bools, Floats
from stratnet.learning.calibration.record import Games, Record
from stratnet.learning.calibration.replay import (
    FORGETTING,
    NUDGE,
    PARAMETERS,
    SPAN,
    Scores,
    State,
    remember_games,
    score_picks,
)
from stratnet.learning.habits import TERM_COUNT, Field, blank_field, blank_memory

_WEIGHT_PRIOR, _FADING_PRIOR = 10.0, 1.5
"""Standard deviations. They only keep a small log's estimates finite."""
_PRECISION = np.repeat([_WEIGHT_PRIOR, _FADING_PRIOR], [TERM_COUNT, 2]) ** -2.0
_USUAL_FORGETTING = 0.1
_MOST_ALTERNATIVES = 5_000_000
"""In a longer log, only the picks of evenly spaced players are scored."""
_SPANS_TRIED = 1 / 16, 1 / 4, 1
"""As multiples of a period's games."""
_MOST_STEPS, _SETTLED = 60, 0.02
EVERYTHING = np.ones(PARAMETERS, bool)


@dataclass(frozen=True, eq=False)
class Fit:
    """Parameters, and how they score a log's first games."""

    parameters: Floats
    scores: Scores
    games: Games
    field: Field

    @cached_property
    def state(self) -> State:
        """What everyone remembers after those games."""
        memory = blank_memory(len(self.scores.gradients), len(self.field.picks))
        state = State(memory, self.field, *fading(self.parameters))
        remember_games(self.games, memory, state.forgetting)
        return state

    @cached_property
    def curvature(self) -> Floats:
        """Of the log posterior."""
        lower = self.scores.information
        return np.asarray(lower + np.tril(lower, -1).T + np.diag(_PRECISION))

    @property
    def identified(self) -> Bools:
        """Whether the log says more about each parameter than its prior does."""
        return np.asarray(np.linalg.inv(self.curvature).diagonal() * _PRECISION < 0.5)

    @cached_property
    def covariance(self) -> Floats:
        """The sandwich, with each player as one observation (Liang and Zeger 1986)."""
        gradients = self.scores.gradients[self.scores.gradients.any(axis=1)]
        spread = gradients.T @ gradients * len(gradients) / max(len(gradients) - 1, 1)
        inverse = np.linalg.inv(self.curvature)
        return np.asarray(inverse @ (spread + np.diag(_PRECISION)) @ inverse)


def sampled(record: Record, games: int) -> Bools:
    """Return whose picks are scored in so many games."""
    every = ceil(2 * games * len(record.strategies) / _MOST_ALTERNATIVES)
    return np.asarray(np.arange(len(record.players)) % every == 0)


def scored(record: Record, games: Games, parameters: Floats) -> Fit:
    """Return how these parameters fare on the first games of a log."""
    players, size = len(record.players), len(record.strategies)
    state, nudged = (
        State(blank_memory(players, size), blank_field(size), *fading(parameters + nudge))
        for nudge in (0, NUDGE)
    )
    blanks = games.picks.shape, (players, PARAMETERS), (PARAMETERS, PARAMETERS)
    scores, some = Scores(*map(np.zeros, blanks)), sampled(record, len(games.score))
    score_picks(games, some, parameters[:TERM_COUNT].copy(), state, nudged, scores)
    return Fit(parameters, scores, games, state.field)


def fading(parameters: Floats) -> tuple[float, float]:
    """Return the share that a player forgets with each game, and the field's span."""
    return float(expit(parameters[FORGETTING])), float(np.exp(parameters[SPAN]))


def fit_afresh(record: Record, end: int) -> Fit:
    """Fit the games before ``end``, from the best of several spans: there are local optima."""
    centre, fits = _prior_means(record, end), list[Fit]()
    for multiple in _SPANS_TRIED:
        start = (fits[-1].parameters if fits else centre).copy()
        start[SPAN] = centre[SPAN] + np.log(multiple)
        fits.append(fit(record, end, start, np.arange(PARAMETERS) != SPAN))
    return fit(record, end, min(fits, key=partial(_loss, centre)).parameters)


def fit(record: Record, end: int, start: Floats, free: Bools = EVERYTHING) -> Fit:
    """Fit the games before ``end``. Parameters that are not ``free`` stay as in ``start``."""
    games, centre = record.games.part(slice(end)), _prior_means(record, end)
    best, stride = scored(record, games, start), 1.0
    for _ in range(_MOST_STEPS):
        slope = best.scores.gradients.sum(axis=0) - _PRECISION * (best.parameters - centre)
        step = np.zeros(PARAMETERS)
        step[free] = np.linalg.solve(best.curvature[np.ix_(free, free)], slope[free])
        if stride * step @ slope < _SETTLED:
            break
        trial = scored(record, games, best.parameters + stride * step)
        if _loss(centre, trial) < _loss(centre, best):
            best, stride = trial, min(2 * stride, 1)
        else:
            stride /= 4
    return best


def _prior_means(record: Record, end: int) -> Floats:
    means, periods = np.zeros(PARAMETERS), np.searchsorted(record.starts, end)
    means[FORGETTING], means[SPAN] = logit(_USUAL_FORGETTING), np.log(end / periods)
    return means


def _loss(centre: Floats, found: Fit) -> float:
    return float(found.scores.losses.sum() + _PRECISION @ (found.parameters - centre) ** 2 / 2)
