"""Play one period forward under the population model."""

from __future__ import annotations

from bisect import bisect_right

import numpy as np
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Ints
from stratnet.inference.population import draws_kernels as kernels
from stratnet.inference.population.period import (
    Clock,
    Pairs,
    Parameters,
    Period,
    diminishing,
    path_counts,
)
from stratnet.model.covariates import Covariates
from stratnet.model.motives import TERMS, paths_of

_MOST_STEPS = 2_000_000_000
"""The paths that one draw may read, counted in the observed network."""
_FEWEST_READINGS = 4
_WAYS = {">": kernels.OUT, "<": kernels.IN, "": kernels.STOP}
_MOST_PATHS = max(len(term.paths) for term in TERMS)
"""The paths that one third party can add to a term's count."""


class Player:
    """Draws the ends of one period, from any number of threads at once.

    Actors make their additions and drops in random order, by default as many as were observed.
    A choice with no candidate left is passed over. The draw is exact unless :func:`most_readings`
    gives a limit.

    In an undirected period, ``adds`` and ``drops`` count the ends of ties. Each group makes half
    its sum, and an initiator with no candidate left is drawn again. A period with a clock replays
    its messages at their times, and takes no other numbers.
    """

    def __init__(self, period: Period, covariates: Covariates) -> None:
        self.period, self.covariates = period, covariates
        self._rules = _rules(period)
        self._observed = np.diff(period.added.indptr), np.diff(period.dropped.indptr)
        self._reach = path_counts(period.end, period.undirected)
        self._messages = None if period.clock is None else _messages(period.added, period.clock)
        self._choosing = period.choosing[self._rules.members]
        self._droppable = np.diff(period.droppable.indptr)[self._rules.members]
        self._counts = np.arange(_MOST_PATHS * len(period.groups) + 1.0)
        shared = np.ones(covariates.codes.shape[1])
        self._largest = np.concatenate([shared, np.ptp(covariates.numbers, 0)])

    def draw(
        self,
        parameters: Parameters,
        rng: np.random.Generator,
        *,
        adds: Ints | None = None,
        drops: Ints | None = None,
    ) -> Pairs:
        """Return the ties at the end."""
        start, ends = self.period.start, self.changes(parameters, rng, adds=adds, drops=drops)
        flipped = csr_array((np.ones(len(ends[0]), bool), ends), shape=start.shape)
        if self.period.undirected:
            flipped = csr_array(flipped + flipped.T)
        return csr_array((start > flipped) + (flipped > start))

    def changes(
        self,
        parameters: Parameters,
        rng: np.random.Generator,
        *,
        adds: Ints | None = None,
        drops: Ints | None = None,
    ) -> tuple[Ints, Ints]:
        """Return the senders and targets of the flipped pairs. If undirected, the lower sends."""
        rules, urns = self._rules, np.empty(0)
        parameters = _typed(parameters, rules)
        popularity = np.exp(parameters.popularity[rules.members])
        if self._messages is None:
            adds = self._observed[0] if adds is None else adds
            drops = self._observed[1] if drops is None else drops
            choices = np.array([adds, drops], np.int64)
            if rules.undirected:
                choices, urns = self._initiators(choices, popularity, rng)
            turns = _turns(choices, _limit(choices[0] + choices[1], self._reach), rng)
        elif adds is None and drops is None:
            turns = self._messages
        else:
            raise ValueError("A log is replayed as it was. Remove its clock to set adds or drops.")
        odds = self._odds(parameters, popularity)
        live = _no_ties(rules, int(np.abs(turns[:, 1]).sum()))
        reading = _blank_reading(len(rules.groups), rng)
        kernels.play(rules, odds, self.covariates, parameters, live, reading, turns, urns)
        senders, targets = live.changes[: live.made[0], 0], live.changes[: live.made[0], 1]
        if rules.undirected:
            return np.minimum(senders, targets), np.maximum(senders, targets)
        return senders.copy(), targets.copy()

    def _initiators(
        self, ends: Ints, popularity: Floats, rng: np.random.Generator
    ) -> tuple[Ints, Floats]:
        """Return the additions and drops that each actor initiates, and the urns to redraw from."""
        rules = self._rules
        sums = np.add.reduceat(ends[:, rules.members], rules.group_ptr[:-1], axis=1)
        totals = np.rint(sums / 2).astype(np.int64, order="C")
        weights = np.array([popularity * self._choosing, self._droppable])
        choices, urns = np.zeros(ends.shape, np.int64), np.empty(2 * ends.size)
        kernels.share_out(rules.group_ptr, weights, rng.random(totals.sum()), totals, urns, choices)
        return choices[:, rules.places], urns

    def _odds(self, parameters: Parameters, popularity: Floats) -> kernels.Odds:
        cumulative = np.zeros(len(popularity) + 1)
        popularity.cumsum(out=cumulative[1:])
        ceiling = np.maximum(parameters.coefficients[: len(self._largest)], 0) @ self._largest
        returns = diminishing(self._counts, parameters.kappa)
        return kernels.Odds(cumulative, float(ceiling), returns)


