"""Networks drawn as marks and arrows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from scipy.sparse import csr_array, triu

from stratnet.core.arrays import Bools, Floats
from stratnet.core.errors import InputError, LimitError
from stratnet.core.prose import some
from stratnet.network.network import Network, NetworkLike, as_network
from stratnet.report.plot import canvas, looks
from stratnet.report.plot.cast import Cast, Colouring, Look, Relation
from stratnet.report.plot.estimates import AGAINST_MEAN, SIDES, against_mean
from stratnet.report.plot.labels import name_marks, shorten
from stratnet.report.plot.layout import positions
from stratnet.report.text.population import personal_motives
from stratnet.report.text.ranges import number

if TYPE_CHECKING:
    from stratnet.inference.individual.fit import Fit
    from stratnet.inference.population.result import Population

MOST_ACTORS = 1500
_MOST_NAMES = 100
_ARROW: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches"}
_ARROW |= {"headwidth": 6, "headlength": 8, "headaxislength": 7}


def network(
    source: Fit | Population | NetworkLike, *, colour: str | None = None, ax: Axes | None = None
) -> Figure:
    """Draw a network, with its actors coloured by an attribute or by what a fit found.

    A fit of :func:`stratnet.infer` gives strong colour to leanings beyond chance, and leaves the
    rest pale. A population colours those who differ from the mean if people differ, and otherwise
    the groups of its first ``same``.

    A returned tie is a plain dark line, any other an arrow, and weaker ties are paler. Past 100
    actors only those who stand out are named, and past 1,500 the figure is refused.

    Parameters
    ----------
    source : Fit, Population or network
        The result of :func:`stratnet.infer` or :func:`stratnet.population`, or a network in any
        form that they take.
    colour : str, optional
        An attribute, or a column of the result's ``to_frame()``. Text, and up to six whole
        numbers, are categories; other numbers get a scale. A population's motive colours only
        those who differ from the mean.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If there is nothing of that name to colour by.
    LimitError
        If there are more than 1,500 actors.

    Examples
    --------
    >>> figure = sn.plot.network(sn.motifs.network("star", 4))
    >>> figure.savefig("star.svg")
    >>> [text.get_text() for text in figure.axes[0].texts]
    ['1', '2', '3', '4']
    >>> (ax,) = sn.plot.network(sn.datasets.sampson(), colour="group").axes
    >>> [text.get_text() for text in ax.get_legend().texts][:3]
    ['group: Loyal', 'group: Outcasts', 'group: Turks']
    """
    fitted = isinstance(getattr(source, "network", None), Network)
    net = source.network if fitted else as_network(source)
    drawing = Sociogram(ax, net)
    notable = _mark(drawing, source if fitted else None, net, colour)
    if ax is None:
        drawing.make_room(len(drawing.key) + 2)
    returned = csr_array(net.ties.multiply(net.ties.T > 0))
    style = {"lw": drawing.size / 9, "rasterized": net.ties.nnz > canvas.CROWD}
    drawing.lines((returned + returned.T) / 2, "tie both ways", canvas.GREY, **style)
    if returned.nnz < net.ties.nnz:
        drawing.arrows(net.ties - returned, "tie one way", "#b4bdc7", marker=">", lw=0.8)
    return drawing.finish(ties_of(net), notable)


def default_colour(population: Population) -> str | None:
    """Return the last motive in which people differ, or else the first attribute of ``same``."""
    return next(iter([*personal_motives(population)[::-1], *population.settings.same]), None)


def by_side(population: Population, motive: str) -> Colouring:
    """Colour who is clearly above a motive's mean, and who is clearly below it."""
    labels = population.network.labels
    sides = against_mean(population, motive).reindex(labels)
    known = population.to_frame()[motive].reindex(labels).notna()
    kinds = {
        Look(f"{motive} " * abs(way) + AGAINST_MEAN[way], marker, colour): known & (sides == way)
        for way, (colour, marker) in SIDES.items()
    }
    return looks.chosen(motive.capitalize(), {**kinds, looks.LEANINGS["", False]: ~known})


def ties_of(
    net: Network, words: tuple[str, str] | None = None, colour: str = canvas.INK
) -> list[Relation]:
    """Return a network's ties for a page to list, with their strengths if they differ."""
    ties = net.ties.tocoo()
    words = words or (("Tied to", "") if net.undirected else ("Names", "Named by"))
    notes = [number(strength) for strength in ties.data] if net.weighted else []
    return [Relation(*words, ties.row.astype(np.int64), ties.col.astype(np.int64), colour, notes)]


