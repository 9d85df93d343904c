"""What :func:`stratnet.population` returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Ints
from stratnet.core.checks import MOST_DRAWS, any_seed, whole
from stratnet.core.errors import InputError, LimitError
from stratnet.core.options import option
from stratnet.core.parallel import Progress
from stratnet.core.prose import count
from stratnet.core.results import Result
from stratnet.core.seeds import generator
from stratnet.inference.population.backtest import Backtest
from stratnet.inference.population.forecast import Outlook, chances_of, forecast_table
from stratnet.inference.population.goodness import Goodness, check_fit
from stratnet.inference.population.sampling import Sampling
from stratnet.inference.population.settings import PopulationSettings
from stratnet.network.network import Network

Verdict: TypeAlias = Literal["fitted", "unconverged", "empty", "complete", "separable"]


@dataclass(frozen=True, eq=False)
class Simulator:
    """Draws networks from a fit, with the actors in ``order``."""

    draw: Callable[[int, float], csr_array[Any]]
    """From a seed and a number of ties past which the draw may stop."""
    order: Ints
    observed: csr_array[Any]
    unknown: csr_array[np.bool_]
    answered: Bools
    affordable: int | None = None
    """How many draws take a few seconds, where their number must be kept down."""
    undirected: bool = False

    def check(self, draws: int | None, seed: int, progress: Progress | None = None) -> Goodness:
        """Compare drawn networks with the observed one."""
        if draws is None and (draws := self.affordable) == 0:
            raise LimitError(
                "The network is too large to simulate in a few seconds. "
                f"With {option('draws', 5)} it takes longer, and reaches further."
            )
        first = int(generator(seed).integers(1 << 31))
        most = 3 * self.observed.nnz + self.unknown.nnz  # Such a draw has strayed, and slows down.
        return check_fit(
            self.observed,
            lambda number: self.draw(first + number, most),
            unknown=self.unknown,
            answered=self.answered,
            draws=draws,
            seed=seed,
            progress=progress,
            undirected=self.undirected,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Population(Result):
    """The population's motives and each actor's, in log-odds of being chosen."""

    topic = "population"

    network: Network
    """The last wave, followed by any actors who had left."""
    waves: tuple[Network, ...]
    settings: PopulationSettings
    verdict: Verdict
    notes: tuple[str, ...]
    terms: pd.DataFrame
    """Each coefficient with its interval, R-hat and effective size; for a motive, its mean."""
    motives: pd.DataFrame
    """Each motive's mean and spread with their intervals, and whether people ``differ`` in it."""
    differences: pd.DataFrame
    """The mean of ``kind`` less that of ``other``."""
    draws: pd.DataFrame
    """The posterior's draws of the terms and the spreads, by chain."""
    sampling: Sampling | None
    """How they were sampled. A pseudo-likelihood has no draws."""
    goodness: Goodness | None
    """Whether networks drawn from the fit look like the observed one, or the last wave."""
    _actors: pd.DataFrame
    outlook: Outlook | None = None
    """What forecasts and departures start from."""
    _simulator: Simulator | None = None
    _backtester: Callable[[Progress | None], Backtest | None] | None = None
    _kept: dict[str, Any] = field(default_factory=dict, init=False)

    @property
    def estimated(self) -> bool:
        """Whether there are numbers, converged or not."""
        return self.verdict in ("fitted", "unconverged")

    @property
    def forecasts(self) -> bool:
        """Whether there is a forecast, which takes a choice model of waves or a log."""
        return self.outlook is not None and self.outlook.turnover is not None

    def forecast(self, progress: Progress | None = None) -> pd.DataFrame:
        """Return the chance of each tie in the next wave.

        The next period is taken to be as long as the last. After a log, it brings as many new ties
        as the last 30% of the log did, among those already seen.

        Parameters
        ----------
        progress
            Called with a stage, the units done and the units in all.

        Returns
        -------
        DataFrame
            ``source``, ``target``, ``probability``, and whether the tie is ``present`` now. Pairs
            under 0.001 are left out.

        Raises
        ------
        InputError
            If this is not a choice model of waves or a log.

        Examples
        --------
        >>> first = sn.datasets.sampson()
        >>> second = sn.population(first).simulate()
        >>> sn.population(waves=[first, second]).forecast().columns.tolist()
        ['source', 'target', 'probability', 'present']
        """
        if self.outlook is None or self.outlook.turnover is None:
            raise InputError(
                f"A forecast needs motives that were estimated from {option('waves')} or a log."
            )
        if "forecast" not in self._kept:
            chances = chances_of(self.outlook, self.outlook.turnover, self.settings.seed, progress)
            self._kept["forecast"] = forecast_table(self.outlook, chances, self.network.labels)
        return pd.DataFrame(self._kept["forecast"], copy=True)

    def backtest(self, progress: Progress | None = None) -> Backtest | None:
        """Forecast the last wave, or the last 30% of a log's ties, from what came before.

        The first call fits the earlier part twice: with personal motives, and with shared ones.

        Parameters
        ----------
        progress
            Called with a stage, the units done and the units in all.

        Returns
        -------
        Backtest or None
            The scores beside simple baselines, if there are three waves or a log.

        Examples
        --------
        >>> sn.population(sn.datasets.sampson()).backtest() is None
        True
        """
        if self._backtester and "backtest" not in self._kept:
            self._kept["backtest"] = self._backtester(progress)
        return self._kept.get("backtest")

    def to_frame(self) -> pd.DataFrame:
        """Return each actor's motives and popularity with their intervals, and its position."""
        return self._actors.copy()

    def simulate(self, seed: int = 0, *, most_ties: float = inf) -> Network:
        """Return a network that these actors might have formed.

        Each actor makes as many choices as it really did, under one draw from the posterior.

        Parameters
        ----------
        seed
            Decides the draw.
        most_ties
            A draw from ergm's terms, which can run away, ends early past this many ties.

        Returns
        -------
        Network
            The same actors with new ties.

        Raises
        ------
        InputError
            If nothing was estimated.

        Examples
        --------
        >>> sn.population(sn.datasets.sampson()).simulate(seed=1)
        <Network of 18 actors and 88 ties>
        """
        simulator = _simulator_of(self)
        ties, back = simulator.draw(any_seed(seed), most_ties), simulator.order.argsort()
        drawn = ties.astype(np.float64)[back][:, back]
        return replace(self.network, ties=drawn.sorted_indices(), log=None)

    def __repr__(self) -> str:
        return f"<Population of {count(len(self.network), 'actor')}: {self.verdict}>"

    def _repr_html_(self) -> str:
        return self.terms.to_html(float_format="{:.3g}".format)


