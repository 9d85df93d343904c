r"""The terms of the payoff. No other module knows them.

Per unit of cost, the part of actor :math:`i`'s payoff that it controls is

.. math:: \sum_k A_{ik} \big(\theta_1 A_{ki} + \theta_2 (A_{ki} d_i + (A^2)_{ki}) - 1\big)
          + \theta_3 \sum_{kl} A_{ik} A_{il} A_{lk}

with :math:`d_i` its in-degree. It is linear in each single tie, so three slopes describe a tie.
"""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import kernel
from stratnet.formation.board import Board

MOTIVES = ("reciprocity", "cycles", "closure")
RECIPROCITY, CYCLES, CLOSURE, STRENGTH = range(4)


class Neighbourhood(NamedTuple):
    """Scratch space for one actor at a time. Each thread needs its own."""

    slopes: Floats
    """N x 4: a tie's three slopes and its present strength. Rows of distant actors are 0."""
    near: Indices
    """``near[:filled[0]]`` lists the rows of ``slopes`` that are not 0."""
    filled: Indices

    @classmethod
    def empty(cls, actors: int) -> "Neighbourhood":
        return cls(np.zeros((actors, 4)), np.empty(actors, np.int32), np.zeros(1, np.int32))


@kernel
def survey(board: Board, i: int, around: Neighbourhood) -> Indices:
    """Fill ``around`` with the slopes of every tie that ``i`` has or could have.

    Return the actors whose row is not 0, whether or not ``i`` may choose them.
    """
    slopes, near = around.slopes, around.near
    out_ptr, out_idx, out_w, in_ptr, in_idx, in_w = board[:6]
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
    for p in range(in_ptr[i], in_ptr[i + 1]):
        in_degree += in_w[p]
    for p in range(in_ptr[i], in_ptr[i + 1]):
        fan = in_idx[p]
        count = add(fan, RECIPROCITY, in_w[p], count)
        slopes[fan, CYCLES] += in_w[p] * in_degree
        for q in range(in_ptr[fan], in_ptr[fan + 1]):
            count = add(in_idx[q], CYCLES, in_w[q] * in_w[p], count)
    for p in range(out_ptr[i], out_ptr[i + 1]):
        friend = out_idx[p]
        count = add(friend, STRENGTH, out_w[p], count)
        for q in range(out_ptr[friend], out_ptr[friend + 1]):
            count = add(out_idx[q], CLOSURE, out_w[q] * out_w[p], count)
        for q in range(in_ptr[friend], in_ptr[friend + 1]):
            count = add(in_idx[q], CLOSURE, in_w[q] * out_w[p], count)
    around.filled[0] = count
    return near[:count]
