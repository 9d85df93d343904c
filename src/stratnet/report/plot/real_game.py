"""Figures of a real game."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.report.plot import canvas
from stratnet.report.plot.labels import shorten

if TYPE_CHECKING:
    from stratnet.experiments.patch import Patch
    from stratnet.games.result import Matchups

MOST_BARS, _MOST_CELLS = 25, 400
_TIERS = {
    "strong": (canvas.PALETTE[1], "^"),
    "unclear": (canvas.GREY, "o"),
    "even": (canvas.GREY, "o"),
    "weak": (canvas.PALETTE[0], "v"),
    "rare": (canvas.FAINT, "s"),
}
_MEASURES = {"pick_rate": "Share of picks (%)", "win_rate": "Raw win rate (%)"}


def chart(game: Matchups, *, ax: Axes | None = None) -> Figure:
    r"""Draw who beats whom, with the strongest strategy first and unplayed pairs in grey.

    Parameters
    ----------
    game
        What :func:`stratnet.read_matchups` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("chart.csv").write_text(",A,B,C\nA,,6,3\nB,4,,8\nC,7,2,")
    >>> figure = sn.plot.chart(sn.read_matchups("chart.csv"))
    >>> [name.get_text() for name in figure.axes[0].get_yticklabels()]
    ['B', 'A', 'C']
    """
    size, longest = len(game.strategies), max(len(shorten(name)) for name in game.strategies)
    level = size * (longest + 1) <= 50
    room = 0.3 + 0.075 * longest  # In inches.
    below, side = 0.4 if level else room, min(2 + 0.45 * size, (7.4 - room) * 0.83, 4.8)
    height = below + side + 0.1
    width = side / 0.83  # With the colour scale.
    left = max(room, (7.5 - width) / 2)
    ax = canvas.axes(ax, height, place=(left / 7.5, below / height, width / 7.5, side / height))
    chances = np.where(game.played, 100 * game.table.to_numpy(), np.nan)
    reach = np.clip(1.5 * (np.nanmax(chances) - 50), 5, 50)
    shown = who_beats_whom(ax, chances, game.strategies, reach, level=level)
    if size <= 20:
        for (a, b), chance in np.ndenumerate(shown):
            if not np.isnan(chance):
                ink = "white" if abs(chance - 50) > 0.6 * reach else canvas.INK
                points = 8 if size > 10 else 10
                ax.text(b, a, f"{chance:.0f}", c=ink, size=points, ha="center", va="center")
    return canvas.figure_of(ax)


def who_beats_whom(
    ax: Axes, percent: Floats, names: pd.Index[str], reach: float, *, level: bool = False
) -> Floats:
    """Draw the rows' chances, strongest first, and return them as drawn. NaN is grey.

    The colours run ``reach`` to each side of 50. ``level`` keeps the columns' names upright.
    """
    order = np.argsort(-np.nan_to_num(percent, nan=50).mean(axis=1), kind="stable")
    order = order[:: -(-len(order) // _MOST_CELLS)]
    shown = percent[np.ix_(order, order)]
    colours = colormaps["RdBu"].with_extremes(bad=canvas.FAINT)
    image = ax.imshow(shown, colours, vmin=50 - reach, vmax=50 + reach, interpolation="none")
    ticks = np.arange(0, len(order), -(-len(order) // 30))
    labels = [shorten(name) for name in names[order[ticks]]]
    ax.set_xticks(ticks, labels, rotation=0 if level else 90, parse_math=False)
    ax.set_yticks(ticks, labels, parse_math=False)
    canvas.add_scale(ax, image, "Chance that the row wins (%)")
    return shown


def equilibrium(game: Matchups, *, ax: Axes | None = None) -> Figure:
    r"""Draw the largest shares, with their intervals or, for a chart, any ranges.

    Parameters
    ----------
    game
        What :func:`stratnet.read_matchups` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("chart.csv").write_text(",A,B,C\nA,,6,3\nB,4,,8\nC,7,2,")
    >>> figure = sn.plot.equilibrium(sn.read_matchups("chart.csv"))
    >>> [round(bar.get_width()) for bar in figure.axes[0].patches]
    [50, 33, 17]
    """
    if game.posterior:
        return _likely_shares(game, ax)
    share, low, high, unique = game.equilibrium
    top = np.argsort(-share, kind="stable")[: min((high > 0).sum(), MOST_BARS)]
    ax, rows = bars(ax, game.strategies[top]), np.arange(len(top))
    ax.barh(rows, 100 * share[top], 0.7, color=canvas.PALETTE[1])
    if not unique:
        name = "range over all equilibria"
        lines = ax.hlines(rows, 100 * low[top], 100 * high[top], canvas.INK, lw=1.2, label=name)
        canvas.add_key(ax, [lines])
    ax.set_xlabel("Share of play (%)" if unique else "Share in the most even equilibrium (%)")
    return canvas.figure_of(ax)


def _likely_shares(game: Matchups, ax: Axes | None) -> Figure:
    mix = 100 * game.to_frame()[~game.rare | game.rare.all()].nlargest(MOST_BARS, "share")
    ax, rows = bars(ax, mix.index), np.arange(len(mix))
    ax.barh(rows, mix["share"], 0.7, color=canvas.PALETTE[1])
    lines = ax.hlines(rows, mix["low"], mix["high"], canvas.INK, lw=1.2, label="95% interval")
    return canvas.finish(ax, [lines], xlabel="Share of the equilibrium (%)")


def tiers(game: Matchups, *, ax: Axes | None = None) -> Figure:
    r"""Draw the most played strategies' win rates against the field, with their intervals.

    Parameters
    ----------
    game
        What :func:`stratnet.read_matchups` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("counts.csv").write_text("deck,versus,won,lost\nA,B,70,30")
    >>> figure = sn.plot.tiers(sn.read_matchups("counts.csv"))
    >>> [name.get_text() for name in figure.axes[0].get_yticklabels()]
    ['A', 'B']
    """
    shown = game.tiers.assign(tier=game.standing)
    weight = shown["games"].astype(float).fillna(abs(shown["win_rate"] - 0.5))
    shown = shown[weight.rank(method="first", ascending=False) <= MOST_BARS]
    ax, rows, entries = bars(ax, shown.index), np.arange(len(shown)), []
    for tier, (colour, marker) in _TIERS.items():
        if (chosen := (shown["tier"] == tier).to_numpy()).any():
            rate, low, high = 100 * shown.loc[chosen, ["win_rate", "low", "high"]].to_numpy().T
            ax.hlines(rows[chosen], low, high, colour, lw=1.4)
            entries += ax.plot(rate, rows[chosen], marker, c=colour, label=tier)
    ax.axvline(50, color=canvas.GREY, lw=0.8)
    field = "the field" if game.posterior else "an even field"
    return canvas.finish(ax, entries, xlabel=f"Win rate against {field} (%)")


def trends(game: Matchups, *, measure: str = "pick_rate", ax: Axes | None = None) -> Figure:
    r"""Draw the usage or the raw win rate of a log's six most played strategies over time.

    Parameters
    ----------
    game
        What :func:`stratnet.read_matchups` returned.
    measure
        ``"pick_rate"``, or ``"win_rate"``, which has 95% intervals.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Raises
    ------
    InputError
        If the game was not read from a log with several dates.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("log.csv").write_text("date,winner,loser\n2024-01-01,A,B\n2024-01-02,B,C")
    >>> sn.plot.trends(sn.read_matchups("log.csv")).axes[0].get_ylabel()
    'Share of picks (%)'
    """
    if measure not in _MEASURES:
        raise InputError(f"The measure is {measure!r}. Give 'pick_rate' or 'win_rate'.")
    if game.trends is None:
        raise InputError("Only a log with several dates has trends. Read one to draw this.")
    ax, entries = canvas.axes(ax, 3.8), []
    periods = game.trends.index.unique("period")
    names = game.trends["games"].groupby("strategy").sum().nlargest(len(canvas.PALETTE)).index
    for k, name in enumerate(names):
        own, colour = 100 * game.trends.xs(name, level="strategy"), canvas.PALETTE[k]
        at = np.arange(len(periods), dtype=float)
        if measure == "win_rate":
            at += 0.06 * (k - len(names) / 2 + 0.5)
            ax.vlines(at, own["low"], own["high"], colour, lw=0.8, alpha=0.5)
        entries += ax.plot(at, own[measure], "osD^vP"[k] + "-", c=colour, ms=4, label=shorten(name))
    if measure == "win_rate":
        ax.axhline(50, color=canvas.GREY, lw=0.8)
    else:
        ax.set_ylim(bottom=0)
    ticks = np.arange(0, len(periods), -(-len(periods) // 8))
    ax.set_xticks(ticks, [period.partition("/")[0] for period in periods[ticks]])
    return canvas.finish(ax, entries, ylabel=_MEASURES[measure])


def adjustment(game: Matchups, *, ax: Axes | None = None) -> Figure:
    r"""Draw a log's skill-adjusted matchups against its raw win rates.

    Parameters
    ----------
    game
        What :func:`stratnet.read_matchups` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Raises
    ------
    InputError
        If the game was not read from a match log.

    Examples
    --------
    >>> from pathlib import Path
    >>> header = "player_a,strategy_a,player_b,strategy_b,winner"
    >>> _ = Path("log.csv").write_text(header + "\nAnn,x,Bo,y,Ann\nAnn,y,Bo,x,Ann")
    >>> sn.plot.adjustment(sn.read_matchups("log.csv")).axes[0].get_ylabel()
    'Chance at equal skill (%)'
    """
    if game.raw is None or game.skills is None:
        raise InputError("Only a log with players is adjusted for skill. Read one to draw this.")
    ax, shown = canvas.axes(ax, 4.2), np.triu(game.played)
    raw, fitted = 100 * game.raw[shown], 100 * game.table.to_numpy()[shown]
    dense = len(raw) > canvas.CROWD
    ax.plot(raw, fitted, "o", c=canvas.PALETTE[1], ms=4, alpha=0.7, mew=0, rasterized=dense)
    level = ax.axline((50, 50), slope=1, c=canvas.GREY, lw=1, label="no change")
    return canvas.finish(ax, [level], xlabel="Raw win rate (%)", ylabel="Chance at equal skill (%)")


def patch(result: Patch, *, ax: Axes | None = None) -> Figure:
    """Draw the largest changes that a patch makes to the strategies' shares, with intervals.

    Parameters
    ----------
    result
        What :func:`stratnet.patch` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> game, patched = [[0.5, 0.9], [0.1, 0.5]], [[0.5, 0.1], [0.9, 0.5]]
    >>> result = sn.patch(game, patched, trials=2, agents=20, rounds=10)
    >>> sn.plot.patch(result).axes[0].get_xlabel()
    'Change in the share of agents, percentage points'
    """
    shares = 100 * result.shares(long_run=True)
    shares = shares[shares["change"].abs().rank(method="first", ascending=False) <= MOST_BARS]
    ax = bars(ax, shares.index)
    clear, rows = shares["low"] * shares["high"] > 0, np.arange(len(shares))
    entries = []
    for name, chosen, colour in (
        ("gains", clear & (shares["change"] > 0), canvas.PALETTE[1]),
        ("loses", clear & (shares["change"] < 0), canvas.PALETTE[0]),
        ("could be chance", ~clear, canvas.FAINT),
    ):
        if chosen.any():
            ax.barh(rows[chosen], shares.loc[chosen, "change"], 0.7, color=colour)
            entries.append(canvas.sample(name, marker="s", color=colour))
    ax.hlines(rows, shares["low"], shares["high"], canvas.INK, lw=1.2)
    ax.axvline(0, color=canvas.GREY, lw=0.8)
    ax.use_sticky_edges = False
    return canvas.finish(ax, entries, xlabel="Change in the share of agents, percentage points")


def bars(ax: Axes | None, names: Collection[str]) -> Axes:
    """Return axes with a row for each strategy, from the top."""
    height = 1.2 + 0.26 * len(names)
    ax = canvas.axes(ax, height, place=(0.26, 0.6 / height, 0.71, 1 - 1 / height))
    ax.set_yticks(range(len(names)), list(map(shorten, names)), parse_math=False)
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax
