"""The figure of a recommended patch."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stratnet.report.plot import canvas
from stratnet.report.plot.real_game import MOST_BARS, bars

if TYPE_CHECKING:
    from stratnet.games.balanced import Balance


def balance(result: Balance, *, ax: Axes | None = None) -> Figure:
    """Draw win rates before and after a patch, for the 25 strategies with the largest shifts.

    Parameters
    ----------
    result
        What :func:`stratnet.balance` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> figure = sn.plot.balance(sn.balance([[0.5, 0.4], [0.6, 0.5]]))
    >>> [name.get_text() for name in figure.axes[0].get_yticklabels()]
    ['2', '1']
    """
    frame = result.to_frame()
    frame = frame[frame["shift"].abs().rank(method="first", ascending=False) <= MOST_BARS]
    frame = frame.sort_values("win_rate_before", ascending=False, kind="stable")
    ax, rows = bars(ax, frame.index), np.arange(len(frame))
    before, after = 100 * frame["win_rate_before"], 100 * frame["win_rate_after"]
    blue, reach = canvas.PALETTE[1], 100 * result.within
    ax.use_sticky_edges = False
    ax.axvline(50, color=canvas.GREY, lw=0.8)
    ax.hlines(rows, before, after, canvas.GREY, lw=0.8, ls=":")
    entries: list[Artist] = [
        *ax.plot(before, rows, "o", mfc="white", mec=canvas.DARK, ms=6, label="before", zorder=3),
        *ax.plot(after, rows, "o", c=blue, ms=4.5, label="after", zorder=4),
        ax.axvspan(50 - reach, 50 + reach, color=canvas.FAINT, alpha=0.5, lw=0, label="target"),
    ]
    if result.drawn is not None:
        low, high = 100 * frame["low"], 100 * frame["high"]
        entries.append(ax.hlines(rows, low, high, blue, lw=1.4, label="95% interval after"))
    canvas.add_key(ax, entries)
    return canvas.finish(ax, xlabel="Win rate (%)")
