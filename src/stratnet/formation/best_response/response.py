"""What an actor would do alone: its best change of one tie, and its best response."""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import bare_subkernel, kernel, subkernel
from stratnet.formation.best_response.choice import Choice, choice_of, payoff_of
from stratnet.formation.best_response.cut import best_cut
from stratnet.formation.best_response.diagram import (
    AHEAD,
    FIRST_ROOM,
    MOST_ROOM,
    TOLERANCE,
    best_row,
    build,
)
from stratnet.model.adjacency import Adjacency, both_ways, degree, may_choose
from stratnet.model.game import SAME, Tastes, surcharge, worth
from stratnet.model.terms import CLOSURE, STRENGTH, Neighbourhood, change_statistics

_INERTIA = 1e-12
"""Among equally good rows, a cut keeps the ties that are held."""
_LINK_STEPS = 12


class Found(NamedTuple):
    """A row over a choice's targets, its gain, and whether no row can gain more."""

    row: Floats
    gain: float
    proven: bool


class Response(NamedTuple):
    """The ties that change, their new strengths, the gain, and whether no row can gain more."""

    targets: Indices
    strengths: Floats
    gain: float
    proven: bool


@kernel
def respond(
    adj: Adjacency, tastes: Tastes, i: int, around: Neighbourhood, distant: Indices, limit: float
) -> Response:
    """Return ``i``'s best response, or the best that ``limit`` steps find.

    ``distant`` must hold everyone who could be worth choosing for closure alone.
    """
    among, steps = _candidates(adj, tastes, i, around, distant, limit)
    if steps > limit:
        return Response(among[:0], np.empty(0), 0.0, False)
    closure, crowding = tastes.motives[i, CLOSURE], 2 * tastes.quadratic
    by_cut = closure >= 0 and not crowding and adj.cap[i] >= len(adj.cap) - 1
    choice = choice_of(adj, i, around, among, not by_cut)
    gain = _prices(adj, tastes, i, choice)
    if by_cut:
        found = _cut(choice, gain, closure, limit - steps)
    else:
        found = branch(choice, gain, closure, crowding, limit - steps)
    changes = 0
    for at, k in enumerate(choice.targets):
        if found.row[at] != choice.held[at]:
            among[changes], gain[changes] = k, found.row[at]
            changes += 1
    more = found.gain if changes else 0.0  # With huge motives, rounding can pass for a gain.
    return Response(among[:changes].copy(), gain[:changes].copy(), more, found.proven)


@subkernel
def _cut(choice: Choice, gain: Floats, closure: float, limit: float) -> Found:
    """Find the best row by a minimum cut."""
    inert = np.empty(len(gain))
    for at, held in enumerate(choice.held):
        inert[at] = gain[at] + _INERTIA * (2 * held - 1)
    row, proven = best_cut(choice, inert, closure, limit)
    present = payoff_of(choice, choice.held, gain, closure, 0.0)
    more = payoff_of(choice, row, gain, closure, 0.0) - present
    return Found(row, more, proven) if more > TOLERANCE else Found(choice.held, 0.0, proven)


@subkernel
def branch(choice: Choice, gain: Floats, closure: float, crowding: float, limit: float) -> Found:
    """Find the best row by branch and bound, with more room each time that it runs out."""
    present = payoff_of(choice, choice.held, gain, closure, crowding)
    row, value, complete, next_steps = choice.held, present, False, len(gain) ** 2
    # Numba would compile the diagram again for each argument that it saw as a constant.
    levels, room, best = int(np.int64(2)), int(np.int64(FIRST_ROOM)), bool(np.bool_(1))
    while not complete and room <= MOST_ROOM and next_steps <= limit:
        diagram = build(choice, gain, closure, crowding, value + TOLERANCE, levels, room, best)
        if diagram.nodes[0, AHEAD] > value + TOLERANCE:
            row, value = best_row(diagram, len(gain)), diagram.nodes[0, AHEAD]
        complete, room = diagram.complete, 4 * room
        limit, next_steps = limit - diagram.steps, 4 * diagram.steps
    return Found(row, float(value - present), complete)


@subkernel
def _prices(adj: Adjacency, tastes: Tastes, i: int, choice: Choice) -> Floats:
    """Return what each target would be worth as the only one chosen."""
    gain, others = np.empty(len(choice.targets)), adj.out_end[i] - adj.out_ptr[i]
    for held in choice.held:
        others -= held > 0
    for at, k in enumerate(choice.targets):
        held = choice.held[at] > 0
        extra = surcharge(tastes, others + held, others + 1, held)
        gain[at] = worth(tastes, i, k, choice.alone, at) - extra
    return gain


