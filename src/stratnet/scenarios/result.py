"""What :func:`stratnet.what_if` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from stratnet.core.results import Result
from stratnet.formation.dynamics import Formation
from stratnet.inference.individual.fit import Fit, estimates_of
from stratnet.model.terms import PAPER_MOTIVES
from stratnet.network.network import Network
from stratnet.scenarios.losses import losses


@dataclass(frozen=True, slots=True)
class WhatIfSettings:
    """The change, and how it was tried."""

    remove: tuple[str, ...]
    cost: float
    draws: int
    bound: float
    habit: bool
    seed: int
    variants: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf(Result):
    """The ties that the game gains and loses with a change, against the same runs without it."""

    topic = "what_if"

    FIRM: ClassVar[float] = 0.9
    """The share of draws that must agree on a tie for its ``firm`` column to be true."""
    MORE_HABIT: ClassVar[float] = 0.1
    """What is added to every habit to see which changes outlast it."""

    network: Network
    fit: Fit | None
    """None when the preferences were given."""
    settings: WhatIfSettings
    draws: pd.DataFrame
    """For each draw, the ties ``gained`` and ``lost``; the ``drift``, which counts the ties that
    differ between the unchanged run and the observed network; and how the ``unchanged`` and the
    ``changed`` run ended. With habits there are also ``drift_without_habit``, in the
    first ten draws of up to 200 actors (until one such run ends unsettled), and
    ``with_more_habit``, the changes that slightly stronger habits leave. With a new cost,
    ``knife_edge`` counts those that the least move of the cost would bring."""
    habits: pd.Series[float]
    """Each actor's habit, averaged over the draws."""
    unchanged: Formation
    changed: Formation
    """The two runs of the first draw."""
    _ties: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Return each tie that any draw changes, the most robust first.

        The columns are ``source``, ``target``, ``observed``, the shares of draws in which the tie
        is ``gained`` and ``lost``, and ``robust``: the share in which it changes, also under
        stronger habits, and not on a knife edge. ``firm`` says that this reaches ``FIRM``:
        the game implies the change, which does not make it likely to happen.
        """
        return self._ties.copy()

    @property
    def losses(self) -> pd.DataFrame:
        """Who loses a tie or is cut off before anyone reacts, as in :class:`stratnet.Departure`."""
        return losses(self.network, self.settings.remove)

    @property
    def widths(self) -> pd.Series[float]:
        """For each estimated actor, the widest range that the data leave open for one motive."""
        if self.fit is None:
            return pd.Series(dtype=float)
        table = estimates_of(self.fit).dropna(subset="loss")
        widths = {m: table[f"{m}_high"] - table[f"{m}_low"] for m in PAPER_MOTIVES}
        return pd.DataFrame(widths).max(axis=1, skipna=False)

    @property
    def settled(self) -> pd.Series[bool]:
        """For each draw, whether neither run ended in a cycle or unsettled."""
        return self.draws[["unchanged", "changed"]].isin(["converged", "sampled"]).all(axis=1)

    def __repr__(self) -> str:
        return f"<WhatIf of {len(self.network):,} actors, {len(self.draws):,} draws>"

    def _repr_html_(self) -> str:
        return self._ties.to_html(max_rows=60, float_format="{:.3g}".format)
