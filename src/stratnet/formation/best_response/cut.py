"""The best row when closure pays, by one minimum cut.

A supermodular quadratic function of 0/1 choices is maximised by a cut (Picard and Ratliff 1975,
"Minimum cuts and related problems"). The cut is found with a preflow (Goldberg and Tarjan 1988,
"A new approach to the maximum-flow problem"), whose distances are renewed before every wave.
"""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Ints
from stratnet.core.kernels import bare_subkernel, kernel, subkernel
from stratnet.formation.best_response.choice import Choice

_DRY = 1e-14


class _Flow(NamedTuple):
    """Each link as two arcs, listed by the target that they leave."""

    ptr: Ints
    other: Ints
    twin: Ints
    """The arc that runs the other way."""
    share: Floats
    """The part of the link's worth that this end holds, and could pass on."""
    excess: Floats
    """Each target's gain plus its shares. Below 0 it is a deficit."""


@kernel
def best_cut(choice: Choice, gain: Floats, closure: float, limit: float) -> tuple[Floats, bool]:
    """Return a row that maximises a supermodular payoff, and whether that was reached in time.

    Shares flow from targets that are worth more than nothing to those worth less. The targets that
    can no longer reach such a deficit are the best row.
    """
    n, flow = len(gain), _halves(choice, gain, closure)
    depth, queue, row = np.empty(n, np.int64), np.empty(n, np.int64), np.zeros(n)
    steps, flowing = 0, True
    while flowing and steps <= limit:
        flowing = _push(flow, depth, queue, _relabel(flow, depth, queue))
        steps += 8 * (len(choice.link_idx) + n)
    for k in range(n):
        row[k] = depth[k] < 0
    return row, not flowing


@subkernel
def _halves(choice: Choice, gain: Floats, closure: float) -> _Flow:
    """Split each link's worth evenly between its two ends."""
    n, arcs = len(gain), 2 * len(choice.link_idx)
    ptr = np.zeros(n + 2, np.int64)
    for k in range(n):
        ptr[k + 2] += choice.link_ptr[k + 1] - choice.link_ptr[k]
        for p in range(choice.link_ptr[k], choice.link_ptr[k + 1]):
            ptr[choice.link_idx[p] + 2] += 1
    for k in range(n):
        ptr[k + 2] += ptr[k + 1]
    other, twin = np.empty(arcs, np.int64), np.empty(arcs, np.int64)
    share, excess = np.empty(arcs), gain.copy()
    for k in range(n):
        for p in range(choice.link_ptr[k], choice.link_ptr[k + 1]):
            later, half = choice.link_idx[p], closure * choice.link_w[p] / 2
            a, b = ptr[k + 1], ptr[later + 1]
            other[a], twin[a], share[a], other[b], twin[b], share[b] = later, b, half, k, a, half
            ptr[k + 1], ptr[later + 1] = a + 1, b + 1
            excess[k], excess[later] = excess[k] + half, excess[later] + half
    return _Flow(ptr, other, twin, share, excess)


@bare_subkernel
def _relabel(flow: _Flow, depth: Ints, queue: Ints) -> int:
    """Write each target's distance to a deficit, or -1. Queue and count those that reach one."""
    ptr, other, twin, share, excess = flow
    at = reached = 0
    for k in range(len(depth)):
        depth[k] = -1
        if excess[k] < 0:
            depth[k], queue[reached] = 0, k
            reached += 1
    while at < reached < len(depth):
        k, at = queue[at], at + 1
        for a in range(ptr[k], ptr[k + 1]):
            if depth[other[a]] < 0 and share[twin[a]] > _DRY:
                depth[other[a]], queue[reached] = depth[k] + 1, other[a]
                reached += 1
    return reached


@bare_subkernel
def _push(flow: _Flow, depth: Ints, queue: Ints, reached: int) -> bool:
    """Pass each excess one step nearer a deficit, the farthest first. Say whether any moved."""
    ptr, other, twin, share, excess = flow
    moved = False
    for at in range(reached - 1, -1, -1):
        k = queue[at]
        for a in range(ptr[k], ptr[k + 1] if depth[k] else 0):
            if excess[k] <= _DRY:
                break
            if depth[other[a]] == depth[k] - 1:
                sent, moved = min(excess[k], share[a]), True
                share[a], share[twin[a]] = share[a] - sent, share[twin[a]] + sent
                excess[k], excess[other[a]] = excess[k] - sent, excess[other[a]] + sent
    return moved
