"""What an actor would do alone: its best change of one tie, and its best response."""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import bare_subkernel, kernel, subkernel
from stratnet.formation.board import Board, both_ways, degree, may_choose
from stratnet.formation.choice import Choice, choice_of, features
from stratnet.formation.cut import best_cut
from stratnet.formation.diagram import AHEAD, FIRST_ROOM, MOST_ROOM, TOLERANCE, best_row, build
from stratnet.formation.game import Tastes, surcharge, worth
from stratnet.formation.terms import CLOSURE, STRENGTH, Neighbourhood, survey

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


def respond(
    board: Board, tastes: Tastes, i: int, around: Neighbourhood, distant: Indices, limit: float
) -> Response:
    """Return ``i``'s best response, or the best that ``limit`` steps find.

    ``distant`` must hold everyone who could be worth choosing for closure alone.
    """
    among, steps = _candidates(board, tastes, i, around, distant, limit)
    if steps > limit:
        return Response(among[:0], np.empty(0), 0.0, False)
    closure, crowding = float(tastes.motives[i, CLOSURE]), 2 * tastes.quadratic
    by_cut = closure >= 0 and not crowding and board.cap[i] >= len(board.cap) - 1
    choice = choice_of(board, i, around, among, ordered=not by_cut)
    gain = _prices(board, tastes, i, choice)
    if by_cut:
        row, proven = best_cut(
            choice, gain + _INERTIA * (2 * choice.held - 1), closure, limit - steps
        )
        more = _value(choice, row, gain, closure, 0) - _value(choice, choice.held, gain, closure, 0)
        found = Found(row, more, proven) if more > TOLERANCE else Found(choice.held, 0.0, proven)
    else:
        found = branch(choice, gain, closure, crowding, limit - steps)
    changed = found.row != choice.held
    return Response(choice.targets[changed], found.row[changed], found.gain, found.proven)


def branch(choice: Choice, gain: Floats, closure: float, crowding: float, limit: float) -> Found:
    """Find the best row by branch and bound, with more room each time that it runs out."""
    present = _value(choice, choice.held, gain, closure, crowding)
    row, value, room, complete = choice.held, present, FIRST_ROOM, False
    next_steps = len(gain) ** 2
    while not complete and room <= MOST_ROOM and next_steps <= limit:
        diagram = build(choice, gain, closure, crowding, value + TOLERANCE, 2, room, True)
        if diagram.nodes[0, AHEAD] > value + TOLERANCE:
            row, value = best_row(diagram, len(gain)), diagram.nodes[0, AHEAD]
        complete, room = diagram.complete, 4 * room
        limit, next_steps = limit - diagram.steps, 4 * diagram.steps
    return Found(row, float(value - present), complete)


def _value(choice: Choice, row: Floats, gain: Floats, closure: float, crowding: float) -> float:
    links, ties = features(choice, row)[CLOSURE] - row @ choice.alone[:, CLOSURE], row.sum()
    return float(gain @ row + closure * links - crowding * ties * (ties - 1) / 2)


@kernel
def _prices(board: Board, tastes: Tastes, i: int, choice: Choice) -> Floats:
    """Return what each target would be worth as the only one chosen."""
    gain, others = np.empty(len(choice.targets)), board.out_end[i] - board.out_ptr[i]
    for held in choice.held:
        others -= held > 0
    for at, k in enumerate(choice.targets):
        held = choice.held[at] > 0
        extra = surcharge(tastes, others + held, others + 1, held)
        gain[at] = worth(tastes, i, k, choice.alone, at) - extra
    return gain


@subkernel
def in_reach(
    board: Board, tastes: Tastes, i: int, around: Neighbourhood, distant: Indices
) -> Indices:
    """Survey ``i``, and list its choices that are near, favoured by a bonus or ``distant``."""
    near, mark, kind = survey(board, i, around), around.mark, tastes.kind[i]
    paired = tastes.bonus_idx[tastes.bonus_ptr[i] : tastes.bonus_ptr[i + 1]]
    alike = tastes.kind_idx[:0]
    if kind >= 0 and tastes.same_bonus > 1:
        alike = tastes.kind_idx[tastes.kind_ptr[kind] : tastes.kind_ptr[kind + 1]]
    listed, size = np.empty(len(near) + len(paired) + len(alike) + len(distant), np.int32), 0
    free = board.group_size[board.group[i]] == len(mark) and board.answered[i]
    free &= board.locked_ptr[i] == board.locked_ptr[i + 1]
    for source in (near, paired, alike, distant):
        for k in source:
            if not mark[k] and k != i and (free or may_choose(board, i, k)):
                listed[size], mark[k] = k, 1
                size += 1
    for k in listed[:size]:
        mark[k] = 0
    return listed[:size]


@kernel
def _candidates(
    board: Board, tastes: Tastes, i: int, around: Neighbourhood, distant: Indices, limit: float
) -> tuple[Indices, int]:
    """Return the free ties that are held and all that a best response could add, and their cost."""
    closure, slopes, mark = tastes.motives[i, CLOSURE], around.slopes, around.mark
    listed = in_reach(board, tastes, i, around, distant[: len(distant) * (closure > 0)])
    hope, size, steps = np.empty(len(listed)), 0, len(listed)
    for k in listed:
        alone = worth(tastes, i, k, slopes, k) - surcharge(tastes, 0, board.cap[i], False)
        alone -= closure * slopes[k, CLOSURE]
        links = min(degree(board, k), 2 * (board.cap[i] - 1))
        if slopes[k, STRENGTH] > 0 or alone + max(closure, 0.0) * links > 0:
            listed[size], hope[size] = k, alone + closure * slopes[k, CLOSURE]
            size, steps = size + 1, steps + _LINK_STEPS * degree(board, k)
    if closure <= 0 or steps > limit:
        return listed[:size], steps

    # Peel off each target that would not pay even if every other one were chosen.
    for at in range(size):
        mark[listed[at]] = at + 1
    stack, top = np.empty(size, np.int64), 0
    for at in range(size):
        for others, strengths in both_ways(board, listed[at]):
            for p in range(len(others)):
                if mark[others[p]]:
                    hope[at] += closure * strengths[p] * (1 - slopes[others[p], STRENGTH])
        if slopes[listed[at], STRENGTH] > 0:
            hope[at] = np.inf
        if hope[at] <= 0:
            stack[top], top = at, top + 1
    while top:
        top -= 1
        for others, strengths in both_ways(board, listed[stack[top]]):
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
    return listed[:kept], steps


@bare_subkernel
def best_single(
    board: Board, tastes: Tastes, i: int, slopes: Floats, listed: Indices
) -> tuple[int, float, float]:
    """Return the target, new strength and gain of the best change of one tie; -1 if none gains."""
    ties = board.out_end[i] - board.out_ptr[i]
    extra = (
        surcharge(tastes, ties, board.cap[i], False),
        surcharge(tastes, ties, board.cap[i], True),
    )
    target, strength, most = -1, 0.0, TOLERANCE
    for k in listed:
        held = slopes[k, STRENGTH]
        slope = worth(tastes, i, k, slopes, k) - (extra[1] if held else extra[0])
        new = 1.0 if slope > 0 else 0.0
        if new != held and slope * (new - held) > most:
            target, strength, most = k, new, slope * (new - held)
    return target, strength, most if target >= 0 else 0.0
