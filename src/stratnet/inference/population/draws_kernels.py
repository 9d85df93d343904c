"""The kernels that play a period's turns. ``draws`` sets them up.

A choice weighs only the targets that a path or a listed covariate touches. The others are proposed
by popularity and accepted by their covariates, which is exact and never visits them.

Weights are drawn from sum trees. Counting from a tree's base, ``n`` weights lie from ``n`` on, and
entry ``p`` sums ``2p`` and the next.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.core.kernels import bare_subkernel, inline_subkernel, kernel
from stratnet.core.seeds import uniform
from stratnet.inference.population.period import Parameters
from stratnet.model.adjacency import find
from stratnet.model.covariates import Covariates, covariate_part
from stratnet.model.motives import TERMS

OUT, IN, STOP = 0, 1, -1
MOTIVES = len(TERMS)


class Rules(NamedTuple):
    """Who may choose whom, and when. They are the same in every draw of a period."""

    start_ptr: Ints
    start_idx: Indices
    locked_ptr: Ints
    locked_idx: Indices
    given: Ints
    """The sender, target and time of each tie at the start, by time. An undirected tie has one."""
    arrivals: Ints
    groups: Ints
    group_ptr: Ints
    members: Ints
    """Each group's actors, in order of arrival."""
    places: Ints
    """Where each actor is among the members."""
    paths: Ints
    """For each path, its term and the ways of its two steps."""
    undirected: bool
    timed: bool


class Odds(NamedTuple):
    """What follows from a draw's parameters."""

    cumulative: Floats
    """The running sum of popularity along ``members``, from 0."""
    ceiling: float
    """The most that the covariates can add to an unlisted pair."""
    returns: Floats
    """``g`` of each count."""


class Live(NamedTuple):
    """The ties as they stand. Row ``2 * actor + way`` lies in a pool, and moves when it is full."""

    first: Ints
    """The last entry is where the free part of the pool starts."""
    size: Ints
    room: Ints
    pool: Indices
    arrived: Ints
    """Where each group's members who have yet to arrive start."""
    changes: Ints
    """The sender, target, time and sign of each choice. It takes effect once that time is past."""
    made: Ints
    """One number: the choices so far."""


class Reading(NamedTuple):
    """One actor's view of the network."""

    counts: Indices
    """Paths, by target and term."""
    touched: Bools
    targets: Indices
    barred: Indices
    """The last turn in which each target was ruled out."""
    tree: Floats
    """The weights of the targets."""
    length: Ints
    turn: Ints
    time: Ints
    counter: NDArray[np.uint64]
    """One number each: the targets touched, the turn from 1, its time, and the random stream."""


@kernel
def share_out(
    group_ptr: Ints, weights: Floats, spots: Floats, totals: Ints, urns: Floats, choices: Ints
) -> None:
    """Draw who initiates each group's undirected changes, and count them in ``choices``.

    Rows are additions and drops, and actors are in the order of ``members``. ``urns`` is left with
    the trees that they were drawn from.
    """
    used = 0
    for kind in range(2):
        for group in range(len(group_ptr) - 1):
            first, n = group_ptr[group], group_ptr[group + 1] - group_ptr[group]
            base = _urn(group_ptr, group, kind)
            for at in range(n):
                urns[base + n + at] = weights[kind, first + at]
            _add_up(urns, base, n)
            for _ in range(totals[kind, group] if urns[base + 1] > 0 else 0):
                choices[kind, first + _descend(urns, base, n, spots[used] * urns[base + 1])] += 1
                used += 1


@kernel
def play(
    rules: Rules,
    odds: Odds,
    covariates: Covariates,
    parameters: Parameters,
    live: Live,
    reading: Reading,
    turns: Ints,
    urns: Floats,
) -> None:
    """Fill ``live.changes``. A turn is an actor, the ties it adds or minus those it drops, a time.

    Without a clock, each turn comes after the one before.
    """
    appeared = settled = 0
    for turn in range(len(turns)):
        i, change = turns[turn, 0], turns[turn, 1]
        while i >= 0:
            reading.turn[0] += 1
            now = reading.time[0] = turns[turn, 2] if rules.timed else reading.turn[0]
            while appeared < len(rules.given) and rules.given[appeared, 2] < now:
                adding = bool(np.bool_(True))  # A literal would compile the callee twice.
                _flip(rules, live, rules.given[appeared, 0], rules.given[appeared, 1], adding)
                appeared += 1
            while settled < live.made[0] and live.changes[settled, 2] < now:
                adding = live.changes[settled, 3] > 0
                _flip(rules, live, live.changes[settled, 0], live.changes[settled, 1], adding)
                settled += 1
            _read(rules, covariates, live, reading, i)
            _bar(rules, live, reading, i, change > 0)
            change = _take_turn(rules, odds, covariates, parameters, live, reading, i, change)
            for at in range(reading.length[0]):
                reading.touched[reading.targets[at]] = False
                for term in range(MOTIVES):
                    reading.counts[reading.targets[at], term] = 0
            reading.length[0] = 0
            i = _stand_in(rules, reading, urns, i, change) if change and rules.undirected else -1


