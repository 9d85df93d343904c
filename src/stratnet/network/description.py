"""What a network holds, and how it was read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.core.results import Result
from stratnet.io.output import PathLike
from stratnet.network.network import Network, NetworkLike, as_network, build
from stratnet.network.pooling import joined_notes
from stratnet.network.reading import opened
from stratnet.network.wave_files import waves_of
from stratnet.network.waves import all_seen, changes, wave_names

_LAYERS_COUNTED = 50


@dataclass(frozen=True, slots=True)
class Description(Result):
    """Counts of a network. Ties are directed, and ``unknown`` counts pairs."""

    topic = "description"

    name: str
    actors: int
    ties: int
    unknown: int
    weighted: bool
    undirected: bool
    layers: tuple[str, ...]
    attributes: tuple[str, ...]
    notes: tuple[str, ...]
    citation: str | None
    waves: tuple[str, ...] = ()
    contacts: int | None = None
    """How many contacts a log holds."""
    span: tuple[str, str] | None = None
    """The first and the last time in a log."""
    sample: str | None = None
    """A label by which to check an encoding other than UTF-8."""
    layer_ties: tuple[int, ...] = ()
    """The ties in each of the first layers, where they are described together."""
    wave_ties: tuple[int, ...] = ()
    """The ties in each wave, if waves are described. ``ties`` then counts the pairs ever tied."""
    changes: pd.DataFrame | None = field(default=None, compare=False, repr=False)
    """For waves, a row for each period: ``actors`` in both waves, ``joined``, ``left``, ties
    ``kept``, ``gained`` and ``lost``, pairs ``unknown`` in either wave, and ``jaccard``."""

    def to_dict(self) -> dict[str, Any]:
        if self.changes is None:
            return asdict(self)
        table = self.changes.reset_index().astype(object)
        return asdict(self) | {"changes": table.where(table.notna(), None).to_dict("records")}

    def reading(self) -> str:
        """Return what was read and what was dropped, in a line or two."""
        first, *rest = self.findings()
        return " ".join([first, *self.details(), *rest])


def describe(
    network: NetworkLike = None, *, waves: Sequence[NetworkLike] | None = None
) -> Description:
    """Return a network's size, layers and attributes, and notes on what reading changed.

    Parameters
    ----------
    network : Network, graph or square table
        The network to describe.
    waves : sequence of networks
        In its place, waves of the same people, earliest first. ``changes`` then holds the table
        of what changed from each to the next.

    Returns
    -------
    Description

    Raises
    ------
    InputError
        If a graph or table cannot be made a network, or there are fewer than two waves.

    Examples
    --------
    >>> sn.describe(sn.datasets.sampson()).reading()
    'Read 18 actors and 88 ties from dataset:sampson.'
    >>> before, after = [[0, 1, 1], [0, 0, 0], [0, 0, 0]], [[0, 1, 0], [1, 0, 1], [0, 0, 0]]
    >>> sn.describe(waves=[before, after]).changes["jaccard"].tolist()
    [0.25]
    """
    listed = isinstance(network, list | tuple) and any(isinstance(n, Network) for n in network)
    if listed or (network is None) == (waves is None):
        raise InputError("Give either one network, or a list of networks as waves=.")
    if waves is not None:
        return _of_waves([as_network(wave) for wave in waves])
    net = as_network(network)
    return Description(
        name=net.origin.name,
        actors=len(net),
        ties=int(net.ties.nnz),
        unknown=net.unknown_pairs,
        weighted=net.weighted,
        undirected=net.undirected,
        layers=net.origin.layers,
        attributes=tuple(map(str, net.attributes.columns)),
        notes=net.origin.notes,
        citation=net.origin.citation,
        waves=net.origin.waves,
        contacts=None if net.log is None else len(net.log),
        span=None if net.log is None else _span(net.log["time"].dropna()),
        sample=net.origin.sample,
    )


def _of_waves(waves: list[Network]) -> Description:
    if len(waves) < 2:
        raise InputError(f"At least two waves are needed, and there are {len(waves)}.")
    names = wave_names(waves)
    return replace(
        describe(all_seen(waves)),
        name=some(dict.fromkeys(wave.origin.name for wave in waves)),
        unknown=sum(wave.unknown_pairs for wave in waves),
        weighted=any(wave.weighted for wave in waves),
        undirected=all(wave.undirected for wave in waves),
        layers=(),
        notes=joined_notes(dict(zip(names, waves, strict=True)), "wave"),
        waves=tuple(names),
        wave_ties=tuple(int(wave.ties.nnz) for wave in waves),
        changes=changes(waves),
    )


def _span(times: pd.Series[Any]) -> tuple[str, str] | None:
    if times.empty:
        return None
    first, last = (
        str(time).removesuffix(" 00:00:00") if times.dtype.kind == "M" else f"{time:.15g}"
        for time in times.iloc[[0, -1]]
    )
    return first, last


def describe_file(path: PathLike, **options: Any) -> Description:
    """Describe a file. Unlike reading it, this needs no choice of layer: it counts each."""
    source, rules = opened(path, **options)
    names = list(source.layers)
    in_waves = len(source.waves) > 1 and not (rules.layer or source.relations)
    if in_waves and source.absent:
        return describe(waves=waves_of(source, rules))
    if rules.layer or source.default_layer or len(names) == 1:
        return describe(build(source, rules))
    whole = describe(build(source, rules._replace(layer=names)))
    each = (build(source, rules._replace(layer=name)).ties.nnz for name in names[:_LAYERS_COUNTED])
    table = changes(waves_of(source, rules)) if in_waves else None
    return replace(whole, layer_ties=tuple(map(int, each)), changes=table)
