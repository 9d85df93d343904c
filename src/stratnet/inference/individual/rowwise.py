"""The deviation sets that change a whole row: ``all`` and ``grid:M``."""

from contextlib import suppress
from math import comb, exp, log
from threading import Lock

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.errors import LimitError
from stratnet.core.interrupts import between_kernels
from stratnet.core.options import option
from stratnet.core.parallel import Progress, in_batches, per_thread
from stratnet.formation.best_response.choice import Choice, choice_of
from stratnet.formation.best_response.response import branch
from stratnet.inference.individual.loss import DIM
from stratnet.inference.individual.polyhedron import OWN_ROW, Estimates, locate
from stratnet.inference.individual.search import Search
from stratnet.model.adjacency import Adjacency
from stratnet.model.terms import CLOSURE, STRENGTH, Neighbourhood, change_statistics

MOST_TARGETS = 2_000
_STEPS_EACH = 3e10
_LIGHT = 1e6
"""Searches this short are mostly Python, so threads would only fight over the GIL."""


class WholeRows:
    """Every row whose ties stand at one of ``levels`` even strengths from 0 to 1."""

    def __init__(self, adj: Adjacency, bounds: Floats, levels: int, budget: float = np.inf) -> None:
        """``budget`` is the steps that all actors together may take."""
        self.adj, self.bounds, self.levels, self.budget = adj, bounds, levels, budget
        self._solved: dict[int, tuple[Floats, Floats]] = {}
        self.name = "all" if levels == 2 else f"grid:{levels}"
        self._members = np.argsort(adj.group, kind="stable").astype(np.int32)
        self._group_ptr = np.append(0, adj.group_size.cumsum())

    def can_start(self, actors: Ints) -> bool:
        """Whether the groups are small enough for even the easiest searches."""
        peers = self.adj.group_size[self.adj.group[actors]]
        return bool(peers.max(initial=0) <= MOST_TARGETS and 10 * (peers**2).sum() <= self.budget)

    def solve(self, actors: Ints, largest: bool, progress: Progress | None) -> Estimates:
        """Return a row for everyone in the network, filled in for these actors."""
        if not self.can_start(actors):
            raise self._too_many()
        out = Estimates.empty(len(self.adj.group))
        stop, spent, lock = np.zeros(1, np.bool_), 0, Lock()
        scratch = per_thread(lambda: Neighbourhood.empty(len(self.adj.group)))

        def solve(i: int, limit: float) -> int:
            nonlocal spent
            choice = self._choice(i, scratch())
            search = Search(choice, self.levels, limit, stop)
            loss, corners, planes = search.solve(self.bounds)
            with lock:
                spent += search.steps
            if spent > self.budget:
                raise LimitError
            out.loss[i] = loss
            out.distance[i] = exp((log(loss) - log(self._size(choice))) / 2) if loss else 0.0
            locate(corners, planes, largest, out, i)
            self._solved[i] = corners, planes
            return search.steps

        def work(part: Ints) -> None:
            try:
                solve(int(part[0]), min(_STEPS_EACH, self.budget / 4))
            except LimitError:
                stop[0] = True
                raise self._too_many() from None

        # Actors with most ties are hardest. The easy ones are solved here, from the end; threads
        # then start with the hardest, so that a search that cannot finish fails early.
        left = actors[np.argsort(-np.diff(self.adj.out_ptr)[actors], kind="stable")]

        def report(stage: str, done: int, _: int) -> None:
            if progress:
                progress(stage, len(actors) - len(left) + done, len(actors))

        with suppress(LimitError), between_kernels(progress) as between:
            while len(left):
                steps, left = solve(int(left[-1]), _LIGHT), left[:-1]
                between("Estimating", len(actors) - len(left), len(actors))
                if steps > _LIGHT:
                    break
        in_batches(work, left, stage="Estimating", progress=report, batch=1, stop=stop)
        return out

    def minimisers(self, i: int) -> tuple[Floats, Floats]:
        """Return the corners and planes of a solved actor's solution set."""
        return self._solved[i]

    def rows(self, i: int, theta: Floats, least: float) -> Floats:
        """Return at least the deviations that gain more than ``least``, and the actor's own row."""
        choice = self._choice(i)
        search = Search(choice, self.levels, _STEPS_EACH, np.zeros(1, np.bool_))
        try:
            rows = search.gaining(theta, least)
        except LimitError:
            raise self._too_many() from None
        level = choice.held * (self.levels - 1)
        return rows if np.allclose(level, level.round()) else np.vstack([rows, OWN_ROW])

    def size(self, i: int) -> int:
        """Return how many deviations there are."""
        return self._size(self._choice(i))

    def best(self, i: int, theta: Floats) -> tuple[Indices, Floats, float]:
        """Return a deviation that gains most, as targets, changes of strength and the gain."""
        choice = self._choice(i)
        gain = choice.alone @ np.append(theta, 1.0)
        found = branch(choice, gain, theta[CLOSURE], 0.0, _STEPS_EACH)
        return choice.targets, found.row - choice.held, found.gain

    def _choice(self, i: int, around: Neighbourhood | None = None) -> Choice:
        """Return the actor's choice, with the columns of a table of deviations."""
        group, around = self.adj.group[i], around or Neighbourhood.empty(len(self.adj.group))
        peers = self._members[self._group_ptr[group] : self._group_ptr[group + 1]]
        change_statistics(self.adj, i, around)
        choice = choice_of(self.adj, i, around, peers, True)
        return choice._replace(alone=choice.alone.take([*range(DIM), STRENGTH], axis=1))

    def _size(self, choice: Choice) -> int:
        n, strengths = len(choice.targets), self.levels - 1
        if choice.slots == n:
            return int(self.levels**n)
        return sum(comb(n, ties) * strengths**ties for ties in range(choice.slots + 1))

    def _too_many(self) -> LimitError:
        return LimitError(
            f"The deviation set {self.name!r} is too large to search in this network. "
            f"Use {option('deviations', 'single')}, which changes one tie at a time, or give "
            f"{option('max_ties')} if the survey limited how many ties an actor could name."
        )
