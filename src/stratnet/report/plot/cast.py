"""What a drawing of a network shows, kept so that a page can let its reader explore it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from stratnet.core.arrays import Floats, Ints
from stratnet.network.network import Network


class Look(NamedTuple):
    """A kind of mark, and its name in the key."""

    label: str
    marker: str
    fill: str
    edge: str = "white"
    scale: float = 1.0


class Colouring(NamedTuple):
    """A look for each actor: ``codes`` are places in ``looks``."""

    name: str
    looks: Sequence[Look]
    codes: Ints


class Relation(NamedTuple):
    """Ties to list for an actor: those sent under ``title``, and any received under ``back``."""

    title: str
    back: str
    sources: Ints
    targets: Ints
    colour: str
    notes: Sequence[str] = ()
    """Nothing, or a remark on each tie, such as its strength."""


@dataclass(frozen=True, slots=True)
class Cast:
    """The actors of a drawing, where they stand on its axes, and their ties."""

    ax: Axes
    network: Network
    xy: Floats
    size: float
    """The width of a mark, in printer's points."""
    relations: Sequence[Relation]
    marks: Sequence[Artist]
    colouring: Colouring | None = None
    """None if the marks are on a continuous scale."""
    lines: Sequence[tuple[str, str]] = ()
    """The name and colour of each kind of line in the key."""
