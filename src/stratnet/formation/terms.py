r"""The terms of the payoff. No other module knows them.

Per unit of cost, the part of actor :math:`i`'s payoff that it controls is

.. math:: \sum_k A_{ik} \big(\theta_1 A_{ki} + \theta_2 (A_{ki} d_i + (A^2)_{ki}) - 1\big)
          + \theta_3 \sum_{kl} A_{ik} A_{il} A_{lk}

with :math:`d_i` its in-degree. It is linear in each single tie, so three slopes describe a tie.
"""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import bare_subkernel, kernel, subkernel
from stratnet.formation.board import Board, both_ways

MOTIVES = ("reciprocity", "cycles", "closure")
RECIPROCITY, CYCLES, CLOSURE, STRENGTH = range(4)


class Neighbourhood(NamedTuple):
    """Scratch space for one actor at a time. Each thread needs its own."""

    slopes: Floats
    """N x 4: a tie's three slopes and its present strength. Rows of distant actors are 0."""
    near: Indices
    """``near[:filled[0]]`` lists the rows of ``slopes`` that are not 0."""
    filled: Indices
    mark: Indices
    """All 0 between uses."""

    @classmethod
    def empty(cls, actors: int) -> "Neighbourhood":
        near, filled, mark = (np.zeros(size, np.int32) for size in (actors, 1, actors))
        return cls(np.zeros((actors, 4)), near, filled, mark)


@kernel
def survey(board: Board, i: int, around: Neighbourhood) -> Indices:
    """Fill ``around`` with the slopes of every tie that ``i`` has or could have.

    Return the actors whose row is not 0, whether or not ``i`` may choose them.
    """
    slopes, near = around.slopes, around.near
    out_ptr, out_idx, out_w, in_ptr, in_idx, in_w, out_end, in_end = board[:8]
    for k in near[: around.filled[0]]:
        for term in range(4):
            slopes[k, term] = 0.0

    def add(k: int, term: int, amount: float, count: int) -> int:
        if k != i and amount > 0:
            if slopes[k, 0] + slopes[k, 1] + slopes[k, 2] + slopes[k, 3] == 0:
                near[count] = k
                count += 1
            slopes[k, term] += amount
        return count

    count, in_degree = 0, 0.0
    for p in range(in_ptr[i], in_end[i]):
        in_degree += in_w[p]
    for p in range(in_ptr[i], in_end[i]):
        fan = in_idx[p]
        count = add(fan, RECIPROCITY, in_w[p], count)
        slopes[fan, CYCLES] += in_w[p] * in_degree
        for q in range(in_ptr[fan], in_end[fan]):
            count = add(in_idx[q], CYCLES, in_w[q] * in_w[p], count)
    for p in range(out_ptr[i], out_end[i]):
        friend = out_idx[p]
        count = add(friend, STRENGTH, out_w[p], count)
        for q in range(out_ptr[friend], out_end[friend]):
            count = add(out_idx[q], CLOSURE, out_w[q] * out_w[p], count)
        for q in range(in_ptr[friend], in_end[friend]):
            count = add(in_idx[q], CLOSURE, in_w[q] * out_w[p], count)
    around.filled[0] = count
    return near[:count]


@bare_subkernel
def survey_back(
    board: Board, i: int, around: Neighbourhood, in_strength: Floats, back: Floats
) -> None:
    """After :func:`survey`, fill ``back`` with the slopes of each near actor's tie to ``i``.

    The caller sets those rows to 0 again.
    """
    for j in around.near[: around.filled[0]]:
        named = around.slopes[j, STRENGTH]
        back[j, RECIPROCITY], back[j, CYCLES] = named, named * in_strength[j]
        back[j, STRENGTH] = around.slopes[j, RECIPROCITY]
    for k in around.near[: around.filled[0]]:
        named, link = back[k, RECIPROCITY], back[k, RECIPROCITY] + back[k, STRENGTH]
        for p in range(board.out_ptr[k], board.out_end[k] if named else 0):
            back[board.out_idx[p], CYCLES] += named * board.out_w[p]
        for p in range(board.in_ptr[k], board.in_end[k] if link else 0):
            back[board.in_idx[p], CLOSURE] += link * board.in_w[p]
    back[i, CYCLES] = back[i, CLOSURE] = 0.0


@subkernel
def shift_closure(board: Board, k: int, change: float, shifts: Floats) -> None:
    """Add to ``shifts`` what changing the tie to ``k`` does to the other ties' closure slopes."""
    for others, strengths in both_ways(board, k):
        for p in range(len(others)):
            shifts[others[p]] += change * strengths[p]


@kernel
def reach(board: Board) -> Floats:
    """Return, for each actor, the walks of one and of two steps into it, and its mutual ties."""
    actors = len(board.cap)
    walks, named = np.zeros((3, actors)), np.zeros(actors)
    for k in range(actors):
        for p in range(board.in_ptr[k], board.in_end[k]):
            walks[0, k] += board.in_w[p]
    for k in range(actors):
        for p in range(board.out_ptr[k], board.out_end[k]):
            named[board.out_idx[p]] = board.out_w[p]
        for p in range(board.in_ptr[k], board.in_end[k]):
            walks[1, k] += board.in_w[p] * walks[0, board.in_idx[p]]
            walks[2, k] += board.in_w[p] * named[board.in_idx[p]]
        for p in range(board.out_ptr[k], board.out_end[k]):
            named[board.out_idx[p]] = 0.0
    return walks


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
    one, two = other[0] - x, other[1] - x * own[0]
    alone = alpha + reciprocity * one + cycles * (two + own[1] - x * y)
    return alone, reciprocity + cycles * (own[0] - y), cycles


@subkernel
def named_together(board: Board, i: int, counts: Floats) -> Indices:
    """Add to ``counts`` how many actors name both ``i`` and each other; return those it was 0 for.

    No payoff has this term, but ergm's transitive triples count it beside closure.
    """
    most = 0
    for fan in board.in_idx[board.in_ptr[i] : board.in_end[i]]:
        most += board.out_end[fan] - board.out_ptr[fan]
    found, size = np.empty(most, np.int32), 0
    for fan in board.in_idx[board.in_ptr[i] : board.in_end[i]]:
        for k in board.out_idx[board.out_ptr[fan] : board.out_end[fan]]:
            found[size] = k
            size += counts[k] == 0
            counts[k] += 1
    return found[:size]
