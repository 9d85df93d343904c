"""A network as a table that :func:`stratnet.read` turns back into the same network."""

import numpy as np
import pandas as pd

from stratnet.network.network import Network


def edge_list(network: Network) -> pd.DataFrame:
    """Return ``source, target, weight``.

    An unknown pair has a blank weight, and an actor who is in no other row has a blank target.
    """
    n, ties, unknown = len(network), network.ties.tocoo(), network.unknown.tocoo()
    silent = np.flatnonzero(~network.answered)
    i = np.concatenate([ties.row, unknown.row, np.repeat(silent, n)])
    j = np.concatenate([ties.col, unknown.col, np.tile(np.arange(n), len(silent))])
    weight = np.concatenate([ties.data, np.full(len(i) - ties.nnz, np.nan)])
    pairs = pd.DataFrame({"source": network.labels[i], "target": network.labels[j]})
    alone = pd.DataFrame({"source": network.labels.delete(np.union1d(i, j))})
    return pd.concat([pairs.assign(weight=weight)[i != j], alone], ignore_index=True)
