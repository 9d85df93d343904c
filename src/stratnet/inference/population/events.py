"""The changes that each chooser made, and the readings of the network at which it made them."""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Indices, Ints, Places
from stratnet.core.numbering import numbered
from stratnet.inference.population.alternatives import Ties


class Events(NamedTuple):
    """Each chooser's changes in turn. An undirected tie is an event at both of its ends."""

    pair: Places
    tie: Places
    twin: Places
    """The event at the other end of an undirected tie. A directed one is its own twin."""
    reading: Places
    """Its reading, unless its chooser works in batches."""


class Readings(NamedTuple):
    sizes: Ints
    """How many each chooser has."""
    of_event: Ints
    time: Indices
    """In a log, the time of each. Otherwise all are 1, which is after everyone has arrived."""


def readings_of(events: Ints, ties: Ties, batches: int | None) -> Readings:
    """Give choosers with so many events a reading for each, or for each batch or message."""
    chooser, place = owners(events)
    if not len(ties.stamps):
        sizes = np.minimum(events, batches or events)
        own = starts(sizes)[chooser] + place % sizes[chooser]
        return Readings(sizes, own, np.ones(sizes.sum(), np.int32))
    stamps = ties.stamps[: len(chooser)]
    reading, first = numbered(np.column_stack([chooser, stamps]))
    return Readings(np.bincount(chooser[first]), reading, stamps[first])


def owners(sizes: Ints) -> tuple[Ints, Ints]:
    """Return, for items in consecutive runs of these sizes, each one's run and its place in it."""
    owner = np.arange(len(sizes)).repeat(sizes)
    return owner, np.arange(len(owner)) - starts(sizes)[owner]


def starts(sizes: Ints) -> Ints:
    """Return where consecutive runs of these sizes start, and where the last ends."""
    return np.concatenate([[0], sizes.cumsum()]).astype(np.int64)