def _mark(drawing: Sociogram, result: Any, net: Network, colour: str | None) -> Bools | None:
    """Mark the actors in colour and return who stands out, or None if nothing colours them."""
    topic = getattr(result, "topic", None)
    frame = (result.to_frame() if topic else net.attributes[[]]).reindex(net.labels)
    if topic == "population":
        colour = default_colour(result) if colour is None else colour
        if colour and colour in result.motives.index and result.estimated:
            drawing.mark(by_side(result, colour))
            return against_mean(result, colour).reindex(net.labels).isin([-1, 1]).to_numpy()
    if colour is not None:
        if colour not in (known := [*net.attributes, *frame]):
            choices = (
                f"Choose from {some(known, 30)}." if known else "The actors have no attributes."
            )
            raise InputError(f"There is no {colour!r} to colour by. {choices}")
        values = net.column(colour) if colour in net.attributes else frame[colour]
        grouping = topic == "population" and colour in result.settings.same
        numbers = None if grouping else looks.quantities(values)
        if numbers is None:
            drawing.categories(looks.by_category(colour, values))
        else:
            drawing.scale(numbers, colour)
        return np.zeros(len(net), bool)
    if topic in (None, "population"):
        return None
    actors = looks.standing(frame)
    drawing.mark(looks.by_evidence(actors))
    return actors["beyond_chance"].to_numpy()


def layers(networks: Mapping[str, NetworkLike], *, ax: Axes | None = None) -> Figure:
    """Draw several relations among the same actors, each in its own colour.

    Parameters
    ----------
    networks : mapping of str to network
        Each relation, under the name that the key gives it.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If there is no layer, or the layers differ in their actors or in their order.
    LimitError
        If there are more than 1,500 actors.

    Examples
    --------
    >>> advice, lunch = sn.motifs.network("star", 4), sn.motifs.network("complete", 4)
    >>> (ax,) = sn.plot.layers({"advice": advice, "lunch": lunch}).axes
    >>> [text.get_text() for text in ax.get_legend().texts]
    ['advice', 'lunch']
    """
    nets = {name: as_network(each) for name, each in networks.items()}
    if len({tuple(net.labels) for net in nets.values()}) != 1:
        raise InputError("Give one or more layers with the same actors in the same order.")
    first, *others = nets.values()
    drawing, listed = Sociogram(ax, first, *others), []
    for place, ((name, net), colour) in enumerate(zip(nets.items(), cycle(canvas.PALETTE))):
        drawing.arrows(net.ties, shorten(str(name)), colour, 4 * (place - len(others) / 2))
        listed += ties_of(net, (f"{name}: to", f"{name}: from"), colour)
    return drawing.finish(listed)


