"""Whom an actor would name next, by the population model's choice probabilities.

Only targets that a path or a listed covariate touches are weighed one by one. The rest enter
through the total popularity of each *kind*: those who are alike in the covariates' attributes.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.core.kernels import kernel
from stratnet.inference.population.period import Parameters, Period, diminishing, path_counts
from stratnet.model.covariates import Covariates, covariate
from stratnet.model.motives import TERMS, paths_of

SHOWN = 3
"""How many of each actor's likeliest choices are kept."""
_MOST_WEIGHTS, _FEWEST_DRAWS = 200_000_000, 10
_ROUNDING = 1e-6
"""A remainder below this share of a total is summed afresh, and not found by subtraction."""


class Choices(NamedTuple):
    """One actor's likeliest targets, with their chances among so many candidates."""

    actor: int
    candidates: int
    targets: Ints
    chances: Floats


class _Group(NamedTuple):
    """Those who stay in one group, the most popular first. Columns are draws."""

    members: Ints
    popularity: Floats
    rarity: Floats
    """Minus the mean popularity, which rises along the members."""
    kind: Ints
    examples: Ints
    """One actor of each kind."""
    mass: Floats
    """The total popularity of each kind."""


class Replacements:
    """The next choices of ``choosers``, in the network without those who are ``gone``."""

    def __init__(
        self,
        period: Period,
        covariates: Covariates,
        parameters: Sequence[Parameters],
        gone: Bools,
        choosers: Ints,
    ) -> None:
        ties = csr_array(period.end.multiply(~gone[:, None]).multiply(~gone))
        ties.eliminate_zeros()
        self._steps = {">": ties, "<": csr_array(ties.T)}
        self._period, self._covariates, self._gone = period, covariates, gone
        profiles = np.column_stack([period.groups, covariates.codes, covariates.numbers])
        self._kinds = np.unique(profiles, axis=0, return_inverse=True)[1].ravel()
        self._choosers = choosers[np.argsort(self._kinds[choosers], kind="stable")]
        self.draws = self._affordable(parameters)
        """The draws that are averaged over."""
        self._coefficients = np.column_stack([draw.coefficients for draw in self.draws])
        kappa = np.array([draw.kappa for draw in self.draws])
        most = 2 * np.diff(ties.indptr).max() + np.diff(self._steps["<"].indptr).max()
        self._returns = diminishing(np.arange(most + 1.0)[:, None], kappa)
        self._attributes = covariates.codes.shape[1] + covariates.numbers.shape[1]
        self._place = np.full(len(gone), -1)

    def __iter__(self) -> Iterator[Choices]:
        """Yield each chooser's choices. Those of one group, and of one kind, share their sums."""
        groups = self._period.groups[self._choosers]
        for code in np.unique(groups):
            group, kind = self._group(code), -1
            for i in self._choosers[groups == code].tolist():
                if self._kinds[i] != kind:
                    kind, liking = self._kinds[i], self._liking(i, group)
                yield self._choices(i, group, *liking)

    def _affordable(self, parameters: Sequence[Parameters]) -> Sequence[Parameters]:
        """Thin the draws evenly where hubs or finely measured attributes make each one slow."""
        paths = path_counts(self._steps[">"], self._period.undirected)[self._choosers].sum()
        kinds = len(np.unique(self._kinds[self._choosers])) * (self._kinds.max() + 1)
        most = max(_MOST_WEIGHTS // max(int(paths + kinds), 1), _FEWEST_DRAWS)
        kept = np.linspace(0, len(parameters) - 1, min(most, len(parameters))).round()
        return [parameters[int(at)] for at in kept]

    def _group(self, code: int) -> _Group:
        """Lay out a group, and record each member's place in it."""
        members = np.flatnonzero((self._period.groups == code) & ~self._gone)
        logs = np.column_stack([draw.popularity[members] for draw in self.draws])
        popularity = np.exp(logs - logs.max(axis=0))
        order = np.argsort(rarity := -popularity.mean(axis=1), kind="stable")
        members, popularity, places = members[order], popularity[order], np.arange(len(order))
        _, first, kind = np.unique(self._kinds[members], return_index=True, return_inverse=True)
        mass = csr_array((np.ones(len(kind)), (kind, places))) @ popularity
        self._place[:], self._place[members] = -1, places
        return _Group(members, popularity, rarity[order], kind, members[first], mass)

    def _liking(self, i: int, group: _Group) -> tuple[Floats, Floats]:
        """Return the factor that attributes give each kind, and the whole group's weight by it."""
        values = _covariates_to(self._covariates, 0, self._attributes, i, group.examples)
        factor = np.exp(values @ self._coefficients[: self._attributes])
        return factor, np.einsum("kd,kd->d", factor, group.mass)

    def _choices(self, i: int, group: _Group, factor: Floats, total: Floats) -> Choices:
        def plain(places: Ints) -> Floats:
            return np.asarray(group.popularity[places] * factor[group.kind[places]])

        barred = self._inside(_rows(self._steps[">"], [i]), _rows(self._period.locked, [i]), [i])
        if not (candidates := len(group.members) - len(barred)):
            return Choices(i, 0, np.zeros(0, np.int64), np.zeros(0))
        near, boost = self._near(i, group, barred)
        weights, seen = plain(near), np.concatenate([near, barred])
        rest = total - weights.sum(axis=0) - plain(barred).sum(axis=0)
        weights *= boost
        if (rest < _ROUNDING * total).any():
            rest = plain(np.setdiff1d(np.arange(len(group.members)), seen)).sum(axis=0)
        scale = 1 / (len(self.draws) * (rest + weights.sum(axis=0)))
        chances = weights @ scale
        # Nobody else can beat the third best so far, unless popular enough for the best factor.
        third = np.sort(chances)[-SHOWN:][0]
        needed = third / (len(self.draws) * (factor.max(axis=0) * scale).max())
        popular = np.arange(np.searchsorted(group.rarity, -needed, "right"))
        far = np.setdiff1d(popular, seen, assume_unique=True)
        places, chances = np.append(near, far), np.append(chances, plain(far) @ scale)
        best = np.argsort(-chances, kind="stable")[:SHOWN]
        return Choices(i, candidates, group.members[places[best]], chances[best])

    def _near(self, i: int, group: _Group, barred: Ints) -> tuple[Ints, Floats]:
        """Return the places of the touched and the most popular, and what touching multiplies."""
        ends = [(term, self._ends(i, path)) for term, path in paths_of(self._period.undirected)]
        listed = self._covariates.idx[self._covariates.ptr[i] : self._covariates.ptr[i + 1]]
        popular = group.members[: len(barred) + SHOWN]
        touched = self._inside(listed, popular, *(targets for _, targets in ends))
        near = np.setdiff1d(touched, barred, assume_unique=True)
        counts = np.zeros((len(TERMS), len(near)), np.int64)
        for term, targets in ends:
            places = np.sort(self._place[targets])
            counts[term] += places.searchsorted(near, "right") - places.searchsorted(near)
        # Thousands of targets share a few sets of counts.
        code = np.ravel_multi_index(tuple(counts), counts.max(axis=1) + 1)
        _, first, alike = np.unique(code, return_index=True, return_inverse=True)
        motives = np.array([draw.motives[i] for draw in self.draws])
        boost = np.exp(np.einsum("dt,tkd->kd", motives, self._returns[counts[:, first]]))[alike]
        if len(listed):
            columns = self._attributes, len(self._coefficients)
            values = _covariates_to(self._covariates, *columns, i, group.members[near])
            boost *= np.exp(values @ self._coefficients[self._attributes :])
        return near, boost

    def _ends(self, i: int, path: str) -> Ints:
        """Return where each such path from ``i`` ends."""
        ends = np.array([i])
        for step in path:
            ends = _rows(self._steps[step], ends)
        return ends

    def _inside(self, *actors: Sequence[int] | Ints | Indices) -> Ints:
        """Return the sorted places of those who are in the present group."""
        places = np.sort(self._place[np.concatenate(actors)])
        return places[np.diff(places, prepend=-1) > 0]


def _rows(pairs: "csr_array[np.bool_]", rows: Sequence[int] | Ints) -> Ints:
    """Return the targets in these rows. SciPy's own indexing costs more than the work here."""
    first, last = pairs.indptr[rows], pairs.indptr[np.add(rows, 1)]
    sizes = last - first
    return np.asarray(pairs.indices[np.arange(sizes.sum()) + (last - sizes.cumsum()).repeat(sizes)])


@kernel
def _covariates_to(covariates: Covariates, first: int, last: int, i: int, targets: Ints) -> Floats:
    values = np.empty((len(targets), last - first))
    for at in range(len(targets)):
        for column in range(first, last):
            values[at, column - first] = covariate(covariates, column, i, targets[at])
    return values
