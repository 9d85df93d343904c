"""Whom an actor need consider: everyone else is proven not to be in a best response."""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import bare_subkernel
from stratnet.formation.best_response.diagram import TOLERANCE
from stratnet.model.adjacency import Adjacency, by_group, may_choose, tie_list
from stratnet.model.game import SAME, Tastes, surcharge, worth
from stratnet.model.terms import CLOSURE, STRENGTH, Neighbourhood

_LINK_STEPS = 12


class Shortlist(NamedTuple):
    """Scratch space for one actor's candidates. Each thread needs its own."""

    listed: Indices
    hope: Floats
    """The most that each of those listed could be worth."""
    spare: Indices

    @classmethod
    def empty(cls, actors: int) -> "Shortlist":
        return cls(np.empty(actors, np.int32), np.empty(actors), np.empty(actors, np.int32))


class Ladder(NamedTuple):
    """The actors ranked by degree, to find those worth choosing for closure alone.

    Few have many links to higher ranks. The rest can pay only with the help of a candidate of lower
    rank, so the search climbs from the candidates and never visits most of a sparse network.
    """

    rank: Ints
    upward: Floats
    """At least the strength of each actor's ties to and from higher ranks."""
    most: Floats
    """The largest of these in each group."""
    members: Indices
    first: Ints
    """Where each group starts in ``members``."""


def ladder_of(adj: Adjacency) -> Ladder:
    """Rank the actors by their present ties."""
    size, (senders, targets, strengths) = len(adj.cap), tie_list(adj)
    degrees = adj.out_end - adj.out_ptr[:-1] + adj.in_end - adj.in_ptr[:-1]
    rank = degrees * size + np.arange(size)
    ladder = Ladder(rank, np.zeros(size), np.zeros(len(adj.group_size)), *by_group(adj))
    add_links(ladder, adj, senders, targets, strengths)
    return ladder


def add_links(
    ladder: Ladder, adj: Adjacency, senders: Ints | int, targets: Indices, strengths: Floats
) -> None:
    """Count new ties. The ranks stay and dropped ties still count, which is only less sharp."""
    lower = np.where(ladder.rank[senders] < ladder.rank[targets], senders, targets)
    np.add.at(ladder.upward, lower, strengths)
    np.maximum.at(ladder.most, adj.group[lower], ladder.upward[lower])


@bare_subkernel
def in_reach(
    adj: Adjacency,
    tastes: Tastes,
    i: int,
    around: Neighbourhood,
    listed: Indices,
    closure: float,
    per_link: float,
    extra: float,
) -> int:
    """List and count ``i``'s choices that are near or favoured by a bonus. ``around`` is filled.

    Leave out new ties that are plainly not worth ``extra``, with this taste for ``closure`` and
    ``per_link`` for each tie of the target's. That rules out most fellow fans of a hub.
    """
    slopes, mark, motives, covariates = (
        around.slopes,
        around.mark,
        tastes.motives,
        tastes.covariates,
    )
    out_ptr, out_end, in_ptr, in_end = adj.out_ptr, adj.out_end, adj.in_ptr, adj.in_end
    kind, alike = covariates.codes[i, SAME], tastes.kind_idx[:0]
    if kind >= 0 and tastes.same_bonus > 1:
        alike = tastes.kind_idx[tastes.kind_ptr[kind] : tastes.kind_ptr[kind + 1]]
    paired = covariates.idx[covariates.ptr[i] : covariates.ptr[i + 1]]
    for k in paired:
        mark[k] = 1
    bar, near = 1 + extra - max(tastes.same_bonus, 0.0) - TOLERANCE, 0
    for r in range(np.uint64(1), np.uint64(around.filled[0] + 1)):
        k, hope = np.uint32(around.near[r - np.uint64(1)]), 0.0
        if per_link:
            hope = per_link * (out_end[k] - out_ptr[k] + in_end[k] - in_ptr[k])
        for term in range(STRENGTH):
            hope += (closure if term == CLOSURE else motives[i, term]) * slopes[r, term]
        if hope > bar or slopes[r, STRENGTH] or mark[k]:
            listed[near], near = k, near + 1
    _unmark(mark, paired)
    free = adj.group_size[adj.group[i]] == len(mark) and adj.answered[i]
    free &= adj.locked_ptr[i] == adj.locked_ptr[i + 1]
    size = 0
    for source in (listed[:near], paired, alike):
        for j in source:
            if not mark[j] and j != i and (free or may_choose(adj, i, j)):
                listed[size], mark[j], size = j, 1, size + 1
    _unmark(mark, listed[:size])
    return size


