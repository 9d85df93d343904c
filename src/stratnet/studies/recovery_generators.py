"""Networks whose making is known. Nothing here shares code with the population model.

Those in :data:`NULLS` have no closure, but something that is easily taken for it. They are the
textbook models of independent ties, dyads and given degrees, in which nobody chooses in turn.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import boxcox1p, expit, softmax

import stratnet as sn
from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.games.matrix import numbered

MOTIVES = ("reciprocity", "cycles", "closure")


@dataclass(frozen=True, slots=True, eq=False)
class Planted:
    """A network, what its analyst is told, and the truth."""

    network: sn.Network
    keywords: dict[str, Any] = field(default_factory=dict)
    """For :func:`stratnet.population`."""
    motives: pd.DataFrame | None = None
    """Each actor's, where the generator has such a thing."""
    means: dict[str, float] = field(default_factory=dict)
    """The motives' means in the population that the actors came from, if in log-odds of choice."""
    waves: tuple[sn.Network, ...] = ()
    """If there are several, all of them in order. ``network`` is the last."""


Planter: TypeAlias = Callable[[Generator], Planted]


def network_of(ties: Bools, **attributes: Ints) -> sn.Network:
    """Return the network of a matrix, with its actors numbered from 1."""
    network = sn.Network.from_matrix(ties.astype(float))
    return replace(network, attributes=pd.DataFrame(attributes, network.labels))


def _size(rng: Generator) -> int:
    return int(rng.integers(40, 81))


def class_size(rng: Generator) -> int:
    """Return the number of actors in waves, a log or an undirected network."""
    return int(rng.integers(30, 41))


def _at_degree(chances: Callable[[float], Floats], degree: float) -> float:
    """Return the intercept at which the chances of ties give this mean degree."""
    return float(brentq(lambda shift: chances(shift).sum(axis=1).mean() - degree, -40, 40))


def chances_at(log_odds: Floats, degree: float) -> Floats:
    """Return the chances of ties, with the log-odds shifted to give this mean degree."""
    log_odds = np.where(np.eye(len(log_odds), dtype=bool), -np.inf, log_odds)
    return np.asarray(expit(log_odds + _at_degree(lambda shift: expit(log_odds + shift), degree)))


def _independent(rng: Generator, log_odds: Floats) -> Bools:
    """Toss a coin for each tie, at a mean degree from 3 to 8."""
    return rng.random(log_odds.shape) < chances_at(log_odds, rng.uniform(3, 8))


def unequal_odds(rng: Generator, size: int, correlation: float = 0.0) -> Floats:
    """Return each pair's log-odds: the sender's activity plus the target's popularity."""
    popularity, own = rng.normal(size=(2, size))
    activity = correlation * popularity + np.sqrt(1 - correlation**2) * own
    return np.asarray(0.6 * activity[:, None] + 0.9 * popularity)


def unequal(rng: Generator, correlation: float = 0.0) -> Planted:
    """Independent ties between actors of unequal popularity and activity."""
    return Planted(network_of(_independent(rng, unequal_odds(rng, _size(rng), correlation))))


def heavy_tails(rng: Generator) -> Planted:
    """Independent ties, with Pareto popularity of infinite variance, and Pareto activity."""
    size = _size(rng)
    activity, popularity = rng.exponential(1 / 2.5, size), rng.exponential(1 / 1.2, size)
    return Planted(network_of(_independent(rng, activity[:, None] + popularity)))


def one_hub(rng: Generator) -> Planted:
    """Independent ties among near equals, and one whom most name. Half the hubs name many too."""
    log_odds = 0.4 * unequal_odds(rng, _size(rng))
    log_odds[:, 0] += rng.uniform(3.5, 5)
    log_odds[0] += rng.choice([0, 2.5])
    return Planted(network_of(_independent(rng, log_odds)))


def mutual_ties(rng: Generator) -> Planted:
    """Holland and Leinhardt's p1: independent dyads, of which many are mutual."""
    size, mutuality = _size(rng), rng.uniform(2, 4)
    log_odds = 0.7 * unequal_odds(rng, size)
    np.fill_diagonal(log_odds, -np.inf)

    def states(shift: float) -> Floats:
        """Return the chances of both ties, the one sent, the one received, and neither."""
        sent = log_odds + shift
        weights = [sent + sent.T + mutuality, sent, sent.T, np.zeros_like(sent)]
        return np.asarray(softmax(np.array(weights), axis=0))

    shift = _at_degree(lambda shift: states(shift)[:2].sum(axis=0), rng.uniform(3, 8))
    state = (rng.random((size, size)) > states(shift).cumsum(axis=0)).sum(axis=0)
    sent, received = np.isin(state, (0, 1)), np.isin(state, (0, 2))
    return Planted(network_of(np.triu(sent, 1) | np.triu(received, 1).T))


