"""Choose how each p-value is found: by enumeration, a tail bound or sampling."""

import math
from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Ints
from stratnet.core.kernels import kernel
from stratnet.formation.board import Board
from stratnet.formation.terms import CLOSURE, RECIPROCITY, STRENGTH, Neighbourhood, survey
from stratnet.inference.chance.moments import (
    expected_triads,
    linear_bound,
    linear_moments,
    pile_moments,
)
from stratnet.inference.chance.shuffles import (
    exact_p,
    log_arrangements,
    mix,
    sample,
    shuffle_steps,
)
from stratnet.inference.chance.strata import Strata, Table, clear, lay_out

TRIADS, EXPECTED, UNFINISHED = 3, 4, 5
"""The columns that follow the three p-values in the result of :func:`assess`."""

_FEWEST_SHUFFLES = 100


class Effort(NamedTuple):
    """Limits on the work for one statistic of one actor."""

    arrangements: int
    shuffles: int
    steps: int
    further_steps: int
    """For closure, as long as no shuffle has been as extreme as the real row."""


@kernel
def _sampled_tail(made: int, reached: int, planned: int) -> float:
    """Return a one-sided p-value by Besag and Clifford's rule, with room left for the bound.

    A tail bound of at most ``f = 1 / (planned + 1)`` spares the sampling, which happens by chance
    with probability at most ``f``; so ``f`` is added here. Below ``2 f`` both routes can reject,
    and each is doubled.
    """
    floor = 1 / (planned + 1)
    if reached == 0:
        return 2 / (made + 1)
    if made > planned:
        return 2 / made
    return floor + (reached / made if made < planned else (reached + 1) * floor)


@kernel
def assess(
    board: Board,
    strata: Strata,
    table: Table,
    around: Neighbourhood,
    actors: Ints,
    effort: Effort,
    seed: np.uint64,
) -> Floats:
    """Return a row for each actor: three p-values, ``TRIADS``, ``EXPECTED`` and ``UNFINISHED``."""
    out = np.zeros((len(actors), UNFINISHED + 1), np.float64)
    slopes = around.slopes
    for row, i in enumerate(actors):
        near = survey(board, i, around)
        for term in range(CLOSURE + 1):
            deck = lay_out(board, strata, table, i, term != RECIPROCITY)
            moments = pile_moments(deck)
            observed = 0.0
            for k in board.out_idx[board.out_ptr[i] : board.out_ptr[i + 1]]:
                observed += slopes[k, STRENGTH] * slopes[k, term]
            ways = log_arrangements(deck)
            if term == CLOSURE:
                observed /= 2  # Each triad is in the slopes of both its ties.
                mean = expected_triads(board, strata, table, deck, moments) if ways else observed
                out[row, TRIADS], out[row, EXPECTED] = observed, mean
                varies, bound = mean > 0, mean / observed if observed > mean else 1.0
            else:
                mean, power, largest, varies = linear_moments(
                    table, deck, moments, near, slopes, term
                )
                bound = linear_bound(observed, mean, power, largest)
            slack = 1e-9 * max(observed, mean)
            steps = shuffle_steps(strata, deck, term)
            planned = min(effort.shuffles, effort.steps // max(steps, 1))
            if not varies or ways < 0.5:
                p = np.nan
            elif observed == 0 and 2 * mean <= strata.weakest * strata.weakest * strata.weakest:
                p = 1.0  # By Markov's inequality, half of all shuffles give 0 too.
            elif (
                ways < math.log(effort.arrangements + 0.5)
                and math.exp(ways) * steps < _FEWEST_SHUFFLES * effort.steps
            ):
                p = exact_p(board, strata, table, deck, slopes, term, observed, slack)
            elif planned < _FEWEST_SHUFFLES:
                p = min(1.0, 2 * bound)
            elif bound * (planned + 1) <= 1:
                p = 4 * bound
            else:
                most = planned
                if term == CLOSURE:
                    most = min(effort.shuffles, planned + effort.further_steps // steps)
                sign = 1.0 if observed > mean else -1.0
                state = mix(seed + np.uint64(3 * i + term))
                made, reached, varies = sample(
                    board, strata, table, deck, slopes, term, observed, slack,
                    sign, planned, most, state,
                )  # fmt: skip
                p = min(1.0, 2 * _sampled_tail(made, reached, planned))
                if term == CLOSURE:
                    p = p if varies or abs(observed - mean) > slack else np.nan
                    out[row, UNFINISHED] = reached == 0 and made < effort.shuffles
            out[row, term] = p
            clear(strata, table, deck)
    return out
