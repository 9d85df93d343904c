"""A recommended patch, and what follows from it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from stratnet.core.arrays import Floats
from stratnet.core.results import Result
from stratnet.games import equilibrium as solving
from stratnet.games.balancing import is_within
from stratnet.games.result import Matchups


class Drawn(NamedTuple):
    """Win rates in posterior draws of the chart: a row for each draw, a column for each strategy."""

    before: Floats
    after: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Balance(Result):
    """The smallest patch that evens a game. Banned strategies are in none of its tables."""

    topic = "balance"

    table: pd.DataFrame
    """The patched chart: the chance that the row beats the column."""
    original: pd.DataFrame
    """The chart before the shifts."""
    shifts: pd.Series[float]
    """What is added to each strategy's log-odds against every other."""
    mix: pd.Series[float]
    """The opponents' shares, against which win rates are taken."""
    within: float
    against: str
    locked: tuple[str, ...]
    banned: tuple[str, ...]
    tied: bool
    """Whether other patches of the same size were found. This one has the least sum of squares."""
    drawn: Drawn | None
    """Win rates over the chart's uncertainty, or None for a chart without counts."""
    game: Matchups | None
    """The game as it was read, or None if a bare table was given."""

    @property
    def size(self) -> float:
        """The sum of the absolute shifts."""
        return float(self.shifts.abs().sum())

    @cached_property
    def equilibrium(self) -> solving.Equilibrium:
        """The mix that nothing beats after the patch."""
        return solving.equilibrium(self.table.to_numpy())

    @cached_property
    def original_equilibrium(self) -> solving.Equilibrium:
        """The mix that nothing beats before the shifts."""
        return solving.equilibrium(self.original.to_numpy())

    def to_frame(self) -> pd.DataFrame:
        """Return each strategy's shift and win rates, with their uncertainty if there are counts."""
        columns = {
            "shift": self.shifts,
            "win_rate_before": self.original @ self.mix,
            "win_rate_after": self.table @ self.mix,
            "points": 100 * (expit(self.shifts) - 0.5),
            "locked": self.shifts.index.isin(self.locked),
        }
        if self.drawn is not None:
            columns["low"], columns["high"] = np.quantile(self.drawn.after, [0.025, 0.975], axis=0)
            for when, rates in self.drawn._asdict().items():
                columns[f"within_{when}"] = is_within(rates - 0.5, self.within).mean(axis=0)
        return pd.DataFrame(columns)

    def equilibrium_frame(self) -> pd.DataFrame:
        """Return the patched equilibrium, each share's range over all equilibria, and the old one."""
        share, low, high, _ = self.equilibrium
        columns = {"share": share, "share_low": low, "share_high": high}
        columns["share_before"] = self.original_equilibrium.share
        return pd.DataFrame(columns, self.table.index).round(9)

    def __repr__(self) -> str:
        return f"<Balance that shifts {(self.shifts != 0).sum()} of {len(self.table)} strategies>"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=30, float_format="{:.3f}".format)
