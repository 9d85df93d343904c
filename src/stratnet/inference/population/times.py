"""One order of a period's events: the time of each, and the counts of paths that follow.

A tie exists at time ``s`` if ``since < s <= until``, so a choice never sees its own outcome, nor
that of another at the same time.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stratnet.core.arrays import Bools, Floats, Indices, Places
from stratnet.core.kernels import inline_subkernel, kernel
from stratnet.inference.population.choices import TERM_COUNT, Choices
from stratnet.inference.population.events import owners
from stratnet.inference.population.period import END


class Times(NamedTuple):
    """One order of a period's events, and the counts of paths that follow from it."""

    time: Indices
    since: Indices
    until: Indices
    chosen: Places
    reading: Places
    """The pair by which each changed tie was chosen, and at which reading."""
    at: Indices
    load: Indices
    """Each reading's time and number of ties. The passive end of an undirected tie has none."""
    order: Places
    """Each chooser's readings, from first to last."""
    ordered: Indices
    """Their times."""
    counts: NDArray[np.uint16]


class Odds(NamedTuple):
    """What the readings show under one set of parameters."""

    weights: Floats
    view_totals: Floats
    multiple: Floats
    """How many pairs each stands for."""
    own: Floats
    """The weight of each changed tie's pair."""
    taken: Floats
    total: Floats
    """The weight of the pairs chosen at each reading, and of all its candidates."""


class Scratch(NamedTuple):
    since: Indices
    until: Indices
    """When each path of the present chooser exists."""
    running: Indices
    base: Floats
    """The weight of each of its pairs, before the factors for paths."""
    crossed: NDArray[np.int32]
    """Rows for the paths that a proposal alters: the pair and term, and a range of ranks."""
    touched: Places
    marked: Bools
    """The readings that it has altered."""
    old_load: Indices
    old_taken: Floats
    old_total: Floats
    """What every reading was before it."""
    altered: Places
    """The counts that it has altered."""


def times_of(choices: Choices, rng: np.random.Generator) -> tuple[Times, Scratch]:
    """Return events at their known times or at random ones, and room to work on them."""
    choosers, events, added = choices.choosers, choices.events, choices.added
    since, time = (np.full(choices.ties + 2, end, np.int32) for end in (-1, END))
    until, made = time.copy(), np.zeros(choices.changed, np.int64)
    if len(choices.stamps):
        since[: choices.ties], reading = choices.stamps, events.reading
        at = np.zeros(choosers.reading_ptr[-1], np.int32)
        at[reading] = choices.stamps[:added]
    else:
        at, reading = _random_readings(choices, rng)
    made[events.tie] = np.arange(len(events.tie))
    if len(choices.initiators.group):
        made = np.where(rng.random(len(made)) < 0.5, made, events.twin[made])
    reading = reading[made].astype(np.uint32)
    time[: len(made)], time[-1] = at[reading], -1
    since[:added], until[added : len(made)] = time[:added], time[added : len(made)]
    order = np.lexsort((at, owners(np.diff(choosers.reading_ptr))[0])).astype(np.uint32)
    load = np.bincount(reading, minlength=len(at)).astype(np.int32)
    blank = np.zeros(choosers.count_ptr[-1], np.uint16)
    times = Times(time, since, until, events.pair[made], reading, at, load, order, at[order], blank)
    scratch = _scratch(choices)
    _count_all(choices, times, scratch)
    return times, scratch


def _random_readings(choices: Choices, rng: np.random.Generator) -> tuple[Indices, Any]:
    """Return each reading's time, and each event's reading.

    A chooser's batches are evenly spaced from a random start, so that no two choosers' coincide.
    """
    choosers = choices.choosers
    sizes, counts = np.diff(choosers.reading_ptr), np.diff(choosers.event_ptr)
    (reader, place), chooser, batched = owners(sizes), owners(counts)[0], sizes < counts
    spaced = (place + choosers.start[reader]) / sizes[reader]
    at = (END * np.where(batched[reader], spaced, rng.random(len(reader)))).astype(np.int32)
    batch = choosers.reading_ptr[chooser] + rng.integers(sizes[chooser])
    return at, np.where(batched[chooser], batch, choices.events.reading)


