"""The deviation set ``single``: set one tie to 0 or to 1."""

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import kernel
from stratnet.core.parallel import Progress, in_batches, per_thread
from stratnet.core.rows import distinct
from stratnet.formation.best_response.diagram import TOLERANCE
from stratnet.inference.individual.loss import COLUMNS, COST, COUNT, DIM, loss_at, minimise
from stratnet.inference.individual.polyhedron import OWN_ROW, Estimates, locate, minimisers
from stratnet.model.adjacency import Adjacency, count_choices, may_choose
from stratnet.model.terms import (
    CLOSURE,
    CYCLES,
    RECIPROCITY,
    STRENGTH,
    Neighbourhood,
    change_statistics,
)

_SMALL = 16


class SingleTies:
    """A tie to anyone more than two steps away only costs, so those are counted, never listed."""

    name = "single"

    def __init__(self, adj: Adjacency, bounds: Floats) -> None:
        self.adj, self.bounds = adj, bounds

    def solve(self, actors: Ints, largest: bool, progress: Progress | None) -> Estimates:
        def work(part: Ints) -> None:
            _solve(self.adj, part, self.bounds, largest, scratch(), out)

        size = len(self.adj.group)
        out, scratch = Estimates.empty(size), per_thread(lambda: Neighbourhood.empty(size))
        in_batches(work, actors, stage="Estimating", progress=progress, batch=512)
        return out

    def minimisers(self, i: int) -> tuple[Floats, Floats]:
        rows = distinct(self._moves(i)[0])
        theta = np.clip(0.0, self.bounds[:, 0], self.bounds[:, 1])
        minimise(rows, self.bounds, theta)
        return minimisers(rows, self.bounds, theta)

    def rows(self, i: int, theta: Floats, least: float) -> Floats:
        return np.vstack([distinct(self._moves(i)[0]), OWN_ROW])

    def size(self, i: int) -> int:
        return self._moves(i)[2]

    def best(self, i: int, theta: Floats) -> tuple[Indices, Floats, float]:
        rows, targets, _ = self._moves(i)
        gains = rows[:, :DIM] @ theta + rows[:, COST]
        best = np.flatnonzero((gains > TOLERANCE) & (gains == gains.max(initial=0)))[:1]
        return targets[best], -rows[best, COST], float(gains[best].sum())

    def _moves(self, i: int) -> tuple[Floats, Indices, int]:
        return _moves(self.adj, i, Neighbourhood.empty(len(self.adj.group)))


@kernel
def _moves(adj: Adjacency, i: int, around: Neighbourhood) -> tuple[Floats, Indices, int]:
    """Return the deviations within two steps, their targets, and the size of the whole set.

    Most are new, unreturned ties with small whole slopes. Equal ones of those share a row, under
    the first one's target.
    """
    near, slopes = change_statistics(adj, i, around), around.slopes
    ties, free = adj.out_ptr[i + 1] - adj.out_ptr[i], count_choices(adj, i)
    may_add, restricted = ties < adj.cap[i], free < len(slopes) - 1
    rows, targets = np.empty((len(near) + ties, COLUMNS)), np.empty(len(near) + ties, np.int32)
    made, unlisted, shared = 0, free, np.zeros((_SMALL, _SMALL), np.int32)
    for r, k in enumerate(near, 1):
        if restricted and not may_choose(adj, i, k):
            continue
        unlisted -= 1
        strength, cycles, closure = slopes[r, STRENGTH], slopes[r, CYCLES], slopes[r, CLOSURE]
        x, y = min(int(cycles), _SMALL - 1), min(int(closure), _SMALL - 1)
        if may_add and strength + slopes[r, RECIPROCITY] == 0 and x == cycles and y == closure:
            if shared[x, y]:
                rows[shared[x, y] - 1, COUNT] += 1
                unlisted += 1
                continue
            shared[x, y] = made + 1
        for change in (-strength, 1 - strength):
            if change != 0 and (may_add or strength > 0):
                for term in range(DIM):
                    rows[made, term] = change * slopes[r, term]
                rows[made, COST], rows[made, COUNT], targets[made] = -change, 1.0, k
                made += 1
    return rows[:made], targets[:made], made + unlisted if may_add else made


@kernel
def _solve(
    adj: Adjacency, actors: Ints, box: Floats, largest: bool, around: Neighbourhood, out: Estimates
) -> None:
    theta = np.empty(DIM)
    for i in actors:
        moves, _, size = _moves(adj, i, around)
        rows = distinct(moves)
        for j in range(DIM):
            theta[j] = min(max(0.0, box[j, 0]), box[j, 1])
        minimise(rows, box, theta)
        corners, planes = minimisers(rows, box, theta)
        locate(corners, planes, largest, out, i)
        out.loss[i] = loss_at(rows, theta)
        out.distance[i] = np.sqrt(out.loss[i] / max(size, 1))
