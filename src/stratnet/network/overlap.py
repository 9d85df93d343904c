"""Tell networks of the same people from networks that only reuse their ids.

Classes numbered by seat or by sex share ties between neighbouring ids, and classes numbered by
rank share their popular ids. So chance is the most that any of these would give: ties placed by the
actors' degrees, or one network's ties with either end, or both, moved a few ids along. Moving keeps
what comes from the numbering, and loses what comes from the people.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array
from scipy.special import betainc

from stratnet.core.arrays import Floats, Ints
from stratnet.network.network import Network

_LEVEL = 0.001
"""Of a one-sided binomial test, shared among all the pairs of networks (Bonferroni)."""
_EXCESS = 0.2
"""The shared ties must be this part of the way from chance to all the ties."""
_ROSTER = 0.5
"""The part of the smaller roster that must be in the other."""
_SHIFTS = [*((k, k) for k in range(1, 9)), (1, 0), (2, 0), (0, 1), (0, 2)]
"""How many ids senders and receivers are moved along."""


class Overlap(NamedTuple):
    """What two networks have in common."""

    first: str
    second: str
    actors: int
    ties: int
    expected: float

    def sentence(self) -> str:
        """Say why the two seem to be the same people."""
        return (
            f"Networks {self.first} and {self.second} seem to be the same people. They share "
            f"{self.actors:,} actors and {self.ties:,} ties, where chance would give about "
            f"{self.expected:,.0f} ties."
        )


def telling_overlap(networks: Mapping[str, Network]) -> Overlap | None:
    """Return the two networks that most surely share far more ties than chance would, if any."""
    names, parts = list(networks), list(networks.values())
    places, size = _places(parts)
    if len(parts) < 2 or size == sum(map(len, parts)):
        return None
    actors, possible, expected = _by_roster(parts, places, size)
    shared, *moved = _shared_ties(parts, places, size)
    for shift, ties in zip(_SHIFTS, moved, strict=True):
        remaining = np.maximum(1 - max(shift) / np.maximum(actors, 1), 0.5)
        expected = np.maximum(expected, (ties + ties.T) / 2 / remaining)
    sizes = actors.diagonal()
    tested = np.triu(actors >= _ROSTER * np.minimum.outer(sizes, sizes), 1)
    a, b = np.nonzero(tested & (shared - expected > _EXCESS * abs(possible - expected)))
    mutual = np.array([_share_returned(part) for part in parts])
    together = 1 + mutual[a] * mutual[b]  # A mutual pair is one piece of evidence, not two.
    hits, trials = shared[a, b] / together, possible[a, b] / together
    p = betainc(hits, np.maximum(trials - hits, 0) + 1, expected[a, b] / together / trials)
    if not (p * tested.sum() < _LEVEL).any():
        return None
    at = a[p.argmin()], b[p.argmin()]
    return Overlap(names[at[0]], names[at[1]], int(actors[at]), int(shared[at]), expected[at])


def _places(parts: Sequence[Network]) -> tuple[list[Ints], int]:
    """Return each network's places among all labels, with 2 before 10, and how many there are."""
    labels = parts[0].labels.append([part.labels for part in parts[1:]]).unique().sort_values()
    labels = pd.Index(labels[np.argsort(labels.str.len(), kind="stable")])
    return [labels.get_indexer(part.labels) for part in parts], len(labels)


def _by_roster(parts: Sequence[Network], places: list[Ints], size: int) -> tuple[Floats, ...]:
    """Return for each two networks their common actors, and the ties possible and by degree."""
    at = np.repeat(np.arange(len(parts)), list(map(len, parts))), np.concatenate(places)
    ties = [part.ties.ceil() for part in parts]

    def table(values: list[Any]) -> Any:
        """Return the actors' values, with a row for each network and a column for each label."""
        return csc_array((np.concatenate(values).astype(float), at), (len(parts), size))

    def over_ties(senders: Any, receivers: Any) -> Floats:
        """Sum over each network's ties the product of their ends' values in each network."""
        sums = [
            (senders[:, place] @ own).multiply(receivers[:, place]).sum(axis=1)
            for own, place in zip(ties, places, strict=True)
        ]
        return np.array(sums)

    listed = table([np.ones(len(part)) for part in parts])
    possible = over_ties(table([part.answered for part in parts]), listed)
    sent = table([own.sum(axis=1) / max(own.nnz, 1) for own in ties])
    expected = over_ties(sent, table([own.sum(axis=0) for own in ties]))
    actors = (listed @ listed.T).toarray()
    return actors, np.maximum(np.minimum(possible, possible.T), 1), (expected + expected.T) / 2


def _shared_ties(parts: Sequence[Network], places: list[Ints], size: int) -> list[Floats]:
    """Return how many ties each two networks share as they stand, and then after each shift."""
    width = size + max(map(max, _SHIFTS))
    ends = (part.ties.nonzero() for part in parts)
    pairs = np.concatenate([at[i] * width + at[k] for at, (i, k) in zip(places, ends, strict=True)])
    known, column = np.unique(pairs, return_inverse=True)
    row = np.repeat(np.arange(len(parts)), [part.ties.nnz for part in parts])
    holders: Any = csr_array((np.ones(len(row)), (column, row)), (len(known), len(parts)))
    shared = []
    for senders, receivers in ((0, 0), *_SHIFTS):
        moved = known + senders * width + receivers
        _, here, there = np.intersect1d(known, moved, assume_unique=True, return_indices=True)
        shared.append((holders[here].T @ holders[there]).toarray())
    return shared


def _share_returned(network: Network) -> float:
    return float(network.ties.multiply(network.ties.T).count_nonzero() / max(network.ties.nnz, 1))
