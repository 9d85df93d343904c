"""Waves whose making is known. Nothing here shares code with the population model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.special import expit, softmax

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.studies.recovery_generators import (
    Planted,
    Planter,
    Truth,
    chances_at,
    choose_in_turn,
    class_size,
    network_of,
    out_degrees,
    standardised,
    values_to,
)

_RATE = 6
"""An actor's mean number of ministeps between waves."""
_SETTLING = 5
"""The periods that pass unseen before an actor-oriented process has its first wave."""
_PHI, _PSI, _ETA = 0.7, 0.3, 0.2
"""The weight of a tie's value in keeping it, and of in-degree in being kept and in being chosen."""


def waves_of(matrices: Sequence[Bools]) -> Planted:
    """Return the waves of these matrices."""
    waves = tuple(network_of(ties) for ties in matrices)
    return Planted(waves[-1], waves=waves)


def come_and_go(rng: Generator, log_odds: Floats, keeping: Floats) -> list[Bools]:
    """Return three waves of independent ties, each kept with the log-odds in ``keeping``."""
    degree, shape = rng.uniform(3, 8), log_odds.shape
    waves = [rng.random(shape) < chances_at(log_odds, degree)]
    gained = chances_at(log_odds, degree / 2)
    for _ in range(2):
        waves.append(rng.random(shape) < np.where(waves[-1], expit(keeping), gained))
    return waves


def unequal_waves(rng: Generator, loyalty: float = 0.0) -> Planted:
    """Independent ties, unequal popularity and activity. ``loyalty`` spares the popular's ties."""
    size = class_size(rng)
    popularity = rng.normal(0, 0.9, size)
    log_odds = rng.normal(0, 0.6, (size, 1)) + popularity
    return waves_of(come_and_go(rng, log_odds, 0.3 + loyalty * popularity))


def ministep_gains(ties: Floats, i: int, transitivity: float) -> Floats:
    """Return the change in the objective of ``i`` from flipping each tie. Its own place is 0.

    The effects are density (-1.5), reciprocity (2), in-degree popularity (0.4) and out-degree
    activity (-0.3), the last two with square roots, and transitivity: each of the actor's ties
    counts ``2 * (1 - 0.5^p)``, for ``p`` two-paths to its target.
    """
    row = ties[i]
    others, in_degrees = row.sum() - row, ties.sum(axis=0) - row
    activity = (others + 1) ** 1.5 - others**1.5
    gains = -1.5 + 2 * ties[:, i] + 0.4 * np.sqrt(in_degrees + 1) - 0.3 * activity
    unmet = 0.5 ** (row @ ties)
    shared_partners = 2 * (1 - unmet) + (1 + row) * (ties @ (row * unmet))
    gains = (gains + transitivity * shared_partners) * (1 - 2 * row)
    gains[i] = 0
    return np.asarray(gains)


def actor_oriented(rng: Generator, transitivity: float = 0.0, waves: int = 3) -> Planted:
    """Snijders's process: one actor at a time flips a tie or none, so ties can flip back.

    Actors differ in how often they get a turn.
    """
    size = class_size(rng)
    ties, turns, seen = np.zeros((size, size)), softmax(rng.normal(0, 0.4, size)), []
    for _ in range(_SETTLING + waves):
        for i in rng.choice(size, rng.poisson(_RATE * size), p=turns):
            k = np.argmax(ministep_gains(ties, i, transitivity) + rng.gumbel(size=size))
            if k != i:
                ties[i, k] = 1 - ties[i, k]
        seen.append(ties > 0)
    return waves_of(seen[_SETTLING:])


NULLS: dict[str, Planter] = {
    "waves, random drops": unequal_waves,
    "waves, the popular keep ties": partial(unequal_waves, loyalty=1.0),
    "waves, actor-oriented": actor_oriented,
}


def play_period(
    rng: Generator, start: Bools, changes: Ints, motives: Floats, popularity: Floats
) -> Bools:
    """Play one period of the population model. ``changes`` has a row of drops and one of adds."""
    size, y = len(start), standardised(start.sum(axis=0))
    ties, unchanged = start.astype(float), ~np.eye(size, dtype=bool)
    for move in rng.permutation(np.repeat(np.arange(2 * size), changes.ravel())):
        adding, i = divmod(move, size)
        value = values_to(ties, i, motives[i], 0.0)
        worth = popularity + _ETA * y + value if adding else -_PHI * value - _PSI * y
        worth[~unchanged[i] | (ties[i] == adding)] = -np.inf
        k = rng.choice(size, p=softmax(worth))
        ties[i, k], unchanged[i, k] = adding, False
    return ties > 0


def own_waves(rng: Generator) -> Planted:
    """Three waves of the population model's own process, in which 40% of ties turn over."""
    size, truth = class_size(rng), Truth()
    degrees = first = out_degrees(rng, size)
    periods = []
    for _ in range(2):
        drops = rng.binomial(degrees, 0.4)
        adds = np.minimum(rng.poisson(0.4 * first), size - 1 - degrees)
        periods.append(np.array([drops, adds]))
        degrees = degrees - drops + adds
    motives, popularity = truth.actors(rng, degrees, rng.normal(0, 0.5, size))
    waves = [choose_in_turn(rng, first, motives, popularity, 0.0) > 0]
    for changes in periods:
        waves.append(play_period(rng, waves[-1], changes, motives, popularity))
    seen = waves_of(waves)
    return replace(truth.planted(seen.network, motives), waves=seen.waves)
