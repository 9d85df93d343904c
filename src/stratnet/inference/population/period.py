"""What changed between two networks, and what could have."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import block_diag, csr_array
from scipy.special import boxcox1p

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.model.motives import paths_of
from stratnet.network.cohort import moved
from stratnet.network.network import Network

Pairs: TypeAlias = "csr_array[np.bool_]"
END = np.iinfo(np.int32).max
"""Times are whole numbers below this."""


class Clock(NamedTuple):
    """When things happened in a log. Times count from 1, and equal stamps share one.

    A choice at time ``t`` sees the ties, and can choose the actors, whose times are below ``t``.
    """

    ties: "csr_array[np.int32]"
    """The first contact of each tie that has one. Any other was always there."""
    arrivals: Indices
    """When each actor first sent or received anything, or ``END``."""


@dataclass(frozen=True, eq=False)
class Period:
    """Each tie that differs between ``start`` and ``end`` changed once, by its sender's choice."""

    start: Pairs
    """The ties that are taken as given. In a log, each appears only at its time."""
    end: Pairs
    locked: Pairs
    """Unknown and fixed pairs. Like pairs in different groups, they neither change nor could."""
    choosing: Bools
    """Whose choices were seen. The others can still be chosen."""
    groups: Ints
    """Codes from 0."""
    undirected: bool = False
    """Whether the matrices are symmetric, and either end of a tie may have changed it.

    Within a group, the one who adds a tie is drawn in proportion to popularity, and the one who
    drops a tie in proportion to how many it could drop at the start.
    """
    clock: Clock | None = None

    @cached_property
    def added(self) -> Pairs:
        return csr_array(self.end > self.start).sorted_indices()

    @cached_property
    def dropped(self) -> Pairs:
        return csr_array(self.start > self.end).sorted_indices()

    @cached_property
    def droppable(self) -> Pairs:
        """The ties at the start that their senders were free to drop."""
        free = csr_array(self.start > self.locked).tocoo()
        free.data &= self.choosing[free.row] & (self.groups[free.row] == self.groups[free.col])
        return _tidy(free)

    @cached_property
    def addable(self) -> Ints:
        """How many ties each actor was free to add at the start."""
        barred = (self.start + self.locked).tocoo()
        inside = barred.row[self.groups[barred.row] == self.groups[barred.col]]
        peers = np.bincount(self.groups)[self.groups] - 1
        return np.asarray((peers - np.bincount(inside, minlength=len(peers))) * self.choosing)


class Parameters(NamedTuple):
    """One draw from the posterior: all that is needed to play a period.

    ``v(i, k)`` adds up ``motives[i, term] * g(paths from i to k)`` and the covariates' part, with
    ``g(c) = ((1 + c)^kappa - 1) / (2^kappa - 1)``. Actor ``i`` adds a tie to ``k`` in proportion to
    ``exp(popularity[k] + v)``, and drops one in proportion to ``exp(-phi * v - retention[k])``.
    """

    motives: Floats
    popularity: Floats
    coefficients: Floats
    kappa: float
    phi: float
    retention: Floats


def diminishing(counts: Floats, kappa: float | Floats) -> Floats:
    """Return ``g`` of these counts of paths, as :class:`Parameters` defines it."""
    return np.asarray(boxcox1p(counts, kappa) / boxcox1p(1.0, kappa))


def path_counts(ties: Pairs, undirected: bool) -> Ints:
    """Return how many of the motives' paths start at each actor, which is the work of a choice."""
    total = np.zeros(ties.shape[0], np.int64)
    for _, path in paths_of(undirected):
        ends: Any = np.ones(len(total), np.int64)
        for way in reversed(path):
            ends = ties @ ends if way == ">" else ends @ ties
        total += ends
    return total


def period_of(
    network: Network, previous: Network | None = None, undirected: bool = False
) -> Period:
    """Return the period that led to a network, from an earlier wave or from no ties at all.

    A pair that is unknown in either wave keeps the tie that the other shows. Those who joined
    have no part in the period, and those who left are not in it.
    """
    end = network.ties.astype(bool)
    locked, choosing, groups = network.unknown + network.fixed, network.answered, network.groups
    start = csr_array(end.shape, dtype=bool)
    if previous is not None:
        place = network.labels.get_indexer(previous.labels)
        start = moved(previous.ties, place, len(network)).astype(bool)
        locked = locked + moved(previous.unknown + previous.fixed, place, len(network))
        everyone = np.arange(len(network))
        choosing = choosing & np.isin(everyone, place[previous.answered])
        groups = np.where(np.isin(everyone, place), groups, -1)
    if undirected:
        start, end = start + start.T, end + end.T
        locked, groups = locked + locked.T, np.where(choosing, groups, -1)
    either = (start + end).tocoo()
    either.data = ~choosing[either.row] | (groups[either.row] != groups[either.col])
    constant = csr_array(either) + (start + end).multiply(locked)
    pairs = _tidy(start + constant), _tidy(end + constant), _tidy(locked)
    return Period(pairs[0], pairs[1], pairs[2], choosing, pd.factorize(groups)[0], undirected)


def period_of_log(network: Network, log: pd.DataFrame) -> Period:
    """Return the period in which ties began at their first contacts.

    A tie to someone not yet seen is taken as given, since the log cannot say who else was there.
    """
    period, size = period_of(network), len(network)
    time = pd.factorize(log["time"])[0].astype(np.int32) + 1
    arrivals = np.full(size, END, np.int32)
    for end in ("source", "target"):
        np.minimum.at(arrivals, log[end].to_numpy(), time)
    first = ~log.duplicated(["source", "target"]).to_numpy()
    ends = log["source"].to_numpy()[first], log["target"].to_numpy()[first]
    began = csr_array(csr_array((time[first], ends), (size, size)).multiply(period.end))
    chosen: Any = began.tocoo(copy=True)
    chosen.data = chosen.data > arrivals[chosen.col]
    given = period.start + (period.end > _tidy(chosen))
    clock, choosing = Clock(began.sorted_indices(), arrivals), period.choosing & (arrivals < END)
    return replace(period, start=_tidy(given), choosing=choosing, clock=clock)


def cut(period: Period, clock: Clock, share: float) -> tuple[Period, Period]:
    """Return the part of a log that has this share of its ties, and the rest."""
    last = np.quantile(clock.ties.data, share, method="inverted_cdf")
    late = csr_array(clock.ties > last)
    early = Clock(clock.ties, np.where(clock.arrivals > last, END, clock.arrivals).astype(np.int32))
    earlier = replace(
        period,
        start=_tidy(period.start > late),
        end=_tidy(period.end > late),
        choosing=period.choosing & (early.arrivals < END),
        clock=early,
    )
    return earlier, replace(period, start=_tidy(period.start + earlier.end))


def side_by_side(periods: Sequence[Period]) -> Period:
    """Return several periods of the same actors as one, with a row for each actor in each."""
    if len(periods) == 1:
        return periods[0]

    def joined(name: str) -> Pairs:
        return _tidy(block_diag([getattr(period, name) for period in periods], format="csr"))

    size = len(periods[0].groups)
    groups = np.concatenate([period.groups + k * size for k, period in enumerate(periods)])
    choosing = np.concatenate([period.choosing for period in periods])
    rest = choosing, pd.factorize(groups)[0], periods[0].undirected
    return Period(joined("start"), joined("end"), joined("locked"), *rest)


def _tidy(matrix: Any) -> Pairs:
    pairs = csr_array(matrix, dtype=bool, copy=True)
    pairs.eliminate_zeros()
    return pairs.sorted_indices()