@bare_subkernel
def _stand_in(rules: Rules, reading: Reading, urns: Floats, i: int, change: int) -> int:
    """Return another initiator, or -1. One who has no candidate left will never have one again."""
    group = rules.groups[i]
    first, n = rules.group_ptr[group], rules.group_ptr[group + 1] - rules.group_ptr[group]
    base = _urn(rules.group_ptr, group, int(change < 0))
    _take_out(urns, base, n, rules.places[i] - first)
    if not urns[base + 1] > 0:
        return -1
    return int(rules.members[first + _descend(urns, base, n, _random(reading) * urns[base + 1])])


@bare_subkernel
def _urn(group_ptr: Ints, group: int, kind: int) -> int:
    """Return the base of a group's tree of those who add (0) or drop (1)."""
    return int(2 * (kind * group_ptr[-1] + group_ptr[group]))


@bare_subkernel
def _read(rules: Rules, covariates: Covariates, live: Live, reading: Reading, i: int) -> None:
    """Count the paths from ``i``, and touch their ends and its listed pairs."""
    for at in range(covariates.ptr[i], covariates.ptr[i + 1]):
        _touch(reading, covariates.idx[at])
    n, pool, touched, targets = reading.length[0], live.pool, reading.touched, reading.targets
    for path in range(len(rules.paths)):
        term, row, onward = rules.paths[path, 0], 2 * i + rules.paths[path, 1], rules.paths[path, 2]
        for at in range(live.first[row], live.first[row] + live.size[row]):
            start, stop = at, at + 1
            if onward != STOP:
                start = live.first[2 * pool[at] + onward]
                stop = start + live.size[2 * pool[at] + onward]
            # The innermost loop has no branch, and unsigned indices need no check for wrapping.
            for end in range(start, stop):
                k = np.uint32(pool[np.uint64(end)])
                targets[np.uint64(n)] = k
                n += not touched[k]
                touched[k] = True
                reading.counts[k, term] += 1
    reading.length[0] = n


@inline_subkernel
def _touch(reading: Reading, k: int) -> None:
    if not reading.touched[k]:
        reading.touched[k], reading.targets[reading.length[0]] = True, k
        reading.length[0] += 1


@bare_subkernel
def _bar(rules: Rules, live: Live, reading: Reading, i: int, adding: bool) -> None:
    """Rule out what ``i`` may not choose. For a drop, touch all that it may."""
    turn, held = reading.turn[0], live.first[2 * i + OUT]
    if adding:
        for at in range(held, held + live.size[2 * i + OUT]):
            reading.barred[live.pool[at]] = turn
        for at in range(rules.start_ptr[i], rules.start_ptr[i + 1]):
            reading.barred[rules.start_idx[at]] = turn
    else:
        for at in range(reading.length[0]):
            reading.barred[reading.targets[at]] = turn
        for at in range(held, held + live.size[2 * i + OUT]):
            k = live.pool[at]
            if find(rules.start_idx, rules.start_ptr[i], rules.start_ptr[i + 1], k) >= 0:
                _touch(reading, k)
                reading.barred[k] = 0
    for at in range(rules.locked_ptr[i], rules.locked_ptr[i + 1]):
        reading.barred[rules.locked_idx[at]] = turn
    reading.barred[i] = turn


@bare_subkernel
def _take_turn(
    rules: Rules,
    odds: Odds,
    covariates: Covariates,
    parameters: Parameters,
    live: Live,
    reading: Reading,
    i: int,
    change: int,
) -> int:
    """Make the choices of one reading, and return the part of ``change`` that found no candidate.

    If proposals fail too often, weigh the whole group.
    """
    adding, sign, group = change > 0, 1 if change > 0 else -1, rules.groups[i]
    first, last = rules.group_ptr[group], live.arrived[group]
    while last < rules.group_ptr[group + 1]:
        if rules.arrivals[rules.members[last]] >= reading.time[0]:
            break
        last += 1
    live.arrived[group] = last
    all_touched = not adding
    while change:
        floor = -np.inf if all_touched else odds.ceiling
        top = _weigh(rules, odds, covariates, parameters, reading, i, adding, floor)
        if all_touched and not reading.tree[1] > 0:
            break
        mass = odds.cumulative[last] - odds.cumulative[first]
        envelope = 0.0 if all_touched else mass * np.exp(odds.ceiling - top)
        while change:
            k = _choose(rules, odds, covariates, parameters, reading, i, last, envelope)
            if k < 0:
                break
            made = live.made[0]
            live.changes[made, 0], live.changes[made, 1] = i, k
            live.changes[made, 2], live.changes[made, 3] = reading.time[0], sign
            live.made[0] += 1
            reading.barred[k] = reading.turn[0]
            change -= sign
        if change and not all_touched:
            all_touched = True
            for at in range(first, last):
                _touch(reading, rules.members[at])
    return change


