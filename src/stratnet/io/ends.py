"""The two ends of listed ties, as places among their labels."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import InputError
from stratnet.io.grids import TEXT
from stratnet.io.source import Layer, Source


def of_edges(senders: pd.Series[str], receivers: pd.Series[str], values: Floats) -> Source:
    """Return the layer of an edge list. A sender with a blank receiver only joins the roster."""
    i, j, labels = numbered_ends(senders, receivers)
    return Source(pd.DataFrame(index=labels), {"1": Layer(i, j, values).take(j >= 0)})


def numbered_ends(
    senders: pd.Series[str], receivers: pd.Series[str]
) -> tuple[Ints, Ints, pd.Index[str]]:
    """Return each end's place among the sorted labels, or -1 for a blank, and those labels."""
    ends = pd.concat([senders, receivers], ignore_index=True)
    codes, labels = _numbered(ends) or _named(ends)
    i, j = np.split(codes, 2)
    if ((i < 0) & (j >= 0)).any():
        lone = labels[j[(i < 0) & (j >= 0)][0]]
        raise InputError(f"A tie to {lone!r} has no sender. Fill in the sender on every row.")
    return i, j, labels


def _named(ends: pd.Series[str]) -> tuple[Any, pd.Index[str]]:
    codes, distinct = ends.factorize()
    found: pd.Index[str] = pd.Index(distinct)
    order = found.argsort()
    order = order[np.argsort(_numeric_width(found)[order], kind="stable")]
    order = order[(found != "")[order]]
    place = np.full(len(found), -1)
    place[order] = np.arange(len(order))
    return place[codes], found[order]


def _numbered(ends: pd.Series[str]) -> tuple[Any, pd.Index[str]] | None:
    """Like :func:`_named`, if every label is a small number written plainly.

    It needs no hashing, and takes 0.06 s against 0.27 s for a million ties.
    """
    text = pa.array(ends)
    if not pc.all(pc.ascii_is_decimal(text)).as_py():
        return None
    lengths = pc.binary_length(text)
    padded = pc.and_(pc.starts_with(text, "0"), pc.greater(lengths, 1))
    if pc.max(lengths).as_py() > 9 or pc.any(padded).as_py():
        return None
    ids = np.asarray(text.cast(pa.int32()))
    if ids.max() > 4 * len(ids):
        return None
    used = np.zeros(ids.max() + 1, bool)
    used[ids] = True
    labels = pa.array(np.flatnonzero(used)).cast(TEXT)
    return (np.cumsum(used) - 1)[ids], pd.Index(labels, dtype="str")


def _numeric_width(labels: pd.Index[str]) -> Any:
    """Return a sort key that puts 2 before 10, and numbers before names."""
    return np.where(labels.str.isdigit(), labels.str.len(), np.inf)
