"""Metropolis steps that move one event at a time.

Moving a tie alters only the counts of the paths through it, and only at the readings between its
old time and its new one. A proposal is carried out in place, and undone if it is refused.

The passive end of an undirected tie keeps a reading with no choice, at a time drawn from the prior.
To change the initiator is then to move the tie to that reading (Carlin and Chib 1995).
"""

from typing import Any

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import inline_subkernel, kernel
from stratnet.inference.population.choices import TERM_COUNT, Choices
from stratnet.inference.population.period import END
from stratnet.inference.population.times import (
    Odds,
    Scratch,
    Times,
    count_place,
    denominator,
    gather_paths,
    path_range,
    rank_after,
    store_tally,
    tallied,
    tally,
)


@kernel
def move_times(
    choices: Choices,
    times: Times,
    odds: Odds,
    scratch: Scratch,
    steps: Indices,
    thresholds: Floats,
) -> None:
    """Offer each event a step round the period, as round a clock. ``odds`` is kept up to date.

    An event moves if the ratio of likelihoods exceeds its threshold, which is uniform on (0, 1).
    Otherwise its step is reversed. To keep a direction until then covers more ground than a random
    walk does, and leaves the same distribution (Gustafson 1998).
    """
    choosers, events = choices.choosers, choices.events
    _remember_all(times, odds, scratch)
    for c in range(len(choosers.actor)):
        first, last = choosers.reading_ptr[c], choosers.reading_ptr[c + 1]
        batched = _batched(choices, c)
        gather_paths(choices, times, scratch, c)
        distant = _weigh_pairs(choices, odds, scratch, c)
        for e in range(choosers.event_ptr[c], choosers.event_ptr[c + 1]):
            tie, p = events.tie[e], events.pair[e]
            active, old = times.chosen[tie] == p, times.time[tie]
            if batched and not active:
                continue
            joined, new = _destination(choices, times, c, e, steps[e])
            ratio, touched, altered = 1.0, 0, 0
            if active:
                ratio, touched, altered = _lift(choices, times, odds, scratch, e, new)
                _regather(choices, times, scratch, c, tie)
            if batched:
                own = _own_weight(choices, times, odds, p, joined)
            else:
                tally(choices, scratch, c, new)
                own, near = _choice_at(choices, times, odds, scratch, c, p, new)
                odds.total[joined] = distant + near
            if active:
                touched = _seat(times, odds, scratch, joined, 1, own, touched)
                if not ratio * own * _ratio(times, odds, scratch, touched) > thresholds[e]:
                    _undo(choices, times, odds, scratch, tie, old, touched, altered)
                    _regather(choices, times, scratch, c, tie)
                    steps[e] = -steps[e]
                    continue
                times.reading[tie] = joined
                _remember(times, odds, scratch, touched)
            if not batched:
                scratch.old_total[joined] = odds.total[joined]
                store_tally(choices, times, scratch, c, joined)
                _reorder(first, last, times, joined, new)


@kernel
def move_initiators(
    choices: Choices,
    times: Times,
    odds: Odds,
    scratch: Scratch,
    eagerness: Floats,
    proposed: Indices,
    thresholds: Floats,
) -> None:
    """Offer each undirected tie to its other end, whose chance of acting is its ``eagerness``."""
    events, chooser = choices.events, choices.pairs.chooser
    _remember_all(times, odds, scratch)
    for first in range(len(events.pair)):
        tie, twin = events.tie[first], np.int64(events.twin[first])
        if twin < first:
            continue
        e = int(twin if times.chosen[tie] == events.pair[first] else first)
        p, old = events.pair[e], times.time[tie]
        c = int(np.int64(chooser[p]))
        joined = _reading_for(choices, c, e, proposed[tie])
        ratio, touched, altered = _lift(choices, times, odds, scratch, e, times.at[joined])
        own = _own_weight(choices, times, odds, p, joined)
        touched = _seat(times, odds, scratch, joined, 1, own, touched)
        ratio *= own * eagerness[c] / eagerness[chooser[times.chosen[tie]]]
        if ratio * _ratio(times, odds, scratch, touched) > thresholds[tie]:
            times.chosen[tie], times.reading[tie] = p, joined
            _remember(times, odds, scratch, touched)
        else:
            _undo(choices, times, odds, scratch, tie, old, touched, altered)


