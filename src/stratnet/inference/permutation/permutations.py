"""Permute an actor's strengths within strata: in every way, or at random."""

import math
from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import bare_subkernel, inline_subkernel
from stratnet.core.seeds import uniform
from stratnet.inference.permutation.moments import SEARCH_STEPS, SEEN_COLUMNS, among
from stratnet.inference.permutation.strata import OwnStrata, Scratch, Strata, most_ties
from stratnet.model.adjacency import Adjacency
from stratnet.model.terms import CLOSURE

ENOUGH = 10
"""Sampling stops once so many permutations have been as extreme as the real row."""
_AFTER_PREVIOUS = -1


class Statistic(NamedTuple):
    """One statistic of one actor."""

    slopes: Floats
    row: Indices
    term: int
    observed: float
    mean: float
    slack: float
    """Values this close count as equal."""


class Listing(NamedTuple):
    """Scratch space for the rows of one actor at a time. Each thread needs its own."""

    targets: Indices
    """The targets of all strata. A *place* is a position in this list."""
    first: Indices
    last: Indices
    place: Indices
    strengths: Floats
    partial: Floats
    """For each tie: the places it may take, its place, its strength, and the earlier ties' sum."""
    slopes: Floats
    """Each actor's links to the targets held; all 0 between uses."""
    saved: Floats
    """A stack of the slopes as they were. Subtracting again would leave rounding behind."""
    seen: Floats

    @classmethod
    def empty(cls, strata: Strata) -> "Listing":
        actors, ties = len(strata.base), most_ties(strata)
        first, last, place = np.empty((3, ties), np.int32)
        strengths, partial = np.empty((2, ties))
        saved, seen = np.empty(2 * len(strata.by_strength)), np.empty((ties, SEEN_COLUMNS))
        targets, slopes = np.empty(actors, np.int32), np.zeros(actors)
        return cls(targets, first, last, place, strengths, partial, slopes, saved, seen)


@bare_subkernel
def log_arrangements(own: OwnStrata) -> float:
    """Return the logarithm of the number of different rows that a permutation can give."""
    total = 0.0
    for s in range(len(own.keys)):
        first, run, ways = own.tie_ptr[s], 0, 1.0
        for c in range(first, own.tie_ptr[s + 1]):
            run = run + 1 if c > first and own.strengths[c] == own.strengths[c - 1] else 1
            ways *= (own.size[s] - (c - first)) / run
        total += math.log(ways)
    return total


@bare_subkernel
def permutation_steps(strata: Strata, own: OwnStrata, term: int) -> int:
    """Return about what one permutation costs, from nothing that a permutation changes."""
    steps = SEARCH_STEPS * len(own.strengths)
    if term == CLOSURE:
        for s, at in enumerate(own.keys):
            level = at // 2 % strata.levels if at < strata.first_fixed else 0
            scan = min(2 << level, SEARCH_STEPS * len(own.strengths))
            steps += scan * (own.tie_ptr[s + 1] - own.tie_ptr[s])
    return steps


@bare_subkernel
def _list_targets(
    adj: Adjacency, strata: Strata, scratch: Scratch, own: OwnStrata, listing: Listing
) -> None:
    """List the targets, and note by stratum where they start and their links for each choice."""
    targets, starts, costs, end = listing.targets, listing.place, listing.partial, 0
    for s, at in enumerate(own.keys):
        starts[s], links = end, 0
        for p in range(strata.member_ptr[at], strata.member_ptr[at + 1]):
            if scratch.key[strata.members[p]] == at:
                targets[end] = strata.members[p]
                end += 1
        for p in range(own.entrant_ptr[s], own.entrant_ptr[s + 1]):
            targets[end] = own.entrants[p]
            end += 1
        for p in range(starts[s], end):
            k = targets[p]
            links += adj.out_ptr[k + 1] - adj.out_ptr[k] + adj.in_ptr[k + 1] - adj.in_ptr[k]
        costs[s] = links / (own.size[s] - own.tie_ptr[s + 1] + own.tie_ptr[s] + 0.5)


@bare_subkernel
def _list_ties(own: OwnStrata, listing: Listing) -> None:
    """Give each tie its first and last place. The costliest come first, and so move least often.

    Equal strengths take rising places, so that no row is met twice. Each leaves room for those
    that follow it, whose first place is ``_AFTER_PREVIOUS``.
    """
    first, last, starts, costs = listing.first, listing.last, listing.place, listing.partial
    c = len(own.strengths)
    while c:
        s = 0
        for other in range(len(own.keys)):
            if costs[other] < costs[s]:
                s = other
        costs[s], strongest = np.inf, own.tie_ptr[s + 1] - 1
        for p in range(strongest, own.tie_ptr[s] - 1, -1):
            c -= 1
            first[c], last[c] = starts[s], starts[s] + own.size[s] - 1
            listing.strengths[c] = own.strengths[p]
            if p < strongest and own.strengths[p] == own.strengths[p + 1]:
                first[c + 1], last[c] = _AFTER_PREVIOUS, last[c + 1] - 1


