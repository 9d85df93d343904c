r"""Tail bounds for closed triads, for p-values too small to sample in a large network.

With :math:`B = A + A^T`, the triads are :math:`T = \sum_{k<l} B_{kl} X_k X_l`. A permuted row
:math:`X` is negatively associated (Joag-Dev and Proschan 1983), so a rising convex function of
:math:`T` has no larger a mean than if each :math:`X_k` were an independent coin with the same mean
:math:`m_k`. Three numbers bound the tail for such coins:

- the *mean* :math:`\mu = \sum_{k<l} B_{kl} m_k m_l`;
- the *pull* :math:`D \ge \sum_l B_{kl} m_l`, for every :math:`k` that can be chosen;
- the *rise* :math:`H`, the most strength between such a :math:`k` and actors of higher degree.

A stratum with few targets, such as those who name the actor, swamps the mean and the pull. So they
are also given for the *loose* strata alone, with the number of ties in the others, the *tight*.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import bare_subkernel, kernel
from stratnet.inference.permutation.moments import expected_triads
from stratnet.inference.permutation.strata import (
    COVARIANCE,
    MEAN,
    OwnStrata,
    Scratch,
    Strata,
    clear,
    stratify,
)
from stratnet.model.adjacency import Adjacency, find
from stratnet.network.network import Network

_TIGHT = 20
"""A tight stratum has at most this many targets for each tie."""


class Peaks(NamedTuple):
    """The extremes of each stratum."""

    ptr: Ints
    idx: Indices
    most: Floats
    """The most strength between one member and each other stratum, in compressed rows."""
    rise: Floats
    top_rise: Floats
    """By actor, and the largest by stratum."""


def peaks_of(network: Network, strata: Strata) -> Peaks:
    """Find the extremes, as an outsider sees the strata."""
    size, keys, base = len(network), len(strata.member_ptr) - 1, strata.base
    both = csr_array(network.ties + network.ties.T)
    degree = np.diff(both.indptr)
    rank = np.argsort(np.argsort(degree, kind="stable")).astype(np.int32)
    upward = both.data * (rank[both.indices] > np.repeat(rank, degree))
    rise: Floats = csr_array((upward, both.indices, both.indptr), shape=both.shape).sum(axis=1)
    top_rise = np.zeros(keys)
    np.maximum.at(top_rise, base, rise)
    towards = (both @ csr_array((np.ones(size), base, np.arange(size + 1)), (size, keys))).tocoo()
    pairs = base[towards.row].astype(np.int64) * keys + towards.col
    listed = np.unique(pairs)
    most = np.zeros(len(listed))
    np.maximum.at(most, np.searchsorted(listed, pairs), towards.data)
    ptr = np.searchsorted(listed, np.arange(keys + 1) * keys)
    return Peaks(ptr, (listed % keys).astype(np.int32), most, rise, top_rise)


def spreads(adj: Adjacency, strata: Strata, peaks: Peaks, actors: Ints) -> Floats:
    """Return a row for each actor: mean, pull, rise, loose mean, loose pull and tight ties.

    The loose mean includes the ties from loose contacts to any target of a tight stratum.
    """
    out = np.empty((len(actors), 6))
    _spreads(adj, strata, Scratch.empty(strata), OwnStrata.empty(strata), peaks, actors, out)
    return out


@kernel
def _spreads(
    adj: Adjacency,
    strata: Strata,
    scratch: Scratch,
    room: OwnStrata,
    peaks: Peaks,
    actors: Ints,
    out: Floats,
) -> None:
    for row in range(len(actors)):
        _spread(adj, strata, scratch, room, peaks, actors[row], out[row])


@bare_subkernel
def _spread(
    adj: Adjacency,
    strata: Strata,
    scratch: Scratch,
    room: OwnStrata,
    peaks: Peaks,
    i: int,
    out: Floats,
) -> None:
    own = stratify(adj, strata, scratch, room, i, True)
    for s in range(len(own.keys)):
        own.moments[s, COVARIANCE] = 0.0
    mean = expected_triads(adj, strata, scratch, own)
    pull, rise = _pull_and_rise(adj, strata, scratch, peaks, own)
    loose_mean, loose_pull, tight, targets = mean, pull, 0, 0
    for s in range(len(own.keys)):
        ties = own.tie_ptr[s + 1] - own.tie_ptr[s]
        if own.size[s] <= _TIGHT * ties:
            tight, targets, own.moments[s, MEAN] = tight + ties, targets + own.size[s], 0.0
    if tight:
        loose_pull, _ = _pull_and_rise(adj, strata, scratch, peaks, own)
        loose_mean = expected_triads(adj, strata, scratch, own) + targets * loose_pull
    for column, value in enumerate((mean, pull, rise, loose_mean, loose_pull, float(tight))):
        out[column] = value
    clear(strata, scratch, own)


@bare_subkernel
def _pull_and_rise(
    adj: Adjacency, strata: Strata, scratch: Scratch, peaks: Peaks, own: OwnStrata
) -> tuple[float, float]:
    """Take the extremes as an outsider sees them, and add what those who moved can bring."""
    key, slot, held, base = scratch.key, scratch.slot, scratch.held, strata.base
    sides = (adj.out_ptr, adj.out_idx, adj.out_w), (adj.in_ptr, adj.in_idx, adj.in_w)
    moments = own.moments
    unmoved = brought = pull = rise = 0.0
    for at in own.keys:
        total = 0.0
        for s, other in enumerate(own.keys):
            p = find(peaks.idx, peaks.ptr[at], peaks.ptr[at + 1], other)
            if p >= 0:
                total += peaks.most[p] * moments[s, MEAN]
        unmoved, rise = max(unmoved, total), max(rise, peaks.top_rise[at])
    for k in own.moved:
        if slot[key[k]] >= 0:
            extra, total = max(0.0, moments[slot[key[k]], MEAN] - moments[slot[base[k]], MEAN]), 0.0
            for ptr, idx, w in sides:
                for p in range(ptr[k], ptr[k + 1]):
                    other = idx[p]
                    if slot[key[other]] >= 0:
                        total += w[p] * moments[slot[key[other]], MEAN]
                        if key[other] == base[other]:
                            held[other] += w[p] * extra
                            brought = max(brought, held[other])
            pull, rise = max(pull, total), max(rise, peaks.rise[k])
    for k in own.moved:
        for ptr, idx, _ in sides:
            for p in range(ptr[k], ptr[k + 1] if slot[key[k]] >= 0 else 0):
                held[idx[p]] = 0.0
    return max(pull, unmoved + brought), rise


def upper_tail(triads: Floats, spread: Floats, weakest: float) -> Floats:
    """Return a bound on the chance of at least so many triads, from the rows of :func:`spreads`."""
    mean, pull, rise, loose_mean, loose_pull, tight = np.maximum(spread, 1e-12).T
    triads = triads * (1 - 1e-9)
    variance = 2 * mean * (1 + pull)
    cantelli = variance / (variance + np.maximum(triads - mean, 0) ** 2)
    forest = _forest(triads, loose_mean / weakest**3, loose_pull / weakest**2, tight)
    exponent = np.minimum(_chernoff(triads, mean, pull, rise), forest)
    return np.asarray(np.minimum(cantelli, np.exp(np.clip(exponent, -700, 0))))


def _chernoff(triads: Floats, mean: Floats, pull: Floats, rise: Floats) -> Floats:
    r"""Return the logarithm of a bound that suits actors with many ties.

    Average :math:`e^{\lambda T}` over one coin at a time, from the lowest degree up. By convexity
    coin :math:`k` adds at most :math:`B_{kl} m_k e^a u` to the exponent of each later coin, where
    :math:`u = (e^{\lambda H} - 1) / H`. If :math:`D e^a u = a`, no exponent passes :math:`a`, and
    :math:`\log E e^{\lambda T} \le \mu (e^a - 1) / D`.
    """
    best = np.zeros(len(triads))
    for a in 0.7 ** np.arange(16):
        rate = np.log1p(rise * a * np.exp(-a) / pull) / rise
        best = np.minimum(best, mean * np.expm1(a) / pull - rate * triads)
    return best


def _forest(triads: Floats, mean: Floats, pull: Floats, tight: Floats) -> Floats:
    r"""Return the logarithm of a bound that suits few ties; ``mean`` and ``pull`` count ties.

    Contacts with :math:`T > r (r - 1)` hold a forest of :math:`r` ties. By Cayley's formula a
    permutation holds at most :math:`\mu (j D)^{j - 1} / j!` trees of :math:`j` ties on average, and
    so at most :math:`\mu (\mu + r D)^{r - 1} / r!` such forests. The tight contacts count as one
    actor, which takes at most ``tight - 1`` ties from the forest.
    """
    needed = np.ceil(np.sqrt(triads + 0.25) - 0.5) - np.maximum(tight - 1, 0)
    ties = np.maximum(needed, 1)
    forests = np.log(mean) + (ties - 1) * np.log(mean + ties * pull) - gammaln(ties + 1)
    return np.where(needed > 0, forests, 0.0)
