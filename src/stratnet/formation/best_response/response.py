"""An actor's best response.

One kernel passes over those who are plainly content, and poses the next choice. Python hands it to
a cut or a diagram, so that these compile apart, on other cores, and once for every caller.
"""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import bare_subkernel, kernel
from stratnet.formation.best_response.candidates import Ladder, Shortlist, candidates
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
from stratnet.model.adjacency import Adjacency
from stratnet.model.game import Tastes, surcharge, worth
from stratnet.model.terms import CLOSURE, Neighbourhood, change_statistics

_INERTIA = 1e-12
"""Among equally good rows, a cut keeps the ties that are held."""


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


CONTENT = Response(np.empty(0, np.int32), np.empty(0), 0.0, True)


def respond(
    adj: Adjacency,
    tastes: Tastes,
    ladder: Ladder,
    actors: Ints,
    around: Neighbourhood,
    short: Shortlist,
    limit: float,
) -> tuple[int, Response]:
    """Return a place in ``actors``, before which all are proven content, and that actor's response.

    It is the best one, or the best that ``limit`` steps find.
    """
    at, content, by_cut, left, choice, gain = _pose(
        adj, tastes, ladder, actors, around, short, limit
    )
    if content or left < 0:
        return at, CONTENT._replace(proven=content)
    closure = tastes.motives[actors[at], CLOSURE]
    if by_cut:
        found = _cut(choice, gain, closure, left)
    else:
        found = branch(choice, gain, closure, 2 * tastes.quadratic, left)
    changed = found.row != choice.held
    targets = choice.targets[changed]
    more = found.gain if len(targets) else 0.0  # With huge motives, rounding can pass for a gain.
    return at, Response(targets, found.row[changed], more, found.proven)


@kernel
def _pose(
    adj: Adjacency,
    tastes: Tastes,
    ladder: Ladder,
    actors: Ints,
    around: Neighbourhood,
    short: Shortlist,
    limit: float,
) -> tuple[int, bool, bool, float, Choice, Floats]:
    """Stop at the first actor who may gain, or at the last.

    Return its place, whether it is content, whether a cut suits it, the steps left, its choice, and
    what each target would be worth as the only one chosen.
    """
    at, crowding = 0, 2 * tastes.quadratic
    while True:
        i = actors[at]
        change_statistics(adj, i, around)
        size, steps = candidates(adj, tastes, ladder, i, around, short, limit)
        closure, in_time = tastes.motives[i, CLOSURE], steps <= limit
        by_cut = closure >= 0 and not crowding and adj.cap[i] >= len(adj.cap) - 1
        choice = choice_of(adj, i, around, short.listed[: size * in_time], not by_cut)
        gain = np.empty(len(choice.held))
        _price(adj, tastes, i, choice, gain)
        content = in_time and unbeatable(choice, choice.held, gain, closure, crowding, short.hope)
        if not content or at == len(actors) - 1:
            return at, content, by_cut, limit - steps, choice, gain
        at += 1


@bare_subkernel
def _price(adj: Adjacency, tastes: Tastes, i: int, choice: Choice, gain: Floats) -> None:
    others = adj.out_end[i] - adj.out_ptr[i]
    for held in choice.held:
        others -= held > 0
    for at, k in enumerate(choice.targets):
        held = choice.held[at] > 0
        extra = surcharge(tastes, others + held, others + 1, held)
        gain[at] = worth(tastes, i, k, choice.alone, int(np.int32(at))) - extra


@kernel
def unbeatable(
    choice: Choice, row: Floats, gain: Floats, closure: float, crowding: float, flips: Floats
) -> bool:
    """Whether one pass proves that no row is better. ``flips`` is scratch space.

    Each tie's flip is credited with half of whatever it gains from being made with another. If even
    so no addition, removal or exchange pays, no set of them does. This settles a choice among
    thousands who are alike, whose equal rows no diagram could hold.
    """
    ties = 0.0
    for k, strength in enumerate(row):
        if 0 < strength < 1:
            return False
        flips[k], ties = gain[k], ties + strength
    add = drop = -np.inf
    for k, strength in enumerate(row):
        for p in range(choice.link_ptr[k], choice.link_ptr[k + 1]):
            other, link = choice.link_idx[p], closure * choice.link_w[p]
            sign, other_sign = 1 - 2 * strength, 1 - 2 * row[other]
            half = max(sign * other_sign * link, 0.0) / 2
            flips[k] += link * row[other] + sign * half
            flips[other] += link * strength + other_sign * half
        if strength:
            drop = max(drop, crowding * (ties - 1) - flips[k])
        else:
            add = max(add, flips[k] - crowding * ties)
    alone = drop if ties == choice.slots else max(add, drop)
    return bool(max(alone, add + drop + crowding) * len(row) <= TOLERANCE / 2 or not len(row))


def _cut(choice: Choice, gain: Floats, closure: float, limit: float) -> Found:
    """Find the best row by a minimum cut."""
    row, proven = best_cut(choice, gain + _INERTIA * (2 * choice.held - 1), closure, limit)
    present = payoff_of(choice, choice.held, gain, closure, 0.0)
    more = payoff_of(choice, row, gain, closure, 0.0) - present
    return Found(row, more, proven) if more > TOLERANCE else Found(choice.held, 0.0, proven)


def branch(choice: Choice, gain: Floats, closure: float, crowding: float, limit: float) -> Found:
    """Find the best row by branch and bound, with more room each time that it runs out."""
    present = payoff_of(choice, choice.held, gain, closure, crowding)
    row, value, proven, room, next_steps = choice.held, present, False, FIRST_ROOM, len(gain) ** 2
    while not proven and room <= MOST_ROOM and next_steps <= limit:
        diagram = build(choice, gain, closure, crowding, value + TOLERANCE, 2, room, True)
        if diagram.nodes[0, AHEAD] > value + TOLERANCE:
            row, value = best_row(diagram, len(gain)), diagram.nodes[0, AHEAD]
        proven = diagram.complete or unbeatable(choice, row, gain, closure, crowding, gain.copy())
        room, limit, next_steps = 4 * room, limit - diagram.steps, 4 * diagram.steps
    return Found(row, float(value - present), proven)
