"""Fit the choice model, or ergm's pseudo-likelihood, to data that have been checked."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Ints
from stratnet.core.parallel import Progress
from stratnet.core.prose import some
from stratnet.core.seeds import generator
from stratnet.inference.population import tables
from stratnet.inference.population.backtest import backtest
from stratnet.inference.population.cells import coarsened
from stratnet.inference.population.draws import Player, most_readings
from stratnet.inference.population.estimation import Specification, chose, estimate
from stratnet.inference.population.forecast import outlook_of
from stratnet.inference.population.history import history_of
from stratnet.inference.population.period import Parameters, Period
from stratnet.inference.population.result import Population, Simulator, Verdict
from stratnet.inference.pseudolikelihood.fitting import fit_mple
from stratnet.model.adjacency import adjacency_of
from stratnet.model.covariates import Covariates
from stratnet.network.network import Network
from stratnet.network.spanning import spanning


@dataclass(frozen=True, eq=False)
class Data:
    """What is to be fitted. ``network`` and ``model`` have the actors in ``order``."""

    given: Network
    waves: list[Network]
    order: Ints
    network: Network
    model: Specification
    kind_names: list[str]
    notes: tuple[str, ...]


def fit_choices(data: Data, progress: Progress | None) -> Population:
    """Sample the posterior of the choice model."""
    settings, net = data.model.settings, data.network
    history = history_of(data.waves, net.labels, settings.log, settings.undirected)
    periods, last = history.periods, history.periods[-1]
    if not any(map(chose, periods)):
        changed = any(period.added.nnz or period.dropped.nnz for period in periods)
        return _blank(data, "complete" if changed else "empty")
    covariates, levels = coarsened(last, data.model.covariates)
    model, notes = replace(data.model, covariates=covariates), list(data.notes)
    problem, posterior = estimate(periods, model, progress)
    if levels:
        notes.append(f"In so large a network, {some(settings.difference)} kept {levels} levels.")
    if readings := most_readings(last):
        notes.append(
            f"In the networks drawn from this fit, each actor looks round only {readings} times, "
            "to save work. That leaves them with too few triads and mutual ties."
        )
    if lost := [name for name, place in problem.places.items() if not problem.free[place]]:
        notes.append(f"Left out, since these choices cannot identify them: {some(lost, 20)}.")
    if posterior is None:
        return _blank(replace(data, notes=tuple(notes)), "complete")
    motives = posterior.motives()
    motives["differ"] &= posterior.sampling.converged
    drawer = _Drawer(last, covariates, posterior.thinned())
    known = last.end, net.unknown, net.answered
    simulator = Simulator(drawer, data.order, *known, undirected=settings.undirected)
    caps = adjacency_of(net, settings.max_ties).cap
    moving = caps if settings.previous or settings.log else None
    return Population(
        network=data.given,
        waves=tuple(data.waves),
        settings=settings,
        verdict="fitted" if posterior.sampling.converged else "unconverged",
        notes=tuple(notes),
        terms=posterior.terms(),
        motives=motives,
        differences=posterior.differences(model.kinds, data.kind_names),
        draws=posterior.to_frame(),
        sampling=posterior.sampling,
        goodness=simulator.check(None, settings.seed, progress),
        outlook=outlook_of(history, posterior, covariates, data.order, moving),
        _actors=_described(data, posterior.actors(motives["differ"]), progress),
        _simulator=simulator,
        _backtester=partial(backtest, history, model, caps),
    )


def fit_ergm(data: Data, progress: Progress | None) -> Population:
    """Maximise the pseudo-likelihood of ergm's terms."""
    settings, net = data.model.settings, data.network
    found = fit_mple(
        net,
        settings.terms or (),
        data.model.covariates,
        settings.covariate_terms,
        data.model.receivers,
        previous=data.waves[0] if settings.previous else None,
        max_ties=settings.max_ties,
        level=settings.level,
        progress=progress,
    )
    result = _blank(replace(data, notes=(*data.notes, *found.notes)), found.verdict)
    if found.verdict != "fitted":
        return result
    known = net.ties, net.unknown, net.answered
    simulator = Simulator(found.draw, data.order, *known, found.affordable_draws)
    return replace(
        result,
        terms=found.terms.reindex(columns=tables.TERM_COLUMNS),
        goodness=simulator.check(None, settings.seed, progress) if simulator.affordable else None,
        _simulator=simulator,
    )


@dataclass(frozen=True, eq=False)
class _Drawer:
    period: Period
    covariates: Covariates
    parameters: list[Parameters]

    def __call__(self, seed: int, _: float) -> "csr_array[Any]":
        rng = generator(seed)
        parameters = self.parameters[rng.integers(len(self.parameters))]
        return self._player.draw(parameters, rng)

    @cached_property
    def _player(self) -> Player:
        return Player(self.period, self.covariates)


def _blank(data: Data, verdict: Verdict) -> Population:
    """Return a result with no estimates."""
    settings, receivers = data.model.settings, data.model.receivers
    names = [*(settings.terms or settings.motives), *settings.covariate_terms, *receivers]
    motives = pd.DataFrame(np.nan, pd.Index(settings.motives, name="motive"), tables.MOTIVE_COLUMNS)
    actors = pd.DataFrame(np.nan, data.given.labels.rename("actor"), tables.ACTOR_COLUMNS)
    return Population(
        network=data.given,
        waves=tuple(data.waves),
        settings=settings,
        verdict=verdict,
        notes=data.notes,
        terms=pd.DataFrame(np.nan, pd.Index(names, name="term"), tables.TERM_COLUMNS),
        motives=motives.assign(differ=False),
        differences=pd.DataFrame(columns=tables.DIFFERENCE_COLUMNS),
        draws=pd.DataFrame(),
        sampling=None,
        goodness=None,
        _actors=actors,
    )


def _described(data: Data, actors: pd.DataFrame, progress: Progress | None) -> pd.DataFrame:
    """Add each actor's place in the network, and put the actors back in the given order."""
    ties = data.network.ties
    received = np.bincount(ties.indices, minlength=len(actors))
    actors = actors.assign(out_ties=np.diff(ties.indptr), in_ties=received)
    actors = actors.join(spanning(data.network, progress).reset_index(drop=True))
    return actors.iloc[data.order.argsort()].set_axis(data.given.labels.rename("actor"))
