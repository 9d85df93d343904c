"""The targets that one actor weighs one by one, and the paths that may lead to each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.inference.population.period import Period
from stratnet.model.covariates import Covariates
from stratnet.model.motives import TERMS, paths_of

CHOICES_PER_SAMPLE = 10
"""An error in an actor's totals counts once for each choice, so past this many its sample grows."""


class Paths(NamedTuple):
    """Paths from one actor. Each counts for ``term`` while both of its ties exist."""

    target: Indices
    term: Indices
    first: Indices
    second: Indices


class Alternatives(NamedTuple):
    """What one actor chooses among, when it adds ties or when it drops them."""

    targets: Ints
    """First those that it chose, then the others that it could have, then the ``barred`` ones."""
    barred: int
    weights: Floats
    """How many targets each stands for: 1, unless they are a sample."""
    paths: Paths
    """With ``target`` as a place in ``targets``, in order of target and term."""


class Ties:
    """Every tie of a period, numbered: those added, those dropped, then those that stayed.

    One more number, ``always``, is the second step of a path that has only one. Both directions of
    an undirected tie have one number.
    """

    def __init__(self, period: Period) -> None:
        parts = period.added, period.dropped, csr_array(period.start.multiply(period.end))
        senders, targets = (np.concatenate([p.tocoo().coords[k] for p in parts]) for k in (0, 1))
        arcs = twin = np.arange(len(senders), dtype=np.int32)
        numbers = csr_array((arcs, (senders, targets)), period.end.shape)
        if period.undirected:
            twin = arcs.copy()
            twin[numbers.data] = numbers.tocsc().data
        tie = np.unique(np.minimum(arcs, twin), return_inverse=True)[1].astype(np.int32)
        numbers.data = tie[numbers.data]
        ends, events = 1 + period.undirected, period.added.nnz + period.dropped.nnz
        self.added, self.changed = period.added.nnz // ends, events // ends
        self.always = len(senders) // ends
        self.of_event, self.twin = tie[:events], twin[:events]
        self.stamps: Indices = np.zeros(0, np.int32)
        """In a log, when each began."""
        if period.clock:
            self.stamps = np.asarray(period.clock.ties[senders, targets], np.int32)
        self.received = np.bincount(targets, minlength=len(period.groups))
        self._ways = {">": numbers, "<": numbers.tocsc()}
        self._paths = paths_of(period.undirected)

    def paths_from(self, i: int) -> Paths:
        """Return the paths of every term."""
        return Paths(*map(np.concatenate, zip(*self._walk(i), strict=True)))

    def number(self, i: int, k: int) -> int:
        """Return the number of the tie from ``i`` to ``k``."""
        ties = self._ways[">"]
        return int(ties.data[ties.indptr[i] + row(ties, i).searchsorted(k)])

    def _walk(self, i: int) -> Iterator[Paths]:
        for term, path in self._paths:
            ties = self._ways[path[0]]
            reached, first = row(ties, i), ties.data[ties.indptr[i] : ties.indptr[i + 1]]
            second = np.full(len(first), self.always, np.int32)
            if len(path) == 2:
                ties = self._ways[path[1]]
                starts = ties.indptr[reached]
                sizes = ties.indptr[reached + 1] - starts
                at = (starts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(sizes.sum())
                reached, first, second = ties.indices[at], first.repeat(sizes), ties.data[at]
            yield Paths(reached, np.full(len(first), term, np.int32), first, second)


def row(matrix: Any, i: int) -> Any:
    """Return the columns of a sparse row."""
    return matrix.indices[matrix.indptr[i] : matrix.indptr[i + 1]]


def _hubs(period: Period) -> Bools:
    """Return whom most of a group's choosers added.

    Little limits their popularity. In a sum, it would round off everyone else's, and leave nothing
    for a chooser who must take it out again. So everyone weighs them one by one.
    """
    choosers = np.bincount(period.groups, np.diff(period.added.indptr) > 0)
    return np.asarray(2 * period.added.sum(axis=0) > choosers[period.groups])


class Lister:
    """Lists alternatives; with ``most``, a sample of those that paths reach and nobody chose."""

    def __init__(
        self, period: Period, covariates: Covariates, ties: Ties, most: int | None, seed: int
    ) -> None:
        self._period, self._covariates, self._ties, self._most = period, covariates, ties, most
        self._barred = csr_array(period.start + period.locked)
        self._keepable = csr_array(period.droppable > period.dropped)
        self._place = np.full(len(period.groups), -1, np.int32)
        self._offsets = np.random.default_rng(seed).random(len(period.groups))
        self.hubs = _hubs(period)
        hubs = np.flatnonzero(self.hubs)
        places = period.groups[hubs], hubs
        self._group_hubs = csr_array((hubs >= 0, places), period.end.shape)

    def to_add(self, i: int) -> Alternatives:
        """List the targets that differ, for ``i``, from any other member of their cell."""
        paths, chosen = self._ties.paths_from(i), row(self._period.added, i)
        if len(chosen) == 1:  # An actor's only new tie is not there when it chooses.
            paths = Paths(*np.array(paths)[:, paths.first != self._ties.number(i, chosen[0])])
        barred = self._in_group(i, np.append(row(self._barred, i), i))
        listed = self._covariates.idx[self._covariates.ptr[i] : self._covariates.ptr[i + 1]]
        adjacent = paths.target[paths.second == self._ties.always]
        hubs = row(self._group_hubs, self._period.groups[i])
        certain = self._in_group(i, np.unique(np.concatenate([listed, adjacent, hubs])))
        certain = certain[self._outside(certain, chosen, barred)]
        near, counts = np.unique(paths.target, return_counts=True)
        fresh = self._period.groups[near] == self._period.groups[i]
        fresh &= self._outside(near, chosen, barred, certain)
        near, weights = self._sample(i, near[fresh], counts[fresh])
        weights = np.concatenate([np.ones(len(chosen) + len(certain)), weights])
        return self._laid_out(np.concatenate([chosen, certain, near]), weights, barred, paths)

    def to_drop(self, i: int) -> Alternatives:
        """List the ties that ``i`` dropped, and those that it was free to."""
        kept = row(self._keepable, i)
        targets = np.concatenate([row(self._period.dropped, i), kept])
        return self._laid_out(targets, np.ones(len(targets)), kept[:0], self._ties.paths_from(i))

    def _in_group(self, i: int, actors: Ints) -> Ints:
        return np.asarray(actors[self._period.groups[actors] == self._period.groups[i]])

    def _outside(self, actors: Ints | Indices, *others: Ints) -> Any:
        marked = np.concatenate(others)
        self._place[marked] = 0
        outside = self._place[actors] < 0
        self._place[marked] = -1
        return outside

    def _sample(self, i: int, near: Indices, counts: Ints) -> tuple[Indices, Floats]:
        """Draw a systematic sample in proportion to likely attraction (Madow 1949).

        The weights are Horvitz and Thompson's (1952), so each sum over targets is unbiased.
        """
        if self._most is None:
            return near, np.ones(len(near))
        most = self._most * max(CHOICES_PER_SAMPLE, len(row(self._period.added, i)))
        if len(near) <= (most := most // CHOICES_PER_SAMPLE):
            return near, np.ones(len(near))
        # Half goes by popularity alone, so that none stands for a great many (Hesterberg 1995).
        popular = 1.0 + self._ties.received[near]
        close = popular * counts * (1.0 + counts)
        size = popular / popular.sum() + close / close.sum()
        order = size.argsort(kind="stable")
        size = size[order]
        # The largest are taken for certain, and the others share the places that are left.
        places = most - np.arange(len(size))[::-1]
        rates = places / size.cumsum()
        chances = np.minimum(size * rates[(rates > 0) & (rates * size <= 1)][-1], 1)
        taken = np.diff(np.floor(chances.cumsum() + self._offsets[i]), prepend=0) > 0
        return near[order[taken]], 1 / chances[taken]

    def _laid_out(self, free: Ints, weights: Floats, barred: Ints, paths: Paths) -> Alternatives:
        self._place[free] = np.arange(len(free))
        places = self._place[paths.target]
        self._place[free] = -1
        used = np.flatnonzero(places >= 0)
        used = used[(places[used] * len(TERMS) + paths.term[used]).argsort(kind="stable")]
        kept = Paths(*(part[used].astype(np.int32) for part in paths._replace(target=places)))
        everyone = np.concatenate([free, barred])
        return Alternatives(everyone, len(barred), np.append(weights, np.ones(len(barred))), kept)
