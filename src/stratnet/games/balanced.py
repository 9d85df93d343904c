"""A recommended patch, and what follows from it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from stratnet.core.arrays import Floats
from stratnet.core.results import Result
from stratnet.games import equilibrium as solving
from stratnet.games.balancing import is_within, shifted
from stratnet.games.result import ENDS, Matchups

_FEWEST_DRAWS, _MOST_DRAWS, _DRAWN_CELLS = 200, 1000, 10**7


class Drawn(NamedTuple):
    """Win rates in posterior draws of the chart, as draws by strategies."""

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
    game: Matchups | None
    """The game as it was read, or None if a bare table was given."""
    seed: int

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

    @cached_property
    def drawn(self) -> Drawn | None:
        """Win rates over the chart's uncertainty; None for a chart without counts."""
        shifts, mix = np.asarray(self.shifts), self.mix.to_numpy()
        rates = [(chart @ mix, shifted(chart, shifts) @ mix) for chart in self._charts()]
        return Drawn(*np.stack(rates, axis=1)) if rates else None

    @cached_property
    def drawn_shares(self) -> Floats | None:
        """The patched equilibrium in each draw of the chart; None for a chart without counts."""
        if self.drawn is None:
            return None
        from stratnet.games.simplex import safest  # Only this waits for Numba to load.

        patched = (shifted(chart, np.asarray(self.shifts)) for chart in self._charts())
        return np.concatenate([safest(chart[None] - 0.5) for chart in patched])

    def _charts(self) -> Iterator[Floats]:
        """Yield posterior draws of the chart before the shifts: the same ones each time."""
        if self.game is None:
            return
        count = min(max(_DRAWN_CELLS // self.game.table.size, _FEWEST_DRAWS), _MOST_DRAWS)
        kept = self.game.strategies.get_indexer(self.table.index)
        if (draws := self.game.draws(count, self.seed)) is not None:
            yield from (chart[np.ix_(kept, kept)] for chart in draws)

    def reading(self) -> list[str]:
        """Return what was read, and what was banned or locked, in sentences."""
        return list(self._text().reading(self))

    def to_frame(self) -> pd.DataFrame:
        """Return each strategy's shift and win rates, with their uncertainty if it is known."""
        columns = {
            "shift": self.shifts,
            "win_rate_before": self.original @ self.mix,
            "win_rate_after": self.table @ self.mix,
            "points": 100 * (expit(self.shifts) - 0.5),
            "locked": self.shifts.index.isin(self.locked),
        }
        if self.drawn is not None:
            columns["low"], columns["high"] = np.quantile(self.drawn.after, ENDS, axis=0)
            for when, rates in self.drawn._asdict().items():
                columns[f"within_{when}"] = is_within(rates - 0.5, self.within).mean(axis=0)
        return pd.DataFrame(columns)

    def equilibrium_frame(self) -> pd.DataFrame:
        """Return the patched equilibrium, the old one and, with counts, how sure the new is."""
        share, low, high, _ = self.equilibrium
        columns = {"share": share, "share_low": low, "share_high": high}
        columns["share_before"] = self.original_equilibrium.share
        if (shares := self.drawn_shares) is not None:
            columns["viable"] = (shares > 1e-9).mean(axis=0)
            columns["low"], columns["high"] = np.quantile(shares, ENDS, axis=0)
        return pd.DataFrame(columns, self.table.index).round(9)

    def __repr__(self) -> str:
        return f"<Balance that shifts {(self.shifts != 0).sum()} of {len(self.table)} strategies>"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=30, float_format="{:.3f}".format)