@inline_subkernel
def _batched(choices: Choices, c: int) -> bool:
    readings, events = choices.choosers.reading_ptr, choices.choosers.event_ptr
    return bool(readings[c + 1] - readings[c] < events[c + 1] - events[c])


@inline_subkernel
def _destination(choices: Choices, times: Times, c: int, e: int, step: int) -> tuple[Any, Any]:
    """Return the reading and the time to which a step takes an event. Batches are taken whole."""
    if _batched(choices, c):
        first, last = choices.choosers.reading_ptr[c], choices.choosers.reading_ptr[c + 1]
        size, here = last - first, times.reading[choices.events.tie[e]] - first
        batch = np.uint32(first + (here + size * step // END + (step >= 0)) % size)
        return batch, times.at[batch]
    own = choices.events.reading[e]
    return own, np.int32((np.int64(times.at[own]) + step) % END)


@inline_subkernel
def _reading_for(choices: Choices, c: int, e: int, time: int) -> Any:
    """Return an event's own reading, or its chooser's batch for a time."""
    first, last = choices.choosers.reading_ptr[c], choices.choosers.reading_ptr[c + 1]
    if _batched(choices, c):
        return np.uint32(first + (last - first) * time // END)
    return choices.events.reading[e]


@inline_subkernel
def _lift(
    choices: Choices, times: Times, odds: Odds, scratch: Scratch, e: int, new: int
) -> tuple[float, int, int]:
    """Take an event's tie from its reading, and give it a new time.

    Return the ratio of the chosen pairs' weights so far, and how much has been altered.
    """
    events = choices.events
    tie, twin = events.tie[e], events.twin[e]
    old, left = times.time[tie], times.reading[tie]
    was = _own_weight(choices, times, odds, times.chosen[tie], left)
    touched = _seat(times, odds, scratch, left, -1, was, 0)
    for end in range(1 if twin == e else 2):
        p = events.pair[twin] if end else events.pair[e]
        touched = _move_deadline(choices, times, odds, scratch, p, old, new, touched)
    _set_time(choices, times, tie, new)
    ratio, touched, altered = _move_paths(choices, times, odds, scratch, tie, old, touched)
    return ratio / was, touched, altered


@inline_subkernel
def _weigh_pairs(choices: Choices, odds: Odds, scratch: Scratch, c: int) -> float:
    """Note the weights of a chooser's pairs, and return the total of all its other targets."""
    pairs, weights, start = choices.pairs, odds.weights, choices.choosers.pair_ptr[c]
    distant = odds.view_totals[choices.sums.of_reading[choices.choosers.reading_ptr[c]]]
    for p in range(start, choices.choosers.pair_ptr[c + 1]):
        target = weights[pairs.target[p]] * odds.multiple[p]
        scratch.base[p - start] = target * weights[pairs.pattern[p]]
        distant -= target * weights[pairs.summed[p]]
    return float(distant)


@inline_subkernel
def _choice_at(
    choices: Choices, times: Times, odds: Odds, scratch: Scratch, c: int, pair: Any, now: int
) -> tuple[float, float]:
    """After :func:`tally`, return the weight of one pair, and of all that are candidates now."""
    choosers, start = choices.choosers, path_range(choices, c)[0]
    own, total, first = 0.0, 0.0, choosers.pair_ptr[c]
    for p in range(first, choosers.pair_ptr[c + 1]):
        weight = scratch.base[np.uint64(p - first)]
        for term in range(TERM_COUNT):
            factors = choosers.factor_ptr[np.uint64(c * TERM_COUNT + term)]
            weight *= odds.weights[np.uint64(factors + tallied(choices, scratch, start, p, term))]
        total += weight if now <= times.time[choices.pairs.deadline[np.uint64(p)]] else 0.0
        if p == pair:
            own = weight
    return own, total


@inline_subkernel
def _factor(choices: Choices, times: Times, odds: Odds, c: int, at: int) -> float:
    """Return the product of a chooser's factors for the counts that start at ``at``."""
    product = 1.0
    for term in range(TERM_COUNT):
        factors = choices.choosers.factor_ptr[np.uint64(c * TERM_COUNT + term)]
        product *= odds.weights[np.uint64(factors + times.counts[np.uint64(at + term)])]
    return product


@inline_subkernel
def _own_weight(choices: Choices, times: Times, odds: Odds, p: Any, reading: Any) -> float:
    """Return the weight of an event's pair at a reading."""
    pairs = choices.pairs
    c = pairs.chooser[p]
    factor = _factor(choices, times, odds, c, count_place(choices, c, p) + reading * TERM_COUNT)
    return float(odds.weights[pairs.target[p]] * odds.weights[pairs.pattern[p]] * factor)


@inline_subkernel
def _touch(scratch: Scratch, reading: Any, touched: int) -> int:
    """List a reading, the first time that a proposal alters it."""
    fresh = not scratch.marked[reading]
    scratch.marked[reading], scratch.touched[np.uint64(touched)] = True, reading
    return touched + fresh


@inline_subkernel
def _remember_all(times: Times, odds: Odds, scratch: Scratch) -> None:
    for reading in range(len(times.load)):
        scratch.touched[reading] = reading
    _remember(times, odds, scratch, len(times.load))


@inline_subkernel
def _remember(times: Times, odds: Odds, scratch: Scratch, touched: int) -> None:
    for at in range(np.uint64(touched)):
        reading = scratch.touched[at]
        scratch.old_taken[reading] = odds.taken[reading]
        scratch.old_total[reading] = odds.total[reading]
        scratch.old_load[reading] = times.load[reading]


@inline_subkernel
def _seat(
    times: Times, odds: Odds, scratch: Scratch, reading: Any, more: int, own: float, touched: int
) -> int:
    """Add an event of this weight to a reading, or take one away."""
    touched = _touch(scratch, reading, touched)
    times.load[reading] += more
    odds.taken[reading] = odds.taken[reading] + more * own if times.load[reading] else 0.0
    return touched


@inline_subkernel
def _move_deadline(
    choices: Choices,
    times: Times,
    odds: Odds,
    scratch: Scratch,
    p: Any,
    old: int,
    new: int,
    touched: int,
) -> int:
    """Offer a pair to the readings that now precede its change, or take it from those after."""
    ptr, c = choices.choosers.reading_ptr, choices.pairs.chooser[p]
    for rank in range(rank_after(times, ptr[c], ptr[c + 1], min(old, new)), ptr[c + 1]):
        if times.ordered[rank] > max(old, new):
            break
        reading = times.order[rank]
        touched = _touch(scratch, reading, touched)
        weight = _own_weight(choices, times, odds, p, reading)
        odds.total[reading] += weight if new > old else -weight
    return touched


@inline_subkernel
def _set_time(choices: Choices, times: Times, tie: Any, time: int) -> None:
    times.time[tie] = time
    (times.since if tie < choices.added else times.until)[tie] = time


@inline_subkernel
def _change(choices: Choices, times: Times, tie: Any, old: int) -> int:
    """Return 1 if a tie now exists between its old time and its new one, and otherwise -1."""
    return 1 if (times.time[tie] < old) == (tie < choices.added) else -1


@inline_subkernel
def _regather(choices: Choices, times: Times, scratch: Scratch, c: int, tie: Any) -> None:
    """Note afresh when the chooser's paths through a tie exist."""
    routes, (start, end) = choices.routes, path_range(choices, c)
    for at in range(np.uint64(routes.through_ptr[tie]), np.uint64(routes.through_ptr[tie + 1])):
        q, partner = routes.through[at], routes.partner[at]
        if start <= q < end:
            scratch.since[q - start] = max(times.since[tie], times.since[partner])
            scratch.until[q - start] = min(times.until[tie], times.until[partner])


@inline_subkernel
def _cross(choices: Choices, times: Times, scratch: Scratch, tie: Any, old: int) -> int:
    """List the paths that a tie has made or broken at some reading, and return how many.

    The two passes do not branch on the times, which a processor could not predict.
    """
    routes, ptr, rows = choices.routes, choices.choosers.reading_ptr, scratch.crossed
    earlier, later = min(old, times.time[tie]), max(old, times.time[tie])
    existing = crossed = 0
    for step in range(np.uint64(routes.through_ptr[tie]), np.uint64(routes.through_ptr[tie + 1])):
        partner, to = routes.partner[step], np.uint64(existing)
        after, until = max(earlier, times.since[partner]), min(later, times.until[partner])
        rows[to, 0], rows[to, 1], rows[to, 2] = routes.counted[step], after, until
        existing += after < until
    for at in range(np.uint64(existing)):
        count, after, until = np.uint32(rows[at, 0]), rows[at, 1], rows[at, 2]
        c = np.uint64(choices.pairs.chooser[count // np.uint32(TERM_COUNT)])
        first = last = ptr[c]
        for rank in range(np.uint64(first), np.uint64(ptr[c + np.uint64(1)])):
            first += times.ordered[rank] <= after
            last += times.ordered[rank] <= until
        to = np.uint64(crossed)
        rows[to, 0], rows[to, 1], rows[to, 2] = count, first, last
        crossed += first < last
    return crossed


@inline_subkernel
def _move_paths(
    choices: Choices, times: Times, odds: Odds, scratch: Scratch, tie: Any, old: int, touched: int
) -> tuple[float, int, int]:
    """Alter the counts of the paths through a tie, at the readings that it has passed.

    Return by how much that multiplies the weights of other events' own pairs.
    """
    pairs, rows, weights, counts = choices.pairs, scratch.crossed, odds.weights, times.counts
    change, altered, ratio = _change(choices, times, tie, old), 0, 1.0
    for row in range(np.uint64(_cross(choices, times, scratch, tie, old))):
        count = np.uint32(rows[row, 0])
        p, term = count // np.uint32(TERM_COUNT), count % np.uint32(TERM_COUNT)
        c = pairs.chooser[p]
        deadline, place = times.time[pairs.deadline[p]], count_place(choices, c, p)
        base = weights[pairs.target[p]] * weights[pairs.pattern[p]] * odds.multiple[p]
        factors = choices.choosers.factor_ptr[np.uint64(c * TERM_COUNT + term)]
        for rank in range(np.uint32(rows[row, 1]), np.uint32(rows[row, 2])):
            time, reading = times.ordered[rank], times.order[rank]
            at = place + reading * TERM_COUNT
            before, paths = _factor(choices, times, odds, c, at), counts[np.uint64(at + term)]
            counts[np.uint64(at + term)] = paths + change
            scratch.altered[np.uint64(altered)] = at + term
            altered += 1
            if time <= deadline:  # Later counts are kept too, since the deadline may move.
                touched = _touch(scratch, reading, touched)
                factor = factors + paths
                growth = weights[np.uint64(factor + change)] / weights[np.uint64(factor)]
                gain = base * before * (growth - 1)
                odds.total[reading] += gain
                if time == deadline and reading == times.reading[pairs.deadline[p]]:
                    odds.taken[reading] += gain
                    ratio *= growth
    return ratio, touched, altered


@inline_subkernel
def _ratio(times: Times, odds: Odds, scratch: Scratch, touched: int) -> float:
    """Return the altered readings' old denominators over their new ones, and clear their marks."""
    ratio = 1.0
    for at in range(np.uint64(touched)):
        reading = scratch.touched[at]
        load, scratch.marked[reading] = scratch.old_load[reading], False
        was = denominator(load, scratch.old_taken[reading], scratch.old_total[reading])
        now = denominator(times.load[reading], odds.taken[reading], odds.total[reading])
        both = min(load, times.load[reading])
        ratio *= was / now if both == 1 else (was / now) ** both
        if load != times.load[reading]:
            ratio *= was if load > both else 1 / now
    return ratio


@inline_subkernel
def _undo(
    choices: Choices,
    times: Times,
    odds: Odds,
    scratch: Scratch,
    tie: Any,
    old: int,
    touched: int,
    altered: int,
) -> None:
    change = _change(choices, times, tie, old)
    _set_time(choices, times, tie, old)
    for at in range(np.uint64(touched)):
        reading = scratch.touched[at]
        odds.taken[reading] = scratch.old_taken[reading]
        odds.total[reading] = scratch.old_total[reading]
        times.load[reading] = scratch.old_load[reading]
    for at in range(np.uint64(altered)):
        times.counts[scratch.altered[at]] -= change


@inline_subkernel
def _reorder(start: int, end: int, times: Times, reading: Any, time: int) -> None:
    """Slide a reading to its new place among its chooser's."""
    order, ordered, rank = times.order, times.ordered, start
    while order[rank] != reading:
        rank += 1
    while rank > start and ordered[rank - 1] > time:
        order[rank], ordered[rank] = order[rank - 1], ordered[rank - 1]
        rank -= 1
    while rank + 1 < end and ordered[rank + 1] < time:
        order[rank], ordered[rank] = order[rank + 1], ordered[rank + 1]
        rank += 1
    order[rank], ordered[rank], times.at[reading] = reading, time, time
