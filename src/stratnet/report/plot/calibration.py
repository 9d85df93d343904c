"""Figures of a calibration: the forecast, its record, and what explains the picks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.report.plot import canvas
from stratnet.report.plot.real_game import bars
from stratnet.report.text.calibration import PARTS

if TYPE_CHECKING:
    from stratnet.learning.calibration.result import Calibration

MOST_STRATEGIES, _MOST_TICKS = 25, 8


def forecast(result: Calibration, *, ax: Axes | None = None) -> Figure:
    """Draw the largest shares of next period's picks, with intervals, beside the last period's.

    Parameters
    ----------
    result
        What :func:`stratnet.calibrate` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = [(n % 5, "xy"[n % 2], 5 + n % 7, "xxy"[n % 3], "aab"[n % 3]) for n in range(200)]
    >>> columns = ["player_a", "strategy_a", "player_b", "strategy_b", "winner"]
    >>> log = pd.DataFrame(rows, columns=columns)
    >>> sn.plot.forecast(sn.calibrate(log)).axes[0].get_xlabel()
    'Share of picks (%)'
    """
    top = 100 * result.forecast.nlargest(MOST_STRATEGIES, "share")
    ax, rows, blue = bars(ax, top.index), np.arange(len(top)), canvas.PALETTE[1]
    interval = ax.hlines(rows, top["low"], top["high"], blue, lw=1.5, label="95% interval")
    share = ax.plot(top["share"], rows, "o", c=blue, ms=5.5, label="forecast")
    name = f"last {result.period}"
    last = ax.plot(top["last"], rows, "|", c=canvas.PALETTE[0], ms=11, mew=1.8, label=name)
    ax.set_xlim(left=0)
    return canvas.finish(ax, [*share, interval, *last], xlabel="Share of picks (%)")


def backtest(result: Calibration, *, ax: Axes | None = None) -> Figure:
    """Draw how far past forecasts missed, beside repeating the period before.

    Parameters
    ----------
    result
        What :func:`stratnet.calibrate` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Raises
    ------
    InputError
        If the log has too few periods for a backtest.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = [(n % 5, "xy"[n % 2], 5 + n % 7, "xxy"[n % 3], "aab"[n % 3]) for n in range(200)]
    >>> columns = ["player_a", "strategy_a", "player_b", "strategy_b", "winner"]
    >>> log = pd.DataFrame(rows, columns=columns)
    >>> sn.plot.backtest(sn.calibrate(log)).axes[0].get_ylabel()
    'Picks misallocated (%)'
    """
    tests = result.backtest
    if tests.empty:
        raise InputError(f"The log has too few periods to test. Try a shorter {option('period')}.")
    ax, places = canvas.axes(ax, 3.2), np.arange(len(tests))
    lines = [
        ax.plot(places, 100 * tests[column], shape, c=colour, ms=5, lw=1.2, label=name)[0]
        for column, shape, colour, name in (
            ("calibrated", "o-", canvas.PALETTE[1], "forecast"),
            ("same_as_last", "s--", canvas.PALETTE[0], f"same as last {result.period}"),
        )
    ]
    ticks = places[:: -(-len(places) // _MOST_TICKS)]
    ax.set_xticks(ticks, map(str, tests.index[ticks]))
    ax.set(xlim=(-0.5, len(tests) - 0.5), ylim=(0, 1.1 * ax.get_ylim()[1]))
    return canvas.finish(ax, lines, ylabel="Picks misallocated (%)")


def parts(result: Calibration, *, ax: Axes | None = None) -> Figure:
    """Draw what each part of the choice rule explains alone, and what is lost without it.

    Parameters
    ----------
    result
        What :func:`stratnet.calibrate` returned.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = [(n % 5, "xy"[n % 2], 5 + n % 7, "xxy"[n % 3], "aab"[n % 3]) for n in range(200)]
    >>> columns = ["player_a", "strategy_a", "player_b", "strategy_b", "winner"]
    >>> log = pd.DataFrame(rows, columns=columns)
    >>> sn.plot.parts(sn.calibrate(log)).axes[0].get_yticklabels()[0].get_text()
    'What a player picked before'
    """
    explained = 100 * result.parts["explained"]
    lost = 100 - explained[[f"without_{part}" for part in PARTS]]
    ax, rows = canvas.axes(ax, 2.7, place=(0.32, 0.22, 0.65, 0.64)), np.arange(len(PARTS))
    entries = []
    for shares, shift, colour, name in (
        (explained[list(PARTS)], -0.19, canvas.PALETTE[1], "alone"),
        (lost, 0.19, canvas.PALETTE[4], "lost without it"),
    ):
        shown = shares.fillna(0).clip(0, 100)
        bars = ax.barh(rows + shift, shown, 0.36, color=colour)
        ax.bar_label(bars, fmt="{:z.0f}", padding=3, fontsize=9)
        entries.append(canvas.sample(name, marker="s", color=colour))
    ax.set_yticks(rows, [words.capitalize() for words in PARTS.values()])
    ax.set(xlim=(0, 108), ylim=(len(PARTS) - 0.5, -0.5))
    return canvas.finish(ax, entries, xlabel="Share of the rule's gain over a blind guess (%)")
