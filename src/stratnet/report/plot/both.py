"""The population model and the paper's estimator, side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.inference.individual.fit import Fit, estimates_of
from stratnet.model.terms import PAPER_MOTIVES
from stratnet.report.plot import canvas
from stratnet.report.plot.estimates import SIDES, actors_estimates
from stratnet.report.plot.labels import shorten
from stratnet.report.text.population import level, side
from stratnet.report.text.ranges import number

if TYPE_CHECKING:
    from stratnet.inference.population.result import Population

_MOST_ACTORS = 40
_GAP = 1.6
"""The rows that a heading takes."""
_NOTE: dict[str, Any] = {"fontsize": 8.5, "color": canvas.DARK, "va": "center"}
_ALONE = (
    "Each actor is fitted alone, in other units.\n"
    "Values on a line fit equally well,\nand an arrow means no limit."
)


def beside(
    population: Population,
    fit: Fit,
    motive: str = "closure",
    *,
    chance: bool = True,
    ax: Axes | None = None,
) -> Figure:
    """Draw the population's motives beside the paper's estimate of one motive for each actor.

    The two are in different units, so each has its own axis. Colour marks evidence: a mean that
    differs from 0, an actor who differs from the mean, or a closure that the chance tests put
    beyond chance. Past 40 actors, it draws 40 at evenly spaced ranks.

    Parameters
    ----------
    population : Population
        The result of :func:`stratnet.population`.
    fit : Fit
        The result of :func:`stratnet.infer` on the same actors.
    motive : {"closure", "reciprocity", "cycles"}, default "closure"
        The motive to show for each actor.
    chance : bool, default True
        Whether to use the fit's chance tests. Without them, the paper's estimates are all grey.
    ax : matplotlib.axes.Axes, optional
        The space to draw in. By default, a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If either result has no estimate of this motive, or their actors differ.

    Examples
    --------
    >>> monks = sn.datasets.sampson()
    >>> (ax,) = sn.plot.beside(sn.population(monks), sn.infer(monks)).axes
    >>> [panel.get_xlabel() for panel in ax.child_axes]
    ['Log-odds of being chosen', 'Closure, in units of the cost of one tie']
    """
    table, sides = actors_estimates(population, motive)
    own = _own_estimates(fit, motive, table.index, chance=chance)
    ranks = np.linspace(len(table) - 1, 0, min(len(table), _MOST_ACTORS)).round().astype(int)
    means = population.motives[["mean", "mean_low", "mean_high"]]
    above, rows = np.arange(-len(means), 0, dtype=float) - _GAP, np.arange(len(ranks), dtype=float)
    left, right = _panels(ax, above[0] - _GAP, len(ranks))
    names = [*means.index.str.capitalize(), *map(shorten, table.index[ranks])]
    left.set_yticks([*above, *rows], names, parse_math=False, usetex=False)

    left.vlines(
        [0, 0], [above[0] - 0.5, -0.5], [above[-1] + 0.5, len(ranks)], color=canvas.INK, lw=0.7
    )
    clear = np.array([side(population, low, high) for _, low, high in means.to_numpy(float)])
    _lines(left, means.to_numpy(float), above, clear)
    _note(left, above[0] - 1.1, "On average. Colour: clearly not 0")
    left.vlines(means["mean"][motive], -0.5, len(ranks), color=canvas.INK, lw=0.7, ls="--")
    _lines(left, table.to_numpy(float)[ranks], rows, sides[ranks])
    _note(left, -1.1, f"{motive.capitalize()}. Colour: differs from the dashed mean")
    _name(left, f"Population model, with {level(population)}s", "Log-odds of being chosen")

    _draw_own(right, own.iloc[ranks], motive, rows)
    return canvas.figure_of(left)


def _own_estimates(fit: Fit, motive: str, actors: pd.Index[str], *, chance: bool) -> pd.DataFrame:
    """Return the fit's rows for these actors, with the ``side`` of chance of those tested."""
    if motive not in PAPER_MOTIVES:
        raise InputError(f"The paper has no motive {motive!r}. Choose from {some(PAPER_MOTIVES)}.")
    frame = estimates_of(fit).assign(side=np.nan)
    if chance and motive == "closure":  # There is no verdict on the other motives.
        tests = fit.to_frame().dropna(subset="closure_p")
        excess = tests["triads"] - tests["expected_triads"]
        frame["side"] = np.sign(excess) * tests["beyond_chance"].isin([True])
    if len(missing := actors.difference(frame.index)):
        raise InputError(f"The fit lacks {some(missing)}. Estimate both on the same network.")
    return frame.loc[actors]


