"""A real game's matchups, and what follows from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from stratnet.core.arrays import Bools, Floats
from stratnet.core.checks import any_seed, check_memory, whole
from stratnet.core.results import Result
from stratnet.games import equilibrium as solving
from stratnet.games.posterior import Posterior
from stratnet.games.selection import RARE
from stratnet.games.trends import over_time
from stratnet.io.notes import nameless

if TYPE_CHECKING:
    from stratnet.games.doubt import Doubt

ENDS = (0.025, 0.975)
_SURE_EDGE = 2.128
"""The standard errors by which each of three pairs must lead, for all to hold 95% of the time."""


class Source(NamedTuple):
    """What a game's file held, beside the results. Each kind of file sets its own fields."""

    notes: tuple[str, ...] = ()
    """Which column played which role, and what else was decided in reading."""
    scale: int | str = 1
    seat: float = 0.5
    """The chance that a chart gives the row in an even matchup."""
    rows: int = 0
    draws: float = 0
    two_sided: int = 0
    repeated: int = 0
    """The pairs that counts list several times from one side; ``two_sided``, from both."""
    left_out: int = 0
    segregated: bool = False
    """Whether a log's players mostly meet within their own part of the field."""
    ladder: bool = False
    """Whether those parts also form a chain, so that skills have no intervals."""
    switchers: int = 0
    unconnected: tuple[str, ...] = ()
    """The strategies that no chain of switching players joins to the largest group."""