@kernel
def in_reach(
    adj: Adjacency, tastes: Tastes, i: int, around: Neighbourhood, distant: Indices
) -> Indices:
    """Fill ``around`` for ``i``, and list its choices: near, favoured by a bonus or ``distant``."""
    near, mark, covariates = change_statistics(adj, i, around), around.mark, tastes.covariates
    kind = covariates.codes[i, SAME]
    paired = covariates.idx[covariates.ptr[i] : covariates.ptr[i + 1]]
    alike = tastes.kind_idx[:0]
    if kind >= 0 and tastes.same_bonus > 1:
        alike = tastes.kind_idx[tastes.kind_ptr[kind] : tastes.kind_ptr[kind + 1]]
    listed, size = np.empty(len(near) + len(paired) + len(alike) + len(distant), np.int32), 0
    free = adj.group_size[adj.group[i]] == len(mark) and adj.answered[i]
    free &= adj.locked_ptr[i] == adj.locked_ptr[i + 1]
    for source in (near, paired, alike, distant):
        for k in source:
            if not mark[k] and k != i and (free or may_choose(adj, i, k)):
                listed[size], mark[k] = k, 1
                size += 1
    for k in listed[:size]:
        mark[k] = 0
    return listed[:size]


@subkernel
def _candidates(
    adj: Adjacency, tastes: Tastes, i: int, around: Neighbourhood, distant: Indices, limit: float
) -> tuple[Indices, int]:
    """Return the free ties that are held and all that a best response could add, and their cost."""
    taste, slopes, row = tastes.motives[i, CLOSURE], around.slopes, around.row
    # Two links at most lead to any one contact, and each contact adds 2q to the cost of a tie.
    closure = max(taste - tastes.quadratic, 0.0)
    listed = in_reach(adj, tastes, i, around, distant if closure > 0 else distant[:0])
    hope, size, steps = np.empty(len(listed)), 0, len(listed)
    for k in listed:
        r = row[k]
        alone = worth(tastes, i, k, slopes, r) - surcharge(tastes, 0, adj.cap[i], False)
        alone -= taste * slopes[r, CLOSURE]
        links = min(degree(adj, k), 2 * (adj.cap[i] - 1))
        if slopes[r, STRENGTH] > 0 or alone + closure * links > 0:
            listed[size], hope[size] = k, alone + closure * slopes[r, CLOSURE]
            size, steps = size + 1, steps + _LINK_STEPS * degree(adj, k)
    if closure > 0 and steps <= limit:
        size = _peel(adj, around, listed[:size], hope, closure)
    return listed[:size], steps


@subkernel
def _peel(
    adj: Adjacency, around: Neighbourhood, listed: Indices, hope: Floats, closure: float
) -> int:
    """Drop each target that would not pay even if all the others were chosen; count the rest."""
    slopes, row, mark, size = around.slopes, around.row, around.mark, len(listed)
    for at in range(size):
        mark[listed[at]] = at + 1
    stack, top = np.empty(size, np.int64), 0
    for at in range(size):
        for others, strengths in both_ways(adj, listed[at]):
            for p in range(len(others)):
                if mark[others[p]]:
                    hope[at] += closure * strengths[p] * (1 - slopes[row[others[p]], STRENGTH])
        if slopes[row[listed[at]], STRENGTH] > 0:
            hope[at] = np.inf
        if hope[at] <= 0:
            stack[top], top = at, top + 1
    while top:
        top -= 1
        for others, strengths in both_ways(adj, listed[stack[top]]):
            for p in range(len(others)):
                at = mark[others[p]] - 1
                if at >= 0 and hope[at] > 0:
                    hope[at] -= closure * strengths[p]
                    if hope[at] <= 0:
                        stack[top], top = at, top + 1
    kept = 0
    for at in range(size):
        mark[listed[at]] = 0
        if hope[at] > 0:
            listed[kept], kept = listed[at], kept + 1
    return kept


@bare_subkernel
def best_single(
    adj: Adjacency, tastes: Tastes, i: int, around: Neighbourhood, listed: Indices
) -> tuple[int, float, float]:
    """Return the target, new strength and gain of the best change of one tie; -1 if none gains."""
    ties = adj.out_end[i] - adj.out_ptr[i]
    to_add = surcharge(tastes, ties, adj.cap[i], False)
    to_keep = surcharge(tastes, ties, adj.cap[i], True)
    target, strength, most = -1, 0.0, TOLERANCE
    for k in listed:
        r = around.row[k]
        held = around.slopes[r, STRENGTH]
        slope = worth(tastes, i, k, around.slopes, r) - (to_keep if held else to_add)
        new = 1.0 if slope > 0 else 0.0
        if new != held and slope * (new - held) > most:
            target, strength, most = k, new, slope * (new - held)
    return target, strength, most if target >= 0 else 0.0
