"""Figures of a real game."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stratnet.core.errors import InputError
from stratnet.report.plot import canvas
from stratnet.report.plot.labels import shorten

if TYPE_CHECKING:
    from stratnet.metagame.real.result import Matchups

MOST_BARS = 25


def chart(game: Matchups, *, ax: Axes | None = None) -> Figure:
    """Draw who beats whom, with the strongest strategy first and unplayed pairs in grey."""
    ax = _roomy(ax, 6.2, (0.22, 0.22, 0.7, 0.76))
    order = np.argsort(-game.table.to_numpy().mean(axis=1), kind="stable")
    shown = np.where(game.played, 100 * game.table.to_numpy(), np.nan)[np.ix_(order, order)]
    reach = np.clip(1.5 * (np.nanmax(shown) - 50), 5, 50)
    colours = colormaps["RdBu"].with_extremes(bad=canvas.FAINT)
    image = ax.imshow(shown, colours, vmin=50 - reach, vmax=50 + reach, interpolation="none")
    ticks = np.arange(0, len(order), -(-len(order) // 30))
    names = [shorten(name) for name in game.strategies[order[ticks]]]
    ax.set_xticks(ticks, names, rotation=90, parse_math=False)
    ax.set_yticks(ticks, names, parse_math=False)
    if len(order) <= 20:
        for a, b in np.argwhere(~np.isnan(shown)):
            ax.text(b, a, f"{shown[a, b]:.0f}", c=canvas.INK, size=8, ha="center", va="center")
    ax.figure.colorbar(image, ax=ax, fraction=0.04, label="Chance that the row wins (%)")
    return canvas.figure_of(ax)


def equilibrium(game: Matchups, *, ax: Axes | None = None) -> Figure:
    """Draw the largest shares and, if the equilibrium is not unique, their ranges."""
    share, low, high, unique = game.equilibrium
    top = np.argsort(-share, kind="stable")[: min((high > 0).sum(), MOST_BARS)]
    height, rows = 1.2 + 0.26 * len(top), np.arange(len(top))
    ax = _roomy(ax, height, (0.22, 0.6 / height, 0.75, 1 - 1 / height))
    ax.barh(rows, 100 * share[top], 0.7, color=canvas.PALETTE[1])
    if not unique:
        name = "range over all equilibria"
        lines = ax.hlines(rows, 100 * low[top], 100 * high[top], canvas.INK, lw=1.2, label=name)
        canvas.add_key(ax, [lines])
    ax.set_yticks(rows, [shorten(name) for name in game.strategies[top]], parse_math=False)
    ax.invert_yaxis()
    ax.set_xlabel("Share of play (%)" if unique else "Share in the most even equilibrium (%)")
    return canvas.figure_of(ax)


def adjustment(game: Matchups, *, ax: Axes | None = None) -> Figure:
    """Draw a log's skill-adjusted matchups against its raw win rates."""
    if game.raw is None:
        raise InputError("Only a match log is adjusted for skill. Read one to draw this.")
    ax, shown = canvas.axes(ax, 4.2), np.triu(game.played)
    raw, fitted = 100 * game.raw[shown], 100 * game.table.to_numpy()[shown]
    dense = len(raw) > canvas.CROWD
    ax.plot(raw, fitted, "o", c=canvas.PALETTE[1], ms=4, alpha=0.7, mew=0, rasterized=dense)
    canvas.add_key(ax, [ax.axline((50, 50), slope=1, c=canvas.GREY, lw=1, label="no change")])
    ax.set(xlabel="Raw win rate (%)", ylabel="Chance at equal skill (%)")
    return canvas.figure_of(ax)


def _roomy(ax: Axes | None, height: float, place: tuple[float, float, float, float]) -> Axes:
    """Return the caller's axes, or new ones with room for names."""
    made = canvas.axes(ax, height)
    if ax is None:
        made.set_position(place)
    return made