class Sociogram:
    """Actors placed by their ties in one or more layers, and the key to what is drawn on them.

    Arrows suit the marks' size, or the size ``bold`` if the marks are smaller than that.
    """

    def __init__(self, ax: Axes | None, net: Network, *others: Network, bold: float = 0) -> None:
        if (n := len(net)) > MOST_ACTORS:
            raise LimitError(
                f"A drawing of {n:,} actors would be unreadable; the limit is {MOST_ACTORS:,}. "
                "Draw a part with network.take(rows), or use plot.leanings and plot.triads."
            )
        self.ax = canvas.axes(ax, 5.4 if n <= 30 else 7.0, framed=False)
        self.ax.set(xlim=(-0.1, 1.1), ylim=(-0.06, 1.06))
        self.net, self.size = net, float(np.clip(65 / n**0.5, 3, 12))
        self.xy = positions(sum((other.ties for other in others), net.ties))
        self.arrow_size = max(self.size, bold)
        self.key: list[Artist] = []
        self.colouring: Colouring | None = None
        self.kinds_of_line: list[tuple[str, str]] = []

    def mark(self, colouring: Colouring) -> None:
        """Mark every actor."""
        self.colouring = colouring
        self.key += canvas.mark(self.ax, self.xy, colouring, self.size)

    def categories(self, colouring: Colouring) -> None:
        """Mark every actor, and put the attribute's name in the key if there is room."""
        drawn = len(self.ax.lines)
        self.mark(colouring)
        values = [look.label for look in colouring.looks]
        labels = [v if v in ("other", "blank") else f"{colouring.name}: {v}" for v in values]
        if any(shorten(label) != label for label in labels):
            labels = [*map(shorten, values)]
        for entry, line, label in zip(self.key, self.ax.lines[drawn:], labels, strict=False):
            entry.set_label(label)
            line.set_gid(label)

    def scale(self, numbers: pd.Series[float], name: str) -> None:
        """Colour the actors on a scale, beside the drawing."""
        known = numbers.abs() < np.inf
        x, y = self.xy[known.to_numpy()].T
        style: dict[str, Any] = {"s": self.size**2, "ec": "white", "lw": 0.6, "zorder": 3}
        dots = self.ax.scatter(x, y, c=numbers[known], cmap="viridis", **style)
        canvas.add_scale(self.ax, dots, shorten(name))
        blank = looks.chosen(name, {Look("no number", "o", "white", canvas.GREY): ~known[~known]})
        self.key += canvas.mark(self.ax, self.xy[~known.to_numpy()], blank, self.size)

    def make_room(self, entries: int) -> None:
        """Lower the top of the drawing if its key needs more than two rows of four."""
        if (rows := -(-entries // 4) - 2) > 0:
            left, bottom, width, height = self.ax.get_position().bounds
            taken = 0.2 * rows / canvas.figure_of(self.ax).get_figheight()
            self.ax.set_position((left, bottom, width, height - taken))

    def lines(self, ties: csr_array[np.float64], label: str, colour: str, **style: Any) -> None:
        """Draw a line for each pair in a symmetric matrix of strengths."""
        pairs = triu(ties)
        if pairs.nnz:
            ends = list(self.xy[np.column_stack(pairs.coords)])
            style = _style(colour, pairs.data) | style
            self.ax.add_collection(LineCollection(ends, **style), autolim=False)
            self._key_line(label, colour)

    def arrows(
        self, ties: csr_array[np.float64], label: str, colour: str, aside: float = 0, **key: Any
    ) -> None:
        """Draw ties as arrows that stop short of the marks, and ``aside`` points to one side."""
        self._key_line(label, colour, ms=4, **key)
        if not ties.nnz:
            return
        pairs, spots = ties.tocoo(), canvas.to_points(self.ax, self.xy)
        along = spots[pairs.col] - spots[pairs.row]
        length = np.maximum(np.hypot(*along.T), 1e-9)[:, None]
        trim = along * np.minimum(0.7 * self.arrow_size / length, 0.4)
        shift = aside * np.sign(pairs.col - pairs.row)[:, None] * along[:, ::-1] * (1, -1) / length
        tails = canvas.to_data(self.ax, spots[pairs.row] + trim + shift)
        heads = canvas.to_data(self.ax, spots[pairs.col] - trim + shift)
        style = _ARROW | _style(colour, pairs.data)
        self.ax.quiver(*tails.T, *(heads - tails).T, width=self.arrow_size / 1000, **style)

    def _key_line(self, label: str, colour: str, **style: Any) -> None:
        self.key.append(canvas.sample(label, linestyle="-", color=colour, **style))
        self.kinds_of_line.append((label, colour))

    def finish(self, relations: Sequence[Relation], notable: Bools | None = None) -> Figure:
        """Name the actors, the notable first. With none given, mark them all alike."""
        if notable is None:
            notable = np.zeros(len(self.xy), bool)
            self.mark(looks.chosen("", {looks.PLAIN: ~notable}))
        rows = np.argsort(~notable, kind="stable")
        if len(rows) > _MOST_NAMES:
            rows = rows[: min(notable.sum(), 30)]
        names, marks = [*map(shorten, self.net.labels[rows])], canvas.to_points(self.ax, self.xy)
        name_marks(self.ax, self.xy[rows], names, 0.7 * self.size, marks)
        shown = (self.ax, self.net, self.xy, self.size, relations, [*self.ax.lines])
        canvas.keep_cast(Cast(*shown, self.colouring, self.kinds_of_line))
        return canvas.finish(self.ax, self.key)


def _style(colour: str, strengths: Floats) -> dict[str, Any]:
    """Make weaker ties paler."""
    shades = to_rgba_array(colour, 0.25 + 0.75 * strengths)
    return {"color": shades, "rasterized": len(strengths) > canvas.CROWD}