@bare_subkernel
def candidates(
    adj: Adjacency,
    tastes: Tastes,
    ladder: Ladder,
    i: int,
    around: Neighbourhood,
    short: Shortlist,
    limit: float,
) -> tuple[int, int]:
    """List the free ties that are held and all that a best response could add.

    Return their number and the steps that they cost. Past ``limit`` the list is of no use.
    """
    taste, slopes, listed = tastes.motives[i, CLOSURE], around.slopes, short.listed
    # Two links at most lead to any one contact, and each contact adds 2q to the cost of a tie.
    closure, most_links = max(taste - tastes.quadratic, 0.0), 2 * (adj.cap[i] - 1)
    # The casts keep Numba from compiling a function again for each constant passed to it.
    extra = surcharge(tastes, int(np.int64(0)), adj.cap[i], bool(np.bool_(0)))
    lack = 1 + extra - (max(tastes.same_bonus, 0.0) if tastes.same_bonus <= 1 else 0.0)
    end = in_reach(adj, tastes, i, around, listed, 0.0, closure, extra)
    size, steps = int(np.int64(0)), end
    for distant in (False, True):
        if distant:
            end = size
            if closure * most_links > lack and steps <= limit:
                need = (lack - TOLERANCE) / closure
                end, climbed = _climb(adj, ladder, i, around.mark, short, size, need, limit)
                steps += climbed
        for k in listed[size:end]:
            r, ties = around.row[k], adj.out_end[k] - adj.out_ptr[k] + adj.in_end[k] - adj.in_ptr[k]
            alone = worth(tastes, i, k, slopes, r) - extra - taste * slopes[r, CLOSURE]
            if slopes[r, STRENGTH] > 0 or alone + closure * min(ties, most_links) > 0:
                listed[size], short.hope[size] = k, alone + closure * slopes[r, CLOSURE]
                size, steps = size + 1, steps + _LINK_STEPS * ties
    if closure > 0 and steps <= limit:
        size = _peel(adj, around, short, size, closure)
    return size, steps


@bare_subkernel
def _climb(
    adj: Adjacency,
    ladder: Ladder,
    i: int,
    mark: Indices,
    short: Shortlist,
    size: int,
    need: float,
    limit: float,
) -> tuple[int, int]:
    """List after the first ``size`` all who could have more than ``need`` links to those chosen.

    Return where they end, and the steps taken. Below 0, a mark counts an actor's links to
    candidates of lower rank.
    """
    listed, spare, rank, upward = short.listed, short.spare, ladder.rank, ladder.upward
    peers = ladder.members[ladder.first[adj.group[i]] : ladder.first[adj.group[i] + 1]]
    end, touched, at, steps = size, 0, 0, 0
    for k in listed[:size]:
        mark[k] = 2
    for k in adj.out_idx[adj.out_ptr[i] : adj.out_end[i]]:  # Fixed ties close triads too.
        if not mark[k]:
            listed[end], mark[k], end = k, 2, end + 1
    known = end
    for k in peers[: len(peers) if ladder.most[adj.group[i]] > need else 0]:
        if upward[k] > need and not mark[k]:
            listed[end], mark[k], end = k, 1, end + 1
    while at < end and steps <= limit:
        k, at = listed[at], at + 1
        sent = adj.out_idx[adj.out_ptr[k] : adj.out_end[k]]
        for others in (sent, adj.in_idx[adj.in_ptr[k] : adj.in_end[k]]):
            steps += len(others)
            for j in others[: len(others) if upward[k] else 0]:
                if mark[j] <= 0 and rank[j] > rank[k]:
                    if not mark[j]:
                        spare[touched], touched = j, touched + 1
                    mark[j] -= 1
                    if upward[j] - mark[j] > need:
                        listed[end], mark[j], end = j, 1, end + 1
    for k in spare[:touched]:
        mark[k] = max(mark[k], 0)
    found = 0
    for k in peers[: len(peers) if end > known else 0]:  # Their order decides among equal rows.
        if mark[k] == 1 and may_choose(adj, i, k):
            spare[found], found = k, found + 1
    _unmark(mark, listed[:end])
    for at in range(found):
        listed[size + at] = spare[at]
    return size + found, steps


@bare_subkernel
def _peel(
    adj: Adjacency, around: Neighbourhood, short: Shortlist, size: int, closure: float
) -> int:
    """Drop each target that would not pay even if all the others were chosen; count the rest."""
    slopes, row, mark = around.slopes, around.row, around.mark
    (listed, hope, stack), top = short, 0
    sides = (
        (adj.out_ptr, adj.out_end, adj.out_idx, adj.out_w),
        (adj.in_ptr, adj.in_end, adj.in_idx, adj.in_w),
    )
    for at, k in enumerate(listed[:size]):
        mark[k] = at + 1
    for at, k in enumerate(listed[:size]):
        if slopes[row[k], STRENGTH] > 0:
            hope[at] = np.inf
            continue
        for ptr, end, idx, w in sides:
            for p in range(ptr[k], end[k]):
                if mark[idx[p]]:
                    hope[at] += closure * w[p] * (1 - slopes[row[idx[p]], STRENGTH])
        if hope[at] <= 0:
            stack[top], top = at, top + 1
    while top:
        k, top = listed[stack[top - 1]], top - 1
        for ptr, end, idx, w in sides:
            for p in range(ptr[k], end[k]):
                at = mark[idx[p]] - 1
                if at >= 0 and hope[at] > 0:
                    hope[at] -= closure * w[p]
                    if hope[at] <= 0:
                        stack[top], top = at, top + 1
    kept = 0
    for at, k in enumerate(listed[:size]):
        mark[k] = 0
        if hope[at] > 0:
            listed[kept], kept = k, kept + 1
    return kept


@bare_subkernel
def _unmark(mark: Indices, actors: Indices) -> None:
    for k in actors:
        mark[k] = 0
