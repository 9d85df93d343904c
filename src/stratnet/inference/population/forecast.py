"""The chance of each tie in the next wave, from many plays of the next period."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Ints
from stratnet.core.parallel import Progress, in_batches
from stratnet.core.seeds import generator
from stratnet.inference.population.draws import Player
from stratnet.inference.population.history import History
from stratnet.inference.population.period import Parameters, Period, path_counts
from stratnet.inference.population.priors import standing_in
from stratnet.inference.population.tables import Posterior
from stratnet.inference.population.turnover import Turnover, turnover_of
from stratnet.model.covariates import Covariates

LEAST_CHANCE = 0.001
_FEWEST_PLAYS, _MOST_PLAYS, _MOST_STEPS = 100, 2000, 5_000_000_000
_PLAYS_A_BATCH = 50


@dataclass(frozen=True, eq=False)
class Outlook:
    """The network as it last stood, and all that is needed to play on from it."""

    order: Ints
    """The row of each of these actors in the fit's network."""
    period: Period
    """It starts and ends with those ties."""
    covariates: Covariates
    parameters: list[Parameters]
    turnover: Turnover | None
    """One network shows no rate of change."""


class Chances(NamedTuple):
    """The chance of every tie, without a table of all pairs."""

    listed: "csr_array[np.float64]"
    """For the present ties, and the others that were likely enough to be told apart."""
    others: Floats
    """For each of a sender's other candidates."""


def outlook_of(
    history: History, posterior: Posterior, covariates: Covariates, order: Ints, caps: Ints | None
) -> Outlook:
    """Return what follows a history. Without ``caps``, it cannot be played."""
    state = history.states[-1]
    turnover = None if caps is None else turnover_of(history, caps)
    return Outlook(order, state, covariates, posterior.thinned(standing_in(state)), turnover)


def chances_of(
    outlook: Outlook, turnover: Turnover, seed: int, progress: Progress | None
) -> Chances:
    """Count how often each pair changes.

    A pair that formed in one play only says little of its own chance, so each sender's such pairs
    are pooled with those that never formed. Half a play is added, so that nothing is certain.
    """
    state = outlook.period
    steps = (turnover.adding.mean + 1) @ (path_counts(state.start, state.undirected) + 100)
    plays = int(np.clip(_MOST_STEPS // steps, _FEWEST_PLAYS, _MOST_PLAYS))
    changes = _changes(outlook, turnover, plays, seed, progress)
    gained = csr_array(changes - changes.multiply(state.start))
    often = csr_array(gained.multiply(gained > 1))
    unlisted = state.addable - (gained > 1).sum(axis=1)
    others = (gained.sum(axis=1) - often.sum(axis=1) + 0.5) / (plays + 1) / unlisted.clip(1)
    doubt = 0.5 if turnover.ends_ties else 0.0
    lost = (changes.multiply(state.start) + state.droppable.astype(float) * doubt) / (plays + 1)
    return Chances(csr_array(often / (plays + 1) + state.start - lost), others)


def _changes(
    outlook: Outlook, turnover: Turnover, plays: int, seed: int, progress: Progress | None
) -> "csr_array[np.float64]":
    player, shape = Player(outlook.period, outlook.covariates), outlook.period.start.shape

    def play(numbers: Ints) -> None:
        rng, changed = generator(seed, 0, 2, int(numbers[0])), []
        for number in numbers:
            adds, drops = turnover.draw(rng)
            parameters = outlook.parameters[number * len(outlook.parameters) // plays]
            changed.append(player.changes(parameters, rng, adds=adds, drops=drops))
        senders, targets = map(np.concatenate, zip(*changed, strict=True))
        counts.append(csr_array((np.ones(len(senders)), (senders, targets)), shape))

    counts: list[csr_array[np.float64]] = []
    in_batches(play, np.arange(plays), stage="Forecasting", progress=progress, batch=_PLAYS_A_BATCH)
    total = sum(counts[1:], counts[0])
    return csr_array(total + total.T) if outlook.period.undirected else total


def forecast_table(outlook: Outlook, chances: Chances, labels: "pd.Index[str]") -> pd.DataFrame:
    """Return the listed pairs by label, the likeliest first."""
    listed = chances.listed.tocoo()
    source, target = outlook.order[listed.row], outlook.order[listed.col]
    shown = (listed.data >= LEAST_CHANCE) & ((source < target) | (not outlook.period.undirected))
    present = outlook.period.start[listed.row, listed.col] if listed.nnz else np.zeros(0, bool)
    columns = {"source": labels[source], "target": labels[target], "probability": listed.data}
    table = pd.DataFrame(columns | {"present": present})[shown]
    return table.sort_values("probability", ascending=False, kind="stable", ignore_index=True)
