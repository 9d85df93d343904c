"""Simple rules for whom a log's senders choose next, for the population model to beat.

Each rule weighs a candidate by ``(1 + count)^exponent``, where the count is of the ties it has
received or of its common neighbours with the sender.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array, eye_array

from stratnet.core.arrays import Floats, Ints
from stratnet.core.kernels import inline_subkernel, kernel
from stratnet.inference.population.draws import timed
from stratnet.inference.population.period import Period

_STEEPEST = 10.0
"""The bound on exponents. A short log's likelihood may rise for ever."""


class _Rows(NamedTuple):
    """Each actor's others, in the order of the times after which they count."""

    ptr: Ints
    others: Ints
    times: Ints


class _Log(NamedTuple):
    choices: Ints
    ties: Ints
    """Rows of a sender, a target and a time, by time and then by sender."""
    barred: _Rows
    neighbours: _Rows
    groups: Ints
    arrivals: Ints
    comers: Ints
    """The actors in order of arrival."""
    levels: Ints
    """Where each group starts in a list with a place for every in-degree in every group."""


def log_chances(earlier: Period, later: Period) -> dict[str, Floats]:
    """Return each rule's log chance of each tie of ``later.added``, in the order of its rows.

    The exponents are those under which ``earlier.added`` is most likely. The recipients of one
    message are each scored against all the candidates before it.
    """
    known, held_out = _Scorer(earlier), _Scorer(later)
    return {
        "popularity": held_out.popularity(_most_likely(known.popularity)),
        "common_neighbours": held_out.common_neighbours(_most_likely(known.common_neighbours)),
        "uniform": held_out.popularity(0.0),
    }


def _most_likely(scores: Callable[[float], Floats]) -> float:
    """Return the best exponent, or 0 if the choices say nothing about it."""
    best = minimize_scalar(lambda power: -scores(power).sum(), bounds=(-_STEEPEST, _STEEPEST))
    return float(best.x) if -best.fun > scores(0.0).sum() else 0.0


class _Scorer:
    """Gives the log chances of a period's choices under each rule, for any exponent."""

    def __init__(self, period: Period) -> None:
        choices = timed(period.added, period.clock)
        order = np.argsort(choices[:, 2], kind="stable")
        self._log, self._places = _log_of(period, choices[order]), np.argsort(order)
        self._bases = np.arange(1.0, len(period.groups) + 2)
        self._candidates = self._by_in_degree(0.0)[1]

    def popularity(self, exponent: float) -> Floats:
        return self._chances(*self._by_in_degree(exponent))

    def common_neighbours(self, exponent: float) -> Floats:
        chosen, totals = np.empty(len(self._places)), self._candidates.copy()
        counts, touched, barred = np.zeros((3, len(self._bases)), np.int64)
        weights = self._bases**exponent
        _weigh_neighbours(self._log, weights, counts, touched, barred, chosen, totals)
        return self._chances(chosen, totals)

    def _by_in_degree(self, exponent: float) -> tuple[Floats, Floats]:
        log, weights = self._log, self._bases**exponent
        chosen, totals = np.empty((2, len(self._places)))
        tally, level = np.zeros(log.levels[-1], np.int64), log.levels[log.groups]
        _weigh_in_degrees(log, weights, tally, level, chosen, totals)
        return chosen, totals

    def _chances(self, chosen: Floats, totals: Floats) -> Floats:
        return np.log(chosen / totals)[self._places]


def _log_of(period: Period, choices: Ints) -> _Log:
    assert period.clock is not None
    groups, arrivals = period.groups.astype(np.int64), period.clock.arrivals.astype(np.int64)
    size = len(groups)
    ties = np.concatenate([timed(period.start, period.clock), choices])
    never = csr_array(period.start + period.locked + eye_array(size, dtype=bool))
    barred = np.concatenate([timed(never, None), choices])
    highest = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(highest, groups, np.bincount(ties[:, 1], minlength=size))
    return _Log(
        choices=choices,
        ties=ties[np.lexsort([ties[:, 0], ties[:, 2]])],
        barred=_rows(barred[groups[barred[:, 0]] == groups[barred[:, 1]]], size),
        neighbours=_rows(np.concatenate([ties, ties[:, [1, 0, 2]]]), size),
        groups=groups,
        arrivals=arrivals,
        comers=np.argsort(arrivals),
        levels=np.concatenate([[0], (highest + 1).cumsum()]),
    )