def fixed_out_degree(rng: Generator) -> Planted:
    """Independent ties to targets of unequal popularity, given that all name the same number."""
    size, names = _size(rng), int(rng.integers(3, 7))
    chances = chances_at(np.tile(rng.normal(0, 0.9, size), (size, 1)), names)
    ties = np.zeros((size, size), bool)
    while (wrong := ties.sum(axis=1) != names).any():
        ties[wrong] = rng.random((wrong.sum(), size)) < chances[wrong]
    return Planted(network_of(ties))


def groups(rng: Generator) -> Planted:
    """A block model with unequal degrees, whose groups the analyst knows."""
    size = _size(rng)
    group = rng.integers(rng.integers(3, 7), size=size)
    log_odds = 0.7 * unequal_odds(rng, size) + rng.uniform(2, 3) * (group[:, None] == group)
    return Planted(network_of(_independent(rng, log_odds), group=group), {"same": "group"})


def rewired(rng: Generator) -> Planted:
    """Coleman's boys, who keep their in- and out-degrees while pairs of ties swap targets."""
    ties = sn.datasets.coleman().ties.toarray() > 0
    senders, targets = (ends.tolist() for ends in ties.nonzero())
    for a, b in rng.integers(len(senders), size=(30 * len(senders), 2)).tolist():
        i, j, k, m = senders[a], senders[b], targets[a], targets[b]
        if i != m and j != k and not ties[i, m] and not ties[j, k]:
            ties[i, k] = ties[j, m] = False
            ties[i, m] = ties[j, k] = True
            targets[a], targets[b] = m, k
    return Planted(network_of(ties))


def two_waves(rng: Generator) -> Planted:
    """Independent ties that come and go. The popular gain more of them, and lose fewer."""
    size, degree = _size(rng), rng.uniform(3, 8)
    popularity = rng.normal(0, 0.9, size)
    log_odds = rng.normal(0, 0.6, (size, 1)) + popularity
    before = rng.random((size, size)) < chances_at(log_odds, degree)
    kept = before & (rng.random((size, size)) < expit(popularity - 0.3))
    added = ~before & (rng.random((size, size)) < chances_at(log_odds, degree / 2))
    return Planted(network_of(kept | added), {"previous": network_of(before)})


NULLS: dict[str, Planter] = {
    "unequal degrees": unequal,
    "active and popular": partial(unequal, correlation=0.8),
    "heavy tails": heavy_tails,
    "one hub": one_hub,
    "mutual ties": mutual_ties,
    "fixed out-degree": fixed_out_degree,
    "groups": groups,
    "Coleman rewired": rewired,
    "two waves": two_waves,
}


def diminished(counts: Floats, kappa: float) -> Floats:
    """Return what each count of paths is worth, where the first is worth 1."""
    return np.asarray(boxcox1p(counts, kappa) / boxcox1p(1.0, kappa))


def values_to(ties: Floats, i: int, motives: Floats, kappa: float) -> Floats:
    """Return what a tie to each target is worth to ``i``, whose ``MOTIVES`` these are."""
    named, naming = ties[i] > 0, ties[:, i] > 0
    paths_back = ties[:, naming].sum(axis=1)
    triads = ties[named].sum(axis=0) + ties[:, named].sum(axis=1)
    return np.asarray(motives @ diminished(np.array([naming, paths_back, triads]), kappa))


def choose_in_turn(
    rng: Generator, degrees: Ints, motives: Floats, popularity: Floats, kappa: float
) -> Ints:
    """Play the population model from no ties: in a random order, each tie's sender picks a target.

    ``motives`` has a row for each actor, in the order of ``MOTIVES``. Popularity is a logarithm.
    The result has each tie's turn, counted from 1, and 0 where there is no tie.
    """
    size = len(degrees)
    ties, turns = np.zeros((size, size)), np.zeros((size, size), int)
    for turn, i in enumerate(rng.permutation(np.repeat(np.arange(size), degrees)), 1):
        worth = popularity + values_to(ties, i, motives[i], kappa)
        worth[ties[i] > 0] = worth[i] = -np.inf
        k = rng.choice(size, p=softmax(worth))
        ties[i, k], turns[i, k] = 1, turn
    return turns


