"""Which targets count as alike.

A stratum has a key, ``2 * (cell * levels + level) + names_the_actor``, where a cell is a group
crossed with the ``same`` columns. The network is sorted into strata once. Seen from one actor only
its own contacts stand elsewhere, so just those are moved and everyone else is merely counted.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import bare_subkernel
from stratnet.model.adjacency import Adjacency, may_choose
from stratnet.network.network import Network

MEAN, VARIANCE, COVARIANCE = range(3)
_ROUNDING = 1e-9


class Strata(NamedTuple):
    """The strata as an outsider sees them."""

    base: Indices
    """Each actor's key, until the tested actor moves it."""
    members: Indices
    member_ptr: Ints
    """By key. Past the strata come a key for each fixed tie of a row, then one for the barred."""
    link_ptr: Ints
    link_idx: Indices
    link_w: Floats
    """The total strength from each stratum to each, in compressed rows."""
    popularity: Floats
    """In-degree, in units of ``mean_tie``, which no permutation changes."""
    by_strength: Ints
    """The positions of the ties, each row's from weak to strong."""
    mean_tie: float
    weakest: float
    levels: int
    first_fixed: int


class Scratch(NamedTuple):
    """Scratch space for one actor at a time. Each thread needs its own."""

    key: Indices
    """Each actor's key as the tested actor sees it."""
    slot: Indices
    """For each key, its place among the tested actor's own strata, or -1."""
    held: Floats
    """A permuted row, or a value for each key; all 0 between uses."""

    @classmethod
    def empty(cls, strata: Strata) -> "Scratch":
        actors, keys = len(strata.base), len(strata.member_ptr) - 1
        slots = np.full(keys, -1, np.int32)
        return cls(strata.base.copy(), slots, np.zeros(max(actors, keys)))


class OwnStrata(NamedTuple):
    """The strata in which one actor has a tie, and its strengths in each, from weak to strong."""

    strengths: Floats
    tie_ptr: Ints
    keys: Indices
    size: Ints
    """How many targets each stratum has. A fixed tie is a stratum with one target."""
    entrants: Indices
    entrant_ptr: Ints
    """For each stratum, the targets whom an outsider sees in another."""
    moved: Indices
    moments: Floats
    """By stratum, the ``MEAN`` and ``VARIANCE`` of a target's strength, and two's ``COVARIANCE``.

    A last row of zeros serves the strata without a tie, whose slot is -1.
    """

    @classmethod
    def empty(cls, strata: Strata) -> "OwnStrata":
        """Return room for those of any actor. Each thread needs its own."""
        actors, ties = len(strata.base), most_ties(strata) + 2
        tie_ptr, size, entrant_ptr = np.empty((3, ties), np.int64)
        keys, moments = np.empty(ties, np.int32), np.empty((ties, COVARIANCE + 1))
        entrants, moved = np.empty((2, actors), np.int32)
        return cls(np.empty(ties), tie_ptr, keys, size, entrants, entrant_ptr, moved, moments)


def most_ties(strata: Strata) -> int:
    """Return the largest out-degree."""
    return len(strata.member_ptr) - 2 - strata.first_fixed


def strata_of(network: Network, adj: Adjacency, same: tuple[str, ...]) -> Strata:
    """Sort the actors by group, ``same`` columns and popularity. Blanks count as one value."""
    size, strengths, degree = len(network), adj.out_w, np.diff(adj.out_ptr)
    cell = adj.group
    for name in same:
        cell = pd.factorize(cell * (size + 1) + network.codes(name) + 1)[0]
    mean_tie = float(strengths.mean()) if len(strengths) else 1.0
    popularity = np.bincount(adj.out_idx, strengths, size) / mean_tie
    level = np.log2(1 + _ROUNDING + popularity).astype(np.int64)
    levels = int(level.max()) + 1
    base = (2 * (cell * levels + level)).astype(np.int32)
    first_fixed = 2 * levels * (int(cell.max()) + 1)
    keys = first_fixed + int(degree.max()) + 1
    sender = np.repeat(np.arange(size), degree)
    links = csr_array((strengths, (base[sender], base[adj.out_idx])), shape=(keys, keys))
    return Strata(
        base=base,
        members=np.argsort(base, kind="stable").astype(np.int32),
        member_ptr=np.append(0, np.bincount(base, minlength=keys).cumsum()),
        link_ptr=links.indptr.astype(np.int64),
        link_idx=links.indices.astype(np.int32),
        link_w=links.data,
        popularity=popularity,
        by_strength=np.lexsort((strengths, sender)) if network.weighted else np.arange(len(sender)),
        mean_tie=mean_tie,
        weakest=float(strengths.min(initial=1.0)),
        levels=levels,
        first_fixed=first_fixed,
    )