@bare_subkernel
def _weigh(
    rules: Rules,
    odds: Odds,
    covariates: Covariates,
    parameters: Parameters,
    reading: Reading,
    i: int,
    adding: bool,
    top: float,
) -> float:
    """Fill the tree with the targets' weights, and return their log scale, from ``top`` up."""
    n, tree, group = reading.length[0], reading.tree, rules.groups[i]
    for at in range(n):
        k = np.uint32(reading.targets[at])
        tree[n + at] = -np.inf
        present = rules.groups[k] == group and rules.arrivals[k] < reading.time[0]
        if present and reading.barred[k] != reading.turn[0]:
            worth = 0.0
            if len(parameters.coefficients):
                worth = covariate_part(covariates, parameters.coefficients, i, int(np.int64(k)))
            for term in range(MOTIVES):
                paths = np.uint32(reading.counts[k, term])
                worth += parameters.motives[i, term] * odds.returns[paths]
            if adding:
                tree[n + at] = parameters.popularity[k] + worth
            else:
                tree[n + at] = -parameters.phi * worth - parameters.retention[k]
            top = max(top, tree[n + at])
    for at in range(n, 2 * n):
        tree[at] = np.exp(tree[at] - top) if tree[at] > -np.inf else 0.0
    _add_up(tree, int(np.int64(0)), n)
    return top


@bare_subkernel
def _choose(
    rules: Rules,
    odds: Odds,
    covariates: Covariates,
    parameters: Parameters,
    reading: Reading,
    i: int,
    last: int,
    envelope: float,
) -> int:
    """Return a target, or -1 once proposals have cost about as much as weighing the group."""
    first, n, base = rules.group_ptr[rules.groups[i]], reading.length[0], int(np.int64(0))
    for _ in range(2 + (last - first) // 4):
        spot = _random(reading) * (reading.tree[1] + envelope)
        if spot < reading.tree[1]:
            at = _descend(reading.tree, base, n, spot)
            _take_out(reading.tree, base, n, at)
            return int(np.int64(reading.targets[at]))
        if not envelope:
            break
        k = rules.members[_propose(odds.cumulative, first, last, _random(reading))]
        if not reading.touched[k] and reading.barred[k] != reading.turn[0]:
            worth = covariate_part(covariates, parameters.coefficients, i, k)
            if _random(reading) < np.exp(worth - odds.ceiling):
                return int(k)
    return -1


@bare_subkernel
def _random(reading: Reading) -> float:
    reading.counter[0] += np.uint64(0x9E3779B97F4A7C15)
    return uniform(reading.counter[0])


@bare_subkernel
def _add_up(tree: Floats, base: int, n: int) -> None:
    for at in range(n - 1, 0, -1):
        tree[base + at] = tree[base + 2 * at] + tree[base + 2 * at + 1]
    if not n:
        tree[base + 1] = 0.0


@bare_subkernel
def _descend(tree: Floats, base: int, n: int, spot: float) -> int:
    """Return the place of the weight that lies this far along a tree's."""
    at = 1
    while at < n:
        at *= 2
        if spot >= tree[base + at] and tree[base + at + 1] > 0:
            spot -= tree[base + at]
            at += 1
    return at - n


@bare_subkernel
def _take_out(tree: Floats, base: int, n: int, place: int) -> None:
    at = n + place
    tree[base + at] = 0.0
    while at > 1:
        at //= 2
        tree[base + at] = tree[base + 2 * at] + tree[base + 2 * at + 1]


@bare_subkernel
def _propose(cumulative: Floats, first: int, last: int, share: float) -> int:
    """Return the place that lies this share of the way along a group's popularity."""
    spot = cumulative[first] + share * (cumulative[last] - cumulative[first])
    while last - first > 1:
        middle = (first + last) // 2
        if cumulative[middle] <= spot:
            first = middle
        else:
            last = middle
    return first


@bare_subkernel
def _flip(rules: Rules, live: Live, i: int, k: int, adding: bool) -> None:
    """Add or drop a tie. An undirected one goes out from both ends."""
    for row, other in ((2 * i + OUT, k), (2 * k + (OUT if rules.undirected else IN), i)):
        if adding:
            _append(live, row, other)
        else:
            _remove(live, row, other)


@bare_subkernel
def _append(live: Live, row: int, other: int) -> None:
    size = live.size[row]
    if size == live.room[row]:
        for at in range(size):
            live.pool[live.first[-1] + at] = live.pool[live.first[row] + at]
        live.first[row], live.room[row] = live.first[-1], 2 * size + 4
        live.first[-1] += live.room[row]
    live.pool[live.first[row] + size] = other
    live.size[row] += 1


@bare_subkernel
def _remove(live: Live, row: int, other: int) -> None:
    at = live.first[row]
    while live.pool[at] != other:
        at += 1
    live.size[row] -= 1
    live.pool[at] = live.pool[live.first[row] + live.size[row]]