class Truth(NamedTuple):
    """The population model's parameters. The first three have a value for each of ``MOTIVES``."""

    means: Any = (2.0, 0.0, 1.0)
    spreads: Any = (0.7, 0.3, 0.7)
    """Round the line that ``slopes`` draws through standardised log out-degree."""
    slopes: Any = (0.0, 0.0, 0.0)
    kappa: float = 0.0
    popularity_slope: float = 0.3

    def actors(self, rng: Generator, degrees: Ints, appeal: Floats) -> tuple[Floats, Floats]:
        """Return the motives and log popularity of actors who end with these out-degrees."""
        z = standardised(degrees)
        motives = rng.normal(np.add(self.means, np.outer(z, self.slopes)), self.spreads)
        return motives, self.popularity_slope * z + appeal

    def planted(self, network: sn.Network, motives: Floats) -> Planted:
        """Return a network with its truth. Row 0 of ``motives`` is the actor labelled 1."""
        table = pd.DataFrame(motives, numbered(len(motives)), list(MOTIVES))
        return Planted(network, {}, table, dict(zip(MOTIVES, map(float, self.means), strict=True)))


def standardised(degrees: Ints | Floats) -> Floats:
    """Return log(1 + degree), with mean 0 and standard deviation 1."""
    logs = np.log1p(degrees)
    return np.asarray((logs - logs.mean()) / (logs.std() or 1))


def out_degrees(rng: Generator, actors: int) -> Ints:
    """Return unequal out-degrees with a mean of 6."""
    return np.minimum(1 + rng.negative_binomial(5, 0.5, actors), actors // 2)


def _played(rng: Generator, truth: Truth, degrees: Ints, appeal: Floats) -> Planted:
    motives, popularity = truth.actors(rng, degrees, appeal)
    turns = choose_in_turn(rng, degrees, motives, popularity, truth.kappa)
    return truth.planted(network_of(turns > 0), motives)


def own_model(rng: Generator, actors: int = 70, *, shared: bool = False) -> Planted:
    """The population model's own process, at a mean degree of 6, with log-normal popularity."""
    truth = Truth(spreads=(0.0, 0.0, 0.0)) if shared else Truth()
    return _played(rng, truth, out_degrees(rng, actors), rng.normal(0, 0.5, actors))


def from_the_prior(rng: Generator, actors: int = 15) -> Planted:
    """The population model's own process, with every parameter drawn from its prior."""
    truth = Truth(
        means=rng.normal(0, (3, 2, 2)),
        spreads=np.abs(rng.normal(0, (1, 0.5, 1))),
        slopes=rng.normal(0, 0.5, 3),
        kappa=rng.normal(0, 0.7),
        popularity_slope=rng.normal(),
    )
    appeal = abs(rng.normal()) * rng.standard_t(4, actors)
    return _played(rng, truth, rng.integers(1, 6, actors), appeal)


def papers_game(rng: Generator, actors: int = 60, *, names: int | None = None) -> Planted:
    """The paper's game with logit noise, in groups of 20. ``names`` is everyone's out-degree."""
    labels = numbered(actors)
    tastes = {"reciprocity": rng.uniform(0.2, 1, actors), "closure": rng.normal(0.05, 0.12, actors)}
    revise = partial(
        sn.form,
        preferences=sn.Preferences.from_motives(**tastes),
        noise=1 / 4.5,
        quadratic_cost=0.015,
        same="group",
        same_bonus=0.9 if names else 0.6,
        max_ties=names,
    )
    roster = pd.DataFrame({"group": np.arange(actors) // 20}, labels)
    network = revise(roster, start="empty", rounds=30, seed=_seed(rng)).network
    # As in a survey that asks for exactly so many names, those with too few go on choosing.
    while names and (short := np.diff(network.ties.indptr) != names).any():
        later = revise(start=replace(network, answered=short), rounds=1, seed=_seed(rng)).network
        network = replace(later, answered=network.answered)
    return Planted(network, {"same": "group", "max_ties": names}, pd.DataFrame(tastes, labels))


def _seed(rng: Generator) -> int:
    return int(rng.integers(1 << 31))
