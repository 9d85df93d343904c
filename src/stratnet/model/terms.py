r"""The change statistics of the terms that ``motives`` declares.

Per unit of cost, the part of actor :math:`i`'s payoff that it controls is

.. math:: \sum_k A_{ik} \big(\theta_1 A_{ki} + \theta_2 (A_{ki} d_i + (A^2)_{ki}) - 1\big)
          + \theta_3 \sum_{kl} A_{ik} A_{il} A_{lk}

with :math:`d_i` its in-degree. It is linear in each single tie, so a tie has one slope for each
term: its change statistic (Hunter et al. 2008, Journal of Statistical Software 24(3)).

A new term writes its slopes in :func:`change_statistics` and :func:`received_statistics`. If it
reaches beyond two steps, it must add every actor there, for the others are taken to be alike. If
it depends on the ties that an actor receives, it also belongs in :func:`received`.
"""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import bare_subkernel, inline_subkernel, kernel, subkernel
from stratnet.model.adjacency import Adjacency, both_ways
from stratnet.model.motives import TERMS

MOTIVES = tuple(term.name for term in TERMS)
PAPER_MOTIVES = ("reciprocity", "cycles", "closure")
"""The first columns of the slopes, and the only ones that the paper's estimator reads."""
RECIPROCITY, CYCLES, CLOSURE = map(MOTIVES.index, PAPER_MOTIVES)
STRENGTH = len(TERMS)
"""The column after the slopes, which holds the tie's present strength."""
ONE_STEP, TWO_STEPS, MUTUAL, _SENT = WALK_ROWS = range(4)
"""The rows that :func:`count_walks` writes."""


class Neighbourhood(NamedTuple):
    """Scratch space for one actor at a time. Each thread needs its own.

    The slopes are packed in the order in which actors are met, so that they stay in the cache
    however large the network is.
    """

    slopes: Floats
    """A tie's slopes and its present strength. Row 0 is all 0, and serves distant actors."""
    row: Indices
    """Each actor's row of ``slopes``."""
    near: Indices
    """``near[:filled[0]]`` lists the actors of the rows from 1 on."""
    filled: Indices
    mark: Indices
    """All 0 between uses."""

    @classmethod
    def empty(cls, actors: int) -> "Neighbourhood":
        indices = (np.zeros(size, np.int32) for size in (actors, actors, 1, actors))
        return cls(np.zeros((actors, STRENGTH + 1)), *indices)


@kernel
def change_statistics(adj: Adjacency, i: int, around: Neighbourhood) -> Indices:
    """Fill ``around`` with the slopes of every tie that ``i`` has or could have.

    Return the actors within two steps, whether or not ``i`` may choose them.
    """
    slopes, row, near = around.slopes, around.row, around.near
    out_ptr, out_idx, out_w, out_end = adj.out_ptr, adj.out_idx, adj.out_w, adj.out_end
    in_ptr, in_idx, in_w, in_end = adj.in_ptr, adj.in_idx, adj.in_w, adj.in_end
    for r in range(np.uint64(around.filled[0])):  # Unsigned indices spare checks for negative ones.
        row[np.uint32(near[r])] = 0
        for term in range(STRENGTH + 1):
            slopes[r + np.uint64(1), term] = 0.0
    count, in_degree = 0, 0.0
    for p in range(in_ptr[i], in_end[i]):
        in_degree += in_w[p]
    for p in range(in_ptr[i], in_end[i]):
        fan, strength = in_idx[p], in_w[p]
        count = _add(slopes, row, near, i, fan, RECIPROCITY, strength, count)
        slopes[row[fan], CYCLES] += strength * in_degree
        for q in range(np.uint64(in_ptr[fan]), np.uint64(in_end[fan])):
            count = _add(slopes, row, near, i, in_idx[q], CYCLES, in_w[q] * strength, count)
    for p in range(out_ptr[i], out_end[i]):
        friend, strength = out_idx[p], out_w[p]
        count = _add(slopes, row, near, i, friend, STRENGTH, strength, count)
        for q in range(np.uint64(out_ptr[friend]), np.uint64(out_end[friend])):
            count = _add(slopes, row, near, i, out_idx[q], CLOSURE, out_w[q] * strength, count)
        for q in range(np.uint64(in_ptr[friend]), np.uint64(in_end[friend])):
            count = _add(slopes, row, near, i, in_idx[q], CLOSURE, in_w[q] * strength, count)
    around.filled[0] = count
    return near[:count]


