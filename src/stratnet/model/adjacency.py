"""A network and its rules of choice, as the plain arrays that kernels read and change."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.core.checks import spelled
from stratnet.core.errors import InputError
from stratnet.core.kernels import bare_subkernel, kernel, subkernel
from stratnet.core.options import option
from stratnet.network.network import Network

_BATCH_STEPS = 50_000_000


class Adjacency(NamedTuple):
    """Ties by sender (``out``) and by receiver (``in``), in compressed rows with sorted indices."""

    out_ptr: Ints
    out_idx: Indices
    out_w: Floats
    in_ptr: Ints
    in_idx: Indices
    in_w: Floats
    out_end: Ints
    in_end: Ints
    """Where each row ends. Only while a network forms is that not where the next one starts."""
    locked_ptr: Ints
    locked_idx: Indices
    """The unknown and fixed pairs within each sender's group, which are never varied."""
    answered: Bools
    group: Ints
    group_size: Ints
    """Indexed by group code."""
    cap: Ints
    """The most ties that each actor may hold, fixed ones included; N where there is no cap."""


def adjacency_of(network: Network, max_ties: int | str | None = None) -> Adjacency:
    """Lay a network out for the kernels. ``max_ties`` is a number or an attribute's name."""
    locked = (network.unknown + network.fixed).tocoo()
    locked.data &= network.groups[locked.row] == network.groups[locked.col]
    locked_rows = locked.tocsr()
    locked_rows.eliminate_zeros()
    out_ptr, out_idx, out_w = compressed(network.ties)
    in_ptr, in_idx, in_w = compressed(network.ties.tocsc())
    ties = out_ptr, out_idx, out_w, in_ptr, in_idx, in_w, out_ptr[1:].copy(), in_ptr[1:].copy()
    locked_ptr, locked_idx, _ = compressed(locked_rows)
    answered, group = network.answered.astype(np.bool_), network.groups.astype(np.int64)
    cap = _caps(network, max_ties)
    return Adjacency(*ties, locked_ptr, locked_idx, answered, group, np.bincount(group), cap)


def compressed(rows: csr_array | csc_array) -> tuple[Ints, Indices, Floats]:
    """Return copies of a sparse matrix's pointers, indices and values, typed for the kernels."""
    return rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(float)


def by_group(adj: Adjacency) -> tuple[Indices, Ints]:
    """Return the actors group by group, and where each group starts."""
    members = np.argsort(adj.group, kind="stable").astype(np.int32)
    return members, np.concatenate([[0], adj.group_size.cumsum()])


def tie_list(adj: Adjacency) -> tuple[Ints, Indices, Floats]:
    """Return each tie's sender, target and strength."""
    ptr, targets, strengths = _packed(adj.out_ptr, adj.out_idx, adj.out_w, adj.out_end)
    return np.arange(len(adj.cap)).repeat(np.diff(ptr)), targets, strengths


