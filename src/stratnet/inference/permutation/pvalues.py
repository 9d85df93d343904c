"""Choose how each p-value is found: by enumeration, a tail bound or sampling."""

import math
from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import bare_subkernel, kernel
from stratnet.core.seeds import mix
from stratnet.inference.permutation.moments import (
    among,
    expected_triads,
    linear_bound,
    linear_moments,
)
from stratnet.inference.permutation.permutations import (
    Listing,
    Statistic,
    exact_p,
    log_arrangements,
    permutation_steps,
    sample,
)
from stratnet.inference.permutation.strata import OwnStrata, Scratch, Strata, clear, stratify
from stratnet.model.adjacency import Adjacency
from stratnet.model.terms import (
    CLOSURE,
    PAPER_MOTIVES,
    RECIPROCITY,
    Neighbourhood,
    change_statistics,
)

_TESTS = len(PAPER_MOTIVES)
TRIADS, EXPECTED, UNFINISHED = range(_TESTS, _TESTS + 3)
"""The columns that follow the three p-values in the result of :func:`assess`.

``UNFINISHED`` is the cost of one more permutation if that could lower the closure p-value, else 0.
"""

_DECISIVE = 1 / 2000
"""A tail bound this small spares the planned permutations."""
_ENUMERATION_SPEEDUP = 100


class Effort(NamedTuple):
    """Limits on the work for one statistic of one actor."""

    arrangements: int
    permutations: int
    steps: int
    further_permutations: int = 0
    further_steps: int = 0
    """Spent only as long as no permutation has been as extreme as the real row."""


@bare_subkernel
def _tail(made: int, reached: int, planned: int, bound: float) -> float:
    """Join a sample and a tail bound into one valid one-sided p-value.

    Once a planned permutation has reached the real row, this is the sequential p-value of Besag and
    Clifford (1991), plus the most that decisive bounds can add to the error rate. Otherwise one
    over the wait for the first such permutation is valid whenever the sampling stops. The smaller
    of that and the bound is doubled, since either could have been the small one.
    """
    if reached == 0 or made > planned:
        return 2 * min(bound, 1 / (made + 1 - reached))
    return _DECISIVE + (reached / made if made < planned else (reached + 1) / (made + 1))


@bare_subkernel
def _observed(
    adj: Adjacency, i: int, contacts: Indices, held: Floats, around: Neighbourhood, term: int
) -> float:
    """Return the statistic of the real row."""
    total = 0.0
    for c, k in enumerate(contacts):
        held[k] = adj.out_w[adj.out_ptr[i] + c]
        total += held[k] * around.slopes[around.row[k], term]
    if term == CLOSURE:
        total = among(adj.in_ptr, adj.in_idx, adj.in_w, contacts, held)
    for k in contacts:
        held[k] = 0.0
    return total


@bare_subkernel
def _plan(effort: Effort, steps: int, bound: float) -> tuple[int, int]:
    """Return the permutations to plan and the most to make: none if they cannot beat the bound."""
    planned = min(effort.permutations, effort.steps // steps) if bound > _DECISIVE else 0
    most = planned + min(effort.further_permutations, effort.further_steps // steps)
    return planned, most if planned or bound * most > 1 else 0


@bare_subkernel
def _log_enumerable(effort: Effort, steps: int) -> float:
    """Return the logarithm of a number just above the most arrangements worth listing."""
    return math.log(min(effort.arrangements, _ENUMERATION_SPEEDUP * effort.steps // steps) + 0.5)


@kernel
def assess(
    adj: Adjacency,
    strata: Strata,
    scratch: Scratch,
    room: OwnStrata,
    listing: Listing,
    around: Neighbourhood,
    actors: Ints,
    first_term: int,
    effort: Effort,
    seed: np.uint64,
    out: Floats,
) -> None:
    """Write a row for each actor: three p-values, ``TRIADS``, ``EXPECTED`` and ``UNFINISHED``."""
    for row in range(len(actors)):
        i = actors[row]
        if first_term < CLOSURE and adj.out_ptr[i] < adj.out_ptr[i + 1]:
            change_statistics(adj, i, around)
        for term in range(first_term, CLOSURE + 1):
            _test(adj, strata, scratch, room, listing, around, i, term, effort, seed, out[row])


@bare_subkernel
def _test(
    adj: Adjacency,
    strata: Strata,
    scratch: Scratch,
    room: OwnStrata,
    listing: Listing,
    around: Neighbourhood,
    i: int,
    term: int,
    effort: Effort,
    seed: np.uint64,
    out: Floats,
) -> None:
    """Test one statistic. Closure comes last, so it is the one that the last columns describe."""
    own = stratify(adj, strata, scratch, room, i, term != RECIPROCITY)
    contacts, ways = adj.out_idx[adj.out_ptr[i] : adj.out_ptr[i + 1]], log_arrangements(own)
    observed = _observed(adj, i, contacts, scratch.held, around, term)
    if ways == 0:
        mean, bound, varies = observed, 1.0, False
    elif term == CLOSURE:
        mean = expected_triads(adj, strata, scratch, own)
        bound, varies = mean / observed if observed > mean else 1.0, mean > 0
    else:
        senders = adj.in_idx[adj.in_ptr[i] : adj.in_ptr[i + 1]]
        at = senders if term == RECIPROCITY else around.near[: around.filled[0]]
        mean, power, top, varies = linear_moments(scratch, own, listing.seen, at, around, term)
        bound = linear_bound(observed, mean, power, top)
    slack = 1e-9 * max(observed, mean)
    statistic = Statistic(around.slopes, around.row, term, observed, mean, slack)
    steps, unfinished = permutation_steps(strata, own, term), False
    if not varies:
        value = np.nan
    elif observed == 0 and 2 * mean <= strata.weakest * strata.weakest * strata.weakest:
        value = 1.0  # By Markov's inequality, half of all permutations give 0 too.
    elif ways < _log_enumerable(effort, steps):
        value = exact_p(adj, strata, scratch, own, listing, statistic)
    else:
        planned, most = _plan(effort, steps, bound)
        state, chosen = mix(seed + np.uint64(_TESTS * i + term)), listing.place[: len(contacts)]
        made, reached, varies = sample(
            adj, strata, scratch, own, chosen, statistic, planned, most, state
        )
        value, unfinished = min(1.0, 2 * _tail(made, reached, planned, bound)), not reached
        if term == CLOSURE and not varies and abs(observed - mean) <= slack:
            value = np.nan if made else 1.0
    out[term], out[TRIADS], out[EXPECTED] = value, observed, mean
    out[UNFINISHED] = steps if unfinished else 0
    clear(strata, scratch, own)
