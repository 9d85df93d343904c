"""Keep a part of a game's results: a stretch of time, or the strategies that are played enough."""

from datetime import date
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats
from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.io.games.logs import Log

When: TypeAlias = str | int | date | None
RARE = 50
"""With fewer games than this against others, a strategy is in no finding."""


def between(log: Log, since: When, until: When) -> Log:
    """Return the matches from the start of ``since`` to the end of ``until``."""
    dates, kept = log.dates, np.ones(len(log.score), bool)
    assert dates is not None
    if isinstance(dates, pd.DatetimeIndex):
        dates = dates.tz_localize(None)
    elif not pd.api.types.is_numeric_dtype(dates):
        raise InputError(
            "The log's dates cannot be read in just one way. Write them as 2024-03-31."
        )
    if since is not None:
        kept &= dates >= _span("since", since, dates)[0]
    if until is not None:
        kept &= dates <= _span("until", until, dates)[1]
    if not kept.any():
        first, last = (str(end).removesuffix(" 00:00:00") for end in (dates.min(), dates.max()))
        raise InputError(f"No match is within those dates. The log runs from {first} to {last}.")
    return rows_of(log, kept)


def _span(name: str, when: When, dates: "pd.Index[Any]") -> tuple[Any, Any]:
    """Return the first and last moments of a day, month or year, or a number twice."""
    timed, text = isinstance(dates, pd.DatetimeIndex), str(when).removesuffix(" 00:00:00")
    try:
        if not timed:
            return float(text), float(text)
        pd.to_datetime(text, format="ISO8601")  # Period alone would guess at 03/04/2024.
        period = pd.Period(text)
        return period.start_time, period.end_time
    except (ValueError, AttributeError):
        form = (
            "a date such as 2024-03-31, 2024-03 or 2024" if timed else "a number, as the log does"
        )
        raise InputError(f"{option(name, when)} cannot be read. Give {form}.") from None


def common(picks: Floats, min_games: int) -> Bools:
    """Mark the strategies with at least ``min_games``."""
    if (kept := picks >= min_games).sum() < 2:
        raise InputError(
            f"{option('min_games', min_games)} leaves fewer than two strategies. "
            f"Give {int(np.sort(picks)[-2])} or less."
        )
    return kept


def picks_in(log: Log) -> Floats:
    """Return how often each strategy was picked. A mirror match counts twice."""
    return np.bincount(log.picks.ravel(), np.tile(log.games, 2), len(log.names)).astype(float)


def rows_of(log: Log, kept: Bools) -> Log:
    """Return some of a log's rows, with only the strategies and players in them."""
    used, picks = np.unique(log.picks[:, kept], return_inverse=True)
    log = log._replace(
        names=log.names[used],
        picks=picks.reshape(2, -1),
        score=log.score[kept],
        games=log.games[kept],
        dates=None if log.dates is None else log.dates[kept],
    )
    if log.seats is None or log.players is None:
        return log
    present, seats = np.unique(log.seats[:, kept], return_inverse=True)
    return log._replace(players=log.players[present], seats=seats.reshape(2, -1))
