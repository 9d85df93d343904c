"""What an actor does on its turn, under each kind of dynamics."""

from collections.abc import Iterator

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import kernel
from stratnet.core.seeds import mix, uniform
from stratnet.formation import pairs
from stratnet.formation.best_response.candidates import Shortlist, add_links, ladder_of
from stratnet.formation.best_response.response import respond
from stratnet.model.adjacency import (
    Adjacency,
    ChangingAdjacency,
    batch_size,
    both_ways,
    by_group,
    may_choose,
    try_ties,
)
from stratnet.model.game import Game, Tastes, bonus, surcharge, worth
from stratnet.model.terms import (
    CLOSURE,
    RECIPROCITY,
    STRENGTH,
    Neighbourhood,
    change_statistics,
    own_features,
    shift_closure,
)

PASSES = 8
"""A logit turn revises one tie in this many, which is close to revising one pair at a time."""
_STEPS_EACH = 2e8


class Turns:
    """A network in motion.

    Each kind of pass gives the actors their turns, and yields the number done after every short
    stretch of work.
    """

    def __init__(self, game: Game, keys: Ints, noise: float) -> None:
        """``keys`` are random numbers that belong to the actors, whoever else takes part."""
        self.live, self.tastes, self.keys = ChangingAdjacency(game.adj), game.tastes, keys
        self.noise, self.movers = noise, np.flatnonzero(game.adj.answered)
        self._around, self._groups = Neighbourhood.empty(len(keys)), by_group(game.adj)
        self.changes, self.proven = 0, True

    def take(self, kind: str, number: int) -> Iterator[int]:
        """Make the pass with this number."""
        if kind == "logit":
            return self._logit(number)
        return self._best() if kind == "best" else self._pairwise()

    def count(self, totals: Floats) -> Iterator[int]:
        """Add up the ties, those of them that are returned, and the payoff that actors control."""
        size, batch = len(self.keys), batch_size(self.live.adj)
        for first in range(0, size, batch):
            end = min(first + batch, size)
            _count(self.live.adj, self.tastes, self._around, first, end, totals)
            yield end

    def _next(self, done: int) -> Ints:
        return self.movers[done : done + batch_size(self.live.adj)]

    def _best(self) -> Iterator[int]:
        """Switch to a best response, if that gains."""
        ladder, done = ladder_of(self.live.adj), 0
        scratch = self._around, Shortlist.empty(len(self.keys)), _STEPS_EACH
        closing = self.tastes.motives[:, CLOSURE].max() > self.tastes.quadratic
        while len(actors := self._next(done)):
            at, found = respond(self.live.adj, self.tastes, ladder, actors, *scratch)
            self.proven &= found.proven
            if len(found.targets):
                self.live.set_ties(actors[at], found.targets, found.strengths)
                self.changes += len(found.targets)
                if closing:
                    add_links(ladder, self.live.adj, actors[at], found.targets, found.strengths)
            yield (done := done + at + 1)

    def _logit(self, number: int) -> Iterator[int]:
        """Redraw a random few of each actor's ties, at log-odds of marginal payoff over noise.

        This is the logit response of Blume (1993), Games and Economic Behavior 5(3).
        """
        drawing, done = (*self._groups, self.keys, number, self.noise), 0
        while len(actors := self._next(done)):
            live = self.live.adj, self.live.limits, self.tastes, self._around
            turns, changed, needed = _redraw_each(*live, actors, drawing)
            self.changes += changed
            if needed:
                self.live.repack(needed)
            yield (done := done + turns)

    def _pairwise(self) -> Iterator[int]:
        """Change single ties while that gains, then make one move that a partner agrees to."""
        standing, done = pairs.standing_of(self.live.adj, self.tastes), 0
        scratch = self._around, pairs.Meeting.empty(len(self.keys))
        while len(actor := self.movers[done : done + 1]):
            move = pairs.find_moves(self.live.adj, self.tastes, standing, actor, *scratch)
            i, (j, tie, new_tie, tie_back, new_tie_back, *_, joint) = actor.item(), move.item()
            for a, b, old, new in ((i, j, tie, new_tie), (j, i, tie_back, new_tie_back)):
                if old != new:
                    self.live.set_ties(a, np.array([b], np.int32), np.array([new]))
                    pairs.after_tie(self.live.adj, self.tastes, standing, a, b)
                    self.changes += 1
            yield (done := done + (joint or j < 0))


@kernel
def _redraw_each(
    adj: Adjacency,
    limits: Ints,
    tastes: Tastes,
    around: Neighbourhood,
    actors: Ints,
    drawing: tuple[Indices, Ints, Ints, int, float],
) -> tuple[int, int, int]:
    """Return the turns taken, the ties changed, and the room that the next turn lacks, if any."""
    members, first, keys, number, noise = drawing
    slopes, shifts, changes = around.slopes, np.zeros(len(keys)), 0
    targets, strengths = np.empty(len(keys), np.int32), np.empty(len(keys))
    for turn, i in enumerate(actors):
        change_statistics(adj, i, around)
        peers = members[first[adj.group[i]] : first[adj.group[i] + 1]]
        ties, made = adj.out_end[i] - adj.out_ptr[i], 0
        stream = mix(np.uint64(keys[i] + number))
        start = int(uniform(stream) * len(peers))
        last_gain, chance = np.nan, 0.0
        for at in range(start - len(peers), start):
            k = peers[at]
            draw = PASSES * uniform(stream + np.uint64(keys[k]))
            if draw >= 1 or not may_choose(adj, i, k):
                continue
            r = around.row[k]
            held = slopes[r, STRENGTH]
            gain = worth(tastes, i, k, slopes, r) + tastes.motives[i, CLOSURE] * shifts[k]
            gain -= surcharge(tastes, ties, adj.cap[i], held > 0)
            if gain != last_gain:  # Most targets are distant, and alike.
                last_gain, chance = gain, 1 / (1 + np.exp(-gain / noise))
            new = 1.0 if draw < chance else 0.0
            if new != held:
                shift_closure(adj, k, new - held, shifts)
                targets[made], strengths[made] = k, new
                made, ties = made + 1, ties + (new > 0) - (held > 0)
        for k in targets[:made]:
            for others, _ in both_ways(adj, k):
                for other in others:
                    shifts[other] = 0.0
        needed = try_ties(adj, limits, i, targets[:made], strengths[:made])
        if needed:
            return turn, changes, needed
        changes += made
    return len(actors), changes, 0


@kernel
def _count(
    adj: Adjacency, tastes: Tastes, around: Neighbourhood, first: int, end: int, totals: Floats
) -> None:
    ties, returned, payoff, own = totals[0], totals[1], totals[2], np.empty(STRENGTH + 1)
    for i in range(first, end):
        own_features(adj, i, around, own)
        sent = adj.out_idx[adj.out_ptr[i] : adj.out_end[i]]
        for term in range(STRENGTH):
            payoff += tastes.motives[i, term] * own[term]
        for k in sent:
            payoff += around.slopes[around.row[k], STRENGTH] * (bonus(tastes, i, k) - 1)
            returned += around.slopes[around.row[k], RECIPROCITY] > 0
        ties, payoff = ties + len(sent), payoff - tastes.quadratic * len(sent) ** 2
    totals[0], totals[1], totals[2] = ties, returned, payoff