@dataclass(frozen=True, eq=False, repr=False)
class Matchups(Result):
    """A game read from a chart, counts or a log. Arrays are S x S, in the order of ``table``."""

    topic = "matchups"

    table: pd.DataFrame
    """The chance that the row beats the column. From counts or a log it is the posterior mean; in
    a chart, an unplayed pair has 0.5."""
    played: Bools
    kind: str
    """``chart``, ``counts`` or ``log``."""
    source: Source
    inconsistent: Sequence[tuple[str, str]] = ()
    """The pairs whose two sides disagreed, and were averaged."""
    games: Floats | None = None
    interval: tuple[Floats, Floats] | None = None
    """The ends of each matchup's 95% interval."""
    raw: Floats | None = None
    """The win rates as counted, before shrinking and before skill is allowed for."""
    skills: pd.DataFrame | None = None
    """A log's players, best first, in log-odds against the average player."""
    matches: pd.DataFrame | None = None
    """A log's rows: ``strategy_a``, ``strategy_b``, side a's ``score``, the ``games`` that the row
    stands for and, if the log has them, ``date``, ``player_a`` and ``player_b``. Dates that cannot
    be read in just one way stay text."""
    picks: Floats | None = None
    """How often each strategy was picked. A mirror match counts twice."""
    posterior: Posterior | None = None

    @property
    def confounded(self) -> bool:
        """Whether a log has strategies that no switching players connect."""
        return bool(self.source.unconnected)

    @property
    def notes(self) -> tuple[str, ...]:
        """How the file was understood, in words."""
        return tuple(self._text().notes(self))

    @property
    def strategies(self) -> pd.Index[str]:
        """The strategies' names."""
        return self.table.index

    @property
    def unplayed(self) -> list[tuple[str, str]]:
        """The pairs of which the file says nothing."""
        return pairs(self.strategies, ~self.played)

    @property
    def pick_rates(self) -> pd.Series[float] | None:
        """Each strategy's share of the picks; None for a chart without counts."""
        if self.picks is None:
            return None
        return pd.Series(self.picks / self.picks.sum(), self.strategies, name="pick_rate")

    @property
    def rare(self) -> Bools:
        """Which strategies have under 50 games against others, and so are in no finding."""
        if self.games is None:
            return np.zeros(len(self.table), bool)
        return np.asarray(self.games.sum(axis=1) < RARE)

    def draws(self, count: int, seed: int = 0) -> Floats | None:
        r"""Draw charts that fit the results, from the posterior.

        Parameters
        ----------
        count
            How many to draw.
        seed
            The same seed gives the same charts.

        Returns
        -------
        ndarray or None
            ``count`` x S x S chances; None for a chart without counts.

        Examples
        --------
        >>> from pathlib import Path
        >>> _ = Path("counts.csv").write_text("deck,versus,won,lost\nA,B,70,30")
        >>> sn.read_matchups("counts.csv").draws(100).shape
        (100, 2, 2)
        """
        if self.posterior is None:
            return None
        check_memory(32 * whole("count", count, 1) * self.table.size, "draws")
        leads = self.posterior.leads(count, np.random.default_rng(any_seed(seed)))
        return np.asarray(expit(leads, out=leads))

    @cached_property
    def _doubt(self) -> Doubt | None:
        if self.posterior is None:
            return None
        from stratnet.games.doubt import explore  # Only this waits for Numba to load.

        table = self.table.to_numpy()
        return explore(self.posterior, table, self.played, self._field, ~self.rare)

    @property
    def _field(self) -> Floats:
        picks = np.ones(len(self.table)) if self.picks is None else self.picks
        return np.asarray(picks / picks.sum())

    @cached_property
    def tiers(self) -> pd.DataFrame:
        """The tier list, best first and with rare strategies last.

        ``win_rate`` is against the field, between ``low`` and ``high``, and ``viable`` is the
        chance of being in the equilibrium. In a chart without counts, the field is an even mix.
        """
        doubt = self._doubt
        low, high = np.quantile(doubt.win_rates, ENDS, axis=0) if doubt else (np.nan, np.nan)
        used = doubt.shares if doubt else self.equilibrium.high[None]
        columns = {
            "games": np.nan if self.picks is None else pd.Series(self.picks).convert_dtypes().array,
            "pick_rate": np.nan if self.picks is None else self._field,
            "win_rate": (rate := self.table.to_numpy() @ self._field),
            "low": low,
            "high": high,
            "viable": (used > 1e-9).mean(axis=0),
            "dominated": self.strategies.isin(list(self.dominators)),
        }
        return pd.DataFrame(columns, self.strategies).iloc[np.lexsort((-rate.round(9), self.rare))]

    @property
    def standing(self) -> pd.Series[str]:
        """Each tier: ``strong``, ``weak``, ``unclear``, ``rare`` or, in a chart, ``even``."""
        tiers, rare = self.tiers, pd.Series(self.rare, self.strategies)[self.tiers.index]
        low, high = (tiers[end].fillna(tiers["win_rate"]).round(9) for end in ("low", "high"))
        real = self.posterior is None or self.posterior.uneven
        tests, rest = [rare, (low > 0.5) & real, (high < 0.5) & real], "unclear"
        found = np.select(tests, ["rare", "strong", "weak"], rest if self.posterior else "even")
        return pd.Series(found, tiers.index, name="tier")

    @cached_property
    def trends(self) -> pd.DataFrame | None:
        """Games, pick rate and raw win rate by period and strategy; None without dates."""
        return None if self.matches is None else over_time(self.matches)

    @cached_property
    def equilibrium(self) -> solving.Equilibrium:
        """The mix that nothing beats in ``table``. ``to_frame`` says how sure it is."""
        return solving.equilibrium(self.table.to_numpy())

    @cached_property
    def cycles(self) -> solving.Cycles:
        """How far the game is from a ranking. From counts or a log, only sure triples count."""
        if self._doubt is None:
            return solving.cycles(self.table.to_numpy(), self.played)
        share = float(np.median(self._doubt.cyclic_shares))
        return solving.Cycles(share, *solving.triples(self.beats))

    @property
    def cyclic_interval(self) -> tuple[float, float] | None:
        """The cyclic share's 95% interval; None unless the results show more than a ranking."""
        if not (self.posterior and self.posterior.counters and self._doubt):
            return None
        low, high = np.quantile(self._doubt.cyclic_shares, ENDS)
        return None if np.isnan(low) else (float(low), float(high))

    @property
    def beats(self) -> Bools:
        """Where the row is ahead of the column: from counts or a log, beyond chance."""
        if self.posterior is None:
            return np.asarray(self.table.to_numpy() > 0.5 + 1e-12)
        lead, variance = self.posterior.moments
        known = ~self.rare & self.posterior.uneven
        return np.asarray((lead > _SURE_EDGE * np.sqrt(variance)) & np.outer(known, known))

    @cached_property
    def dominators(self) -> dict[str, solving.Domination]:
        """Each dominated strategy, with the mix that dominates it in 95% of any draws."""
        found = self._doubt.dominators if self._doubt else solving.dominated(self.table.to_numpy())
        return {self.strategies[k]: by for k, by in found.items()}

    @property
    def dominated(self) -> dict[str, str]:
        """Each dominated strategy, with what dominates it in words."""
        return dict(self._text().dominated(self))

    def to_frame(self) -> pd.DataFrame:
        """Return the equilibrium's shares and, if it is not unique, their ranges.

        From counts or a log, ``share`` is the mean over draws, ``low`` and ``high`` are its 95%
        interval, and ``point`` is the equilibrium of ``table``, to which any ranges belong.
        """
        share, low, high, unique = self.equilibrium
        columns = {"share": share} | ({} if unique else {"share_low": low, "share_high": high})
        if self._doubt:
            mean, ends = self._doubt.shares.mean(axis=0), np.quantile(self._doubt.shares, ENDS, 0)
            low, high = np.minimum(ends[0], mean), np.maximum(ends[1], mean)
            columns |= {"share": mean, "low": low, "high": high, "point": share}
        return pd.DataFrame(columns, self.strategies).round(9)

    def pair_frame(self) -> pd.DataFrame:
        """Return each pair once, with its chance, its status and what else the file gives."""
        at = np.triu_indices(len(self.table), 1)
        names = {"strategy": self.strategies[at[0]], "versus": self.strategies[at[1]]}
        low, high = self.interval or (None, None)
        known = {"low": low, "high": high, "raw": self.raw, "games": self.games}
        numbers = {name: each[at] for name, each in known.items() if each is not None}
        torn = set(self.inconsistent)
        status = [
            "inconsistent" if pair in torn else "played" if played else "unplayed"
            for pair, played in zip(zip(*names.values(), strict=True), self.played[at], strict=True)
        ]
        chance = self.table.to_numpy()[at]
        return pd.DataFrame({**names, "chance": chance, **numbers, "status": status})

    def pseudonymised(self) -> Matchups:
        """Return the game with its players named by rank, and no note that quotes the file."""
        game = replace(self, source=self.source._replace(notes=nameless(self.source.notes)))
        if self.matches is None or "player_a" not in self.matches:
            return game
        seats, skills = ["player_a", "player_b"], self.skills
        ranked = [] if skills is None else skills.index.tolist()
        players = pd.unique(np.append(np.array(ranked, object), self.matches[seats].to_numpy()))
        real = pd.Index(players).dropna()
        ranks = pd.Index([f"Player {k + 1}" for k in range(len(real))], name="player")
        hidden = {
            seat: self.matches[seat].cat.set_categories(real).cat.rename_categories(list(ranks))
            for seat in seats
        }
        skills = None if skills is None else skills.set_axis(ranks[: len(skills)])
        return replace(game, skills=skills, matches=self.matches.assign(**hidden))

    def reading(self) -> list[str]:
        """Return what was read, and what was missing or at odds."""
        return list(self._text().reading(self))

    def __repr__(self) -> str:
        return f"<Matchups of {len(self.table)} strategies>"

    def _repr_html_(self) -> str:
        return self.table.to_html(max_rows=20, max_cols=20, float_format="{:.2f}".format)


def completed(chance: Floats, names: pd.Index[str]) -> tuple[pd.DataFrame, Bools]:
    """Return a table with 0.5 in place of NaN, and which of its pairs were played."""
    played = ~np.isnan(chance) & ~np.eye(len(names), dtype=bool)
    upper = np.triu(np.where(played, chance, 0.5).round(12), 1)
    values = upper + np.tril(1 - upper.T, -1) + np.eye(len(names)) / 2
    return pd.DataFrame(values, names.rename("strategy"), names), played


def pairs(names: pd.Index[str], marked: Bools) -> list[tuple[str, str]]:
    """Return each marked pair once."""
    return [(names[a], names[b]) for a, b in np.argwhere(np.triu(marked, 1))]
