"""Logs whose making is known. Nothing here shares code with the population model."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import softmax

import stratnet as sn
from stratnet.core.arrays import Floats, Ints
from stratnet.studies.recovery_generators import (
    Planted,
    Planter,
    Truth,
    choose_in_turn,
    class_size,
    out_degrees,
)

_MESSAGES = 8
"""For each actor, apart from replies."""


def log_of(contacts: Sequence[tuple[int, int, float]] | Ints) -> sn.Network:
    """Return the network of rows of sender, recipient and time, with actors numbered from 1."""
    frame = pd.DataFrame(contacts, columns=["source", "target", "time"])
    frame[["source", "target"]] += 1
    return sn.Network.from_pandas(frame, weights="binary")


def _people(rng: Generator) -> tuple[Floats, Floats]:
    """Return log activity and log popularity, which have a correlation of 0.5."""
    shared, own = rng.normal(size=(2, class_size(rng)))
    return 0.6 * (0.5 * shared + np.sqrt(0.75) * own), 0.9 * shared


def _message(
    rng: Generator, activity: Floats, popularity: Floats, time: float, recipients: int = 1
) -> list[tuple[int, int, float]]:
    """Return the contacts of one message. Whom it goes to does not depend on who sends it."""
    size = len(activity)
    i = int(rng.choice(size, p=softmax(activity)))
    chances = softmax(np.where(np.arange(size) == i, -np.inf, popularity))
    return [(i, int(k), time) for k in rng.choice(size, recipients, replace=False, p=chances)]


def replies(rng: Generator) -> Planted:
    """Unequal popularity and activity. Four messages in ten get a reply a little later."""
    activity, popularity = _people(rng)
    times = range(_MESSAGES * len(activity))
    sent = [contact for time in times for contact in _message(rng, activity, popularity, time)]
    back = [(k, i, time + rng.exponential(10)) for i, k, time in sent if rng.random() < 0.4]
    return Planted(log_of(sent + back))


def newcomers(rng: Generator) -> Planted:
    """People join one by one, and are written to in proportion to 1 + their in-degree so far."""
    activity, _ = _people(rng)
    size, contacts = len(activity), []
    ties = np.zeros((size, size))
    for present in range(3, size + 1):
        for turn in range(_MESSAGES):
            writing = activity[:present].copy()
            if turn == 0:
                writing[:-1] = -np.inf
            popularity = np.log1p(ties.sum(axis=0)[:present])
            contacts += _message(rng, writing, popularity, present * _MESSAGES + turn)
            ties[contacts[-1][:2]] = 1
    return Planted(log_of(contacts))


def many_recipients(rng: Generator) -> Planted:
    """Unequal popularity and activity. A third of the mails go to 3 to 10 people at once."""
    activity, popularity = _people(rng)
    contacts = []
    for time in range(3 * len(activity)):
        recipients = int(rng.integers(3, 11)) if rng.random() < 1 / 3 else 1
        contacts += _message(rng, activity, popularity, time, recipients)
    return Planted(log_of(contacts))


def spells(rng: Generator) -> Planted:
    """People are away half of the time, and then send and get a tenth as many messages.

    A spell lasts for a quarter of the log on average. Nobody's spells depend on another's.
    """
    activity, popularity = _people(rng)
    size, contacts = len(activity), []
    away, messages = rng.random(size) < 0.5, _MESSAGES * size
    for time in range(messages):
        away ^= rng.random(size) < 4 / messages
        lull = np.log(0.1) * away
        contacts += _message(rng, activity + lull, popularity + lull, time)
    return Planted(log_of(contacts))


NULLS: dict[str, Planter] = {
    "log, replies": replies,
    "log, newcomers": newcomers,
    "log, many recipients": many_recipients,
    "log, spells away": spells,
}


def own_log(rng: Generator) -> Planted:
    """The population model's own process, with the time of each tie on record."""
    size, truth = class_size(rng), Truth()
    degrees = out_degrees(rng, size)
    motives, popularity = truth.actors(rng, degrees, rng.normal(0, 0.5, size))
    turns = choose_in_turn(rng, degrees, motives, popularity, truth.kappa)
    return truth.planted(log_of(np.column_stack([*turns.nonzero(), turns[turns > 0]])), motives)
