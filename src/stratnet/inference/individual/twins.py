"""Actors who can swap places have one estimate, such as those who only name the same hub."""

import numpy as np
import pandas as pd

from stratnet.core.arrays import Ints
from stratnet.model.adjacency import Adjacency
from stratnet.network.network import Network


def first_twins(network: Network, adj: Adjacency) -> Ints:
    """Return, for each actor, the first who has the same ties, both ways, and the same rules."""
    ties, everyone = network.ties, np.arange(len(network))
    alone = np.where(adj.answered & (np.diff(adj.locked_ptr) == 0), -1, everyone)
    rules = np.column_stack([adj.group, adj.cap, alone])
    # A random sum of all that finds the candidates, who are then compared in full.
    sent, got = np.random.default_rng(0).random((2, len(network)))
    sums = ties @ sent + got @ ties + (rules * np.sqrt([2, 3, 5])).sum(axis=1)
    kind = pd.factorize(sums)[0]
    first = np.unique(kind, return_index=True)[1][kind]
    later = np.flatnonzero(first != everyone)
    if not len(later):
        return first
    earlier = first[later]
    differ = (rules[later] != rules[earlier]).any(axis=1)
    differ |= abs(ties[later] - ties[earlier]).sum(axis=1) > 0
    differ |= abs(ties[:, later] - ties[:, earlier]).sum(axis=0) > 0
    first[later[differ]] = later[differ]
    return first
