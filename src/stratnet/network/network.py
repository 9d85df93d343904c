"""The one network type that every analysis takes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Ints
from stratnet.core.errors import InputError
from stratnet.core.prose import count
from stratnet.io import memory
from stratnet.io.reading import read_source
from stratnet.io.roles import Columns
from stratnet.io.source import Origin, Source
from stratnet.network.building import LayerChoice, Rules, fields_of
from stratnet.network.logs import log_among
from stratnet.network.pseudonyms import disguised_columns, hidden_fields, numbered
from stratnet.network.surveys import Codes, codes_of, column_of, count_choices

NetworkLike: TypeAlias = Any
"""A :class:`Network`, a NetworkX or igraph graph, a square DataFrame, or a square array."""


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Actors and their directed ties. Rows send, and strengths lie in (0, 1]."""

    labels: pd.Index[str]
    ties: csr_array[np.float64]
    """N x N, with sorted indices and no loops or stored zeros."""
    attributes: pd.DataFrame
    """One row for each actor, indexed by label."""
    unknown: csr_array[np.bool_]
    """Pairs that a respondent left unanswered."""
    fixed: csr_array[np.bool_]
    """Pairs that the sender cannot change; ``ties`` says whether each is present."""
    answered: Bools
    """False for a non-respondent, whose whole row is unknown."""
    groups: Ints
    """Codes from 0. Actors can choose only within their own group."""
    origin: Origin = field(default_factory=Origin)
    log: pd.DataFrame | None = None
    """For a log, every contact in order of time: ``source, target, time``. The ends are rows of
    ``ties``, and the times are numbers or dates. Loops and rows that make no tie are left out, and
    an undirected contact is listed in both directions."""

    @classmethod
    def from_matrix(
        cls,
        matrix: Any,
        labels: Any = None,
        *,
        layer: LayerChoice = None,
        weights: str = "auto",
        threshold: float | None = None,
        undirected: bool = False,
        groups: str | None = None,
        missing: Codes = None,
        fixed_absent: Codes = None,
        fixed_tie: Codes = None,
    ) -> Network:
        """Return the network of a square array.

        Parameters
        ----------
        matrix : array, sparse array or DataFrame
            Rows send and columns receive. NaN is unknown.
        labels : sequence, optional
            One for each row. The default is a frame's own, or else the numbers from 1.
        layer, weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
            How values become ties, as in :func:`stratnet.read`.

        Returns
        -------
        Network

        Raises
        ------
        InputError
            If the matrix is not a square of numbers, or the labels do not fit it.

        Examples
        --------
        >>> sn.Network.from_matrix([[0, 1, 1], [1, 0, 0], [0, 0, 0]], ["Ann", "Bo", "Cy"])
        <Network of 3 actors and 3 ties>
        """
        rules = Rules(
            layer, weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
        )
        if isinstance(matrix, pd.DataFrame) and labels is None:
            return cls(**fields_of(read_source(matrix), rules))
        return cls(**fields_of(memory.of_matrix(matrix, labels), rules))

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        weight: str | None = "weight",
        *,
        layer: LayerChoice = None,
        weights: str = "auto",
        threshold: float | None = None,
        undirected: bool = False,
        groups: str | None = None,
        missing: Codes = None,
        fixed_absent: Codes = None,
        fixed_tie: Codes = None,
    ) -> Network:
        """Return a NetworkX graph's network, with its node attributes.

        Parameters
        ----------
        graph : networkx.Graph
            Of any kind. Undirected edges are mutual ties.
        weight : str, optional
            The edge attribute that holds the values. Without it, every edge is 1.
        layer, weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
            How values become ties, as in :func:`stratnet.read`.

        Returns
        -------
        Network

        Raises
        ------
        InputError
            If a value is not a number, labels repeat, or there are fewer than three actors.

        Examples
        --------
        >>> import networkx as nx
        >>> sn.Network.from_networkx(nx.path_graph(4))
        <Network of 4 actors and 6 ties>
        """
        undirected = undirected or not graph.is_directed()
        rules = Rules(
            layer, weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
        )
        return cls(**fields_of(memory.of_graph(graph, weight), rules))

    @classmethod
    def from_igraph(
        cls,
        graph: Any,
        weight: str | None = "weight",
        *,
        layer: LayerChoice = None,
        weights: str = "auto",
        threshold: float | None = None,
        undirected: bool = False,
        groups: str | None = None,
        missing: Codes = None,
        fixed_absent: Codes = None,
        fixed_tie: Codes = None,
    ) -> Network:
        """Return an igraph graph's network, with its vertex attributes.

        Parameters
        ----------
        graph : igraph.Graph
            Its vertices' ``name`` gives the labels. Undirected edges are mutual ties.
        weight : str, optional
            The edge attribute that holds the values. Without it, every edge is 1.
        layer, weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
            How values become ties, as in :func:`stratnet.read`.

        Returns
        -------
        Network

        Raises
        ------
        InputError
            If a value is not a number, labels repeat, or there are fewer than three actors.

        Examples
        --------
        >>> import igraph
        >>> sn.Network.from_igraph(igraph.Graph([(0, 1), (1, 2)], directed=True))
        <Network of 3 actors and 2 ties>
        """
        rules = Rules(
            layer, weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
        )
        return cls(**fields_of(memory.of_igraph(graph, weight), rules))

    @classmethod
    def from_pandas(
        cls,
        frame: pd.DataFrame,
        source: str | None = None,
        target: str | None = None,
        weight: str | None = None,
        *,
        actors: pd.DataFrame | None = None,
        format: str | None = None,
        columns: Columns = None,
        header: bool | None = None,
        day_first: bool | None = None,
        layer: LayerChoice = None,
        weights: str = "auto",
        threshold: float | None = None,
        undirected: bool = False,
        groups: str | None = None,
        missing: Codes = None,
        fixed_absent: Codes = None,
        fixed_tie: Codes = None,
    ) -> Network:
        """Return the network of a DataFrame, which is read as its CSV file would be.

        Parameters
        ----------
        frame : DataFrame
            One tie a row, a nomination sheet, or a matrix.
        source, target, weight : str, optional
            The columns of senders, receivers and values, if their names do not tell.
        actors : DataFrame, optional
            The roster, with any attributes, indexed by label.
        format, columns, header, day_first
            How the table is laid out, as in :func:`stratnet.read`.
        layer, weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
            How values become ties, as in :func:`stratnet.read`.

        Returns
        -------
        Network

        Raises
        ------
        InputError
            If the columns cannot be told, or the roster lacks an actor.

        Examples
        --------
        >>> import pandas as pd
        >>> asks = pd.DataFrame({"who": ["Ann", "Bo"], "whom": ["Bo", "Cy"]})
        >>> sn.Network.from_pandas(asks, "who", "whom")
        <Network of 3 actors and 2 ties>
        """
        rules = Rules(
            layer, weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
        )
        given = {"source": source, "target": target, "value": weight}
        known = {role: str(name) for role, name in given.items() if name is not None}
        found = read_source(
            frame.rename(columns=str) if known else frame,
            actors=actors,
            format=format,
            columns=columns,
            header=header,
            day_first=day_first,
            known=known,
            valued=rules.need_values,
        )
        return cls(**fields_of(found, rules))

    def to_networkx(self) -> Any:
        """Return a ``DiGraph`` with the attributes on its nodes and strengths as ``weight``."""
        import networkx as nx

        graph: Any = nx.DiGraph()
        graph.add_nodes_from(self.attributes.to_dict("index").items())
        ties = self.ties.tocoo()
        ends = (self.labels.to_numpy()[end].tolist() for end in (ties.row, ties.col))
        graph.add_weighted_edges_from(zip(*ends, ties.data.tolist(), strict=True))
        return graph

    def pseudonym_key(self) -> pd.Series[str]:
        """Return the real labels, indexed by the pseudonyms of :meth:`pseudonymised`."""
        names, rows = numbered(self)
        return pd.Series(self.labels[rows], names.rename("pseudonym"), name="actor")

    def pseudonymised(self, keep: Iterable[str] = ()) -> Network:
        """Return the network with actors renamed and reordered by their place in its structure.

        Parameters
        ----------
        keep : iterable of str
            The attributes that remain, their text as codes. The rest go, since attributes can
            identify people, and so do the names of the file, its layers and its columns.

        Returns
        -------
        Network
            :meth:`pseudonym_key` gives the real labels.

        Raises
        ------
        InputError
            If there is no such attribute.

        Examples
        --------
        >>> sn.datasets.sampson().pseudonymised().labels[:3].tolist()
        ['A01', 'A02', 'A03']
        """
        names, rows = numbered(self)
        ordered = self.take(rows)
        kept = disguised_columns(ordered.attributes, keep).set_axis(names)
        return replace(ordered, **hidden_fields(kept, ordered.groups, self.origin))

    def __repr__(self) -> str:
        ties = count(self.ties.nnz, "weighted tie" if self.weighted else "tie")
        return f"<Network of {count(len(self), 'actor')} and {ties}>"

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def weighted(self) -> bool:
        """Whether any tie is weaker than 1."""
        return bool((self.ties.data != 1).any())

    @cached_property
    def undirected(self) -> bool:
        """Whether there are ties, and each is returned at the same strength."""
        ties = self.ties
        even = np.array_equal(np.diff(ties.indptr), np.bincount(ties.indices, minlength=len(self)))
        return bool(ties.nnz and even and not (ties - ties.T).count_nonzero())

    @property
    def choices(self) -> Ints:
        """How many of each actor's pairs are neither fixed nor outside its group."""
        return count_choices(self.groups, self.fixed)

    @property
    def unknown_pairs(self) -> int:
        """How many pairs are unknown, those of non-respondents included."""
        return int(self.unknown.nnz + self.choices[~self.answered].sum())

    def position(self, actor: object) -> int:
        """Return the row of an actor.

        Parameters
        ----------
        actor : str or int
            Its label. A number is taken as text.

        Returns
        -------
        int

        Raises
        ------
        InputError
            If there is no such actor.

        Examples
        --------
        >>> monks = sn.datasets.sampson()
        >>> monks.labels[monks.position("Peter")]
        'Peter'
        """
        if str(actor) not in self.labels:
            alike = self.labels[self.labels.str.lower() == str(actor).lower()]
            fix = f"Did you mean {alike[0]!r}?" if len(alike) else "Use a label from the network."
            raise InputError(f"There is no actor {str(actor)!r}. {fix}")
        return int(self.labels.get_loc(str(actor)))  # type: ignore[arg-type]

    def positions(self, actors: object = None) -> Ints:
        """Return the rows of some actors, without repeats.

        Parameters
        ----------
        actors : label or iterable of labels, optional
            The default is everyone.

        Returns
        -------
        array of int

        Raises
        ------
        InputError
            If one of them is not in the network.

        Examples
        --------
        >>> monks = sn.datasets.sampson()
        >>> monks.labels[monks.positions(["Peter", "Basil", "Peter"])].tolist()
        ['Peter', 'Basil']
        """
        if actors is None:
            return np.arange(len(self))
        several = isinstance(actors, Iterable) and not isinstance(actors, str)
        named: Any = actors if several else [actors]
        return np.array(list(dict.fromkeys(map(self.position, named))), np.int64)

    def column(self, name: str) -> pd.Series[Any]:
        """Return an attribute.

        Parameters
        ----------
        name : str
            The attribute.

        Returns
        -------
        Series
            Indexed by label. Blanks are missing values.

        Raises
        ------
        InputError
            If there is no such attribute.

        Examples
        --------
        >>> sn.datasets.sampson().column("group")["Peter"]
        'Loyal'
        """
        return column_of(self.attributes, name)

    def codes(self, name: str) -> Ints:
        """Return an attribute as codes from 0, in the order of its values.

        Parameters
        ----------
        name : str
            The attribute.

        Returns
        -------
        array of int
            A blank is -1.

        Raises
        ------
        InputError
            If there is no such attribute, or two of its values differ only in case.

        Examples
        --------
        >>> sorted(set(sn.datasets.sampson().codes("group").tolist()))
        [0, 1, 2]
        """
        return codes_of(self.attributes, name)

    def take(self, rows: Ints) -> Network:
        """Return the network among some of the actors.

        Parameters
        ----------
        rows : array of int
            Their rows, in the order that they are to have.

        Returns
        -------
        Network

        Examples
        --------
        >>> monks = sn.datasets.sampson()
        >>> len(monks.take(monks.positions(["Peter", "Basil", "John Bosco"])))
        3
        """

        def among(matrix: csr_array[Any]) -> csr_array[Any]:
            if not matrix.nnz:
                return csr_array((len(rows), len(rows)), dtype=matrix.dtype)
            return matrix[rows][:, rows].sorted_indices()

        return replace(
            self,
            labels=self.labels[rows],
            ties=among(self.ties),
            attributes=self.attributes.iloc[rows],
            unknown=among(self.unknown),
            fixed=among(self.fixed),
            answered=self.answered[rows],
            groups=self.groups[rows],
            log=None if self.log is None else log_among(self.log, rows, len(self)),
        )


def build(source: Source, rules: Rules | None = None) -> Network:
    """Return the network of what a reader found."""
    return Network(**fields_of(source, rules or Rules()))


def as_network(network: NetworkLike) -> Network:
    """Return a network as it is, and convert a graph or a square table."""
    if isinstance(network, Network):
        return network
    if hasattr(network, "is_multigraph"):
        return Network.from_networkx(network)
    if hasattr(network, "get_edgelist"):
        return Network.from_igraph(network)
    return Network.from_matrix(network)
