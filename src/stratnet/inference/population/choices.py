"""A period's choices, as the flat arrays that the sampler's kernels read.

A *chooser* is one actor's additions in one period, or its drops. Its *events* are the ties that it
changed. Its *pairs* are the targets that it weighs one by one; all others are summed by cell. A
pair's weight at an event is a product of entries in one vector of *weights*: its target's, its
pattern of covariates', and a factor for each term's count of paths.

A chooser counts paths at its *readings* of the network. It takes one for each event, or in a log
for each message. In a large network, those with many events make them in a few batches instead.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stratnet.core.arrays import Bools, Floats, Indices, Ints, Places
from stratnet.core.errors import LimitError
from stratnet.core.kernels import kernel
from stratnet.core.numbering import numbered
from stratnet.core.options import option
from stratnet.core.parallel import Progress
from stratnet.core.seeds import generator
from stratnet.inference.population.alternatives import (
    CHOICES_PER_SAMPLE,
    Alternatives,
    Lister,
    Paths,
    Ties,
)
from stratnet.inference.population.cells import Cells, cells_of, views_of
from stratnet.inference.population.events import Events, Readings, owners, readings_of, starts
from stratnet.inference.population.period import Period, path_counts, side_by_side
from stratnet.model.covariates import Covariates, covariate, repeated
from stratnet.model.motives import TERMS

TERM_COUNT = len(TERMS)
NOTHING = 0
"""The place of the weight that is always 0. The targets' follow, for adding and for dropping."""
MOST_EXACT, BATCHES = 2_000_000, 12
"""Past so many combinations of an event and a pair, choices are made in so many batches."""
MOST_PATHS = 6_000_000
"""Past so many paths, alternatives are sampled. That is biased, and so comes last."""
_FEWEST_SAMPLED, _MOST_COMBINATIONS = 10, 100_000_000


class Approximation(NamedTuple):
    """What a large network needs. None stands for exactness."""

    batches: int | None = None
    alternatives: int | None = None


class Choosers(NamedTuple):
    actor: Places
    row: Places
    """Its row in the period, which may hold each actor several times."""
    drops: Bools
    holdings: Floats
    """How many ties it could drop at the start."""
    start: Floats
    """When its first batch comes, as a share of the time between batches."""
    event_ptr: Ints
    reading_ptr: Ints
    pair_ptr: Ints
    count_ptr: Ints
    """Where its counts of paths start. They are ordered by pair, reading and term."""
    factor_ptr: Ints
    """By chooser and term, where the factors for 0, 1, 2, ... paths start among the weights."""


class Pairs(NamedTuple):
    chooser: Places
    target: Places
    pattern: Places
    summed: Places
    """The pattern under which the cells have already counted the pair, or ``NOTHING``."""
    multiple: Floats
    """How many pairs it stands for."""
    deadline: Places
    """The tie at whose time the pair stops being a candidate."""
    path_ptr: Ints
    """By pair and term."""
    arrival: Indices
    """The time after which its target can be chosen."""


class Routes(NamedTuple):
    """Every path of every pair, and the paths that run through each tie that can move."""

    first: Places
    second: Places
    through_ptr: Ints
    through: Places
    partner: Places
    counted: Places
    """For each path in ``through``, its other tie, and its pair and term as in ``path_ptr``."""


class Sums(NamedTuple):
    """:class:`Views`, with targets and patterns as places among the weights."""

    of_reading: Places
    """Each reading's view. The last has no total, and serves for drops."""
    member: Places
    opens: Bools
    viewer: Places
    last: Places
    pattern: Places
    sign: Floats
    views: int


class Initiators(NamedTuple):
    """Who might have begun the undirected ties. Directed ties need neither array."""

    group: Places
    """Each row's."""
    added: Floats
    """How many ties each group added."""


class Choices(NamedTuple):
    choosers: Choosers
    pairs: Pairs
    routes: Routes
    sums: Sums
    events: Events
    initiators: Initiators
    stamps: Indices
    """In a log, when each tie began."""
    sampled: Places
    """The choosers with sampled alternatives."""
    patterns: Floats
    """The distinct rows of covariates, whose weights follow the targets'."""
    dropping: Bools
    """Whether each pattern is of a tie that may be dropped."""
    added: int
    changed: int
    ties: int
    """Two more numbers stand for a time after all others, and for one before."""


