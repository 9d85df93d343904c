"""Raw layers from arrays, graphs and frames."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.core.prose import some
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
    refuse_repeats(senders, receivers)
    return of_matrix(values[:, receivers.get_indexer(senders)], senders)


def refuse_repeats(rows: pd.Index[str], columns: pd.Index[str]) -> None:
    """Refuse a matrix in which a label heads two rows or two columns."""
    if twice := {*rows[rows.duplicated()], *columns[columns.duplicated()]}:
        raise InputError(f"The matrix lists {some(sorted(twice))} twice. Keep one of each.")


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
