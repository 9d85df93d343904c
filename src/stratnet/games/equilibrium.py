"""What a table of matchups implies: the equilibrium, dominated strategies and cycles."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from stratnet.core.arrays import Bools, Floats

_TINY = 1e-7
_CLEAN_SWEEP = np.log(99)


class Equilibrium(NamedTuple):
    """The mix that nothing beats, and each share's range over all such mixes."""

    share: Floats
    """If there are several equilibria, the most even one: that of greatest entropy."""
    low: Floats
    high: Floats
    unique: bool


class Domination(NamedTuple):
    """A mix of others that does at least as well against everything; if ``strict``, better."""

    mix: Floats
    strict: bool


class Cycles(NamedTuple):
    """How far a game is from a ranking."""

    share: float
    """The part of the squared log-odds that no rating explains; NaN if the pairs cannot tell."""
    cyclic: int
    triples: int
    """The triples in which each pair has a favourite, of which ``cyclic`` go round."""


def equilibrium(table: Floats) -> Equilibrium:
    r"""Solve the symmetric zero-sum game :math:`A = c - 1/2`: all mixes with :math:`Ap \le 0`.

    Some equilibrium has :math:`p - Ap > 0` (Tucker 1956), and it uses every strategy that any
    does. It is the only one if :math:`A`, among those strategies, has a null space of one
    dimension. Of several, that of greatest entropy is taken (Balduzzi et al. 2018).
    """
    lead, size = _leads(table), len(table)
    rows = np.block([[lead, np.zeros((size, 1))], [lead - np.eye(size), np.ones((size, 1))]])
    mix = _best(np.append(np.zeros(size), -1), rows, np.zeros(2 * size), size)[:size]
    used = mix > -lead @ mix
    if (np.linalg.svd(lead[np.ix_(used, used)], compute_uv=False) < _TINY).sum() <= 1:
        mix = np.where(used, mix, 0) / mix[used].sum()
        return Equilibrium(mix, mix, mix, True)
    share, low, high = np.zeros((3, size))
    for k in np.flatnonzero(used):
        aim = np.eye(size)[k]
        low[k], high[k] = (_best(way * aim, lead, np.zeros(size), size)[k] for way in (1, -1))
    share[used] = _most_even(lead[:, used])
    return Equilibrium(share.clip(low, high), low, high, False)


def dominated(table: Floats) -> dict[int, Domination]:
    """Return the strategies that another, or a mix of others, makes needless."""
    lead, found = _leads(table), {}
    for k, own in enumerate(lead):
        gain = np.delete(lead, k, axis=0) - own
        if (gain.max(axis=0) < -_TINY).any():
            continue
        size, none = len(gain), np.zeros(len(own))
        # The margin is shifted by 3, so that it is never negative.
        rows = np.column_stack([-gain.T, none + 1])
        *mix, margin = _best(np.append(np.zeros(size), -1), rows, none + 3, size)
        strict, best = bool(margin - 3 > _TINY), np.array(mix)
        if margin - 3 < -_TINY / 100:
            continue
        if not strict:
            best = _best(-gain.sum(axis=1), -gain.T, none, size)
        if (single := gain.min(axis=1) >= (_TINY if strict else 0)).any():
            best = np.eye(size)[np.where(single, gain.sum(axis=1), -1).argmax()]
        if strict or (best @ gain).max() > 10 * _TINY:
            found[k] = Domination(np.insert(best, k, 0), strict)
    return found


def cycles(table: Floats, played: Bools) -> Cycles:
    """Return how far a chart that is taken as exact is from a ranking."""
    kept = table.clip(_TINY, 1 - _TINY)
    share = cyclic_share(played)(np.log(kept / kept.T)[None])[0]
    return Cycles(float(share), *triples(table > 0.5 + 1e-12))


def cyclic_share(played: Bools) -> Callable[[Floats], Floats]:
    """Return a function that gives the cyclic share of each of a stack of charts in log-odds.

    It fits ratings by least squares on the played pairs: the HodgeRank of Jiang, Lim, Yao and Ye
    (2011). Chances are kept within 1% to 99%, so that a clean sweep has finite log-odds.
    """
    links = np.diag(played.sum(axis=1)) - 1.0 * played
    inverse = np.linalg.pinv(links, 1e-10, hermitian=True)
    tells = played.sum() // 2 > round(np.trace(inverse @ links))

    def share(leads: Floats) -> Floats:
        odds = leads.clip(-_CLEAN_SWEEP, _CLEAN_SWEEP) * played
        net, total = odds.sum(axis=2), np.einsum("kst,kst->k", odds, odds) / 2
        ranked = (net @ inverse * net).sum(axis=1)
        return np.asarray(1 - ranked / np.where(tells & (total > 0), total, np.nan)).clip(0, 1)

    return share


def triples(beats: Bools) -> tuple[int, int]:
    """Count the triples that go round, and all those in which each pair has a favourite."""
    cyclic, every = (
        np.trace(each @ each @ each) for each in (1.0 * beats, 1.0 * (beats | beats.T))
    )
    return round(cyclic / 3), round(every / 6)


def _leads(table: Floats) -> Floats:
    lead = table - table.T
    return np.asarray(lead / (abs(lead).max() or 1))


def _best(cost: Floats, rows: Floats, limits: Floats, shares: int) -> Floats:
    """Minimise over x >= 0 with rows x <= limits, where the first ``shares`` add up to 1."""
    from scipy.optimize import linprog

    total = (np.arange(len(cost)) < shares)[None].astype(float)
    found = linprog(cost, rows, limits, total, [1.0])
    assert found.x is not None, found.message
    return np.asarray(found.x).clip(0)


def _most_even(lead: Floats) -> Floats:
    """Maximise entropy subject to lead p <= 0, through the dual."""
    from scipy.optimize import minimize
    from scipy.special import logsumexp, softmax

    def dual(prices: Any) -> Any:
        return logsumexp(-prices @ lead), -lead @ softmax(-prices @ lead)

    options: Any = {"ftol": 0, "gtol": 1e-11}
    bounds = [(0, None)] * len(lead)
    start = np.zeros(len(lead))
    found = minimize(dual, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return np.asarray(softmax(-found.x @ lead))