@inline_subkernel
def _link(adj: Adjacency, listing: Listing, k: int, strength: float, top: int) -> int:
    """Add a tie to ``k`` to the closure slopes, and return the new top of the stack."""
    slopes, saved = listing.slopes, listing.saved
    for p in range(adj.out_ptr[k], adj.out_ptr[k + 1]):
        saved[top], top = slopes[adj.out_idx[p]], top + 1
        slopes[adj.out_idx[p]] += strength * adj.out_w[p]
    for p in range(adj.in_ptr[k], adj.in_ptr[k + 1]):
        saved[top], top = slopes[adj.in_idx[p]], top + 1
        slopes[adj.in_idx[p]] += strength * adj.in_w[p]
    return top


@inline_subkernel
def _unlink(adj: Adjacency, listing: Listing, k: int, top: int) -> int:
    """Undo the latest :func:`_link`."""
    for p in range(adj.in_ptr[k + 1] - 1, adj.in_ptr[k] - 1, -1):
        listing.slopes[adj.in_idx[p]], top = listing.saved[top - 1], top - 1
    for p in range(adj.out_ptr[k + 1] - 1, adj.out_ptr[k] - 1, -1):
        listing.slopes[adj.out_idx[p]], top = listing.saved[top - 1], top - 1
    return top


@bare_subkernel
def exact_p(
    adj: Adjacency,
    strata: Strata,
    scratch: Scratch,
    own: OwnStrata,
    listing: Listing,
    statistic: Statistic,
) -> float:
    """Return twice the smaller tail over every arrangement, or NaN if all give the same value.

    The search is depth first: tie ``c`` tries each of its places, with the earlier ties held.
    """
    slopes, row, term, observed, _, slack = statistic
    _list_targets(adj, strata, scratch, own, listing)
    _list_ties(own, listing)
    targets, first, last, place, strengths, partial, links, _, _ = listing
    held, ties = scratch.held, len(own.strengths)
    rows = above = below = c = top = 0
    place[0], partial[0] = first[0] - 1, 0.0
    while c >= 0:
        place[c] += 1
        if place[c] > last[c]:
            c -= 1
            if c >= 0:
                held[targets[place[c]]] = 0.0
                if term == CLOSURE:
                    top = _unlink(adj, listing, targets[place[c]], top)
            continue
        k = targets[place[c]]
        if held[k] > 0:
            continue
        value = partial[c] + strengths[c] * (links[k] if term == CLOSURE else slopes[row[k], term])
        if c + 1 < ties:
            held[k] = strengths[c]
            if term == CLOSURE:
                top = _link(adj, listing, k, strengths[c], top)
            c += 1
            place[c] = place[c - 1] if first[c] == _AFTER_PREVIOUS else first[c] - 1
            partial[c] = value
        else:
            rows += 1
            above += value > observed + slack
            below += value < observed - slack
    return min(1.0, 2 * (rows - max(above, below)) / rows) if above + below else np.nan


@bare_subkernel
def sample(
    adj: Adjacency,
    strata: Strata,
    scratch: Scratch,
    own: OwnStrata,
    chosen: Indices,
    statistic: Statistic,
    planned: int,
    most: int,
    state: np.uint64,
) -> tuple[int, int, bool]:
    """Permute until ``ENOUGH`` rows reach the observed value, on its side of the mean.

    Stop at ``planned`` or, if none has reached it by then, at the first that does, up to ``most``.
    Return how many rows were drawn, how many reached it, and whether any differed from it.
    ``chosen`` is scratch space, as long as the ties.
    """
    slopes, row, term, observed, mean, slack = statistic
    sign = 1.0 if observed > mean else -1.0
    strengths, tie_ptr, keys, size, entrants, entrant_ptr, _, _ = own
    key, held, members, member_ptr = scratch.key, scratch.held, strata.members, strata.member_ptr
    made = reached = 0
    varies = False
    while made < (planned if reached else most) and not (reached >= ENOUGH and varies):
        for s, at in enumerate(keys):
            c, end = tie_ptr[s], tie_ptr[s + 1]
            if made:
                if end - c == size[s] and strengths[c] == strengths[end - 1]:
                    continue  # This stratum has only one arrangement.
                for old in range(c, end):
                    held[chosen[old]] = 0.0
            first, first_entrant = member_ptr[at], entrant_ptr[s]
            listed = member_ptr[at + 1] - first
            pool = listed + entrant_ptr[s + 1] - first_entrant
            while c < end:
                # SplitMix64, for a stream per actor and term that no thread shares.
                state += np.uint64(0x9E3779B97F4A7C15)
                j = int(uniform(state) * pool)
                k = members[first + j] if j < listed else entrants[first_entrant + j - listed]
                if key[k] == at and held[k] == 0:
                    held[k], chosen[c] = strengths[c], k
                    c += 1
        value = 0.0
        if term == CLOSURE:
            value = among(adj.in_ptr, adj.in_idx, adj.in_w, chosen, held)
        else:
            for c in range(len(strengths)):
                value += strengths[c] * slopes[row[chosen[c]], term]
        made += 1
        reached += sign * (value - observed) >= -slack
        varies |= abs(value - observed) > slack
    for c in range(len(strengths) if made else 0):
        held[chosen[c]] = 0.0
    return made, reached, varies
