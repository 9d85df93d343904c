"""An order of actors that does not depend on how the input listed them."""

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array
from scipy.sparse import csr_array

from stratnet.core.arrays import Ints
from stratnet.network.network import Network

_ROUNDS = 4


def canonical_order(network: Network) -> Ints:
    """Return the rows sorted by each actor's place in the structure.

    Colour refinement tells actors apart by their ties, their contacts' ties and so on. Labels
    decide only among those that it cannot tell apart, who are nearly always interchangeable.
    """
    ties = network.ties
    marks = csr_array((hash_array(ties.data) | 1, ties.indices, ties.indptr), shape=ties.shape)
    colour: NDArray[np.uint64] = hash_array(network.answered.astype(np.uint64) + 1)
    for _ in range(_ROUNDS):
        colour = hash_array(hash_array(colour + marks @ colour) + colour @ marks)
    by_label = network.labels.argsort()
    return by_label[np.argsort(colour[by_label], kind="stable")]