def most_readings(period: Period, choices: Ints | None = None) -> int | None:
    """Return how often an actor may read its neighbourhood, or None if before every choice.

    Past two billion steps, an actor with more additions or drops than this makes several against
    each reading. Those cannot close triads with each other, so the draw has too few: about a
    quarter too few at the lowest limit. A log has one reading for each message, and no limit.
    """
    if period.clock is not None:
        return None
    if choices is None:
        choices = np.diff(period.added.indptr) + np.diff(period.dropped.indptr)
    reach = path_counts(period.end, period.undirected)
    return _limit((choices + 1) // 2 if period.undirected else choices, reach)


def timed(pairs: Pairs, clock: Clock | None) -> Ints:
    """Return rows of each pair's sender, target and time, which is 0 if it was always there."""
    senders, targets = pairs.nonzero()
    rows = np.zeros((len(senders), 3), np.int64)
    rows[:, 0], rows[:, 1] = senders, targets
    if clock is not None and len(rows):
        rows[:, 2] = clock.ties[senders, targets]
    return rows


def _limit(choices: Ints, reach: Ints) -> int | None:
    if choices @ reach <= _MOST_STEPS:
        return None
    higher = range(_FEWEST_READINGS + 1, int(choices.max()))
    more = bisect_right(higher, _MOST_STEPS, key=lambda n: int(np.minimum(choices, n) @ reach))
    return _FEWEST_READINGS + more


def _turns(choices: Ints, most: int | None, rng: np.random.Generator) -> Ints:
    """Shuffle each actor's additions and drops, which are the rows of ``choices``, into turns."""
    size, choices = choices.shape[1], choices.ravel()
    readings = choices if most is None else np.minimum(choices, most)
    owner = np.arange(len(choices)).repeat(readings)
    turns, order = np.zeros((len(owner), 3), np.int64), rng.permutation(len(owner))
    drops, turns[:, 0] = np.divmod(owner[order], size)
    turns[:, 1] = 1 - 2 * drops
    if most is not None:
        nth = np.arange(len(owner)) - (readings.cumsum() - readings)[owner]
        turns[:, 1] *= ((choices[owner] + nth) // readings[owner])[order]
    return turns


def _messages(added: Pairs, clock: Clock) -> Ints:
    """Return a turn for each sender at each of its times, in their order."""
    sent, recipients = np.unique(timed(added, clock)[:, [2, 0]], axis=0, return_counts=True)
    return np.column_stack([sent[:, 1], recipients, sent[:, 0]])


def _rules(period: Period) -> kernels.Rules:
    groups, clock = period.groups.astype(np.int64), period.clock
    arrivals = np.zeros_like(groups) if clock is None else clock.arrivals.astype(np.int64)
    members = np.lexsort([arrivals, groups])
    given = timed(period.start, clock)
    if period.undirected:
        given = given[given[:, 0] < given[:, 1]]
    paths = [(term, _WAYS[path[0]], _WAYS[path[1:]]) for term, path in paths_of(period.undirected)]
    return kernels.Rules(
        start_ptr=period.start.indptr.astype(np.int64),
        start_idx=period.start.indices.astype(np.int32),
        locked_ptr=period.locked.indptr.astype(np.int64),
        locked_idx=period.locked.indices.astype(np.int32),
        given=given[np.argsort(given[:, 2], kind="stable")],
        arrivals=arrivals,
        groups=np.unique(groups, return_inverse=True)[1],
        group_ptr=np.concatenate([[0], np.unique(groups, return_counts=True)[1].cumsum()]),
        members=members,
        places=np.argsort(members),
        paths=np.array(paths),
        undirected=bool(period.undirected),
        timed=clock is not None,
    )


def _typed(parameters: Parameters, rules: kernels.Rules) -> Parameters:
    """Give the kernel one signature, and each group's most popular member a popularity of 1."""
    top = np.maximum.reduceat(parameters.popularity[rules.members], rules.group_ptr[:-1])
    return Parameters(
        np.array(parameters.motives, float, order="C"),
        np.subtract(parameters.popularity, top[rules.groups], dtype=float),
        np.array(parameters.coefficients, float),
        float(parameters.kappa),
        float(parameters.phi),
        np.array(parameters.retention, float),
    )


def _no_ties(rules: kernels.Rules, choices: int) -> kernels.Live:
    """A row that doubles whenever it is full takes up about four times its length in all."""
    rows = 2 * len(rules.groups)
    return kernels.Live(
        first=np.zeros(rows + 1, np.int64),
        size=np.zeros(rows, np.int64),
        room=np.zeros(rows, np.int64),
        pool=np.empty(8 * (len(rules.given) + choices + rows), np.int32),
        arrived=rules.group_ptr.copy(),
        changes=np.empty((choices, 4), np.int64),
        made=np.zeros(1, np.int64),
    )


def _blank_reading(size: int, rng: np.random.Generator) -> kernels.Reading:
    return kernels.Reading(
        counts=np.zeros((size, kernels.MOTIVES), np.int32),
        touched=np.zeros(size, bool),
        targets=np.empty(size + 1, np.int32),
        barred=np.zeros(size, np.int32),
        tree=np.zeros(2 * size + 2),
        length=np.zeros(1, np.int64),
        turn=np.zeros(1, np.int64),
        time=np.zeros(1, np.int64),
        counter=rng.bit_generator.random_raw(1),
    )