def _rows(pairs: Ints, size: int) -> _Rows:
    """Lay out timed pairs by sender, each at its first time."""
    pairs = pairs[np.lexsort([pairs[:, 2], pairs[:, 0]])]
    first = np.sort(np.unique(pairs[:, 0] * size + pairs[:, 1], return_index=True)[1])
    senders, others, times = pairs[first].T.copy()
    return _Rows(np.searchsorted(senders, np.arange(size + 1)), others, times)


@kernel
def _weigh_in_degrees(
    log: _Log, weights: Floats, tally: Ints, level: Ints, chosen: Floats, totals: Floats
) -> None:
    """Fill in the weight of each choice, and that of all its candidates.

    ``level`` is each actor's place in ``tally``, which counts those who have arrived. Whole
    numbers let the barred be taken out with no rounding.
    """
    tie = comer = before = 0
    for choice in range(len(log.choices)):
        i, now = log.choices[choice, 0], log.choices[choice, 2]
        while tie < len(log.ties) and log.ties[tie, 2] < now:
            k = log.ties[tie, 1]
            if log.arrivals[k] < before:
                tally[level[k]] -= 1
                tally[level[k] + 1] += 1
            level[k] += 1
            tie += 1
        while comer < len(log.comers) and log.arrivals[log.comers[comer]] < now:
            tally[level[log.comers[comer]]] += 1
            comer += 1
        before, lowest = now, log.levels[log.groups[i]]
        chosen[choice] = weights[level[log.choices[choice, 1]] - lowest]
        if _same_message(log, choice):
            totals[choice] = totals[choice - 1]
            continue
        barred = range(log.barred.ptr[i], _until(log.barred, i, now))
        for at in barred:
            tally[level[log.barred.others[at]]] -= log.arrivals[log.barred.others[at]] < now
        totals[choice] = 0.0
        for at in range(lowest, log.levels[log.groups[i] + 1]):
            totals[choice] += tally[at] * weights[at - lowest]
        for at in barred:
            tally[level[log.barred.others[at]]] += log.arrivals[log.barred.others[at]] < now


@kernel
def _weigh_neighbours(
    log: _Log,
    weights: Floats,
    counts: Ints,
    touched: Ints,
    barred: Ints,
    chosen: Floats,
    totals: Floats,
) -> None:
    """Fill in the weight of each choice, and turn its number of candidates into their weight."""
    n, near = 0, log.neighbours
    for choice in range(len(log.choices)):
        i, now = log.choices[choice, 0], log.choices[choice, 2]
        if _same_message(log, choice):
            totals[choice] = totals[choice - 1]
        else:
            for at in range(n):
                counts[touched[at]] = 0
            n = 0
            for at in range(near.ptr[i], _until(near, i, now)):
                for onward in range(near.ptr[near.others[at]], _until(near, near.others[at], now)):
                    k = np.uint64(near.others[np.uint64(onward)])
                    touched[np.uint64(n)] = k
                    n += counts[k] == 0
                    counts[k] += 1
            for at in range(log.barred.ptr[i], _until(log.barred, i, now)):
                barred[log.barred.others[at]] = choice + 1
            weight = 0.0
            for at in range(n):
                k = np.uint64(touched[at])
                present = log.groups[k] == log.groups[i] and log.arrivals[k] < now
                if present and barred[k] != choice + 1:
                    weight += weights[counts[k]]
                    totals[choice] -= 1
            totals[choice] += weight
        chosen[choice] = weights[counts[log.choices[choice, 1]]]


@inline_subkernel
def _same_message(log: _Log, choice: int) -> bool:
    """Whether a choice has the sender and the time of the one before."""
    rows, last = log.choices, choice - 1
    return bool(last >= 0 and rows[choice, 0] == rows[last, 0] and rows[choice, 2] == rows[last, 2])


@inline_subkernel
def _until(rows: _Rows, i: int, now: int) -> int:
    """Return where the part of a row that is earlier than ``now`` ends."""
    low, high = rows.ptr[i], rows.ptr[i + 1]
    while low < high:
        middle = (low + high) // 2
        if rows.times[middle] < now:
            low = middle + 1
        else:
            high = middle
    return int(low)
