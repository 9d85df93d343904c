"""A log's games in order of time, as the arrays that the kernels read."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import count

PERIODS = {"week": ("W", 7), "month": ("M", 30), "quarter": ("Q", 91), "year": ("Y", 365)}
"""Each period's code in pandas, and about how many days it has."""
_FEWEST_GAMES, _FEWEST_PERIODS = 100, 4
_UNDATED_DAYS, _UNDATED_PERIODS = 200, 10


class Games(NamedTuple):
    """Rows are games, and the two columns are their sides."""

    seats: Indices
    picks: Indices
    pauses: Floats
    """The days since each player's last game."""
    score: Floats
    """The first side's."""
    day: Ints
    """The field is seen as it was at the end of the day before."""

    def part(self, rows: Any) -> "Games":
        """Return some of the games."""
        return Games._make(np.ascontiguousarray(column[rows]) for column in self)


@dataclass(frozen=True, eq=False)
class Record:
    """A log that has been cut into periods."""

    games: Games
    players: pd.Index
    strategies: "pd.Index[str]"
    period: str
    days: int
    """In a period."""
    labels: list[str]
    """The periods that have games, and then the next."""
    starts: Ints
    """The first game of each of those."""
    notes: tuple[str, ...]


def record_of(matches: pd.DataFrame | None, names: "pd.Index[str]", period: str | None) -> Record:
    """Order a log and find its periods. A log without dates is taken in the order of its rows."""
    if matches is None or "player_a" not in matches:
        raise InputError(
            "Calibration follows each player's picks, so it needs a log with one game a row and "
            f"both players named. If it has them, point them out with {option('columns')}."
        )
    if period not in (None, *PERIODS):
        raise InputError(f"{option('period')} is week, month, quarter or year, not {period!r}.")
    matches, notes = _in_order(matches, period)
    if len(matches) < _FEWEST_GAMES:
        raise InputError(f"The log has {len(matches)} usable games. Give {_FEWEST_GAMES} or more.")
    if "date" in matches:
        dates = matches["date"].dt.tz_localize(None).dt.normalize()
        day = (dates - dates.iloc[0]).dt.days.to_numpy(np.int64)
        period = period or _longest_period(day[-1])
        (code, days), cut = PERIODS[period], dates.dt.to_period(PERIODS[period][0])
        numbers, found = pd.factorize(cut)
        labels = [str(p.start_time.date() if code == "W" else p) for p in (*found, found[-1] + 1)]
    else:
        day = np.arange(len(matches)) * _UNDATED_DAYS // len(matches)
        period, days = "tenth", _UNDATED_DAYS // _UNDATED_PERIODS
        numbers, labels = day // days, [str(k + 1) for k in range(_UNDATED_PERIODS + 1)]
    seats, players = pd.factorize(matches[["player_a", "player_b"]].to_numpy().ravel())
    picks = names.get_indexer(pd.Index(matches[["strategy_a", "strategy_b"]].to_numpy().ravel()))
    pauses = pd.Series(day.repeat(2) * ("date" in matches)).groupby(seats).diff().fillna(0)
    games = Games(
        seats.astype(np.int32).reshape(-1, 2),
        picks.astype(np.int32).reshape(-1, 2),
        pauses.to_numpy(float, copy=True).reshape(-1, 2),
        matches["score"].to_numpy(float, copy=True),
        day.copy(),
    )
    starts = np.searchsorted(numbers, np.arange(len(labels)))
    return Record(games, pd.Index(players), names, period, days, labels, starts, notes)


def _in_order(matches: pd.DataFrame, period: str | None) -> tuple[pd.DataFrame, tuple[str, ...]]:
    if "date" not in matches:
        if period:
            raise InputError(f"The log has no dates. Leave out {option('period')}.")
        return matches, ("The log has no dates, so its rows were taken as the order of play.",)
    if not pd.api.types.is_datetime64_any_dtype(matches["date"]):
        raise InputError(
            f"The dates, such as {matches['date'].dropna().iloc[0]!r}, cannot be read in just one "
            "way. Write them as 2024-03-31."
        )
    dated = matches.dropna(subset="date")
    if dated["date"].is_monotonic_decreasing and dated["date"].nunique() > 1:
        dated = dated.iloc[::-1]  # The newest game comes first within each day too.
    lost = len(matches) - len(dated)
    notes = (f"Left out {count(lost, 'game')} with no date.",) if lost else ()
    return dated.sort_values("date", kind="stable"), notes


def _longest_period(days: int) -> str:
    """Return the longest period of which the log spans a few."""
    fitting = [name for name, (_, each) in PERIODS.items() if days >= _FEWEST_PERIODS * each]
    return fitting[-1] if fitting else "week"
