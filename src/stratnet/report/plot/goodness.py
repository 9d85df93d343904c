"""Figures of the observed network against networks drawn from a population fit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stratnet.core.errors import InputError
from stratnet.report.plot import canvas
from stratnet.report.text.ranges import number

if TYPE_CHECKING:
    from stratnet.inference.population.goodness import Goodness

_ORANGE, _BLUE = canvas.PALETTE[:2]
_LABELS = {
    "in": ("Ties received", "Actors"),
    "out": ("Ties sent", "Actors"),
    "partners": ("Shared partners", "Ties"),
    "distance": ("Steps on the shortest path", "Pairs"),
}
_LONG_TAIL = 100
"""Past this many values, both axes are logarithmic."""


def goodness(check: Goodness, *, ax: Axes | None = None) -> Figure:
    """Draw each observed statistic against the range of networks drawn from the fit.

    Parameters
    ----------
    check : Goodness
        A population's ``goodness``, or the result of :func:`stratnet.goodness_of_fit`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Examples
    --------
    >>> (ax,) = sn.plot.goodness(sn.population(sn.datasets.sampson()).goodness).axes
    >>> [text.get_text() for text in ax.get_legend().texts][:2]
    ['range of simulations', 'observed']
    """
    table = check.table
    names = [check.statistics[name].capitalize() for name in table.index]
    height = 1.25 + 0.3 * len(names)
    ax = canvas.axes(ax, height, place=(0.29, 0.6 / height, 0.45, 1 - 1.15 / height))
    ax.set_yticks(range(len(names)), names)
    gap, fits = table["observed"] - table["simulated"], table["fits"].to_numpy()
    edge = table["high"].where(gap > 0, table["low"])
    distance = gap / (edge - table["simulated"]).abs().clip(lower=1e-9)
    entries: list[Artist] = [
        ax.axvspan(-1, 1, color=canvas.FAINT, lw=0, label="range of simulations")
    ]
    for chosen, colour, marker, name in ((fits, _BLUE, "o", ""), (~fits, _ORANGE, "D", ", missed")):
        if chosen.any():
            x, y = distance[chosen].clip(-4, 4), np.flatnonzero(chosen)
            entries += ax.plot(x, y, marker, color=colour, label=f"observed{name}")
    ax.set_xticks(range(-4, 5), [f"≤ {number(-4)}", *map(number, range(-3, 4)), "≥ 4"])
    for row, (seen, drawn) in enumerate(table[["observed", "simulated"]].to_numpy()):
        ax.text(4.6, row, f"{number(seen)} (model: {number(drawn)})", va="center", fontsize=8.5)
    label = "Gap from the simulations' mean (1 is the edge of their range)"
    return canvas.finish(ax, entries, xlim=(-4.4, 4.4), ylim=(len(names) - 0.4, -0.6), xlabel=label)


def degree_fit(check: Goodness, direction: str = "in", *, ax: Axes | None = None) -> Figure:
    """Draw an observed distribution over those of networks drawn from the fit.

    Parameters
    ----------
    check : Goodness
        A population's ``goodness``, or the result of :func:`stratnet.goodness_of_fit`.
    direction : {"in", "out", "partners", "distance"}, default "in"
        Actors by the ties that they receive or send, ties by their shared partners, or pairs
        by their distance. In an undirected network, "in" and "out" both give the degrees.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If the direction is none of these.

    Examples
    --------
    >>> (ax,) = sn.plot.degree_fit(sn.population(sn.datasets.sampson()).goodness).axes
    >>> ax.get_xlabel()
    'Ties received'
    """
    table, ax = _distribution(check, direction), canvas.axes(ax, 3.0)
    edges = np.arange(len(table) + 1) + (0.5 if direction == "distance" else -0.5)
    band: dict[str, Any] = {"fill": True, "color": canvas.FAINT, "label": "range of simulations"}
    entries: list[Artist] = [
        ax.stairs(table["high"], edges, baseline=table["low"].to_numpy(), **band),
        ax.stairs(table["simulated"], edges, baseline=None, color=canvas.GREY, label="their mean"),
    ]
    seen = table["observed"][table["observed"] > 0]
    dots: dict[str, Any] = {"color": _BLUE, "ms": 4, "label": "observed", "clip_on": False}
    entries += ax.plot(seen.index, seen, "o", **dots)
    if len(table) > _LONG_TAIL:
        ax.set(xscale="symlog", yscale="symlog", xlim=(edges[0], 1.1 * edges[-1]))
    else:
        ax.locator_params(integer=True)
    xlabel, ylabel = _LABELS[direction]
    if check.undirected and direction in ("in", "out"):
        xlabel = "Degree"
    return canvas.finish(ax, entries, xlabel=xlabel, ylabel=ylabel, ylim=(0, None))


def _distribution(check: Goodness, direction: str) -> pd.DataFrame:
    if direction not in _LABELS:
        raise InputError(
            f"direction must be 'in', 'out', 'partners' or 'distance', not {direction!r}."
        )
    if direction in ("in", "out"):
        return check.degrees.loc[["both" if check.undirected else direction]].droplevel("direction")
    return check.partners if direction == "partners" else check.distances
