"""One actor's loss over whole rows, minimised without listing the rows.

Only deviations that gain enter the loss. A search at the current point finds them, the loss over
all those found so far is minimised, and the two alternate until a complete search adds nothing.
The same search at each corner of the set of minimisers then finds the rows that bound it.
"""

import numpy as np

from stratnet.core.arrays import Bools, Floats
from stratnet.core.errors import LimitError
from stratnet.core.kernels import kernel
from stratnet.core.rows import merge, thin
from stratnet.formation.choice import Choice, features
from stratnet.formation.diagram import (
    AHEAD,
    ARCS,
    FIRST_ROOM,
    LINKED,
    MOST_ROOM,
    SAMPLE_ROOM,
    TOLERANCE,
    Diagram,
    build,
)
from stratnet.inference.loss import COUNT, loss_at, minimise
from stratnet.inference.polyhedron import minimisers

_STATE_STEPS = 20


class Search:
    """The deviations found so far, and the steps that finding them took."""

    def __init__(self, choice: Choice, levels: int, limit: float, stop: Bools) -> None:
        self.choice, self.levels, self.limit, self.stop = choice, levels, limit, stop
        self.own = features(choice, choice.held)
        self.room, self.steps = FIRST_ROOM, 0
        self.found = self.rows = np.empty((0, 5))

    def solve(self, bounds: Floats) -> tuple[float, Floats, Floats]:
        """Return the least loss, and the corners and planes of the set that reaches it."""
        theta = np.append(np.clip(0.0, bounds[:, 0], bounds[:, 1]), 1.0)
        while self._finds_more(theta):
            minimise(self.rows, bounds, theta)
        loss = loss_at(self.rows, theta)
        settled = {tuple((theta / abs(theta).max()).round(11))}
        while True:
            corners, planes = minimisers(self.rows, bounds, theta)
            before = len(self.rows)
            for corner, name in zip(corners, map(tuple, corners.round(11).tolist()), strict=True):
                # Along a ray, or at loss 0, nothing may gain, so the best row is the only suspect.
                if name not in settled and not self._finds_more(corner, not loss * corner[3]):
                    settled.add(name)
            if len(self.rows) == before:
                return loss, corners, planes

    def gaining(self, theta: Floats, least: float) -> Floats:
        """Return every deviation that gains more than ``least``."""
        while not self._look(np.append(theta, 1.0), least, False)[1]:
            pass
        return self.rows

    def _finds_more(self, weights: Floats, best: bool = False) -> bool:
        while True:
            grew, complete = self._look(weights, TOLERANCE, best)
            if grew or complete:
                return grew

    def _look(self, weights: Floats, least: float, best: bool) -> tuple[bool, bool]:
        """Search once, and give the next search more room if this one ran out of it."""
        if self.stop[0] or self.steps > self.limit or self.room > MOST_ROOM:
            raise LimitError("Too many rows gain.")
        self.found, self.rows, grew, complete, steps = _search(
            self.choice, self.own, self.found, weights, least, self.levels, self.room, best
        )
        self.steps += steps
        if not complete:
            self.room *= 2 if grew or 2 * self.room == MOST_ROOM else 4
        return grew, complete


@kernel
def _search(
    choice: Choice,
    own: Floats,
    found: Floats,
    weights: Floats,
    least: float,
    levels: int,
    room: int,
    best: bool,
) -> tuple[Floats, Floats, bool, bool, int]:
    gain, floor = np.zeros(len(choice.alone)), least
    for term in range(4):
        floor += weights[term] * own[term]
        for k in range(len(gain)):
            gain[k] += weights[term] * choice.alone[k, term]
    diagram = build(choice, gain, weights[2], floor, levels, room, best)
    if best:
        floor = max(floor, diagram.nodes[0, AHEAD] - TOLERANCE)
    states, complete, steps = _tally(choice, diagram, floor, room)
    found, rows, grew = _absorb(found, states, own, levels - 1)
    return found, rows, grew, complete and diagram.complete, steps + diagram.steps


@kernel
def _tally(choice: Choice, diagram: Diagram, floor: float, room: int) -> tuple[Floats, bool, int]:
    """Count the diagram's rows above ``floor`` by their features, which are in whole levels.

    A state is a node, four features, the number of paths that lead to both, and their payoff.
    """
    nodes, alone = diagram.nodes, choice.alone
    levels = (nodes.shape[1] - ARCS) // 2
    states, promise = np.zeros((1, 7)), np.zeros(np.int64(nodes[0, AHEAD] > floor))
    states[0, 5] = 1.0
    steps, complete = 0, True
    for j in range(len(alone)):
        count = len(promise)
        children, made = np.empty((count * levels, 7)), np.int64(0)
        for s in range(count):
            node = np.int64(states[s, 0])
            for level in range(levels if promise[s] > -np.inf else 0):
                child = np.int64(nodes[node, ARCS + 2 * level])
                value = states[s, 6] + nodes[node, ARCS + 2 * level + 1]
                if child >= 0 and value + nodes[child, AHEAD] > floor:
                    children[made, 0] = child if j + 1 < len(alone) else len(nodes) - 1
                    for term in range(4):
                        children[made, 1 + term] = states[s, 1 + term] + level * alone[j, term]
                    children[made, 3] += level * ((levels - 2) * alone[j, 2] + nodes[node, LINKED])
                    children[made, 5], children[made, 6] = states[s, 5], value
                    made += 1
        steps += (count + made) * _STATE_STEPS
        states = children
        promise = np.empty(merge(states, made, np.int64(5), np.bool_(True))[made])
        for s in range(len(promise)):
            promise[s] = states[s, 6] + nodes[np.int64(states[s, 0]), AHEAD]
        if len(promise) > room // _STATE_STEPS and j + 1 < len(alone):
            room, complete = min(room, SAMPLE_ROOM), False
            thin(promise, room // _STATE_STEPS)
    return states[: len(promise)], complete, steps


@kernel
def _absorb(found: Floats, states: Floats, own: Floats, top: int) -> tuple[Floats, Floats, bool]:
    """Add counted rows to those found. Return them all, also as deviations, and whether any grew.

    A search that was cut short undercounts, so the larger of two counts is the better.
    """
    table = np.empty((len(found) + len(states), 5))
    for r in range(len(table)):
        for c in range(5):
            table[r, c] = found[r, c] if r < len(found) else states[r - len(found), c + 1]
    size = merge(table, len(table), np.int64(4), np.bool_(False))[len(table)]
    rows, grew = np.empty((size, 5)), size > len(found)
    for r in range(size):
        grew |= r < len(found) and table[r, COUNT] > found[r, COUNT] * (1 + 1e-12)
        for term in range(4):
            change = table[r, term] / (top * top if term == 2 else top) - own[term]
            rows[r, term] = change if abs(change) > 1e-10 * (1 + abs(own[term])) else 0.0
        rows[r, COUNT] = table[r, COUNT]
    return table[:size], rows, grew