@bare_subkernel
def _move_contacts(
    adj: Adjacency, strata: Strata, scratch: Scratch, moved: Indices, i: int, split: bool
) -> int:
    """Give every actor its key as ``i`` sees it, and list and count those who move."""
    key, base = scratch.key, strata.base
    barred = len(scratch.slot) - 1
    key[i], moved[0], count = barred, i, 1
    for p in range(adj.out_ptr[i], adj.out_ptr[i + 1]):
        k = adj.out_idx[p]
        if may_choose(adj, i, k):
            others = strata.popularity[k] - adj.out_w[p] / strata.mean_tie
            level = int(math.log2(1 + _ROUNDING + others))
            key[k] += 2 * (level - base[k] // 2 % strata.levels)
        else:
            key[k] = strata.first_fixed + p - adj.out_ptr[i]
        if key[k] != base[k]:
            moved[count] = k
            count += 1
    for p in range(adj.locked_ptr[i], adj.locked_ptr[i + 1]):
        k = adj.locked_idx[p]
        if key[k] == base[k]:
            key[k], moved[count] = barred, k
            count += 1
    if split:
        for p in range(adj.in_ptr[i], adj.in_ptr[i + 1]):
            k = adj.in_idx[p]
            if key[k] == base[k]:
                moved[count] = k
                count += 1
            if key[k] < strata.first_fixed:
                key[k] += 1
    return count


@bare_subkernel
def stratify(
    adj: Adjacency, strata: Strata, scratch: Scratch, room: OwnStrata, i: int, split: bool
) -> OwnStrata:
    """Return the strata of the ties of ``i``. With ``split``, those who name ``i`` stand apart.

    They are views of ``room`` with no reference counted, so only a bare subkernel may call this.
    """
    strengths, tie_ptr, keys, size, entrants, entrant_ptr, moved, moments = room
    moved = moved[: _move_contacts(adj, strata, scratch, moved, i, split)]
    key, slot, slots = scratch.key, scratch.slot, 0
    first, ties = adj.out_ptr[i], adj.out_ptr[i + 1] - adj.out_ptr[i]
    for s in range(ties + 2):
        tie_ptr[s] = entrant_ptr[s] = 0
    for p in range(first, first + ties):
        at = key[adj.out_idx[p]]
        if slot[at] < 0:
            slot[at], keys[slots] = slots, at
            size[slots] = strata.member_ptr[at + 1] - strata.member_ptr[at]
            slots += 1
        tie_ptr[slot[at] + 2] += 1
    for k in moved:
        if slot[strata.base[k]] >= 0:
            size[slot[strata.base[k]]] -= 1
        if slot[key[k]] >= 0:
            size[slot[key[k]]] += 1
            entrant_ptr[slot[key[k]] + 2] += 1
    # A counting sort: ptr[s + 1] runs from the start of stratum s to its end.
    for s in range(slots):
        tie_ptr[s + 2] += tie_ptr[s + 1]
        entrant_ptr[s + 2] += entrant_ptr[s + 1]
    for p in strata.by_strength[first : first + ties]:
        s = slot[key[adj.out_idx[p]]]
        strengths[tie_ptr[s + 1]] = adj.out_w[p]
        tie_ptr[s + 1] += 1
    for k in moved:
        s = slot[key[k]]
        if s >= 0:
            entrants[entrant_ptr[s + 1]] = k
            entrant_ptr[s + 1] += 1
    strengths, keys, moments = strengths[:ties], keys[:slots], moments[: slots + 1]
    _write_moments(strengths, tie_ptr, size, moments)
    return OwnStrata(strengths, tie_ptr, keys, size, entrants, entrant_ptr, moved, moments)


@bare_subkernel
def _write_moments(strengths: Floats, tie_ptr: Ints, size: Ints, moments: Floats) -> None:
    moments[-1, MEAN] = moments[-1, VARIANCE] = moments[-1, COVARIANCE] = 0.0
    for s in range(len(moments) - 1):
        n, first, end = size[s], tie_ptr[s], tie_ptr[s + 1]
        total = squares = moments[s, VARIANCE] = moments[s, COVARIANCE] = 0.0
        for c in range(first, end):
            total += strengths[c]
            squares += strengths[c] * strengths[c]
        moments[s, MEAN] = mean = total / n
        if end - first < n or strengths[first] < strengths[end - 1]:
            moments[s, VARIANCE] = squares / n - mean * mean
            moments[s, COVARIANCE] = -moments[s, VARIANCE] / (n - 1)


@bare_subkernel
def clear(strata: Strata, scratch: Scratch, own: OwnStrata) -> None:
    """Undo :func:`stratify`."""
    for k in own.moved:
        scratch.key[k] = strata.base[k]
    for at in own.keys:
        scratch.slot[at] = -1
