"""How far actors span the gaps in a network, and how far apart they are.

NetworkX takes 0.15 s to import, and three minutes over the betweenness of 5,000 actors.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Ints, Places
from stratnet.core.kernels import bare_subkernel, kernel
from stratnet.core.parallel import Progress, in_batches
from stratnet.network.network import Network
from stratnet.network.order import canonical_order

_MOST_STEPS = 1_000_000_000
"""The actors and ties that all the searches for betweenness may visit."""
_FEWEST_SOURCES = 100


def spanning(network: Network, progress: Progress | None = None) -> pd.DataFrame:
    """Return each actor's ``constraint`` (Burt 1992) and normalised directed ``betweenness``.

    Ties count as present or absent. An actor with no tie either way has no constraint.
    """
    ties = network.ties.astype(bool).astype(float)
    both = csr_array(ties + ties.T)
    shares = both.data / np.repeat(both.sum(axis=1), np.diff(both.indptr))
    columns = {
        "constraint": _constraint(*rows_of(both), shares),
        "betweenness": _betweenness(network, progress),
    }
    return pd.DataFrame(columns, network.labels.rename("actor"))


def sampled_sources(network: Network) -> int | None:
    """Return from how many actors betweenness is estimated, or None if it is exact."""
    sources = max(_FEWEST_SOURCES, _MOST_STEPS // max(len(network) + network.ties.nnz, 1))
    return sources if sources < len(network) else None


def distances(ties: csr_array[Any], sources: Ints) -> Ints:
    """Return how many pairs of a source and another actor lie at each distance, from 0."""
    counts = np.zeros(ties.shape[0], np.int64)
    _count_distances(*rows_of(ties), sources, counts)
    return counts[: np.count_nonzero(counts) + 1]


def rows_of(ties: Any) -> tuple[Places, Places]:
    """Return a compressed matrix's pointers and indices, typed for the kernels."""
    return ties.indptr.astype(np.uint32), ties.indices.astype(np.uint32)


def _betweenness(network: Network, progress: Progress | None) -> Floats:
    """Sum over all sources, or over some spaced evenly along the canonical order."""
    size, rows = len(network), rows_of(network.ties)
    sources = np.arange(size)
    if sample := sampled_sources(network):
        sources = canonical_order(network)[(2 * np.arange(sample) + 1) * size // (2 * sample)]
    work, batch = partial(_brandes, *rows), max(128, len(sources) // 16)
    parts = in_batches(work, sources, stage="Betweenness", progress=progress, batch=batch)
    others = len(sources) - np.bincount(sources, minlength=size)
    return np.asarray(np.sum(parts, axis=0) / np.maximum(others * (size - 2), 1))


@kernel
def _constraint(ptr: Places, idx: Places, shares: Floats) -> Floats:
    size = len(ptr) - 1
    constraint, invested = np.zeros(size), np.zeros(size)
    for i in range(size):
        for at in range(ptr[i], ptr[i + 1]):
            invested[idx[at]] = shares[at]
        for at in range(ptr[i], ptr[i + 1]):
            for onward in range(ptr[idx[at]], ptr[idx[at] + 1]):
                invested[idx[onward]] += shares[at] * shares[onward]
        for at in range(ptr[i], ptr[i + 1]):
            constraint[i] += invested[idx[at]] * invested[idx[at]]
        if ptr[i] == ptr[i + 1]:
            constraint[i] = np.nan
    return constraint


@bare_subkernel
def _search(ptr: Places, idx: Places, source: int, queue: Places, level: Places) -> int:
    """Queue the actors that a source reaches, nearest first, and return how many there are.

    ``level`` must be 0 throughout, and becomes 1 more than the distance.
    """
    queue[0], level[source] = source, 1
    done, reached = 0, 1
    while done < reached:
        i = queue[done]
        done += 1
        further = level[i] + 1
        for at in range(ptr[i], ptr[i + 1]):
            k = idx[at]
            if not level[k]:
                queue[reached], level[k] = k, further
                reached += 1
    return reached


@kernel
def _count_distances(ptr: Places, idx: Places, sources: Ints, counts: Ints) -> None:
    queue, level = np.zeros(len(counts), np.uint32), np.zeros(len(counts), np.uint32)
    for source in sources:
        for at in range(_search(ptr, idx, source, queue, level)):
            counts[level[queue[at]] - 1] += at > 0
            level[queue[at]] = 0


@kernel
def _brandes(ptr: Places, idx: Places, sources: Ints) -> Floats:
    """Sum each actor's share of the shortest paths from these sources (Brandes 2001)."""
    size = len(ptr) - 1
    queue, level = np.zeros(size, np.uint32), np.zeros(size, np.uint32)
    total, paths, owed = np.zeros(size), np.zeros(size), np.zeros(size)
    tails, heads = np.zeros(len(idx) + 1, np.uint32), np.zeros(len(idx) + 1, np.uint32)
    for source in sources:
        reached, steps = _search(ptr, idx, source, queue, level), 0
        for place in range(reached):
            i = queue[place]
            here = level[i]
            for at in range(ptr[i], ptr[i + 1]):
                k = idx[at]
                tails[steps], heads[steps] = i, k
                steps += level[k] > here
        paths[source] = 1
        for step in range(steps):
            paths[heads[step]] += paths[tails[step]]
        for step in range(steps - 1, -1, -1):
            i, k = tails[step], heads[step]
            owed[i] += paths[i] / paths[k] * (1 + owed[k])
        owed[source] = 0
        for place in range(reached):
            i = queue[place]
            total[i] += owed[i]
            level[i], paths[i], owed[i] = 0, 0, 0
    return total
