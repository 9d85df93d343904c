"""Exact means of the permuted statistics, and the tail bounds that follow from moments."""

import math

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import bare_subkernel
from stratnet.inference.permutation.strata import (
    COVARIANCE,
    MEAN,
    VARIANCE,
    OwnStrata,
    Scratch,
    Strata,
)
from stratnet.model.adjacency import Adjacency, find
from stratnet.model.terms import Neighbourhood

SEARCH_STEPS = 8
"""About what a binary search costs, in steps of a scan."""

_COUNT, _SUM, _SQUARES, _LOW, _HIGH, SEEN_COLUMNS = range(6)


@bare_subkernel
def among(ptr: Ints, idx: Indices, w: Floats, chosen: Indices, held: Floats) -> float:
    """Return ``held @ W @ held`` for compressed rows W, where ``held`` is 0 outside ``chosen``."""
    total = 0.0
    for k in chosen:
        inner = 0.0
        if ptr[k + 1] - ptr[k] <= SEARCH_STEPS * len(chosen):
            for p in range(ptr[k], ptr[k + 1]):
                inner += w[p] * held[idx[p]]
        else:
            for other in chosen:
                p = find(idx, ptr[k], ptr[k + 1], other)
                if p >= 0:
                    inner += w[p] * held[other]
        total += inner * held[k]
    return total


@bare_subkernel
def expected_triads(adj: Adjacency, strata: Strata, scratch: Scratch, own: OwnStrata) -> float:
    r"""Return :math:`\sum_{kl} A_{lk} E[X_k X_l]` for the permuted row :math:`X`.

    The sum is taken over pairs of strata as an outsider sees them, then put right for the ties
    of those who moved.
    """
    key, slot, held, base = scratch.key, scratch.slot, scratch.held, strata.base
    moments, within = own.moments, 0.0
    for s, at in enumerate(own.keys):
        held[at] = moments[s, MEAN]
        p = find(strata.link_idx, strata.link_ptr[at], strata.link_ptr[at + 1], at)
        if p >= 0:
            within += strata.link_w[p] * moments[s, COVARIANCE]
    gross = among(strata.link_ptr, strata.link_idx, strata.link_w, own.keys, held)
    sides = (adj.out_ptr, adj.out_idx, adj.out_w), (adj.in_ptr, adj.in_idx, adj.in_w)
    gained = lost = 0.0
    for k in own.moved:
        now, was = key[k], base[k]
        if slot[now] < 0 and slot[was] < 0:
            continue
        mean_now, mean_was = held[now], held[was]
        cov_now, cov_was = moments[slot[now], COVARIANCE], moments[slot[was], COVARIANCE]
        for ptr, idx, w in sides:
            for p in range(ptr[k], ptr[k + 1]):
                other_now, other_was = key[idx[p]], base[idx[p]]
                new = mean_now * held[other_now] + cov_now * (other_now == now)
                old = mean_was * held[other_was] + cov_was * (other_was == was)
                # A tie between two who moved is met from both ends.
                share = w[p] if other_now == other_was else w[p] / 2
                gained += share * new
                lost += share * old
    for at in own.keys:
        held[at] = 0.0
    mean = gross + within - lost + gained
    return mean if mean > 1e-12 * (gross + gained) else 0.0


@bare_subkernel
def linear_moments(
    scratch: Scratch,
    own: OwnStrata,
    seen: Floats,
    near: Indices,
    around: Neighbourhood,
    term: int,
) -> tuple[float, float, float, bool]:
    r"""Describe :math:`\sum_k b_k X_k` for the slopes :math:`b` of one term.

    Return its mean, :math:`\sum_k E (b_k X_k)^2`, the largest possible summand, and whether a
    permutation can change it. ``seen`` is scratch space, with a row for each stratum.
    """
    key, slot, moments = scratch.key, scratch.slot, own.moments
    for s in range(len(own.keys)):
        for column in range(SEEN_COLUMNS):
            seen[s, column] = 0.0
    for k in near:
        b, s = around.slopes[around.row[k], term], slot[key[k]]
        if b > 0 and s >= 0:
            seen[s, _LOW] = min(seen[s, _LOW], b) if seen[s, _COUNT] else b
            seen[s, _HIGH] = max(seen[s, _HIGH], b)
            seen[s, _COUNT] += 1
            seen[s, _SUM] += b
            seen[s, _SQUARES] += b * b
    mean = power = largest = 0.0
    varies = False
    for s in range(len(own.keys)):
        mean += seen[s, _SUM] * moments[s, MEAN]
        power += seen[s, _SQUARES] * (moments[s, VARIANCE] + moments[s, MEAN] * moments[s, MEAN])
        largest = max(largest, seen[s, _HIGH] * own.strengths[own.tie_ptr[s + 1] - 1])
        least = seen[s, _LOW] if seen[s, _COUNT] == own.size[s] else 0.0
        varies |= moments[s, VARIANCE] > 0 and least < seen[s, _HIGH] * (1 - 1e-9)
    return mean, power, largest, varies


@bare_subkernel
def linear_bound(observed: float, mean: float, power: float, largest: float) -> float:
    """Bound the tail: by Bennett (1962) or Markov above the mean, by Maurer (2003) below it.

    These are stated for independent summands. They hold here since the entries of a permuted row
    are negatively associated (Joag-Dev and Proschan 1983).
    """
    gap = observed - mean
    if gap <= 0:
        return math.exp(-gap * gap / (2 * power))
    u = largest * gap / power
    bennett = math.exp(-power / (largest * largest) * ((1 + u) * math.log1p(u) - u))
    return min(bennett, mean / observed)