@inline_subkernel
def _add(
    slopes: Floats,
    row: Indices,
    near: Indices,
    i: int,
    k: int,
    term: int,
    amount: float,
    count: int,
) -> int:
    """Add to a slope of the tie from ``i`` to ``k``; return how many actors have been met."""
    if k != i:
        if not row[np.uint32(k)]:
            near[np.uint32(count)] = k
            row[np.uint32(k)] = count = count + 1
        slopes[np.uint32(row[np.uint32(k)]), term] += amount
    return count


@subkernel
def own_features(adj: Adjacency, i: int, around: Neighbourhood, totals: Floats) -> None:
    """Fill ``around`` for ``i``, and write each term's total over its row, and its out-degree."""
    change_statistics(adj, i, around)
    for term in range(STRENGTH + 1):
        totals[term] = 0.0
    for k in adj.out_idx[adj.out_ptr[i] : adj.out_end[i]]:
        r = around.row[k]
        totals[STRENGTH] += around.slopes[r, STRENGTH]
        for term in range(STRENGTH):
            totals[term] += around.slopes[r, STRENGTH] * around.slopes[r, term]
    totals[CLOSURE] /= 2  # A closed triad is in the slopes of both its ties.


@bare_subkernel
def received_statistics(
    adj: Adjacency, around: Neighbourhood, in_strength: Floats, back: Floats
) -> None:
    """After :func:`change_statistics`, fill ``back`` with the slopes of each tie received."""
    near, row = around.near[: around.filled[0]], around.row
    for r, j in enumerate(near, 1):
        named = around.slopes[r, STRENGTH]
        back[r, RECIPROCITY], back[r, CYCLES] = named, named * in_strength[j]
        back[r, CLOSURE], back[r, STRENGTH] = 0.0, around.slopes[r, RECIPROCITY]
    for r, k in enumerate(near, 1):
        named, link = back[r, RECIPROCITY], back[r, RECIPROCITY] + back[r, STRENGTH]
        if link:
            for p in range(adj.out_ptr[k], adj.out_end[k] if named else 0):
                back[row[adj.out_idx[p]], CYCLES] += named * adj.out_w[p]
            for p in range(adj.in_ptr[k], adj.in_end[k]):
                back[row[adj.in_idx[p]], CLOSURE] += link * adj.in_w[p]
    back[0, CYCLES] = back[0, CLOSURE] = 0.0


@subkernel
def shift_closure(adj: Adjacency, k: int, change: float, shifts: Floats) -> None:
    """Add to ``shifts`` what changing the tie to ``k`` does to the other ties' closure slopes."""
    for others, strengths in both_ways(adj, k):
        for p in range(len(others)):
            shifts[others[p]] += change * strengths[p]


@kernel
def count_walks(adj: Adjacency, actors: Indices, walks: Floats) -> None:
    """Write, for these actors, the walks of one and of two steps into each, and its mutual ties.

    The last row of ``walks`` is scratch space of zeros.
    """
    for k in actors:
        walks[ONE_STEP, k] = 0.0
        for p in range(adj.in_ptr[k], adj.in_end[k]):
            walks[ONE_STEP, k] += adj.in_w[p]
    for k in actors:
        walks[TWO_STEPS, k] = walks[MUTUAL, k] = 0.0
        for p in range(adj.out_ptr[k], adj.out_end[k]):
            walks[_SENT, adj.out_idx[p]] = adj.out_w[p]
        for p in range(adj.in_ptr[k], adj.in_end[k]):
            walks[TWO_STEPS, k] += adj.in_w[p] * walks[ONE_STEP, adj.in_idx[p]]
            walks[MUTUAL, k] += adj.in_w[p] * walks[_SENT, adj.in_idx[p]]
        for p in range(adj.out_ptr[k], adj.out_end[k]):
            walks[_SENT, adj.out_idx[p]] = 0.0


@subkernel
def received(
    alpha: float,
    reciprocity: float,
    cycles: float,
    own: tuple[float, float],
    other: tuple[float, float],
    x: float,
    y: float,
) -> tuple[float, float, float]:
    r"""Return :math:`(P, R, S)`, with which a received tie is worth :math:`y (P + x (R + S y))`.

    :math:`x` is the tie sent to the same actor. ``own`` is the receiver's in-degree and mutual
    ties, and ``other`` the sender's walks of one and two steps, all with the pair at ``x``, ``y``.
    """
    (in_degree, mutual), (one, two) = own, other
    alone = alpha + reciprocity * (one - x) + cycles * (two - x * in_degree + mutual - x * y)
    return alone, reciprocity + cycles * (in_degree - y), cycles
