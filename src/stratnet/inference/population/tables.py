"""Draws from the posterior, summed up as tables."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.inference.population.diagnostics import effective_size, r_hat
from stratnet.inference.population.period import Parameters
from stratnet.inference.population.posterior import EARLIER, KAPPA, PHI, POPULARITY, PSI
from stratnet.inference.population.priors import ACTIVITY, FIRST_KIND, MEAN, Problem
from stratnet.inference.population.sampling import Draws, Sampling
from stratnet.model.terms import MOTIVES

STRONG_EVIDENCE = 10
"""The Bayes factor from which Jeffreys (1961) calls evidence strong."""
TERM_COLUMNS = ["coefficient", "se", "low", "high", "r_hat", "ess"]
MOTIVE_COLUMNS = [
    *(f"{name}{end}" for name in ("mean", "spread") for end in ("", "_low", "_high")),
    *("bayes_factor", "differ"),
]
DIFFERENCE_COLUMNS = ["motive", "kind", "other", "difference", "low", "high"]
ACTOR_COLUMNS = [
    *(f"{name}{end}" for name in MOTIVES for end in ("", "_low", "_high")),
    *(f"{name}_differs" for name in MOTIVES),
    *("popularity", "popularity_low", "popularity_high"),
]


@dataclass(frozen=True, eq=False)
class Posterior:
    """A fit's draws. Actors are in the order that the sampler saw."""

    problem: Problem
    draws: Draws
    sampling: Sampling
    choosing: Bools
    level: float

    @cached_property
    def fitted(self) -> dict[str, int]:
        """The column among the effects of each motive that was estimated."""
        means = self.problem.layout.regression[MEAN]
        return {name: r for r, name in enumerate(MOTIVES) if self.problem.free[means[r]]}

    @cached_property
    def named(self) -> dict[str, Floats]:
        """Each estimated term's draws, by chain, in the units of the data."""
        problem, common = self.problem, self.draws.common
        found = {
            name: common[..., place] / problem.units[place]
            for name, place in problem.places.items()
            if problem.free[place]
        }
        return {name: abs(x) if name == "popularity_spread" else x for name, x in found.items()}

    def terms(self) -> pd.DataFrame:
        rows = {
            name: (x.mean(), x.std(), *self._ends(x), r_hat(x), effective_size(x))
            for name, x in self.named.items()
        }
        return pd.DataFrame.from_dict(rows, "index", columns=TERM_COLUMNS).rename_axis("term")

    def to_frame(self) -> pd.DataFrame:
        """Return the draws of the terms and of the motives' spreads."""
        spreads = {f"{name}_spread": self._spread(r) for name, r in self.fitted.items()}
        chains, length = self.draws.common.shape[:2]
        index = pd.MultiIndex.from_product([range(chains), range(length)], names=["chain", "draw"])
        return pd.DataFrame({name: x.ravel() for name, x in (self.named | spreads).items()}, index)

    def motives(self) -> pd.DataFrame:
        rows = {}
        for name, r in self.fitted.items():
            factor, mean, spread = self._bayes_factor(r), self.named[name], self._spread(r)
            rows[name] = (
                *self._summary(mean),
                *self._summary(spread),
                *(factor, factor > STRONG_EVIDENCE),
            )
        return pd.DataFrame.from_dict(rows, "index", columns=MOTIVE_COLUMNS).rename_axis("motive")

    def differences(self, kinds: Ints, names: list[str]) -> pd.DataFrame:
        """Return the gaps between the kinds' mean motives, for kinds whose choices show them."""
        problem, rows = self.problem, []
        for motive, r in self.fitted.items():
            places = problem.layout.regression[:, r]
            means = {
                kind: self.draws.common[..., places] @ problem.model.traits[members].mean(axis=0)
                for kind in range(len(names))
                if (members := self.choosing & (kinds == kind)).any()
                and problem.informed[places[FIRST_KIND + kind]]
            }
            for a, b in combinations(sorted(means, key=names.__getitem__), 2):
                rows.append((motive, names[a], names[b], *self._summary(means[a] - means[b])))
        return pd.DataFrame(rows, columns=DIFFERENCE_COLUMNS)

    def actors(self, differ: "pd.Series[bool]") -> pd.DataFrame:
        """Return each actor's effects. Someone stands out only where people ``differ`` at all."""
        columns: dict[str, Any] = {f"{name}_differs": "" for name in MOTIVES}
        for name, r in self.fitted.items():
            own = self.draws.effects[..., r]
            for end, values in zip(("", "_low", "_high"), self._summary(own), strict=True):
                columns[name + end] = np.where(self.choosing, values, np.nan)
            if differ[name]:
                low, high = self._ends(own - self.named[name][..., None].astype(own.dtype))
                chose = np.isin(np.arange(len(low)), self.problem.choices.choosers.actor)
                sides = [chose & (low > 0), chose & (high < 0)]
                columns[f"{name}_differs"] = np.select(sides, ["above", "below"], "")
        popularity = self._summary(
            _popularity(self.draws.common, self.draws.effects, self._standing)
        )
        columns |= zip(ACTOR_COLUMNS[-3:], popularity, strict=True)
        return pd.DataFrame(columns).reindex(columns=ACTOR_COLUMNS)

    def thinned(self, standing: Floats | None = None) -> list[Parameters]:
        """Return evenly spaced draws to simulate from: up to 1,000, or fewer of a large network.

        They are for the last period, or for one at whose start the actors have this ``standing``.
        """
        chains, length, size, _ = self.draws.effects.shape
        kept = min(chains * length, 1000, max(20, 2_000_000 // size))
        spaced = np.linspace(0, chains * length - 1, kept).astype(int)
        standing = self._standing if standing is None else standing
        return [self._parameters(at // length, at % length, standing) for at in spaced]

    @property
    def _standing(self) -> Floats:
        return self.problem.model.standing[-len(self.choosing) :]

    def _parameters(self, chain: int, draw: int, standing: Floats) -> Parameters:
        common = self.draws.common[chain, draw]
        effects = self.draws.effects[chain, draw].astype(float)
        return Parameters(
            motives=effects[:, :POPULARITY].copy(),
            popularity=_popularity(common, effects, standing),
            coefficients=(common / self.problem.units)[self.problem.layout.coefficients],
            kappa=float(common[KAPPA]),
            phi=float(common[PHI]),
            retention=common[PSI] * standing,
        )

    def _spread(self, r: int) -> Floats:
        """Return the draws of a motive's whole variation, with what the traits explain."""
        at, common = self.problem.layout, self.draws.common
        covariance = np.cov(self.problem.model.traits[self.choosing].T, ddof=0)
        slopes = common[..., at.regression[:, r]]
        explained = (slopes @ covariance * slopes).sum(axis=-1).clip(0)
        return np.asarray(np.sqrt(explained + common[..., at.spreads[r]] ** 2))

    def _bayes_factor(self, r: int) -> float:
        """Return the evidence for personal motives against a shared one.

        That is the prior over the posterior density where the slope and the spread are both 0
        (Dickey 1971). Given a draw's other parameters, the likelihood is close to normal in the
        mean, slope and spread, and the density is the average of those normal ones.
        """
        problem, at = self.problem, self.problem.layout
        places = np.array([at.regression[MEAN, r], at.regression[ACTIVITY, r], at.spreads[r]])
        if not (free := problem.free[places])[-1]:
            return np.nan
        prior, here = (
            problem.model.prior_precision[places[free]],
            self.draws.common[..., places[free]],
        )
        curvature = self.draws.curvatures[:, :, r][..., free, :][..., free]
        covariance = np.linalg.inv(curvature + np.diag(prior))
        pull = self.draws.scores[:, :, r][..., free] - prior * here
        centre = (here + (covariance @ pull[..., None])[..., 0])[..., 1:]
        covariance = covariance[..., 1:, 1:]
        distance = (centre * np.linalg.solve(covariance, centre[..., None])[..., 0]).sum(axis=-1)
        logs = -(distance + np.linalg.slogdet(covariance * prior[1:])[1]) / 2
        with np.errstate(over="ignore"):
            return float(np.exp(np.log(logs.size) - logsumexp(logs)))

    def _summary(self, draws: Floats) -> tuple[Any, Any, Any]:
        return draws.mean(axis=(0, 1), dtype=float), *self._ends(draws)

    def _ends(self, draws: Floats) -> tuple[Any, Any]:
        tail = (1 - self.level) / 2
        low, high = np.quantile(draws, [tail, 1 - tail], axis=(0, 1)).astype(float)
        return low, high


def _popularity(common: Floats, effects: Floats, standing: Floats) -> Floats:
    return np.asarray(effects[..., POPULARITY] + common[..., EARLIER, None] * standing)
