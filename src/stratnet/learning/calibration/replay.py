"""Go through games in order: to score the picks of a log, or to play a period that is to come."""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Bools, Floats
from stratnet.core.kernels import inline_subkernel, kernel, subkernel, vector_subkernel
from stratnet.learning.calibration.record import Games
from stratnet.learning.habits import (
    FIELD,
    TERM_COUNT,
    Field,
    Memory,
    pick,
    read_terms,
    remember,
    watch,
    weigh,
)

FORGETTING, SPAN, PARAMETERS = range(TERM_COUNT, TERM_COUNT + 3)
"""After the terms' weights come the log-odds of forgetting and the log of the field's span."""
NUDGE = 1e-4


class State(NamedTuple):
    """What players and the field remember, and how fast they forget."""

    memory: Memory
    field: Field
    forgetting: float
    span: float


class Scores(NamedTuple):
    losses: Floats
    """By game and side, minus the log chance of the pick; 0 if it was not scored."""
    gradients: Floats
    """Of the log likelihood, by player and parameter."""
    information: Floats


@kernel
def score_picks(
    games: Games, scored: Bools, weights: Floats, state: State, nudged: State, scores: Scores
) -> None:
    """Score some players' picks, and leave their memories and the field as the games leave them.

    The nudged state fades a little faster. What that does to the log-odds stands in for their
    derivatives in forgetting and the span, which then act as two more terms.
    """
    size = len(state.field.picks)
    terms, other = np.zeros((PARAMETERS, size)), np.zeros((TERM_COUNT, size))
    odds, level = np.zeros(size), np.zeros(size)
    today = np.zeros((2, size))
    seen, seen_nudged = _end_day(state, today), _end_day(nudged, today)
    for g in range(len(games.score)):
        a, b, score = games.picks[g, 0], games.picks[g, 1], games.score[g]
        for side in range(2):
            i, chosen, pause = games.seats[g, side], games.picks[g, side], games.pauses[g, side]
            if not scored[i]:
                continue
            read_terms(state.memory, i, seen, pause, terms)
            read_terms(nudged.memory, i, seen_nudged, pause, other)
            _add_derivatives(terms, other, weights)
            total = weigh(terms, weights, level, odds)
            scores.losses[g, side] = np.log(total / max(odds[chosen], 1e-300))
            _add_information(terms, odds, total, scores.information)
            for term in range(PARAMETERS):
                scores.gradients[i, term] += terms[term, chosen]
            met, won = games.picks[g, 1 - side], 1 - score if side else score
            remember(state.memory, i, chosen, met, won, state.forgetting)
            remember(nudged.memory, i, chosen, met, won, nudged.forgetting)
        _count(today, a, b, score)
        if _last_of_day(games, g):
            seen, seen_nudged = _end_day(state, today), _end_day(nudged, today)
            today.fill(0)


@kernel
def remember_games(games: Games, memory: Memory, forgetting: float) -> None:
    """Let everyone remember the games as they were played."""
    for g in range(len(games.score)):
        a, b = games.picks[g, 0], games.picks[g, 1]
        _remember_game(memory, forgetting, games, g, a, b, games.score[g])


@kernel
def play_on(games: Games, weights: Floats, state: State, chart: Floats, luck: Floats) -> Floats:
    """Let the seated players choose and play afresh, and return each strategy's picks."""
    size = len(chart)
    terms, today = np.zeros((TERM_COUNT, size)), np.zeros((2, size))
    odds, level, picks = np.zeros(size), np.zeros(size), np.zeros(size)
    seen, a, b = _end_day(state, today), 0, 0
    for g in range(len(games.score)):
        for side in range(2):
            read_terms(state.memory, games.seats[g, side], seen, games.pauses[g, side], terms)
            a, b = b, pick(odds, luck[g, side] * weigh(terms, weights, level, odds))
            picks[b] += 1
        score = 1.0 if luck[g, 2] < chart[a, b] else 0.0
        _remember_game(state.memory, state.forgetting, games, g, a, b, score)
        _count(today, a, b, score)
        if _last_of_day(games, g):
            seen = _end_day(state, today)
            today.fill(0)
    return picks


@subkernel
def _end_day(state: State, today: Floats) -> Floats:
    picks = 0.0
    for s in range(today.shape[1]):
        picks += today[0, s]
    return watch(state.field, today[0], today[1], picks / 2, state.span)


@inline_subkernel
def _last_of_day(games: Games, g: int) -> bool:
    return bool(g + 1 == len(games.day) or games.day[g + 1] != games.day[g])


@inline_subkernel
def _count(today: Floats, a: int, b: int, score: float) -> None:
    today[0, a] += 1
    today[0, b] += 1
    today[1, a] += score
    today[1, b] += 1 - score


@inline_subkernel
def _remember_game(
    memory: Memory, forgetting: float, games: Games, g: int, a: int, b: int, score: float
) -> None:
    remember(memory, games.seats[g, 0], a, b, score, forgetting)
    remember(memory, games.seats[g, 1], b, a, 1 - score, forgetting)


@inline_subkernel
def _add_derivatives(terms: Floats, nudged: Floats, weights: Floats) -> None:
    for s in range(terms.shape[1]):
        terms[FORGETTING, s] = terms[SPAN, s] = 0.0
    for term in range(TERM_COUNT):
        row, weight = FORGETTING if term < FIELD else SPAN, weights[term] / NUDGE
        for s in range(terms.shape[1]):
            terms[row, s] += weight * (nudged[term, s] - terms[term, s])


@vector_subkernel
def _add_information(terms: Floats, odds: Floats, total: float, information: Floats) -> None:
    """Centre the terms on their expectations, and add the lower half of their covariance."""
    for a in range(PARAMETERS):
        mean = 0.0
        for s in range(len(odds)):
            mean += odds[s] * terms[a, s]
        for s in range(len(odds)):
            terms[a, s] -= mean / total
        for b in range(a + 1):
            covariance = 0.0
            for s in range(len(odds)):
                covariance += odds[s] * terms[a, s] * terms[b, s]
            information[a, b] += covariance / total
