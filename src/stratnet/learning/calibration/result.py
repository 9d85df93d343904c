"""What :func:`stratnet.calibrate` returns."""

from dataclasses import dataclass

import pandas as pd

from stratnet.core.results import Result
from stratnet.learning.players import Players


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Result):
    """How a log's players choose, and what they will play next."""

    topic = "calibration"

    period: str
    """``week``, ``month``, ``quarter`` or ``year``; ``tenth`` for a log without dates."""
    next_period: str
    games: int
    player_count: int
    scored: int
    """The picks that the fit scored: all of them, unless the log is very long."""
    terms: pd.DataFrame
    """Each term's weight in log-odds, then ``forgetting`` and ``span``, with 95% intervals."""
    parts: pd.DataFrame
    """The ``log_loss`` of the last 30% of picks under parts of the rule, fitted on the rest, and
    the share that each ``explained`` of what the whole rule explains."""
    forecast: pd.DataFrame
    """Each strategy's ``share`` in the next period with its 95% interval, and in the ``last``."""
    backtest: pd.DataFrame
    """By period, the share of picks that a forecast from earlier games misallocated, beside that
    of ``same_as_last``, and the share of strategies that their intervals ``covered``."""
    usage: pd.DataFrame
    """Each strategy's share of each period's picks."""
    notes: tuple[str, ...]
    players: Players

    def to_frame(self) -> pd.DataFrame:
        """Return the forecast."""
        return self.forecast.copy()

    def __repr__(self) -> str:
        return f"<Calibration on {self.games:,} games>"
