"""Charts of gains, runs and draws, which stay readable at any size of network."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from stratnet.report.plot import canvas
from stratnet.report.plot.changes import GAINED, LOST
from stratnet.report.plot.labels import shorten
from stratnet.report.text.ranges import number

if TYPE_CHECKING:
    from stratnet.formation.dynamics import Formation
    from stratnet.formation.verdict import Stability
    from stratnet.scenarios.result import WhatIf

_TOTALS = {
    "gained": "Gained",
    "lost": "Lost",
    "drift": "Change\nanyway",
    "drift_without_habit": "Anyway,\nby motives\nalone",
}
_MOST_BARS = 20


def gains(verdict: Stability, *, ax: Axes | None = None) -> Figure:
    """Draw how many actors would gain how much from the best change of their own ties.

    Parameters
    ----------
    verdict : Stability
        The result of :func:`stratnet.stability`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Examples
    --------
    >>> verdict = sn.stability(sn.motifs.network("star", 5), sn.Preferences(alpha=0.1, beta=0))
    >>> (ax,) = sn.plot.gains(verdict).axes
    >>> [int(bar.get_height()) for bar in ax.patches]
    [0, 0, 4, 1]
    """
    ax = canvas.axes(ax, 3.2)
    frame = verdict.to_frame()
    gain = frame.loc[frame["content"].isin([False]), "gain"].to_numpy(float)
    powers = np.ceil(np.log10(gain.clip(0.1, 1e5)) - 1e-9).astype(int) + 1
    heights = np.bincount(powers, minlength=3)
    bars = [("nothing", int(frame["content"].isin([True]).sum()), canvas.PALETTE[2])]
    for k, height in enumerate(heights):
        low, high = number(10.0 ** (k - 2)), number(10.0 ** (k - 1))
        name = f"up to {high}" if k == 0 else f"over {low}" if k == 6 else f"{low}\N{EN DASH}{high}"
        bars.append((name, int(height), canvas.DARK))
    if unknown := int(frame["content"].isna().sum()):
        bars.append(("no verdict", unknown, canvas.FAINT))
    names, counts, colours = zip(*bars, strict=True)
    ax.bar_label(ax.bar(names, counts, color=colours), fmt="{:,.0f}", fontsize=9, padding=2)
    _count_on(ax.yaxis)
    ax.set(xlabel="Gain in payoff from the best change of ties", ylabel="Actors")
    return canvas.figure_of(ax)


def history(formed: Formation, *, ax: Axes | None = None) -> Figure:
    """Draw the number of ties after each round, and how many of them the round changed.

    Parameters
    ----------
    formed : Formation
        The result of :func:`stratnet.form`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Examples
    --------
    >>> wants = sn.Preferences(alpha=0.1, beta=0)
    >>> formed = sn.form(start=sn.motifs.network("star", 5), preferences=wants)
    >>> (ax,) = sn.plot.history(formed).axes
    >>> ax.lines[0].get_ydata().tolist()
    [8, 0, 0]
    """
    ax = canvas.axes(ax, 3.6)
    table, lines = formed.history, []
    marker = "o" if len(table) <= 40 else ""
    series = {
        "ties": (table["ties"], GAINED, "-"),
        "ties returned": (table["ties"] * table["reciprocity"].fillna(0), canvas.DARK, ":"),
        "ties changed": (table["changes"].where(table.index > 0), LOST, "--"),
    }
    for label, (values, colour, style) in series.items():
        lines += ax.plot(values, color=colour, marker=marker, ms=4, ls=style, label=label)
    top = max(table["ties"].max(), table["changes"].max(), 1)
    _count_on(ax.xaxis, ax.yaxis)
    return canvas.finish(ax, lines, xlabel="Round", ylabel="Ties", ylim=(-0.03 * top, 1.05 * top))


def degrees(formed: Formation, *, ax: Axes | None = None) -> Figure:
    """Draw how many ties actors send at the start of a run and at its end.

    Parameters
    ----------
    formed : Formation
        The result of :func:`stratnet.form`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Examples
    --------
    >>> wants = sn.Preferences(alpha=0.1, beta=0)
    >>> formed = sn.form(start=sn.motifs.network("star", 5), preferences=wants)
    >>> (ax,) = sn.plot.degrees(formed).axes
    >>> [text.get_text() for text in ax.get_legend().texts]
    ['at the start', 'at the end']
    """
    ax = canvas.axes(ax, 3.2)
    sent = [np.diff(net.ties.indptr) for net in (formed.start, formed.network)]
    top = max(int(np.max(sent)), 4)
    width = top // 30 + 1
    colours = {"at the start": canvas.FAINT, "at the end": GAINED}
    ax.hist(sent, (np.arange(0, top + width + 1, width) - 0.5).tolist(), color=[*colours.values()])
    _count_on(ax.xaxis, ax.yaxis)
    entries = [Patch(facecolor=colour, label=name) for name, colour in colours.items()]
    return canvas.finish(ax, entries, xlabel="Ties sent", ylabel="Actors")


def agreement(result: WhatIf, *, ax: Axes | None = None) -> Figure:
    """Draw the share of draws that lose and gain each of the 20 most robust changes.

    Parameters
    ----------
    result : WhatIf
        The result of :func:`stratnet.what_if`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Examples
    --------
    >>> fit = sn.infer(sn.datasets.sampson())
    >>> result = sn.what_if(fit, cost=3, draws=2)
    >>> (ax,) = sn.plot.agreement(result).axes
    >>> ax.get_xlabel()
    'Share of simulations, %'
    """
    top, own = result.to_frame().head(_MOST_BARS), ax is None
    ax = canvas.axes(ax, 1.6 + 0.22 * len(top))
    rows = np.arange(len(top))
    for way, scale, colour in (("lost", -100, LOST), ("gained", 100, GAINED)):
        ax.barh(rows, scale * top[way], color=colour, alpha=0.3)
        ax.barh(rows, scale * np.minimum(top[way], top["robust"]), color=colour)
    names = [f"{shorten(a)} → {shorten(b)}" for a, b in top[["source", "target"]].to_numpy()]
    ax.set_yticks(rows, names, fontsize=8, parse_math=False, usetex=False)
    ticks = range(-100, 101, 25)
    ax.set_xticks(ticks, [str(abs(tick)) for tick in ticks])
    ax.set(xlabel="Share of simulations, %", xlim=(-102, 102), ylim=(max(len(top), 1) - 0.4, -0.6))
    ax.axvline(0, color=canvas.GREY, lw=0.8)
    for side in (-100, 100):
        firm = ax.axvline(side * result.FIRM, color=canvas.INK, lw=0.8, ls="--")
    firm.set_label(f"{result.FIRM:.0%} of simulations")
    if own:
        box, left = ax.get_position(), 0.04 + 0.0095 * max(map(len, names), default=0)
        ax.set_position((left, box.y0, 0.97 - left, box.height))
    keys = [Patch(facecolor=LOST, label="lost"), Patch(facecolor=GAINED, label="gained")]
    if (top["robust"] < top["gained"] + top["lost"] - 1e-9).any():
        keys.append(Patch(facecolor=(canvas.DARK, 0.3), label="pale: hangs on an assumption"))
    return canvas.finish(ax, [*keys, firm])


def totals(result: WhatIf, *, ax: Axes | None = None) -> Figure:
    """Draw the ties that each draw gains and loses, beside the drift of its unchanged run.

    Parameters
    ----------
    result : WhatIf
        The result of :func:`stratnet.what_if`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Examples
    --------
    >>> fit = sn.infer(sn.datasets.sampson())
    >>> result = sn.what_if(fit, cost=3, draws=2)
    >>> (ax,) = sn.plot.totals(result).axes
    >>> [text.get_text() for text in ax.get_yticklabels()[:3]]
    ['Gained', 'Lost', 'Change\\nanyway']
    """
    ax = canvas.axes(ax, 3.4)
    draws, settled = result.draws, result.settled.to_numpy(bool)
    marks = {"one simulation": ("o", settled), "did not converge": ("x", ~settled)}
    rows = {"gained": GAINED, "lost": LOST, "drift": canvas.GREY}
    if result.habits.any() and "drift_without_habit" in draws:
        rows["drift_without_habit"] = canvas.GREY
    offsets = 0.6 * ((np.arange(len(draws)) * 0.618 + 0.5) % 1) - 0.3
    for row, (name, colour) in enumerate(rows.items()):
        values = draws[name].to_numpy()
        for marker, chosen in marks.values():
            ax.plot(values[chosen], row + offsets[chosen], marker, color=colour, ms=4, alpha=0.55)
        ax.vlines(np.nanmedian(values), row - 0.4, row + 0.4, color=canvas.INK, lw=1.5, zorder=3)
    top = max(draws[list(rows)].max().max(), 4)
    ax.set_yticks(range(len(rows)), [_TOTALS[name] for name in rows])
    ax.set(xlabel="Ties", xlim=(-0.03 * top, 1.1 * top), ylim=(len(rows) - 0.4, -0.6))
    _count_on(ax.xaxis)
    entries = [
        canvas.sample(label, marker=marker, color=canvas.DARK, ms=5)
        for label, (marker, chosen) in marks.items()
        if chosen.any()
    ]
    entries.append(canvas.sample("median", marker="|", color=canvas.INK, ms=10))
    return canvas.finish(ax, entries)


def _count_on(*axes: Axis) -> None:
    """Keep the ticks of these axes to whole numbers."""
    for axis in axes:
        axis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_major_formatter("{x:,.0f}")
