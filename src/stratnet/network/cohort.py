"""Put waves on one roster, although people join, leave and fail to answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Ints
from stratnet.network.network import Network


def everyone(waves: Sequence[Network]) -> Network:
    """Return the last wave, followed by those who left after being seen through a period.

    Each attribute has its latest value.
    """
    last = waves[-1]
    if len(waves) == 1:
        return last
    labels = last.labels.append([wave.labels for wave in waves[-2:0:-1]]).unique()
    known = pd.concat([wave.attributes for wave in waves]).groupby(level=0, sort=False).last()
    return replace(on_roster(last, labels), attributes=known.reindex(labels))


def on_roster(wave: Network, labels: "pd.Index[str]") -> Network:
    """Return a wave among these actors. The absent gave no answer, and form a group apart."""
    place, rows = labels.get_indexer(wave.labels), wave.labels.get_indexer(labels)
    return replace(
        wave,
        labels=labels,
        ties=moved(wave.ties, place, len(labels)),
        attributes=wave.attributes.reindex(labels),
        unknown=moved(wave.unknown, place, len(labels)),
        fixed=moved(wave.fixed, place, len(labels)),
        answered=(rows >= 0) & wave.answered[rows],
        groups=np.where(rows >= 0, wave.groups[rows], wave.groups.max() + 1),
        log=None,
    )


def overlaid(waves: Sequence[Network], labels: "pd.Index[str]") -> "csr_array[np.float64]":
    """Return the ties of all the waves among these actors, with values that tell them apart."""
    each = [moved(wave.ties, labels.get_indexer(wave.labels), len(labels)) for wave in waves]
    return csr_array(sum((ties / 2**age for age, ties in enumerate(each[-2::-1], 1)), each[-1]))


def carried_forward(waves: Sequence[Network]) -> list[Network]:
    """Return the waves with each unanswered pair as it was last reported. It stays unknown."""
    filled = [waves[0]]
    for wave in waves[1:]:
        place = wave.labels.get_indexer(filled[-1].labels)
        earlier = moved(filled[-1].ties, place, len(wave))
        silent = earlier.multiply(~wave.answered[:, None]) + earlier.multiply(wave.unknown)
        filled.append(replace(wave, ties=csr_array(wave.ties.maximum(silent)).sorted_indices()))
    return filled


def moved(matrix: "csr_array[Any]", place: Ints, size: int) -> "csr_array[Any]":
    """Return a matrix with each actor at a new place, and without those whose place is -1."""
    pairs = matrix.tocoo()
    i, k = place[pairs.row].astype(np.int32), place[pairs.col].astype(np.int32)
    kept = (i >= 0) & (k >= 0) & (pairs.data != 0)
    return csr_array((pairs.data[kept], (i[kept], k[kept])), shape=(size, size))
