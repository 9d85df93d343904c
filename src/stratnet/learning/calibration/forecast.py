"""Play the next period many times under the fitted rule.

It has the schedule of the last one. Each seat in it goes to a player who now stands as its holder
then stood: active in the period before, absent from that but seen earlier, or new.
"""

from math import ceil
from typing import Any, NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Ints
from stratnet.core.seeds import generator
from stratnet.learning.calibration.fitting import Fit, fading
from stratnet.learning.calibration.record import Games, Record
from stratnet.learning.calibration.replay import State, play_on
from stratnet.learning.habits import TERM_COUNT, WIN_RATE, Field, Memory, blank_memory, watch

_FEWEST_PLAYS, _MOST_PLAYS = 40, 300
_PICKS_PER_STRATEGY, _MOST_ALTERNATIVES = 15_000, 400_000_000
_ACTIVE, _ABSENT, _NEW = range(3)


class Shares(NamedTuple):
    """Each strategy's share, with its 95% interval."""

    share: Floats
    low: Floats
    high: Floats


class _Schedule(NamedTuple):
    games: Games
    """Its seats are numbered from 0."""
    standing: Ints
    """Of each seat's holder."""
    pools: Floats
    """By standing, each player's chance of being seated. The last player is a newcomer."""


def last_period(record: Record, end: int) -> int:
    """Return the first game that lies within one period's length of game ``end - 1``."""
    return _within(record.games.day[:end], _period_days(record, end))


def _period_days(record: Record, end: int) -> int:
    """A lull is no guide to the next period, so it is stretched to a quarter of the usual games."""
    usual = np.median(np.diff(record.starts[record.starts <= end]))
    day = record.games.day[:end]
    return max(record.days, int(day[-1] - day[-ceil(usual / 4)]) + 1)


def forecast(record: Record, end: int, fit: Fit, seed: int) -> Shares:
    """Return the shares in the period that follows game ``end - 1``.

    The shares that misallocate least on average are all at one quantile of their own plays: the
    one at which they add up to 1.
    """
    plays = _played_shares(record, end, fit, seed)
    ranked = np.sort(plays, axis=0)
    totals = ranked.sum(axis=1)
    share = np.array([np.interp(1, totals, column) for column in ranked.T])
    low, high = np.quantile(plays, [0.025, 0.975], axis=0, method="weibull")
    return Shares(share, low, high)


def _played_shares(record: Record, end: int, fit: Fit, seed: int) -> Floats:
    schedule, rng = _schedule(record, end), generator(seed, end)
    games, size = schedule.games, len(record.strategies)
    plays = _plays(games.picks.size, size)
    known: Any = zip(fit.state.memory, blank_memory(1, size), strict=True)
    memories, chart = [np.concatenate(each) for each in known], _chart(fit.state)
    shares = np.empty((plays, size))
    for play, parameters in enumerate(
        rng.multivariate_normal(fit.parameters, fit.covariance, plays)
    ):
        seated = np.empty(len(schedule.standing), np.int64)
        for standing, pool in enumerate(schedule.pools):
            seats = schedule.standing == standing
            seated[seats] = rng.choice(len(pool), seats.sum(), p=pool)
        memory = Memory._make(part[seated] for part in memories)
        state = State(memory, Field._make(map(np.copy, fit.state.field)), *fading(parameters))
        luck = rng.random((len(games.score), 3))
        shares[play] = play_on(games, parameters[:TERM_COUNT].copy(), state, chart, luck)
    return shares / games.picks.size


def _plays(picks: int, strategies: int) -> int:
    """The plays' own noise falls with the picks of each strategy, so thin periods get more."""
    wanted = min(_PICKS_PER_STRATEGY * strategies, _MOST_ALTERNATIVES // strategies) // picks
    return int(np.clip(wanted, _FEWEST_PLAYS, _MOST_PLAYS))


def _within(day: Ints, days: float) -> int:
    return int(np.searchsorted(day, day[-1] - days, "right"))


def _schedule(record: Record, end: int) -> _Schedule:
    """A log of under two periods is halved, and its second half is played as often as it takes."""
    past, players = record.games.part(slice(end)), len(record.players)
    days = min(_period_days(record, end), (past.day[-1] - past.day[0] + 1) / 2)
    first = _within(past.day, days)
    games = past.part(first + np.arange(end - last_period(record, end)) % (end - first))
    holders, seats = np.unique(games.seats, return_inverse=True)

    def standing(before: int, since: int) -> Ints:
        found = np.full(players + 1, _NEW)
        found[past.seats[:before]], found[past.seats[since:before]] = _ABSENT, _ACTIVE
        return found

    recency = np.exp((past.day - past.day[-1]) / days).clip(1e-100).repeat(2)
    activity = np.bincount(past.seats.ravel(), recency, players + 1)
    pools = activity * (standing(end, first) == np.arange(3)[:, None])
    pools[:, -1] = ~pools.any(axis=1)
    return _Schedule(
        games._replace(seats=seats.reshape(-1, 2).astype(np.int32)),
        standing(first, _within(past.day, 2 * days))[holders],
        pools / pools.sum(axis=1, keepdims=True),
    )


def _chart(state: State) -> Floats:
    """Return the chances of winning that the field's win rates imply. No later game enters them."""
    none = np.zeros(len(state.field.picks))
    rates = watch(state.field, none, none, 0.0, state.span)[WIN_RATE]
    odds = rates / (1 - rates)
    return np.asarray(odds[:, None] / (odds[:, None] + odds))
