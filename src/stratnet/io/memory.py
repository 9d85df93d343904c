"""Raw layers from arrays, graphs and frames."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.io.grids import TEXT, joined
from stratnet.io.layouts.vocabulary import names_both_ends
from stratnet.io.source import Layer, Source, check_size, roster


def _floats(values: Any) -> Floats:
    try:
        if isinstance(values, pd.DataFrame | pd.Series):
            values = values.astype("Float64").to_numpy(float, na_value=np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Ties must be numbers in rows of equal length ({error}). For a file, use read()."
        ) from error


def of_matrix(matrix: Any, labels: Any = None) -> Source:
    """Return the layer of a square array, dense or sparse."""
    values: Any = matrix.tocoo(copy=True) if hasattr(matrix, "tocoo") else _floats(matrix)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise InputError(f"A matrix of ties must be square, and this has shape {values.shape}.")
    n = values.shape[0]
    check_size(actors=n)
    actors = roster(range(1, n + 1) if labels is None else list(labels))
    if len(actors) != n:
        raise InputError(f"There are {len(actors)} labels for {n} rows. Give one for each row.")
    if isinstance(values, np.ndarray):
        layer = Layer.of_matrix(values)
    else:
        values.sum_duplicates()  # As SciPy reads them.
        layer = Layer(values.row, values.col, _floats(values.data))
    return Source(actors, {"1": layer}, labelled=labels is not None, grid=True)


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
    coded = joined([pa.array(ends.array, TEXT)]).dictionary_encode().combine_chunks()
    found: pd.Index[str] = pd.Index(coded.dictionary, dtype="str")
    order = found.argsort()
    order = order[np.argsort(_numeric_width(found)[order], kind="stable")]
    order = order[(found != "")[order]]
    place = np.full(len(found), -1)
    place[order] = np.arange(len(order))
    return place[coded.indices.to_numpy()], found[order]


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
    labels = pa.array(np.flatnonzero(used)).cast(pa.large_string())
    return (np.cumsum(used) - 1)[ids], pd.Index(labels, dtype="str")


def _numeric_width(labels: pd.Index[str]) -> Any:
    """Return a sort key that puts 2 before 10, and numbers before names."""
    return np.where(labels.str.isdigit(), labels.str.len(), np.inf)


def of_square(frame: pd.DataFrame) -> Source | None:
    """Return the layer of a frame with the same labels on its rows and columns, if it has them."""
    if len(frame) != frame.shape[1] or names_both_ends(map(str, frame.columns)):
        return None
    if set(map(str, frame.index)) != set(map(str, frame.columns)):
        return None
    try:
        values = _floats(frame)
    except InputError:
        return None
    senders, receivers = roster(frame.index).index, roster(frame.columns).index
    if twice := {*senders[senders.duplicated()], *receivers[receivers.duplicated()]}:
        raise InputError(f"The matrix lists {some(sorted(twice))} twice. Keep one of each.")
    return of_matrix(values[:, receivers.get_indexer(senders)], senders)


def of_graph(graph: Any, weight: str | None) -> Source:
    """Return the layer and node attributes of a NetworkX graph."""
    place = {node: k for k, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    i, j = (np.array([place[edge[end]] for edge in edges], np.int64) for end in (0, 1))
    values = _floats([data.get(weight, 1) for *_, data in edges])
    actors = pd.DataFrame([data for _, data in graph.nodes(data=True)], roster(list(graph)).index)
    return Source(actors, {"1": Layer(i, j, values)})


def of_igraph(graph: Any, weight: str | None) -> Source:
    """Return the layer and vertex attributes of an igraph graph."""
    actors = graph.get_vertex_dataframe()
    labels = actors.pop("name") if "name" in actors else range(1, len(actors) + 1)
    i, j = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    values = _floats(graph.es[weight]) if weight in graph.es.attributes() else np.ones(len(i))
    layer = Layer(i, j, values, mutual=not graph.is_directed())
    return Source(actors.set_axis(roster(list(labels)).index), {"1": layer})


def without_actors(source: Source, gone: Bools) -> Source:
    """Return a source without some actors, and without their ties."""
    place = np.cumsum(~gone) - 1
    layers = {
        name: ties.take(~(gone[ties.senders] | gone[ties.receivers])).moved(place)
        for name, ties in source.layers.items()
    }
    return replace(source, actors=source.actors[~gone], layers=layers)


def with_actors(source: Source, actors: pd.DataFrame) -> Source:
    """Join a roster, indexed by label. It names an unlabelled matrix's rows, in order."""
    actors = actors.set_axis(roster(actors.index).index)
    if actors.index.has_duplicates:
        twice = some(actors.index[actors.index.duplicated()].unique())
        raise InputError(f"The actors table lists {twice} twice. Keep one row for each actor.")
    place = actors.index.get_indexer(source.actors.index)
    if (place < 0).any():
        if source.labelled:
            missing = some(source.actors.index[place < 0])
            raise InputError(f"The actors table lacks {missing}. Add them, or mend the spelling.")
        if len(actors) != len(place):
            raise InputError(
                f"The actors table has {len(actors)} rows and the matrix {len(place)}. "
                "List one actor for each row, in order."
            )
        return replace(source, actors=actors, labelled=True)
    layers = {name: layer.moved(place) for name, layer in source.layers.items()}
    own = source.actors.drop(columns=actors.columns, errors="ignore")
    return replace(
        source, actors=actors.join(own), layers=layers, labelled=True, own_labels=own.index
    )
