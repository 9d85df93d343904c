"""What every reader returns: actors, and layers of values between them, as they were found."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.errors import LimitError
from stratnet.io.grids import among
from stratnet.io.roles import StatedColumns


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
    waves: tuple[str, ...] = ()
    """The layers that are waves, earliest first."""
    sample: str | None = None
    """A label by which to check an encoding other than UTF-8. Pseudonyms remove it."""
    wave: str | None = None
    """The name of this wave in a file that holds several."""
    inputs: tuple[str, ...] = ()
    """The hashes of the files that were read beside the main one."""

    @property
    def hashes(self) -> tuple[str, ...]:
        """The hash of every file that was read."""
        return tuple(filter(None, (self.sha256, *self.inputs)))


@dataclass(frozen=True, slots=True)
class Layer:
    """Pairs as the source lists them, by position. A value of NaN is unknown."""

    senders: Ints
    receivers: Ints
    values: Floats
    mutual: bool = False
    """Whether the source says that each pair is listed once for both directions."""
    times: NDArray[Any] | None = None
    """For a log, when each contact was made: numbers or ``datetime64``."""

    @classmethod
    def of_matrix(cls, matrix: Floats) -> Layer:
        senders, receivers = np.nonzero(matrix)
        return cls(senders, receivers, matrix[senders, receivers])

    def take(self, rows: Any) -> Layer:
        """Return some of the pairs."""
        times = None if self.times is None else self.times[rows]
        return Layer(
            self.senders[rows], self.receivers[rows], self.values[rows], self.mutual, times
        )

    def moved(self, place: Ints) -> Layer:
        """Return the same pairs once each actor ``k`` stands at ``place[k]``."""
        return replace(self, senders=place[self.senders], receivers=place[self.receivers])


@dataclass(frozen=True, slots=True)
class Stated:
    """What a file that we wrote says outright. Pairs are two rows of places among ``labels``."""

    labels: pd.Index[str]
    groups: Floats
    """NaN where the file gives none."""
    answered: Bools
    unknown: Ints
    barred: Ints
    forced: Ints

    def forces(self, ties: Layer) -> Bools:
        """Return which of these ties are fixed."""
        n = len(self.labels)
        return np.isin(ties.senders * n + ties.receivers, self.forced[0] * n + self.forced[1])


@dataclass(frozen=True, slots=True)
class Source:
    """What a reader found, before any choice or cleaning."""

    actors: pd.DataFrame
    """Attributes, indexed by label."""
    layers: dict[str, Layer]
    origin: Origin = field(default_factory=Origin)
    labelled: bool = True
    default_layer: str | None = None
    grid: bool = False
    """Whether the values are the cells of a matrix, so that every pair was asked about."""
    groups: str | None = None
    """The attribute that holds separate networks apart, such as classes that reuse ids."""
    waves: tuple[str, ...] = ()
    """The layers that are waves, earliest first."""
    relations: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The waves of each relation, if several relations have waves."""
    absent: dict[str, Bools] = field(default_factory=dict)
    """The actors who are not yet there, in each layer that can tell."""
    own_labels: pd.Index[str] | None = None
    """The labels that the file itself gives, if a roster has been joined to them."""
    stated: Stated | None = None


@dataclass(frozen=True, slots=True)
class Reading:
    """A source, and who answered in each layer that can tell.

    The two stay apart until the roster is complete, since it may add actors who have no row.
    """

    source: Source
    respondents: dict[str, pd.Index[str]] = field(default_factory=dict)
    vacant: tuple[str, ...] = ()
    """Labels such as ``NA`` that mark an empty slot, unless the roster lists them."""

    def settled(self, source: Source) -> Source:
        """Return the complete ``source``, with unknown ties from every actor who has no row."""
        layers, n = dict(source.layers), len(source.actors)
        for name, ids in self.respondents.items():
            silent, ties = np.flatnonzero(~among(source.actors.index, ids)), layers[name]
            check_size(ties=len(silent) * n)
            layers[name] = replace(
                ties,
                senders=np.concatenate([ties.senders, np.repeat(silent, n)]),
                receivers=np.concatenate([ties.receivers, np.tile(np.arange(n), len(silent))]),
                values=np.concatenate([ties.values, np.full(len(silent) * n, np.nan)]),
            )
        return replace(source, layers=layers)


@dataclass(frozen=True, slots=True)
class Hints:
    """What the user said about how a table is laid out."""

    format: str | None = None
    stated: StatedColumns = field(default_factory=dict)
    """The columns of each role. The others are unused."""
    header: bool | None = None
    day_first: bool | None = None
    partly_stated: StatedColumns = field(default_factory=dict)
    """The columns of some roles. The others are guessed."""
    valued: bool = False
    """Whether the ties must have values, so that a lone column of numbers holds them."""
    timed: bool = False
    """Whether the file must be a log, so that a column with few times is not asked about."""


def roster(labels: Any) -> pd.DataFrame:
    """Return a table of actors with these labels as text, and no attributes."""
    index = pd.Index(labels, tupleize_cols=False)
    if index.dtype.kind == "i":
        index = pd.Index(pa.array(index).cast(pa.large_string()), dtype="str", name=index.name)
    elif index.dtype != "str" or index.hasnans:
        index = index.map(str).astype(str)
    return pd.DataFrame(index=index)


MOST = {"actors": 20_000_000, "ties": 100_000_000}


def check_size(**claimed: int) -> None:
    """Refuse more ``actors`` or ``ties`` than the limit, before anything that large is made."""
    for kind, number in claimed.items():
        if number > MOST[kind]:
            raise LimitError(
                f"The network has {number:,} {kind}, and the limit is {MOST[kind]:,}. "
                "Check the file's header, or take a part of the network."
            )