def choices_of(
    periods: Sequence[Period], covariates: Covariates, seed: int, progress: Progress | None = None
) -> tuple[Choices, Approximation]:
    """Return the choices of consecutive periods, and how they are approximated."""
    period, covariates = side_by_side(periods), repeated(covariates, len(periods))
    ties, size = Ties(period), len(period.groups)
    changes = np.concatenate([np.diff(part.indptr) for part in (period.added, period.dropped)])
    approximation = _approximation(period)
    lister = Lister(period, covariates, ties, approximation.alternatives, seed)
    drops, row = np.divmod(np.flatnonzero(changes), size)
    drops, events = drops.astype(bool), changes[changes > 0]
    listed = []
    for done, (i, drop) in enumerate(zip(row, drops, strict=True), 1):
        listed.append(lister.to_drop(i) if drop else lister.to_add(i))
        if progress:
            progress("Listing choices", done, len(row))
    widths = np.array([len(each.targets) for each in listed])
    readings = readings_of(events, ties, approximation.batches)
    _check_size(int(readings.sizes @ widths))
    chooser, place = owners(widths)
    targets = np.concatenate([each.targets for each in listed])
    chosen = np.flatnonzero(place < events[chooser])
    deadline = ties.always + (place >= (widths - [each.barred for each in listed])[chooser])
    deadline[chosen] = ties.of_event

    cells = cells_of(period.groups, covariates, lister.hubs)
    patterns, full, summed, met = _patterns(
        covariates, cells, row[chooser], targets, drops[chooser]
    )
    first_pattern, in_cells = NOTHING + 1 + 2 * size, ~drops[chooser] & ~lister.hubs[targets]
    routes, path_ptr = _routes(listed, starts(widths), 0 if period.clock else ties.changed)
    arrivals = period.clock.arrivals if period.clock else np.full(size, -1, np.int32)
    pairs = Pairs(
        chooser=_places(chooser),
        target=_places(NOTHING + 1 + targets + size * drops[chooser]),
        pattern=_places(first_pattern + full),
        summed=_places(np.where(in_cells, first_pattern + summed, NOTHING)),
        multiple=np.concatenate([each.weights for each in listed]),
        deadline=_places(deadline),
        path_ptr=path_ptr,
        arrival=arrivals[targets],
    )
    most_paths = np.maximum.reduceat(np.diff(path_ptr).reshape(-1, TERM_COUNT), starts(widths)[:-1])
    _check_size(int(most_paths.max()), "paths between two actors", np.iinfo(np.uint16).max)
    choosers = Choosers(
        actor=_places(row % len(periods[0].groups)),
        row=_places(row),
        drops=drops,
        holdings=np.diff(period.droppable.indptr)[row].astype(float),
        start=generator(seed, 0, 1).random(len(row)),
        event_ptr=starts(events),
        reading_ptr=starts(readings.sizes),
        pair_ptr=starts(widths),
        count_ptr=starts(readings.sizes * widths * TERM_COUNT),
        factor_ptr=first_pattern + len(patterns) + starts(most_paths.ravel() + 1),
    )
    choices = Choices(
        choosers=choosers,
        pairs=pairs,
        routes=routes,
        sums=_sums(cells, first_pattern + met, arrivals, choosers, readings),
        events=Events(*map(_places, (chosen, ties.of_event, ties.twin, readings.of_event))),
        initiators=_initiators(period),
        stamps=ties.stamps,
        sampled=_places(np.unique(chooser[pairs.multiple > 1])),
        patterns=patterns[:, 1:].copy(),
        dropping=patterns[:, 0] > 0,
        added=int(ties.added),
        changed=int(ties.changed),
        ties=ties.always,
    )
    return choices, approximation


