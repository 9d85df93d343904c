"""Who loses a tie and who is cut off when actors leave. These are counts, and need no model."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from stratnet.core.arrays import Bools
from stratnet.network.network import Network

CUT_OFF = ["names_nobody", "named_by_nobody", "separated"]


def losses(network: Network, leavers: tuple[str, ...]) -> pd.DataFrame:
    """Return those who lose a tie or are cut off, the worst hit first."""
    ties, gone = network.ties.astype(bool).astype(np.int64), network.labels.isin(leavers)
    ends = np.column_stack([gone, ~gone])
    (lost_out, sent), (lost_in, received) = (np.asarray(way @ ends).T for way in (ties, ties.T))
    columns = {
        "lost_out": lost_out,
        "lost_in": lost_in,
        "out_ties": sent,
        "in_ties": received,
        "names_nobody": (lost_out > 0) & (sent == 0),
        "named_by_nobody": (lost_in > 0) & (received == 0),
        "separated": _separated(network, gone),
    }
    table = pd.DataFrame(columns, network.labels.rename("actor"))
    table = table.iloc[np.flatnonzero(~gone & ((lost_out + lost_in > 0) | table["separated"]))]
    labels = table.index.to_series()
    keys = {
        "cut_off": -table[CUT_OFF].sum(axis=1),
        "lost": -table["lost_out"],
        "label": labels.mask(labels.str.isdigit(), labels.str.zfill(20)),
    }
    return table.reindex(pd.DataFrame(keys).sort_values(list(keys)).index)


def _separated(network: Network, gone: Bools) -> Bools:
    """Mark those who end up alone, or outside the one largest piece of their component."""
    _, before = connected_components(network.ties, directed=False)
    _, after = connected_components(network.ties[~gone][:, ~gone], directed=False)
    size, whole = np.bincount(after), np.zeros(after.max(initial=-1) + 1, np.int64)
    whole[after] = before[~gone]
    largest = size == pd.Series(size).groupby(whole).transform("max").to_numpy()
    main = largest & (np.bincount(whole, largest)[whole] == 1) & (size > 1)
    separated = np.zeros(len(gone), bool)
    separated[~gone] = (~main & (np.bincount(before)[whole] > 1))[after]
    return separated
