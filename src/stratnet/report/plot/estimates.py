"""Figures of a population fit: estimates with their intervals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.report.plot import canvas
from stratnet.report.plot.labels import shorten
from stratnet.report.text.population import level, personal_motives, side
from stratnet.report.text.ranges import number, range_text

if TYPE_CHECKING:
    from stratnet.inference.population.result import Population

MOST_INTERVALS = 300
_MOST_NAMES = 40
_UNITS = "in log-odds of being chosen"
SIDES = {-1: (canvas.PALETTE[0], "D"), 0: (canvas.GREY, "s"), 1: (canvas.PALETTE[1], "o")}
"""The colour and marker of what is clearly below, neither, and clearly above."""
_MEAN: dict[str, Any] = {"color": canvas.INK, "lw": 0.7, "ls": "--", "label": "mean"}
AGAINST_MEAN = {-1: "below the mean", 0: "not clearly different", 1: "above the mean"}


def motives(population: Population, *, ax: Axes | None = None) -> Figure:
    """Draw each motive's population mean with its interval, and its spread if people differ.

    Parameters
    ----------
    population : Population
        The result of :func:`stratnet.population`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If the fit has no estimate, or is ergm's MPLE.

    Examples
    --------
    >>> population = sn.population(sn.datasets.sampson())
    >>> (ax,) = sn.plot.motives(population).axes
    >>> [text.get_text() for text in ax.get_yticklabels()]
    ['Reciprocity', 'Cycles', 'Closure']
    """
    table = _varying(population).motives
    ax = _rows(ax, [str(name).capitalize() for name in table.index], f"Motive, {_UNITS}")
    entries = _against_zero(ax, table[["mean", "mean_low", "mean_high"]], population)
    if (personal := table.index.isin(personal_motives(population))).any():
        band: dict[str, Any] = {"color": canvas.FAINT, "label": "spread among actors"}
        mean, spread = table.loc[personal, ["mean", "spread"]].to_numpy(float).T
        ax.barh(np.flatnonzero(personal), 2 * spread, 0.5, left=mean - spread, **band)
        ax.use_sticky_edges = False
        entries.append(Patch(**band))
    _key(ax, entries)
    return canvas.figure_of(ax)


def terms(population: Population, *, ax: Axes | None = None) -> Figure:
    """Draw each term's coefficient with its interval, on the logit scale.

    Parameters
    ----------
    population : Population
        The result of :func:`stratnet.population`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If the fit has no estimate.

    Examples
    --------
    >>> population = sn.population(sn.datasets.sampson(), terms=["edges", "mutual"])
    >>> (ax,) = sn.plot.terms(population).axes
    >>> ax.get_xlabel()
    'Coefficient, in log-odds of a tie'
    """
    table = _fitted(population).terms
    label = "Coefficient, in log-odds of a tie" if population.settings.ergm else "Coefficient"
    ax = _rows(ax, table.index, label)
    _key(ax, _against_zero(ax, table[["coefficient", "low", "high"]], population))
    return canvas.figure_of(ax)


def differences(population: Population, *, ax: Axes | None = None) -> Figure:
    """Draw the differences in mean motives between kinds of actor; of many, the clearest.

    Parameters
    ----------
    population : Population
        The result of :func:`stratnet.population` with ``kinds``.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If the fit has no estimate, or compares no kinds of actor.

    Examples
    --------
    >>> population = sn.population(sn.datasets.sampson(), kinds="cloisterville")
    >>> (ax,) = sn.plot.differences(population).axes
    >>> ax.get_xlabel()
    'Difference, in log-odds of being chosen'
    """
    table = _fitted(population).differences.dropna()
    if table.empty:
        raise InputError("The fit compares no kinds of actor. Fit it with kinds='COLUMN'.")
    clarity = (table["difference"].abs() / (table["high"] - table["low"])).to_numpy()
    table = table.iloc[np.sort(np.argsort(-clarity, kind="stable")[:_MOST_NAMES])]
    pairs = table[["motive", "kind", "other"]].to_numpy()
    names = [f"{motive}\n" + f"{shorten(a)} \N{MINUS SIGN} {shorten(b)}" for motive, a, b in pairs]
    ax = _rows(ax, names, f"Difference, {_UNITS}", pitch=0.42)
    _key(ax, _against_zero(ax, table[["difference", "low", "high"]], population))
    return canvas.figure_of(ax)


def intervals(population: Population, motive: str = "closure", *, ax: Axes | None = None) -> Figure:
    """Draw actors' estimates of a motive in order, each with its interval.

    Only those who clearly differ from the mean are coloured, and so nobody is unless people differ
    in this motive. Past 300 actors, it draws 300 at evenly spaced ranks.

    Parameters
    ----------
    population : Population
        The result of :func:`stratnet.population`.
    motive : str, default "closure"
        A row of ``population.motives``.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If the fit has no estimate of this motive.

    Examples
    --------
    >>> population = sn.population(sn.datasets.sampson())
    >>> (ax,) = sn.plot.intervals(population, "reciprocity").axes
    >>> len(ax.get_yticks()), ax.get_xlabel()
    (18, 'Reciprocity, in log-odds of being chosen')
    """
    table, sides = actors_estimates(population, motive)
    label, mean = f"{motive.capitalize()}, {_UNITS}", population.motives["mean"][motive]
    if len(table) <= _MOST_NAMES:
        ax = _rows(ax, map(shorten, table.index[::-1]), label, pitch=0.2)
        entries = _forest(ax, table[::-1], sides[::-1], AGAINST_MEAN)
        line = ax.axvline(mean, **_MEAN)
    else:
        ranks = np.linspace(0, len(table) - 1, min(len(table), MOST_INTERVALS)).astype(int)
        ax = canvas.axes(ax, 4.2)
        ax.set(xlabel="Actors in order of their estimates, percentile", ylabel=label)
        places = 100 * ranks / (len(table) - 1)
        entries = _marks(ax, table.iloc[ranks], places, sides[ranks], AGAINST_MEAN, upright=True)
        line = ax.axhline(mean, **_MEAN)
    _key(ax, [*entries, line])
    return canvas.figure_of(ax)


def distribution(
    population: Population, motive: str = "closure", *, ax: Axes | None = None
) -> Figure:
    """Draw a histogram of actors' estimates of a motive, colouring those who differ from the mean.

    Parameters
    ----------
    population : Population
        The result of :func:`stratnet.population`.
    motive : str, default "closure"
        A row of ``population.motives``.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    InputError
        If the fit has no estimate of this motive.

    Examples
    --------
    >>> population = sn.population(sn.datasets.sampson())
    >>> (ax,) = sn.plot.distribution(population).axes
    >>> ax.get_xlabel()
    'Closure, in log-odds of being chosen'
    """
    table, sides = actors_estimates(population, motive)
    ax, values = canvas.axes(ax, 3.2), table[motive].round(9)
    bins = np.histogram_bin_edges(values, 60)
    base, entries = np.zeros(60), list[Artist]()
    for way, (colour, _) in SIDES.items():
        if (sides == way).any():
            top = base + np.histogram(values[sides == way], bins)[0]
            style: dict[str, Any] = {"color": colour, "label": AGAINST_MEAN[way], "lw": 0}
            entries.append(ax.stairs(top, bins, baseline=base, fill=True, **style))
            base = top
    ax.set(xlabel=f"{motive.capitalize()}, {_UNITS}", ylabel="Actors")
    _key(ax, [*entries, ax.axvline(population.motives["mean"][motive], **_MEAN)])
    return canvas.figure_of(ax)


def against_mean(population: Population, motive: str) -> pd.Series[int]:
    """Return 1 for each actor who is clearly above the mean, -1 below it, and otherwise 0."""
    verdicts = population.to_frame()[f"{motive}_differs"]
    sides = (verdicts == "above").astype(int) - (verdicts == "below").astype(int)
    return sides if motive in personal_motives(population) else 0 * sides


def rounded(table: pd.DataFrame) -> Floats:
    """Return rows of (estimate, low, high) without digits under a thousandth of the width."""
    values = table.to_numpy(float)
    step = 10 ** (np.floor(np.log10((values[:, 2:] - values[:, 1:2]).clip(1e-9))) - 2)
    return np.asarray((values / step).round() * step)


def _fitted(population: Population) -> Population:
    if not population.estimated:
        raise InputError(f"The network is {population.verdict}, so there is no estimate to draw.")
    return population


def _varying(population: Population) -> Population:
    if _fitted(population).motives.empty:
        raise InputError("The fit has no motives. Draw it with plot.terms.")
    return population


def actors_estimates(population: Population, motive: str) -> tuple[pd.DataFrame, Ints]:
    """Return actors' estimates with their intervals, lowest first, and each one's side."""
    if motive not in (known := _varying(population).motives.index):
        raise InputError(f"The fit has no motive {motive!r}. Choose from {some(known)}.")
    table = population.to_frame()[[motive, f"{motive}_low", f"{motive}_high"]].dropna()
    table = table.sort_index().sort_values(motive, kind="stable")
    return table, np.asarray(against_mean(population, motive)[table.index], np.int64)


def _rows(ax: Axes | None, names: Iterable[str], label: str, pitch: float = 0.34) -> Axes:
    """Return axes with one named row for each estimate, and room for its numbers on the right."""
    names, own = list(names), ax is None
    ax = canvas.axes(ax, 1.35 + pitch * len(names))
    if own:
        longest = max(len(line) for name in names for line in name.split("\n"))
        box, left = ax.get_position(), min(0.03 + 0.0095 * longest, 0.4)
        ax.set_position((left, box.y0, 0.74 - left, box.height))
    ax.set_yticks(range(len(names)), names, parse_math=False, usetex=False)
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=6)
    ax.set(ylim=(len(names) - 0.4, -0.6), xlabel=label)
    return ax


def _key(ax: Axes, entries: Sequence[Artist]) -> None:
    """Put the key in one row above the axes, centred, since they may be narrow."""
    ax.legend(
        handles=entries,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=len(entries) if sum(len(str(e.get_label())) for e in entries) < 76 else 2,
        frameon=False,
        fontsize=9,
        columnspacing=1.2,
        borderaxespad=0.1,
    )


def _against_zero(ax: Axes, table: pd.DataFrame, population: Population) -> list[Artist]:
    """Draw rows of (estimate, low, high), coloured if they are clearly above or below 0."""
    ax.axvline(0, color=canvas.INK, lw=0.7)
    sides = np.array([side(population, low, high) for _, low, high in table.to_numpy(float)])
    unclear = "includes 0" if population.verdict == "fitted" else "(not converged)"
    words = {-1: "below 0", 0: unclear, 1: "above 0"}
    return _forest(ax, table, sides, {way: f"{level(population)} {words[way]}" for way in words})


def _forest(ax: Axes, table: pd.DataFrame, sides: Ints, names: dict[int, str]) -> list[Artist]:
    """Draw rows of (estimate, low, high), with the numbers beside them."""
    for row, (x, *ends) in enumerate(rounded(table)):
        text = f"{number(x)} ({range_text(*ends)})"
        ax.text(1.02, row, text, transform=ax.get_yaxis_transform(), va="center", fontsize=8.5)
    return _marks(ax, table, np.arange(len(table)), sides, names, upright=False)


def _marks(
    ax: Axes, table: pd.DataFrame, places: Any, sides: Ints, names: dict[int, str], *, upright: bool
) -> list[Artist]:
    entries: list[Artist] = []
    for way, (colour, marker) in SIDES.items():
        if (chosen := sides == way).any():
            (value, low, high), at = table[chosen].to_numpy(float).T, places[chosen]
            if upright:
                ax.vlines(at, low, high, color=colour, lw=1, alpha=0.45)
                ax.plot(at, value, marker, color=colour, ms=2)
            else:
                ax.hlines(at, low, high, color=colour, lw=1.6)
                ax.plot(value, at, marker, color=colour, ms=5)
            entries.append(
                canvas.sample(names[way], color=colour, marker=marker, linestyle="-", ms=5)
            )
    return entries