def batch_size(adj: Adjacency) -> int:
    """Return how many actors a kernel may serve at a time, so that progress is soon shown."""
    return min(1 + _BATCH_STEPS // (len(adj.cap) + int(adj.out_ptr[-1])), 256)


def check_caps(network: Network, adj: Adjacency, actors: Ints) -> None:
    """Refuse a cap that one of these actors already exceeds."""
    ties = np.diff(adj.out_ptr)
    if (over := actors[ties[actors] > adj.cap[actors]]).size:
        worst = over[np.argmax(ties[over])]
        raise InputError(
            f"Actor {network.labels[worst]!r} has {ties[worst]} ties, more than the cap of "
            f"{adj.cap[worst]}. Raise {option('max_ties')}, or name a column that gives each "
            "actor's cap."
        )


def _caps(network: Network, max_ties: int | str | None) -> Ints:
    size = len(network)
    if max_ties is None:
        return np.full(size, size, dtype=np.int64)
    if isinstance(max_ties, int):
        max_ties = min(max_ties, size)  # A larger one may not fit a float.
    given = network.column(max_ties) if isinstance(max_ties, str) else pd.Series([max_ties])
    caps = pd.to_numeric(given, errors="coerce")
    bad = ~((caps >= 0) & (caps % 1 == 0)) & (given.notna() | (not isinstance(max_ties, str)))
    if bad.any():
        raise InputError(
            f"{spelled('max_ties')} must be a whole number, 0 or more, not "
            f"{str(given[bad].iloc[0])!r}."
        )
    limits = caps.fillna(size).clip(upper=size).to_numpy(dtype=np.int64)
    return np.broadcast_to(limits, size).copy()


@bare_subkernel
def find(idx: Indices, start: int, end: int, target: int) -> int:
    """Return where ``target`` stands in the sorted ``idx[start:end]``, or -1."""
    while start < end:
        middle = (start + end) // 2
        if idx[middle] == target:
            return middle
        if idx[middle] < target:
            start = middle + 1
        else:
            end = middle
    return -1


@bare_subkernel
def may_choose(adj: Adjacency, i: int, k: int) -> bool:
    """Whether ``i`` is free to change its tie to ``k``."""
    if i == k or adj.group[i] != adj.group[k] or not adj.answered[i]:
        return False
    return find(adj.locked_idx, adj.locked_ptr[i], adj.locked_ptr[i + 1], k) < 0


@subkernel
def both_ways(adj: Adjacency, k: int) -> tuple[tuple[Indices, Floats], tuple[Indices, Floats]]:
    """Return whom ``k`` names and who names ``k``, each with the strengths."""
    sent, got = slice(adj.out_ptr[k], adj.out_end[k]), slice(adj.in_ptr[k], adj.in_end[k])
    return (adj.out_idx[sent], adj.out_w[sent]), (adj.in_idx[got], adj.in_w[got])


@bare_subkernel
def degree(adj: Adjacency, k: int) -> int:
    """Return how many ties ``k`` sends and receives."""
    return int(adj.out_end[k] - adj.out_ptr[k] + adj.in_end[k] - adj.in_ptr[k])


@bare_subkernel
def count_choices(adj: Adjacency, i: int) -> int:
    """Return how many ties ``i`` is free to change."""
    if not adj.answered[i]:
        return 0
    locked = adj.locked_ptr[i + 1] - adj.locked_ptr[i]
    return int(adj.group_size[adj.group[i]] - 1 - locked)


class ChangingAdjacency:
    """Rows lie in a pool. One that outgrows its place moves to the end, at twice the size."""

    def __init__(self, adj: Adjacency) -> None:
        self.adj = adj
        self.repack(0)

    def set_ties(self, i: int, targets: Indices, strengths: Floats) -> None:
        """Give ``i``'s ties to these targets these strengths."""
        while needed := try_ties(self.adj, self.limits, i, targets, strengths):
            self.repack(needed)

    def count(self) -> int:
        """Return how many ties there are."""
        return int((self.adj.out_end - self.adj.out_ptr[:-1]).sum())

    def ties(self) -> csr_array[np.float64]:
        """Return the ties as they stand."""
        adj, size = self.adj, len(self.adj.cap)
        ptr, idx, w = _packed(adj.out_ptr, adj.out_idx, adj.out_w, adj.out_end)
        return csr_array((w, idx, ptr), shape=(size, size)).sorted_indices()

    def repack(self, spare: int) -> None:
        """Close the gaps, and leave at least this much of the pool free."""
        for way in ("out", "in"):
            names = [f"{way}_{part}" for part in ("ptr", "idx", "w", "end")]
            ptr, idx, w = _packed(*(getattr(self.adj, name) for name in names))
            room = (0, spare + 3 * len(idx) + 8 * len(ptr))
            rows: Any = ptr, np.pad(idx, room), np.pad(w, room), ptr[1:].copy()
            self.adj = self.adj._replace(**dict(zip(names, rows, strict=True)))
        self.limits = np.array([self.adj.out_end, self.adj.in_end])


def _packed(ptr: Ints, idx: Indices, w: Floats, end: Ints) -> tuple[Ints, Indices, Floats]:
    lengths = end - ptr[:-1]
    packed = np.concatenate([[0], lengths.cumsum()])
    places = np.arange(packed[-1]) + np.repeat(ptr[:-1] - packed[:-1], lengths)
    return packed, idx[places], w[places]


@kernel
def try_ties(adj: Adjacency, limits: Ints, i: int, targets: Indices, strengths: Floats) -> int:
    """Make the changes and return 0, or make none and return the room that they may need."""
    needed = 4 * (adj.out_end[i] - adj.out_ptr[i] + len(targets) + 4)
    for k in targets:
        needed += 2 * (adj.in_end[k] - adj.in_ptr[k] + 2)
    if needed > min(len(adj.out_w) - adj.out_ptr[-1], len(adj.in_w) - adj.in_ptr[-1]):
        return int(needed)
    out_limit, in_limit = limits[0], limits[1]
    for at, target in enumerate(targets):
        k = int(np.int64(target))  # The type of ``i``, so that ``_put`` compiles once.
        _put(adj.out_ptr, adj.out_idx, adj.out_w, adj.out_end, out_limit, i, k, strengths[at])
        _put(adj.in_ptr, adj.in_idx, adj.in_w, adj.in_end, in_limit, k, i, strengths[at])
    return 0


@bare_subkernel
def _put(
    ptr: Ints, idx: Indices, w: Floats, end: Ints, limit: Ints, row: int, other: int, new: float
) -> None:
    """Set one entry. ``ptr[-1]`` is where the free part of the pool starts."""
    at = ptr[row]
    while at < end[row] and idx[at] != other:
        at += 1
    if at < end[row] and new == 0:
        end[row] -= 1
        idx[at], w[at] = idx[end[row]], w[end[row]]
    elif new > 0:
        if at == limit[row]:
            size, start = at - ptr[row], ptr[-1]
            for p in range(size):
                idx[start + p], w[start + p] = idx[ptr[row] + p], w[ptr[row] + p]
            ptr[row], at = start, start + size
            end[row], limit[row] = at, start + 2 * size + 4
            ptr[-1] = limit[row]
        idx[at], w[at], end[row] = other, new, max(end[row], at + 1)