def goodness_of_fit(population: Population, *, draws: int | None = None, seed: int = 0) -> Goodness:
    """Compare the observed network with networks drawn from a fit.

    A fit already holds this as ``goodness``. Call it for more draws, or for others.

    Parameters
    ----------
    population
        A result of :func:`population`.
    draws
        How many networks to draw; by default from 100 for a class to 5 for the largest networks.
    seed
        Decides the draws.

    Returns
    -------
    Goodness
        Mutual ties, triads, shared partners, in-degrees and distances, each beside its range.

    Raises
    ------
    InputError
        If nothing was estimated.
    LimitError
        If ``draws`` is not given, and five draws from ergm's terms would take too long.

    References
    ----------
    Hunter, Goodreau and Handcock (2008), Goodness of fit of social network models, Journal of the
    American Statistical Association 103(481).

    Examples
    --------
    >>> sn.goodness_of_fit(sn.population(sn.datasets.sampson()), draws=200).draws
    200
    """
    return _simulator_of(population).check(
        draws if draws is None else whole("draws", draws, 2, MOST_DRAWS), seed
    )


def _simulator_of(population: Population) -> Simulator:
    if population._simulator is None:
        raise InputError(f"There is no fit to draw from: the verdict is {population.verdict}.")
    return population._simulator
