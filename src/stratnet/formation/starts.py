"""The networks that dynamics start from."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.errors import InputError, LimitError
from stratnet.core.seeds import generator
from stratnet.io.source import Origin
from stratnet.model.adjacency import adjacency_of
from stratnet.network.network import Network, NetworkLike, as_network
from stratnet.network.surveys import groups_by, within

STARTS = ("random", "empty", "complete")
MOST_ACTORS, _MOST_COMPLETE = 200_000, 3_000
_RANDOM_CONTACTS = 4


def starting_network(
    actors: int | Iterable[Any] | None,
    start: NetworkLike,
    max_ties: int | str | None,
    seed: int,
    groups: str | None = None,
) -> Network:
    """Return ``start`` if it is a network, and otherwise the named start among ``actors``.

    A random start has about four mutual ties for each actor, fewer under a cap. Ties that are not
    returned would nearly all be dropped at once, and an empty network is always Nash stable.
    """
    if start is not None and not isinstance(start, str):
        if actors is not None:
            raise InputError(
                "Give actors or a starting network, not both: the network has its own."
            )
        _check_size(len(net := as_network(start)))
        return _with_groups(net, groups)
    name = start or "random"
    if name not in STARTS:
        raise InputError(f"start must be a network or one of {', '.join(STARTS)}, not {name!r}.")
    net = _with_groups(replace(_without_ties(actors), origin=Origin(f"{name} start")), groups)
    size = len(net)
    if name == "empty":
        return net
    if name == "complete":
        if size > _MOST_COMPLETE:
            raise LimitError(f"A complete start takes at most {_MOST_COMPLETE:,} actors.")
        together = net.groups[:, None] == net.groups
        return replace(net, ties=csr_array(together - np.eye(size)))
    room, rng = adjacency_of(net, max_ties).cap, generator(seed, 1)
    by_label, ties = net.labels.argsort(), net.ties
    for contact in range(_RANDOM_CONTACTS):
        free = rng.permutation(by_label[room[by_label] > contact])
        free = free[np.argsort(net.groups[free], kind="stable")]
        ends = free[: len(free) // 2 * 2].reshape(-1, 2)
        senders, receivers = ends[net.groups[ends[:, 0]] == net.groups[ends[:, 1]]].T
        matched = csr_array((np.ones(len(senders)), (senders, receivers)), shape=(size, size))
        ties = ties.maximum(matched + matched.T)
    return replace(net, ties=csr_array(ties).sorted_indices())


def _without_ties(actors: int | Iterable[Any] | None) -> Network:
    if isinstance(actors, int | np.integer):
        _check_size(int(actors))
        return Network.from_matrix(csr_array((max(actors, 1), max(actors, 1))))
    if not isinstance(actors, Iterable) or isinstance(actors, str):
        raise InputError("Give the number of actors, their labels, or a starting network.")
    table = actors if isinstance(actors, pd.DataFrame) else pd.DataFrame(index=list(actors))
    net = Network.from_matrix(csr_array((len(table), len(table))), table.index)
    _check_size(len(net))
    return replace(net, attributes=table.set_axis(net.labels))


def _check_size(actors: int) -> None:
    if actors > MOST_ACTORS:
        raise LimitError(f"The dynamics take at most {MOST_ACTORS:,} actors, not {actors:,}.")
    if actors < 3:
        raise InputError(f"A network needs at least 3 actors, not {actors}.")


def _with_groups(network: Network, column: str | None) -> Network:
    """Let actors choose only those with the same value of an attribute."""
    if column is None:
        return network
    groups = groups_by(network.attributes, column, network.ties, [])
    unknown, fixed = within(groups, network.unknown), within(groups, network.fixed)
    return replace(network, groups=groups, unknown=unknown, fixed=fixed)