def _scratch(choices: Choices) -> Scratch:
    choosers, readings = choices.choosers, choices.choosers.reading_ptr[-1]
    paths = np.diff(choices.pairs.path_ptr[choosers.pair_ptr * TERM_COUNT]).max() + 1
    through = np.diff(choices.routes.through_ptr).max(initial=0)
    return Scratch(
        since=np.zeros(paths, np.int32),
        until=np.zeros(paths, np.int32),
        running=np.zeros(paths, np.int32),
        base=np.zeros(np.diff(choosers.pair_ptr).max()),
        crossed=np.zeros((through, 3), np.int32),
        touched=np.zeros(readings + 1, np.uint32),
        marked=np.zeros(readings, bool),
        old_load=np.zeros(readings, np.int32),
        old_taken=np.zeros(readings),
        old_total=np.zeros(readings),
        altered=np.empty(np.diff(choosers.reading_ptr).max() * through, np.uint32),
    )


@kernel
def _count_all(choices: Choices, times: Times, scratch: Scratch) -> None:
    choosers = choices.choosers
    for c in range(len(choosers.actor)):
        gather_paths(choices, times, scratch, c)
        for rank in range(choosers.reading_ptr[c], choosers.reading_ptr[c + 1]):
            tally(choices, scratch, c, times.ordered[rank])
            store_tally(choices, times, scratch, c, times.order[rank])


@inline_subkernel
def gone(load: int) -> float:
    """Return the share of a batch's choices that precede one of them, on average (Efron 1977)."""
    return 0.5 - 0.5 / load if load > 1 else 0.0


@inline_subkernel
def denominator(load: int, taken: float, total: float) -> float:
    """Return the weight of a choice's candidates. Only rounding could put it below ``taken``."""
    return max(total, taken) - gone(load) * taken


@inline_subkernel
def rank_after(times: Times, start: int, end: int, time: int) -> int:
    """Return the first of these ranks that is later than a time, by bisection without branches."""
    while end - start > 1:
        half = (end - start) >> 1
        step = half if times.ordered[np.uint64(start + half - 1)] <= time else 0
        start, end = start + step, end - half + step
    return start + int(times.ordered[np.uint64(start)] <= time)


@inline_subkernel
def count_place(choices: Choices, c: int, p: Any) -> int:
    """Return the place from which a pair's counts at reading ``r`` lie ``r * TERM_COUNT`` on."""
    choosers = choices.choosers
    first = choosers.reading_ptr[c]
    size = choosers.reading_ptr[c + 1] - first
    return int(choosers.count_ptr[c] + ((p - choosers.pair_ptr[c]) * size - first) * TERM_COUNT)


@inline_subkernel
def path_range(choices: Choices, c: int) -> tuple[int, int]:
    pair_ptr, path_ptr = choices.choosers.pair_ptr, choices.pairs.path_ptr
    return path_ptr[pair_ptr[c] * TERM_COUNT], path_ptr[pair_ptr[c + 1] * TERM_COUNT]


@inline_subkernel
def gather_paths(choices: Choices, times: Times, scratch: Scratch, c: int) -> None:
    """Note when each of a chooser's paths exists."""
    start, end = path_range(choices, c)
    for at in range(np.uint64(end - start)):
        q = np.uint64(start) + at
        first, second = choices.routes.first[q], choices.routes.second[q]
        scratch.since[at] = max(times.since[first], times.since[second])
        scratch.until[at] = min(times.until[first], times.until[second])


@inline_subkernel
def tally(choices: Choices, scratch: Scratch, c: int, time: int) -> None:
    """Keep a running count of the chooser's paths that exist at this time."""
    start, end = path_range(choices, c)
    running = np.int32(0)
    for at in range(np.uint64(end - start)):
        running += np.int32((scratch.since[at] < time) & (time <= scratch.until[at]))
        scratch.running[at + np.uint64(1)] = running


@inline_subkernel
def tallied(choices: Choices, scratch: Scratch, start: int, p: int, term: int) -> int:
    at, ptr = np.uint64(p * TERM_COUNT + term), choices.pairs.path_ptr
    running = scratch.running
    return int(
        running[np.uint64(ptr[at + np.uint64(1)] - start)] - running[np.uint64(ptr[at] - start)]
    )


@inline_subkernel
def store_tally(choices: Choices, times: Times, scratch: Scratch, c: int, reading: Any) -> None:
    """After :func:`tally`, make its counts the reading's."""
    start = path_range(choices, c)[0]
    for p in range(choices.choosers.pair_ptr[c], choices.choosers.pair_ptr[c + 1]):
        at = count_place(choices, c, p) + reading * TERM_COUNT
        for term in range(TERM_COUNT):
            times.counts[np.uint64(at + term)] = tallied(choices, scratch, start, p, term)
