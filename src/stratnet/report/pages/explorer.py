"""A network on a page, with the ties, numbers and colours that its reader can call up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stratnet.core.prose import some
from stratnet.network.cohort import on_roster
from stratnet.network.network import Network
from stratnet.report.export import Drawing
from stratnet.report.pages.blocks import Block, Picture, cells, picture_of
from stratnet.report.plot import canvas, looks
from stratnet.report.plot.cast import Cast, Colouring, Relation
from stratnet.report.plot.changes import GAINED, LOST
from stratnet.report.plot.graph import MOST_ACTORS

MOST_DRAWN = 300
"""Pages draw no observed network of more actors than this."""
_MOST_ATTRIBUTES = 40
_MOST_LISTED = 200_000


def too_large(net: Network) -> list[Block]:
    """Say that a network is not drawn, if it has too many actors for a page."""
    if len(net) <= MOST_DRAWN:
        return []
    return [
        f"With {len(net):,} actors, the network is too large to draw here; the limit is "
        f"{MOST_DRAWN}. In Python, stratnet.plot.network draws up to {MOST_ACTORS:,}."
    ]


def network_picture(
    draw: Callable[[], Figure],
    caption: str,
    facts: Mapping[str, Any] | None = None,
    colourings: Sequence[Colouring] = (),
    relations: Sequence[Relation] = (),
) -> Picture:
    """Draw a network that a reader can explore.

    ``facts`` are the columns of a table about some actors, whom ``Actor`` names. ``colourings``
    and ``relations`` are offered besides those of the figure.
    """
    return explorable(Drawing("", caption, draw), facts, colourings, relations)


def explorable(
    drawing: Drawing,
    facts: Mapping[str, Any] | None = None,
    colourings: Sequence[Colouring] = (),
    relations: Sequence[Relation] = (),
) -> Picture:
    """Put a drawing on a page, as in :func:`network_picture` if it is a network."""
    picture = picture_of(drawing)
    if (cast := drawing.cast) is None:
        return picture
    net, own = cast.network, [cast.colouring] if cast.colouring else []
    found = [*own, *colourings]
    attributes = _attributes(net, {each.name.lower() for each in found})
    listed = [r for r in (*cast.relations, *relations) if len(r.sources) <= _MOST_LISTED]
    explorer = {
        **_places(cast),
        "labels": net.labels.tolist(),
        "silent": np.flatnonzero(~net.answered).tolist(),
        "facts": _facts(net, facts or {"Actor": []}),
        "relations": [*map(_relation, listed)],
        "lines": cast.lines,
        "drawn": bool(own),
        "colourings": [
            *(_colouring(each, told=each is cast.colouring) for each in found),
            *(_colouring(each, told=True) for each in attributes),
            *(_colouring(each, told=False) for each in _degrees(net)),
        ],
    }
    held = some([each.name for each in attributes], _MOST_ATTRIBUTES) if attributes else ""
    notes = [picture.caption, held and f"For colouring, this file holds each actor's {held}."]
    if len(listed) < len(cast.relations):
        notes.append("The ties are too many to list.")
    return replace(picture, caption=" ".join(filter(None, notes)), explorer=explorer)


def tie_changes(before: Network, after: Network, net: Network, since: str) -> list[Relation]:
    """Return the ties that were added and dropped, by the rows of ``net``.

    Only pairs that are known at both times count.
    """
    earlier, later = (on_roster(wave, net.labels) for wave in (before, after))
    change = later.ties.sign() - earlier.ties.sign()
    for wave in (earlier, later):
        change = change - change.multiply(wave.unknown)
    pairs = change.tocoo()
    i, j = pairs.row.astype(np.int64), pairs.col.astype(np.int64)
    present = net.labels.isin(before.labels) & net.labels.isin(after.labels)
    known = (earlier.answered & later.answered)[i] & present[j]
    ways = (
        ("Added", known & (pairs.data > 0), GAINED),
        ("Dropped", known & (pairs.data < 0), LOST),
    )
    return [Relation(f"{way} since {since}", "", i[k], j[k], colour) for way, k, colour in ways]


def _places(cast: Cast) -> dict[str, Any]:
    """Return the actors' places and the marks' size in the SVG's units, which run downwards."""
    x, y = canvas.to_points(cast.ax, cast.xy).T
    height = 72 * canvas.figure_of(cast.ax).get_figheight()
    top = height - 72 * cast.ax.bbox.y1 / cast.ax.figure.dpi
    places = {"x": x, "y": height - y, "size": cast.size, "top": top}
    return {name: np.round(values, 1).tolist() for name, values in places.items()}


def _attributes(net: Network, taken: set[str]) -> list[Colouring]:
    columns = ((str(name), values) for name, values in net.attributes.items())
    found = (looks.by_attribute(*column) for column in columns if column[0].lower() not in taken)
    return [*filter(None, found)][:_MOST_ATTRIBUTES]


def _degrees(net: Network) -> list[Colouring]:
    received, sent = np.bincount(net.ties.indices, minlength=len(net)), np.diff(net.ties.indptr)
    counts = {"Ties": sent} if net.undirected else {"Ties received": received, "Ties sent": sent}
    found = (looks.by_band(name, pd.Series(values)) for name, values in counts.items())
    return [each for each in found if len(each.looks) > 1]


def _colouring(colouring: Colouring, *, told: bool) -> dict[str, Any]:
    """If ``told``, an actor's look is also listed among its facts."""
    return {
        "name": colouring.name,
        "looks": [look._asdict() for look in colouring.looks],
        "codes": colouring.codes.tolist(),
        "told": told,
    }


def _relation(relation: Relation) -> dict[str, Any]:
    ends = {"sources": relation.sources.tolist(), "targets": relation.targets.tolist()}
    return {**relation._asdict(), **ends}


def _facts(net: Network, facts: Mapping[str, Any]) -> list[tuple[str, list[str]]]:
    """Return each column's title, with its text for every actor of the network."""
    columns = {title: cells(values) for title, values in facts.items()}
    actors = columns.pop("Actor")
    texts = {
        title: [f"{cell.text} ({cell.note})" if cell.note else cell.text for cell in column]
        for title, column in columns.items()
    }
    table = pd.DataFrame({**texts, "Note": [a.note for a in actors]}, [a.text for a in actors])
    table = table.astype(object).reindex(net.labels, fill_value="")
    return [(str(title), column.tolist()) for title, column in table.items() if any(column)]
