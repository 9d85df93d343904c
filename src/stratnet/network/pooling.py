"""Several networks that are analysed together: as one, with one roster, under pseudonyms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import block_diag, csr_array

from stratnet.core.errors import InputError
from stratnet.core.headers import spare
from stratnet.core.options import option
from stratnet.core.prose import some
from stratnet.io.grids import among
from stratnet.io.source import Origin, check_size, roster
from stratnet.network.logs import pooled_log
from stratnet.network.network import Network
from stratnet.network.pseudonyms import hidden_fields, numbered

NAME = "network"
"""The attribute that says which network an actor is from."""


def pool(networks: Mapping[str, Network]) -> Network:
    """Return several networks as one, side by side, each with groups of its own.

    Labels become ``name:label``, because classrooms may reuse ids. The attribute ``network`` holds
    the name (``network_``, if that is taken), and an attribute that a network lacks is blank for
    its actors.

    Parameters
    ----------
    networks : mapping of str to Network
        The networks by name, in the order that their actors are to have.

    Returns
    -------
    Network
        Nobody in it can choose an actor from another of the networks.

    Raises
    ------
    InputError
        If there is no network, or two labels come out alike.
    LimitError
        If the whole is past the limit of actors or ties.

    Examples
    --------
    >>> sn.pool({"monks": sn.datasets.sampson(), "boys": sn.datasets.coleman()})
    <Network of 91 actors and 331 ties>
    """
    if not networks:
        raise InputError("No network was given. Give at least one.")
    parts = list(networks.values())
    check_size(actors=sum(map(len, parts)), ties=sum(part.ties.nnz for part in parts))
    column = _naming_column(networks)
    attributes = pd.concat(
        part.attributes.assign(**{column: str(name)}).set_axis(f"{name}:" + part.labels)
        for name, part in networks.items()
    )
    labels = attributes.index
    if labels.has_duplicates:
        twice = some(labels[labels.duplicated()])
        raise InputError(f"Two networks both give {twice}. Name the networks without a colon.")
    offsets = np.cumsum([0, *(part.groups.max() + 1 for part in parts[:-1])])
    return Network(
        labels=labels,
        ties=_side_by_side([part.ties for part in parts]),
        attributes=attributes,
        unknown=_side_by_side([part.unknown for part in parts]),
        fixed=_side_by_side([part.fixed for part in parts]),
        answered=np.concatenate([part.answered for part in parts]),
        groups=np.concatenate([part.groups + k for part, k in zip(parts, offsets, strict=True)]),
        origin=_origin(networks),
        log=pooled_log([part.log for part in parts], [len(part) for part in parts]),
    )


def _naming_column(networks: Mapping[str, Network]) -> str:
    """Return the attribute for the networks' names. One that holds just those already will do."""
    taken = {
        column
        for name, part in networks.items()
        for column in part.attributes
        if column != NAME or (part.attributes[NAME] != str(name)).any()
    }
    return spare([NAME], taken)[NAME]


def _side_by_side(matrices: list[csr_array[Any]]) -> csr_array[Any]:
    whole = csr_array(block_diag(matrices, format="csr")).sorted_indices()
    whole.indices, whole.indptr = whole.indices.astype(np.int32), whole.indptr.astype(np.int32)
    return whole


def _origin(networks: Mapping[str, Network]) -> Origin:
    citations = dict.fromkeys(network.origin.citation for network in networks.values())
    return Origin(
        name=some(networks),
        notes=joined_notes(networks),
        citation=" ".join(filter(None, citations)) or None,
        inputs=tuple(file for network in networks.values() for file in network.origin.hashes),
    )


def joined_notes(networks: Mapping[str, Network], noun: str = "") -> tuple[str, ...]:
    """Give each note once, with the networks that it is about.

    With a ``noun`` for them, such as ``wave``, a note that is about all of them names none.
    """
    about: dict[str, list[str]] = {}
    for name, network in networks.items():
        for note in network.origin.notes:
            about.setdefault(note, []).append(name)
    notes = []
    for note, names in about.items():
        kind = noun and f"{noun}{'s' if len(names) > 1 else ''} "
        everywhere = noun and len(names) == len(networks)
        notes.append(note if everywhere else f"In {kind}{some(names)}: {note}")
    return tuple(notes)


@dataclass(frozen=True)
class Shown:
    """A network as outputs may show it."""

    network: Network
    key: pd.Index[str] | None = None
    """The real labels of its rows, if it is under pseudonyms."""

    @property
    def real_labels(self) -> pd.Index[str]:
        return self.network.labels if self.key is None else self.key

    def named_alike(self, wave: Network) -> Network:
        """Give an earlier wave's actors their pseudonyms, and numbers to those who have left."""
        if self.key is None:
            return wave
        wave = wave.take(numbered(wave)[1])
        rows, now = self.key.get_indexer(wave.labels).tolist(), self.network.labels
        actors = roster([now[row] if row >= 0 else f"left {k}" for k, row in enumerate(rows, 1)])
        return replace(wave, **hidden_fields(actors, wave.groups, wave.origin))


def names_of(paths: list[str]) -> list[str]:
    """Name networks after their files, with the folders too where that is needed."""
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("A network is listed twice, and would count twice. List each once.")
    stems = [Path(path.removeprefix("dataset:")).stem for path in paths]
    return stems if len(set(stems)) == len(stems) else paths


def dealt_out(networks: list[Network], own: list[Any]) -> list[Network]:
    """Deal out one roster among networks of different people, such as a school's classes.

    ``own`` holds the labels that each file gives, or None for a bare matrix.
    """
    if any(labels is None for labels in own) or (everyone := own[0].append(own[1:])).has_duplicates:
        return networks
    if len(nowhere := networks[0].labels.difference(everyone)):
        raise InputError(
            f"The networks have no actor in common, and {some(nowhere)} of {option('actors')} "
            f"would belong to none of them. Give one {option('actors')} for each network."
        )
    return [
        network.take(np.flatnonzero(among(network.labels, labels)))
        for network, labels in zip(networks, own, strict=True)
    ]


def pseudonymised(networks: list[Network], keep: list[str]) -> dict[str, Shown]:
    """Return the networks under pseudonyms, numbered from 1, with the attributes in ``keep``.

    They are renamed together, so that an attribute's value gets the same code in all of them.
    """
    if len(networks) == 1:
        return {"1": Shown(networks[0].pseudonymised(keep), pd.Index(networks[0].pseudonym_key()))}
    by_number = {str(k): network for k, network in enumerate(networks, 1)}
    whole = pool(by_number)
    ours = _naming_column(by_number)
    hidden = whole.pseudonymised([column for column in keep if column != ours])
    key = whole.pseudonym_key().str.partition(":").set_axis(["network", ":", "actor"], axis=1)
    shown = {}
    for name, network in by_number.items():
        rows = np.flatnonzero(key["network"] == name)
        part = hidden.take(rows)
        part = replace(part, **hidden_fields(part.attributes, part.groups, network.origin))
        shown[name] = Shown(part, pd.Index(key["actor"].iloc[rows]))
    return shown
