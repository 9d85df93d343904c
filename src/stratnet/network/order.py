"""An order of actors that does not depend on how the input listed them."""

from __future__ import annotations

from base64 import b64encode
from hashlib import sha256
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_array
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Ints

_ROUNDS = 4


class Structure(Protocol):
    """What the order depends on."""

    @property
    def labels(self) -> pd.Index[str]: ...
    @property
    def ties(self) -> csr_array[np.float64]: ...
    @property
    def answered(self) -> Bools: ...


def canonical_order(network: Structure) -> Ints:
    """Return the rows sorted by each actor's place in the structure.

    Colour refinement (Weisfeiler and Leman 1968) tells actors apart by their ties, their contacts'
    ties and so on. Labels decide only among the rest, who are nearly always interchangeable.
    """
    by_label = network.labels.argsort()
    return by_label[np.argsort(_colours(network)[by_label], kind="stable")]


def secret_order(network: Structure) -> Ints:
    """Return the same order, but with a keyed hash (SipHash) of the labels in place of the labels.

    The key digests who has which tie to whom, by name. Neither the names nor the ties without
    them give it, and the order of rows and the format of a file do not change it.
    """
    labels = network.labels.to_numpy(object)
    plain = hash_array(labels, categorize=False)
    named: NDArray[np.uint64] = np.asarray(_marks(network) @ plain)
    rows = hash_array(plain + hash_array(named))
    key = b64encode(sha256(np.sort(rows).astype("<u8").tobytes()).digest()[:12]).decode()
    by_hash = np.argsort(hash_array(labels, hash_key=key, categorize=False))
    return by_hash[np.argsort(_colours(network)[by_hash], kind="stable")]


def _marks(network: Structure) -> csr_array[np.uint64]:
    ties = network.ties
    return csr_array((hash_array(ties.data) | 1, ties.indices, ties.indptr), shape=ties.shape)


def _colours(network: Structure) -> NDArray[np.uint64]:
    marks = _marks(network)
    colour: NDArray[np.uint64] = hash_array(network.answered.astype(np.uint64) + 1)
    for _ in range(_ROUNDS):
        colour = hash_array(hash_array(colour + marks @ colour) + colour @ marks)
    return colour
