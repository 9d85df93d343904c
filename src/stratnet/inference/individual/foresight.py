"""Tell from the network alone that the search over whole rows would run out of room.

The search decides one target at a time, and keeps two branches apart if they are linked differently
to the targets still open. If the links from decided to open targets have rank r, then the rows with
at most d ties make at least C(r, 0) + ... + C(r, d) such branches. Bounds drop many, but seldom
those with fewer ties than the actor, which cost less. So this is a forecast and no proof.
"""

from math import comb

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Ints
from stratnet.formation.best_response.diagram import MOST_ROOM
from stratnet.model.adjacency import Adjacency

_FEWEST_TARGETS = 2 * MOST_ROOM.bit_length()
"""Fewer cannot have a rank that makes too many branches."""


def hopeless(adj: Adjacency, actors: Ints) -> bool:
    """Whether, in some group, the actor with most ties has more branches than a layer has steps."""
    size, ties = len(adj.group), np.diff(adj.out_ptr)
    links = csr_array((adj.out_w > 0, adj.out_idx, adj.out_ptr), shape=(size, size))
    actors = actors[adj.group_size[adj.group[actors]] > _FEWEST_TARGETS]
    for i in pd.Series(ties[actors], actors).groupby(adj.group[actors]).idxmax():
        locked = adj.locked_idx[adj.locked_ptr[i] : adj.locked_ptr[i + 1]]
        targets = np.setdiff1d(np.flatnonzero(adj.group == adj.group[i]), [i, *locked])
        if len(targets) >= _FEWEST_TARGETS:
            among, held = links[targets][:, targets].toarray(), links[[i]][:, targets].nnz
            rank = _cut_rank(among | among.T)
            if sum(comb(rank, chosen) for chosen in range(held + 1)) > MOST_ROOM:
                return True
    return False


def _cut_rank(linked: Bools) -> int:
    """Return the rank of the links across the widest cut, in about the order of the search."""
    growth, order = linked.sum(axis=1) / 4, []
    for _ in linked:
        order.append(k := growth.argmin())
        growth[k] = np.inf
        growth -= linked[k]
    linked = linked[order][:, order]
    # Column j of each marks those with a link across the cut that follows target j.
    decided = np.triu(np.logical_or.accumulate(linked[:, ::-1], axis=1)[:, ::-1], 1)[:, 1:]
    waiting = np.tril(np.logical_or.accumulate(linked, axis=1), -1)[:, :-1]
    cut = int(np.minimum(decided.sum(axis=0), waiting.sum(axis=0)).argmax()) + 1
    return int(np.linalg.matrix_rank(linked[:cut, cut:].astype(float)))
