"""The one network type that every analysis takes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Ints
from stratnet.core.errors import InputError

NetworkLike: TypeAlias = Any
"""A :class:`Network`, a NetworkX graph, a square DataFrame or a square array."""


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a network came from, and what reading it changed."""

    name: str = "network"
    sha256: str | None = None
    format: str | None = None
    layers: tuple[str, ...] = ()
    """Every layer that the source holds, when it holds several."""
    notes: tuple[str, ...] = ()
    """Whole sentences on what was chosen, dropped or recoded. They never name an actor."""
    citation: str | None = None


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

    @classmethod
    def from_matrix(cls, matrix: Any, labels: Any = None) -> Network:
        a = csr_array(np.asarray(matrix, dtype=float))
        n = a.shape[0]
        index = pd.Index([str(x) for x in (range(1, n + 1) if labels is None else labels)])
        none = csr_array((n, n), dtype=bool)
        return cls(index, a, pd.DataFrame(index=index), none, none, np.ones(n, bool), np.zeros(n, np.int64))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def weighted(self) -> bool:
        """Whether any tie is weaker than 1."""
        return bool((self.ties.data != 1).any())

    @property
    def undirected(self) -> bool:
        """Whether there are ties, and each is returned at the same strength."""
        return bool(self.ties.nnz and (self.ties != self.ties.T).nnz == 0)

    def position(self, actor: object) -> int:
        """Return the row of the actor with this label."""
        if str(actor) not in self.labels:
            raise InputError(f"There is no actor {str(actor)!r}. Use a label from the network.")
        return int(self.labels.get_loc(str(actor)))

    def column(self, name: str) -> pd.Series[Any]:
        """Return an attribute. Blanks are missing values."""
        if name not in self.attributes:
            raise InputError(f"The actors have no column {name!r}.")
        return self.attributes[name]

    def codes(self, name: str) -> Ints:
        """Return an attribute as codes from 0, in the order of its values; -1 for a blank."""
        return pd.factorize(self.column(name), sort=True)[0].astype(np.int64)

    def take(self, rows: Ints) -> Network:
        """Return the network among the actors in these rows, in this order."""

        def among(matrix: csr_array[Any]) -> csr_array[Any]:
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
        )


def as_network(network: NetworkLike) -> Network:
    """Return a network as it is, and convert a graph or a square table."""
    return network if isinstance(network, Network) else Network.from_matrix(network)
