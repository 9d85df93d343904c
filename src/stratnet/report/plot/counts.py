"""Figures that stay readable however many actors there are."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from stratnet.inference.individual.fit import Fit
from stratnet.report.plot import canvas, looks
from stratnet.report.plot.labels import name_marks, together

_STACK = (
    ("closure", True),
    ("closure", False),
    ("none", False),
    ("brokerage", False),
    ("brokerage", True),
)
"""The parts of a bar from the bottom up: a leaning, and whether it is beyond chance."""


def triads(fit: Fit, *, ax: Axes | None = None) -> Figure:
    """Draw each actor's closed triads against the number that chance would give.

    Parameters
    ----------
    fit : Fit
        The result of :func:`stratnet.infer`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Examples
    --------
    >>> fit = sn.infer(sn.datasets.sampson())
    >>> (ax,) = sn.plot.triads(fit).axes
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('Closed triads expected by chance', 'Closed triads observed')
    """
    ax = canvas.axes(ax, 4.6)
    actors = looks.standing(fit.to_frame().dropna(subset=["triads", "expected_triads"]))
    xy = actors[["expected_triads", "triads"]].to_numpy(float)
    top = xy.max(initial=4.0)
    if top > 100:
        ticks = [0, *(10**k for k in range(int(np.log10(top)) + 1))]
        for set_scale, axis in ((ax.set_xscale, ax.xaxis), (ax.set_yscale, ax.yaxis)):
            set_scale("asinh")
            axis.set_ticks(ticks, [f"{tick:,}" for tick in ticks])
            axis.minorticks_off()
    else:
        ax.locator_params(integer=True, steps=[1, 2, 5, 10])
    limits = (-0.3, 1.6 * top) if top > 100 else (-0.05 * top, 1.1 * top)
    ax.set(xlim=limits, ylim=limits)
    ax.set(xlabel="Closed triads expected by chance", ylabel="Closed triads observed")
    (level,) = ax.plot(limits, limits, color=canvas.GREY, lw=0.8, ls="--", label="as by chance")
    entries = canvas.mark(ax, xy, looks.by_evidence(actors), 7 if len(xy) <= 300 else 3)
    beyond = actors[actors["beyond_chance"]]
    spots = beyond.groupby([beyond["expected_triads"].round(2), "triads"]).groups
    if len(spots) <= 40:
        names = [together(list(labels)) for labels in spots.values()]
        places = np.array(list(spots), dtype=float).reshape(-1, 2)
        name_marks(ax, places, names, 6, canvas.to_points(ax, xy))
    return canvas.finish(ax, [*entries, level])


def leanings(fit: Fit, *, ax: Axes | None = None) -> Figure:
    """Draw the share of actors with each leaning, by how many ties they send.

    Strong colour is beyond chance, and pale colour could be chance.

    Parameters
    ----------
    fit : Fit
        The result of :func:`stratnet.infer`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Examples
    --------
    >>> fit = sn.infer(sn.datasets.sampson())
    >>> (ax,) = sn.plot.leanings(fit).axes
    >>> ax.get_ylabel()
    'Share of actors, %'
    """
    ax = canvas.axes(ax, 4.2)
    actors = looks.standing(fit.to_frame().dropna(subset="loss"))
    octaves, bar = np.unique(np.frexp(actors["out_ties"].to_numpy(float))[1], return_inverse=True)
    totals, base, entries = np.bincount(bar), np.zeros(len(octaves)), []
    for leaning, beyond in _STACK:
        chosen = (actors["leaning"] == leaning) & (actors["beyond_chance"] == beyond)
        if chosen.any():
            look = looks.LEANINGS[leaning, beyond]
            style: dict[str, Any] = {"fc": look.fill, "ec": look.edge, "lw": 0.5}
            style["hatch"] = "//" if leaning == "brokerage" else ""
            share = 100 * np.bincount(bar, chosen) / totals
            ax.bar(range(len(octaves)), share, bottom=base, **style)
            entries.append(Patch(label=look.label, **style))
            base += share
    names = [f"{_octave(k)}\n({n:,})" for k, n in zip(octaves, totals, strict=True)]
    ax.set_xticks(range(len(octaves)), names, fontsize=8 if len(names) < 11 else 7)
    ax.set(xlabel="Ties sent (number of actors)", ylabel="Share of actors, %", ylim=(0, 100))
    return canvas.finish(ax, entries)


def _octave(k: int) -> str:
    """Name the counts that have ``k`` binary digits."""
    if k < 2:
        return str(k)
    return f"{2 ** (k - 1)}+" if k > 8 else f"{2 ** (k - 1)}\N{EN DASH}{2**k - 1}"