def _panels(ax: Axes | None, top: float, rows: int) -> tuple[Axes, Axes]:
    """Return two panels that share their rows, from row ``top`` down."""
    height = 1.1 + 0.19 * (rows - top)
    place = (0.01, 0.55 / height, 0.98, 1 - 0.9 / height)
    whole = canvas.axes(ax, height, framed=False, place=place)
    left, right = whole.inset_axes((0.16, 0, 0.43, 1)), whole.inset_axes((0.63, 0, 0.36, 1))
    for panel in (left, right):
        canvas.axes(panel).set(ylim=(rows - 0.3, top), yticks=[])
        panel.spines["left"].set_visible(False)
        panel.tick_params(axis="y", length=0)
        for row in range(0, rows, 2):
            panel.axhspan(row - 0.5, row + 0.5, color="#f3f5f7", lw=0, zorder=0)
    return left, right


def _draw_own(ax: Axes, own: pd.DataFrame, motive: str, rows: Floats) -> None:
    """Draw the paper's best fits. An open range runs to the edge, and ends in an arrow."""
    values = own[[motive, f"{motive}_low", f"{motive}_high"]].to_numpy(float)
    edges = _scale(ax, values[np.isfinite(values)])
    sides, tested = own["side"].fillna(0).to_numpy(int), own["side"].notna().any()
    ax.vlines(0, -0.5, len(rows), color=canvas.INK, lw=0.7)
    _lines(ax, values.clip(*edges), rows, sides)
    for ends, edge, arrow in zip(values.T[1:], edges, "<>", strict=True):
        at = rows[np.isinf(ends)]
        ax.plot(np.full(len(at), edge), at, arrow, color=canvas.GREY, ms=5, clip_on=False)
    _note(ax, (ax.get_ylim()[1] - 1.6) / 2, _ALONE)
    grey = "None can be told from chance" if tested else "Not tested against chance"
    key = "Colour: beyond chance" if sides.any() else grey
    _note(ax, -1.1, f"{motive.capitalize()}. {key}")
    _name(ax, "The paper's estimator", f"{motive.capitalize()}, in units of the cost of one tie")


def _scale(ax: Axes, values: Floats) -> tuple[float, float]:
    """Compress the far ends, where one actor would crush the rest, and return the axis's limits."""
    ax.set_xscale("asinh", linear_width=0.15)
    low, high = 2 * values.min(initial=-0.1), 2 * values.max(initial=0.5)
    steps = [0.2, *10.0 ** np.arange(13)] if high - low < 100 else 1000.0 ** np.arange(1, 5) / 100
    ticks = [tick for tick in sorted({0.0, *steps, *np.negative(steps)}) if low <= tick <= high]
    ax.set_xticks(ticks, map(number, ticks))
    ax.minorticks_off()
    return ax.set_xlim(low, high)


def _lines(ax: Axes, values: Floats, rows: Floats, sides: Ints) -> None:
    """Draw rows of (estimate, low, high), in grey where ``sides`` is 0."""
    for way, (colour, marker) in SIDES.items():
        (value, low, high), at = values[sides == way].T, rows[sides == way]
        ax.hlines(at, low, high, color=colour, lw=2 if way else 1.1)
        ax.plot(value, at, marker, color=colour, ms=5.5 if way else 4, gid=f"side {way}")


def _note(ax: Axes, row: float, text: str) -> None:
    ax.text(0, row, text, transform=ax.get_yaxis_transform(), **_NOTE)


def _name(ax: Axes, title: str, unit: str) -> None:
    ax.set_title(title, loc="left", fontsize=10, fontweight="bold", color=canvas.INK)
    ax.set_xlabel(unit, fontsize=9)
