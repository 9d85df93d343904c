"""The filter's public functions and its result."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from stratnet.core.arrays import Floats, Indices
from stratnet.core.errors import InputError
from stratnet.io.roles import Columns
from stratnet.planar.greedy import grow, strongest
from stratnet.planar.reading import weights_of
from stratnet.planar.weights import Weights, checked

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from scipy.sparse import csr_array

_TETRAHEDRON_EDGES = 6


@dataclass(frozen=True, slots=True, eq=False)
class FilteredGraph:
    """A TMFG. Its arrays hold positions in ``labels``, in order of insertion."""

    labels: tuple[Hashable, ...]
    edges: Indices
    weights: Floats
    cliques: Indices
    """The N - 3 tetrahedra."""
    separators: Indices
    """The N - 4 triangles. Number k joins clique k + 1 to the earlier ones."""
    covariances: Floats | None = None
    """The 4 by 4 covariance of each clique. Distances have none."""
    notes: tuple[str, ...] = ()
    """How the input was read."""

    def to_frame(self) -> pd.DataFrame:
        """Return the edges as ``source, target, weight``."""
        ends = self._labelled(self.edges).set_axis(["source", "target"], axis=1)
        return ends.assign(weight=self.weights)

    def clique_frame(self) -> pd.DataFrame:
        """Return the cliques' labels, as ``vertex_1`` to ``vertex_4``."""
        return self._labelled(self.cliques)

    def separator_frame(self) -> pd.DataFrame:
        """Return the separators' labels, as ``vertex_1`` to ``vertex_3``."""
        return self._labelled(self.separators)

    def to_networkx(self) -> nx.Graph[Hashable]:
        """Return the labelled, weighted graph."""
        import networkx as nx

        graph: nx.Graph[Hashable] = nx.Graph()
        graph.add_nodes_from(self.labels)
        graph.add_weighted_edges_from(self.to_frame().itertuples(index=False))
        return graph

    def precision(self, covariance: ArrayLike | pd.DataFrame | None = None) -> csr_array:
        r"""Return the sparse inverse covariance (LoGo), in the order of ``labels``.

        .. math:: J = \sum_{C} (\Sigma_C)^{-1} - \sum_{S} (\Sigma_S)^{-1}

        The sums run over the cliques and the separators. :math:`J` is zero off the graph, and its
        inverse equals the covariance on the edges and the diagonal.

        Parameters
        ----------
        covariance : array or DataFrame, optional
            The default is the covariance of the returns if they were correlated, and otherwise
            the matrix that was filtered. A DataFrame is matched to the graph by label.

        Returns
        -------
        scipy.sparse.csr_array of shape (N, N)

        Raises
        ------
        InputError
            If a clique's covariance is unknown or not positive definite.

        References
        ----------
        Barfuss, Massara, Di Matteo and Aste (2016), "Parsimonious modeling with information
        filtering networks", Physical Review E 94, 062306.

        Examples
        --------
        In a chain, the two ends are independent given the rest.

        >>> chain = [[0.5 ** abs(i - j) for j in range(5)] for i in range(5)]
        >>> inverse = sn.tmfg_graph(chain).precision()
        >>> round(float(inverse[0, 1]), 3), float(inverse[0, 4])
        (-0.667, 0.0)
        """
        from stratnet.planar.precision import logo

        blocks = self.covariances if covariance is None else self._blocks_of(covariance)
        if blocks is None:
            raise InputError("Distances have no inverse covariance. Give covariances or series.")
        return logo(self.cliques, blocks, self.labels)

    def precision_frame(self, covariance: ArrayLike | pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the diagonal and the edges of :meth:`precision`, with their labels.

        Parameters
        ----------
        covariance : array or DataFrame, optional
            The default is the covariance of the returns if they were correlated, and otherwise
            the matrix that was filtered. A DataFrame is matched to the graph by label.

        Returns
        -------
        DataFrame
            ``source, target, precision``: one row for each vertex, then one for each edge.

        Examples
        --------
        >>> chain = [[0.5 ** abs(i - j) for j in range(5)] for i in range(5)]
        >>> sn.tmfg_graph(chain).precision_frame().shape
        (14, 3)
        """
        vertices = np.arange(len(self.labels), dtype=np.int32)
        cells = np.vstack([np.column_stack([vertices, vertices]), self.edges])
        ends = self._labelled(cells).set_axis(["source", "target"], axis=1)
        return ends.assign(precision=self.precision(covariance)[cells[:, 0], cells[:, 1]])

    def _blocks_of(self, covariance: ArrayLike | pd.DataFrame) -> Floats:
        matrix, names = checked(covariance), list(map(str, self.labels))
        given = list(map(str, matrix.labels)) if hasattr(covariance, "columns") else names
        place = {name: k for k, name in enumerate(given)}
        if len(matrix.labels) != len(names) or set(place) != set(names):
            raise InputError("The covariance and the graph differ in their vertices. Match them.")
        return _blocks(matrix.values, np.array([place[name] for name in names])[self.cliques])

    def _labelled(self, rows: Indices) -> pd.DataFrame:
        import pandas as pd

        columns = ([self.labels[i] for i in column] for column in rows.T)
        return pd.DataFrame({f"vertex_{k}": column for k, column in enumerate(columns, 1)})


def tmfg(
    weights: ArrayLike | pd.DataFrame | PathLike[str],
    *,
    start: Iterable[Hashable] | None = None,
    correlate: str | None = None,
    distances: bool | None = None,
    columns: Columns = None,
    encoding: str | None = None,
) -> Indices:
    """Return the 3N - 6 edges of the triangulated maximally filtered graph, as row positions.

    From a tetrahedron, each step joins the vertex ``v`` and the face ``(a, b, c)`` with the largest
    :math:`w_{va} + w_{vb} + w_{vc}`. Ties are broken in a fixed pseudo-random order.

    Parameters
    ----------
    weights : array, DataFrame or path
        A symmetric matrix of four rows or more, one of its triangles, a long table of pairs, or
        series to ``correlate``. A matrix's columns are matched to its rows by label. The vertices
        of a long table are in the order of their labels as text.
    start : four labels, optional
        The first tetrahedron: labels of a DataFrame, or rows of an array. The default is the four
        largest row sums of above-mean weights.
    correlate : {"prices", "returns"}, optional
        Each column is a series, and the weights are the correlations of the returns.
    distances : bool, optional
        True keeps the smallest values, and False the largest. The default keeps the largest, and
        refuses values that look like distances.
    columns : str or mapping, optional
        The roles of columns, by header or by position from 1: ``source``, ``target`` and ``value``
        in a long table; ``time``, ``series``, ``value`` and ``skip`` among series.
    encoding : str, optional
        The encoding of a text file.

    Returns
    -------
    ndarray of shape (3N - 6, 2)
        The edges, in order of insertion.

    Raises
    ------
    InputError
        If the matrix is too small, not square, not symmetric or not finite, or ``start`` is not
        four of its rows. An ``AmbiguousError`` lists the keywords for each way to read the input.

    References
    ----------
    Massara, Di Matteo and Aste (2016), "Network filtering for big data: triangulated maximally
    filtered graph", Journal of Complex Networks 5(2).

    Examples
    --------
    Of five points on a line, the last is joined to its three nearest.

    >>> weights = [[-abs(i - j) for j in range(5)] for i in range(5)]
    >>> sn.tmfg(weights, start=[0, 1, 2, 3]).tolist()
    [[0, 1], [0, 2], [1, 2], [0, 3], [1, 3], [2, 3], [1, 4], [2, 4], [3, 4]]
    """
    matrix = _similarities(weights_of(weights, correlate, distances, columns, encoding))
    return _edges(matrix, _first(matrix, start))


def tmfg_graph(
    weights: ArrayLike | pd.DataFrame | PathLike[str],
    *,
    start: Iterable[Hashable] | None = None,
    correlate: str | None = None,
    distances: bool | None = None,
    columns: Columns = None,
    encoding: str | None = None,
) -> FilteredGraph:
    """Return the graph of :func:`tmfg` with its labels, weights, cliques and separators.

    Parameters
    ----------
    weights : array, DataFrame or path
        A symmetric matrix of four rows or more, one of its triangles, a long table of pairs, or
        series to ``correlate``. A matrix's columns are matched to its rows by label. The vertices
        of a long table are in the order of their labels as text.
    start : four labels, optional
        The first tetrahedron: labels of a DataFrame, or rows of an array. The default is the four
        largest row sums of above-mean weights.
    correlate : {"prices", "returns"}, optional
        Each column is a series, and the weights are the correlations of the returns.
    distances : bool, optional
        True keeps the smallest values, and False the largest. The default keeps the largest, and
        refuses values that look like distances.
    columns : str or mapping, optional
        The roles of columns, by header or by position from 1: ``source``, ``target`` and ``value``
        in a long table; ``time``, ``series``, ``value`` and ``skip`` among series.
    encoding : str, optional
        The encoding of a text file.

    Returns
    -------
    FilteredGraph
        The edges, with the N - 3 cliques and the N - 4 separators.

    Raises
    ------
    InputError
        If the matrix is too small, not square, not symmetric or not finite, or ``start`` is not
        four of its rows. An ``AmbiguousError`` lists the keywords for each way to read the input.

    Notes
    -----
    Ties between weights are broken in a fixed pseudo-random order. Without labels, vertices count
    from 0. Totals, and columns of text beside a labelled matrix, are left out. A triangle that is
    all empty or all zero mirrors the other. Triangles are averaged if they differ by one part in
    100,000, or by one last digit in numbers with three to six decimals.

    Among series, a row with no values, a total or an average is left out. Prices without dates or
    numbers for times keep the order of their rows.

    Values look like distances if the diagonal is zero or empty, none is negative, and they obey the
    triangle inequality or are close to squared distances between points. In a long table, a header
    such as ``distance`` decides. The check can miss other dissimilarities, and squared or noisy
    distances among fewer than ten vertices.

    References
    ----------
    Massara, Di Matteo and Aste (2016), "Network filtering for big data: triangulated maximally
    filtered graph", Journal of Complex Networks 5(2).

    Examples
    --------
    Of five points on a line, the last is joined to its three nearest.

    >>> weights = [[-abs(i - j) for j in range(5)] for i in range(5)]
    >>> graph = sn.tmfg_graph(weights, start=[0, 1, 2, 3])
    >>> graph.cliques.tolist(), graph.separators.tolist()
    ([[0, 1, 2, 3], [1, 2, 3, 4]], [[1, 2, 3]])
    """
    given = weights_of(weights, correlate, distances, columns, encoding)
    matrix = _similarities(given)
    first = _first(matrix, start)
    edges = _edges(matrix, first)
    corners, added = edges[_TETRAHEDRON_EDGES:].T  # Each step joins three corners to one vertex.
    separators = corners.reshape(-1, 3).copy()
    cliques = np.vstack([first, np.column_stack([separators, added[::3]])])
    kept, labels = given.values[edges[:, 0], edges[:, 1]], tuple(given.labels)
    covariances = _covariances(given, cliques)
    return FilteredGraph(labels, edges, kept, cliques, separators, covariances, given.notes)


def _similarities(matrix: Weights) -> Weights:
    if not matrix.distances:
        return matrix
    return checked(matrix.largest - matrix.values)._replace(labels=matrix.labels)


def _covariances(matrix: Weights, cliques: Indices) -> Floats | None:
    if matrix.distances:
        return None
    if matrix.spreads is None:
        return _blocks(matrix.values, cliques)
    spreads = matrix.spreads[cliques]
    return _blocks(matrix.values, cliques) * spreads[:, :, None] * spreads[:, None, :]


def _blocks(values: Floats, cliques: Indices) -> Floats:
    return values[cliques[:, :, None], cliques[:, None, :]]


def _edges(matrix: Weights, first: Indices) -> Indices:
    waiting = np.delete(np.arange(len(matrix.labels), dtype=np.uint32), first)
    return grow(matrix.values, first, waiting, matrix.largest)


def _first(matrix: Weights, start: Iterable[Hashable] | None) -> Indices:
    if start is None:
        return strongest(matrix.values, matrix.mean)
    given = list(start) if isinstance(start, Iterable) else [start]
    if absent := [label for label in given if label not in matrix.labels]:
        raise InputError(f"The start names {absent[0]!r}, which is not a row of the matrix.")
    if len(given) != 4 or len(set(given)) != 4:
        raise InputError(f"The start must be four different rows, not {given}.")
    return np.array([matrix.labels.index(label) for label in given], np.int32)
