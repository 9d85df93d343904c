"""The pieces that pages are made of. Each has a macro of its own name in ``blocks.html``."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from stratnet.core.prose import count
from stratnet.network.network import Network
from stratnet.report.export import Drawing
from stratnet.report.text.ranges import number


@dataclass(frozen=True, slots=True)
class Text:
    """A paragraph; ``style`` is "", "aside" or "notice"."""

    text: str
    style: str = ""


@dataclass(frozen=True, slots=True)
class Findings:
    """Sentences, of which the first is the headline."""

    sentences: Sequence[str]


@dataclass(frozen=True, slots=True)
class Facts:
    """Terms, each with its value or meaning."""

    entries: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Picture:
    """A figure as inline SVG. Make one with :func:`picture`."""

    svg: Markup
    caption: str
    explorer: Mapping[str, Any] | None = None
    """For a network, what ``explorer.js`` needs."""


@dataclass(frozen=True, slots=True)
class Cell:
    """A table's cell. It sorts by the numbers in ``key`` if any cell in its column has them."""

    text: str
    key: tuple[float, ...] = ()
    note: str = ""
    """A second, quieter line."""
    tone: str = ""
    """A CSS class."""

    @property
    def order(self) -> str:
        """The key as JavaScript reads numbers."""
        known = (float(value) for value in self.key if not math.isnan(value))
        return " ".join(f"{value:.9g}".replace("inf", "Infinity") for value in known)


class Table:
    """A sortable, searchable table of values or cells. The first column names the rows."""

    def __init__(self, name: str, columns: Mapping[str, Any]) -> None:
        self.name = name
        self.columns = {title: cells(values) for title, values in columns.items()}


Block: TypeAlias = str | Text | Findings | Facts | Picture | Table
"""A string is a plain paragraph."""


@dataclass(frozen=True, slots=True)
class Page:
    """A title and its sections, by heading."""

    title: str
    subtitle: str
    sections: Mapping[str, Sequence[Block]]


MOST_ROWS = 300
"""A table of actors or ties lists at most so many. The CSV files have them all."""
_MOST_NAMES = 12

PERSON_NOTICE = Text(
    "These are model-based readings of ties. They do not show what anyone thinks or intends, "
    "and they are no basis for decisions about a person.",
    "notice",
)
PAPER = (
    "Pagan, N. and Dörfler, F. (2019). Game theoretical inference of human behavior in social "
    "networks. Nature Communications 10, 5507."
)
CITATION = Text(PAPER, "aside")


def picture(draw: Callable[[], Figure], caption: str) -> Picture:
    """Draw a figure for a page."""
    return picture_of(Drawing("", caption, draw))


def picture_of(drawing: Drawing) -> Picture:
    """Put a drawing on a page."""
    svg, caption = drawing.svg(), drawing.caption
    svg = re.sub(r'<g id="(own-(?:marks|names|key))-\d+"', r'<g class="\1"', svg)
    # Every figure numbers its groups alike, and a page's ids must differ.
    return Picture(Markup(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])), caption)


def cells(values: Iterable[Any]) -> list[Cell]:
    """Return values as cells: numbers sort as numbers, and a missing value is blank."""

    def cell(value: Any) -> Cell:
        if isinstance(value, Cell):
            return value
        if pd.isna(value):
            return Cell("")
        if isinstance(value, Real) and not isinstance(value, bool):
            return Cell(number(float(value)), (float(value),), tone="number")
        return Cell(str(value))

    return [cell(value) for value in values]


def subtitle(network: Network) -> str:
    """Return a network's name and size."""
    size = f"{count(len(network), 'actor')} and {count(network.ties.nnz, 'tie')}"
    return f"{network.origin.name} · {size}"


def cap_used(max_ties: object) -> list[str]:
    """Say what capped the actors' ties, if anything did."""
    cap = f"by the column “{max_ties}”" if isinstance(max_ties, str) else f"at {max_ties}"
    return [] if max_ties is None else [f"Each actor's number of ties was capped {cap}."]


def payoff_method(variants: Mapping[str, object], *paragraphs: str) -> list[Block]:
    """Give a method, how the payoff differed from the paper's if it did, and the paper."""
    used = [
        "a bonus for each pair" if name == "pair_bonus" else f"{name} = {value}"
        for name, value in variants.items()
        if value is not None
    ]
    differences = [f"The payoff had these variants: {', '.join(used)}."] if used else []
    return [*paragraphs, *differences, CITATION]


def what_was_read(network: Network) -> list[Block]:
    """Say where a network came from and what reading it changed."""
    origin = network.origin
    ties = f"{network.ties.nnz:,} directed, "
    ties += "with strengths up to 1" if network.weighted else "all of strength 1"
    facts = {
        "Source": origin.name,
        "Collected by": origin.citation,
        "Format": origin.format,
        "Layers in the source": ", ".join(origin.layers),
        "Actors": f"{len(network):,}",
        "Ties": ties + ("; every tie is returned" if network.undirected else ""),
        "Non-respondents": int((~network.answered).sum()),
        "Other unanswered pairs": network.unknown.nnz,
        "Fixed pairs": network.fixed.nnz,
        "SHA-256": origin.sha256,
    }
    known = Facts({term: str(value) for term, value in facts.items() if value})
    return [known, *origin.notes]


def deviations_table(best: pd.DataFrame) -> Table:
    """Return the ties that each actor would drop and add, from ``Fit.best_deviations``."""
    changes = {f"Would {way}": map(_names, best[way]) for way in ("drop", "add")}
    return Table("best deviations", {"Actor": best.index, **changes, "Gain": best["gain"]})


def _names(labels: Sequence[str]) -> Cell:
    rest = len(labels) - _MOST_NAMES
    text = ", ".join(labels[:_MOST_NAMES]) + (f" and {rest:,} more" if rest > 0 else "")
    return Cell(text, (len(labels),))
