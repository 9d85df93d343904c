"""Undirected networks whose making is known. Nothing here shares code with the population model."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from stratnet.core.arrays import Bools
from stratnet.studies.recovery_generators import (
    Planted,
    Planter,
    Truth,
    chances_at,
    class_size,
    diminished,
    network_of,
)
from stratnet.studies.recovery_waves import come_and_go, waves_of


def _mirrored(ties: Bools) -> Bools:
    upper = np.triu(ties, 1)
    return np.asarray(upper | upper.T)


def erdos_renyi(rng: Generator) -> Planted:
    """Independent ties between equals."""
    size = class_size(rng)
    chances = chances_at(np.zeros((size, size)), rng.uniform(3, 8))
    return Planted(network_of(_mirrored(rng.random((size, size)) < chances)))


def chung_lu(rng: Generator) -> Planted:
    """Independent ties in proportion to both ends' weights: Pareto, of infinite variance."""
    size = class_size(rng)
    weights = 1 + rng.pareto(1.5, size)
    weights *= rng.uniform(3, 8) / weights.mean()
    chances = np.outer(weights, weights) / weights.sum()
    return Planted(network_of(_mirrored(rng.random((size, size)) < chances)))


def barabasi_albert(rng: Generator) -> Planted:
    """From a star, each newcomer ties to 2, 3 or 4 others in proportion to their degrees."""
    size, each = class_size(rng), int(rng.integers(2, 5))
    ties = np.zeros((size, size), bool)
    ties[0, 1 : each + 1] = ties[1 : each + 1, 0] = True
    for i in range(each + 1, size):
        chosen = rng.choice(size, each, replace=False, p=ties.sum(axis=0) / ties.sum())
        ties[i, chosen] = ties[chosen, i] = True
    return Planted(network_of(ties))


def undirected_waves(rng: Generator) -> Planted:
    """Independent ties that come and go. The popular gain more of them, and lose fewer."""
    popularity = rng.normal(0, 0.7, class_size(rng))
    log_odds = popularity[:, None] + popularity
    return waves_of([_mirrored(ties) for ties in come_and_go(rng, log_odds, 0.5 * log_odds)])


NULLS: dict[str, Planter] = {
    "undirected, Erdős-Rényi": erdos_renyi,
    "undirected, Chung-Lu": chung_lu,
    "undirected, Barabási-Albert": barabasi_albert,
    "undirected, waves": undirected_waves,
}


def own_undirected(rng: Generator) -> Planted:
    """The population model's own process at mean degree 6: the popular start more of the ties."""
    size, truth = class_size(rng), Truth(means=(0.0, 0.0, 1.0), spreads=(0.0, 0.0, 0.7))
    motives, popularity = (
        rng.normal(truth.means, truth.spreads, (size, 3)),
        rng.normal(0, 0.5, size),
    )
    ties = np.zeros((size, size))
    for _ in range(3 * size):
        i = rng.choice(size, p=softmax(np.where(ties.sum(axis=1) < size - 1, popularity, -np.inf)))
        worth = popularity + motives[i, -1] * diminished(ties[i] @ ties, truth.kappa)
        worth[ties[i] > 0] = worth[i] = -np.inf
        k = rng.choice(size, p=softmax(worth))
        ties[i, k] = ties[k, i] = 1
    return truth.planted(network_of(ties > 0), motives)