def _approximation(period: Period) -> Approximation:
    adds = np.diff(period.added.indptr).astype(np.int64)
    paths = path_counts(period.start + period.end, period.undirected) * (adds > 0)
    near = np.minimum(adds + paths, np.bincount(period.groups)[period.groups])
    if adds @ near <= (_MOST_COMBINATIONS if period.clock else MOST_EXACT):
        return Approximation()
    if period.clock:  # Known times need no batches, and cannot bend to a sample.
        samples = int(adds @ adds.clip(CHOICES_PER_SAMPLE)) // CHOICES_PER_SAMPLE
        _check_size(samples * _FEWEST_SAMPLED)
        return Approximation(None, max(_FEWEST_SAMPLED, _MOST_COMBINATIONS // (3 * samples)))
    _check_size(int(adds.clip(max=BATCHES) @ np.minimum(near, 2 * adds)))
    most = max(_FEWEST_SAMPLED, MOST_PATHS // (8 * int(np.count_nonzero(adds))))
    sampled = paths.sum() > MOST_PATHS and near.max() > most
    return Approximation(BATCHES if adds.max() > BATCHES else None, most if sampled else None)


def _check_size(size: int, what: str = "alternatives", most: int = _MOST_COMBINATIONS) -> None:
    if size > most:
        raise LimitError(
            f"The model would weigh {size:,} {what}, and its limit is {most:,}. "
            "Take a part of the network, or fit ergm's terms with "
            f"{option('terms', 'edges,mutual,ttriple,ctriple')}."
        )


def _patterns(
    covariates: Covariates, cells: Cells, senders: Ints, targets: Ints, drops: Bools
) -> tuple[Floats, Ints, Ints, Ints]:
    """Return the distinct rows of (drop, covariates), and their numbers in three lists.

    The lists are the pairs, the pairs without their listed covariates, and the cells' meetings.
    """
    met, listed = cells.meetings.values, covariates.listed.shape[1]
    values = np.zeros((len(senders), met.shape[1] + listed))
    if values.size:
        _fill(covariates, senders.astype(np.int32), targets.astype(np.int32), values)
    unlisted = np.vstack([values[:, : met.shape[1]], met])
    rows = np.vstack([np.column_stack([drops, values]), np.pad(unlisted, ((0, 0), (1, listed)))])
    numbers, first = numbered(rows)
    full, summed, meetings = np.split(numbers, [len(senders), 2 * len(senders)])
    return rows[first], full, summed, meetings


@kernel
def _fill(covariates: Covariates, senders: Indices, targets: Indices, values: Floats) -> None:
    for p in range(len(values)):
        for column in range(values.shape[1]):
            values[p, column] = covariate(covariates, column, senders[p], targets[p])


def _routes(listed: list[Alternatives], pair_ptr: Ints, movable: int) -> tuple[Routes, Ints]:
    paths = Paths(*map(np.concatenate, zip(*(each.paths for each in listed), strict=True)))
    offsets = pair_ptr[:-1].astype(np.int32).repeat([len(each.paths.term) for each in listed])
    count = _places((offsets + paths.target) * TERM_COUNT + paths.term)
    steps = np.column_stack([paths.first, paths.second]).ravel()
    moving = _places(np.flatnonzero(steps < movable))
    moving = moving[steps[moving].argsort(kind="stable")]
    routes = Routes(
        first=_places(paths.first),
        second=_places(paths.second),
        through_ptr=starts(np.bincount(steps[moving], minlength=movable)),
        through=moving // np.uint32(2),
        partner=_places(steps[moving ^ 1]),
        counted=count[moving // 2],
    )
    return routes, starts(np.bincount(count, minlength=pair_ptr[-1] * TERM_COUNT))


def _sums(
    cells: Cells, patterns: Ints, arrivals: Indices, choosers: Choosers, readings: Readings
) -> Sums:
    reader = owners(readings.sizes)[0]
    adding = ~choosers.drops[reader]
    senders = choosers.row[reader[adding]].astype(np.int64)
    seen = views_of(cells, arrivals.clip(0), senders, readings.time[adding])
    views = int(seen.view.max(initial=-1)) + 2
    return Sums(
        of_reading=_places(np.pad(seen.view, (0, (~adding).sum()), constant_values=views - 1)),
        member=_places(NOTHING + 1 + seen.member),
        opens=seen.opens,
        viewer=_places(seen.viewer),
        last=_places(seen.last),
        pattern=_places(patterns[seen.meeting]),
        sign=cells.meetings.sign[seen.meeting],
        views=views,
    )


def _initiators(period: Period) -> Initiators:
    if not period.undirected:
        return Initiators(_places([]), np.zeros(0))
    added = np.bincount(period.groups, period.added.sum(axis=1)) / 2
    return Initiators(_places(period.groups), added)


def _places(indices: Any) -> Places:
    return np.asarray(indices).astype(np.uint32)
