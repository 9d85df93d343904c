"""Networks with the ties that come and go picked out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.sparse import csr_array

from stratnet.formation.verdict import Stability, tie_by_tie
from stratnet.network.network import Network
from stratnet.report.plot import canvas
from stratnet.report.plot.graph import Sociogram
from stratnet.scenarios.losses import CUT_OFF
from stratnet.scenarios.result import WhatIf

if TYPE_CHECKING:
    from stratnet.scenarios.departure import Departure

LOST, GAINED = canvas.PALETTE[:2]
MOST_ARROWS = 60
MOST_DRAWN = 150
"""Pages draw no network of more actors than this."""


def stability(verdict: Stability, *, ax: Axes | None = None) -> Figure:
    """Draw who is content, and the ties that the others would drop and add.

    Only 60 changes are drawn: those of the actors who would gain most.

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

    Raises
    ------
    LimitError
        If there are more than 1,500 actors.

    Examples
    --------
    >>> verdict = sn.stability(sn.motifs.network("star", 5), sn.Preferences(alpha=0.1, beta=0))
    >>> (ax,) = sn.plot.stability(verdict).axes
    >>> [text.get_text() for text in ax.get_legend().texts]
    ['would change', 'tie either way', 'would drop']
    """
    net = verdict.network
    frame = verdict.to_frame().reindex(net.labels)
    moving = frame[frame["content"].isin([False])]
    every = tie_by_tie(moving.sort_values("gain", ascending=False, kind="stable"))
    shown = every.head(MOST_ARROWS).rename(columns={"actor": "source"}).assign(share=1.0)
    kinds = {
        "content": (frame["content"].isin([True]), "o", canvas.PALETTE[2]),
        "would change": (frame["content"].isin([False]), "D", canvas.DARK),
        "no verdict": (frame["content"].isna(), "o", "white"),
    }
    arrows = {
        f"would {way}": (shown[shown["change"] == way], colour)
        for way, colour in (("drop", LOST), ("add", GAINED))
    }
    return _draw(ax, net, kinds, arrows, len(every))


def what_if(result: WhatIf | Departure, *, ax: Axes | None = None) -> Figure:
    """Draw up to 60 ties that are gained or lost, paler the less robust they are.

    Leavers and those whom they cut off are marked. For a population, the arrows are each person's
    likeliest new tie, paler the smaller its chance.

    Parameters
    ----------
    result : WhatIf or Departure
        The result of :func:`stratnet.what_if`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that was drawn on.

    Raises
    ------
    LimitError
        If there are more than 1,500 actors.

    Examples
    --------
    >>> fit = sn.infer(sn.datasets.sampson())
    >>> result = sn.what_if(fit, cost=3, draws=2)
    >>> (ax,) = sn.plot.what_if(result).axes
    >>> [text.get_text() for text in ax.get_legend().texts]
    ['stays', 'tie either way', 'lost', '(60 of 88 drawn)']
    """
    net, every = result.network, result.to_frame()
    if isinstance(result, WhatIf):
        leavers, losses = result.settings.remove, result.losses
        shown = every.head(MOST_ARROWS).rename(columns={"robust": "share"})
        gains = shown["gained"] > shown["lost"]
        arrows = {"lost": (shown[~gains], LOST), "gained": (shown[gains], GAINED)}
    else:
        leavers, losses = result.leavers, every
        names = {"actor": "source", "choice_1": "target", "chance_1": "share"}
        every = every.dropna(subset="choice_1").reset_index().rename(columns=names)
        arrows = {"likeliest new tie": (every.nlargest(MOST_ARROWS, "share"), GAINED)}
    gone = pd.Series(net.labels.isin(leavers), net.labels)
    cut_off = losses[CUT_OFF].any(axis=1).reindex(net.labels, fill_value=False)
    kinds = {
        "stays": (~gone & ~cut_off, "o", canvas.DARK),
        "cut off": (cut_off, "D", LOST),
        "removed": (gone, "X", canvas.PALETTE[3]),
    }
    return _draw(ax, net, kinds, {"tie to a leaver": _ties_to(net, gone), **arrows}, len(every))


def _ties_to(net: Network, gone: pd.Series[bool]) -> tuple[pd.DataFrame, str]:
    source, target = (net.labels[end] for end in net.ties.nonzero())
    ties = pd.DataFrame({"source": source, "target": target, "share": 0.7})
    return ties[gone[target].to_numpy() & ~gone[source].to_numpy()], canvas.PALETTE[3]


def _draw(
    ax: Axes | None,
    net: Network,
    kinds: Mapping[str, tuple[pd.Series[bool], str, str]],
    arrows: Mapping[str, tuple[pd.DataFrame, str]],
    changes: int,
) -> Figure:
    """Draw actors by kind, then each set of arrows in its colour, over the faint network."""
    drawing = Sociogram(ax, net, bold=10)
    for label, (chosen, marker, colour) in kinds.items():
        style = {"marker": marker, "mfc": colour}
        drawing.key += canvas.mark(drawing.ax, drawing.xy, chosen, label, drawing.size, **style)
    drawing.lines((net.ties + net.ties.T).sign(), "tie either way", canvas.FAINT, lw=0.6, zorder=0)
    for label, (ties, colour) in arrows.items():
        if len(ties):
            i, j = (net.labels.get_indexer(pd.Index(ties[end])) for end in ("source", "target"))
            shares = csr_array((ties["share"].to_numpy(float), (i, j)), shape=net.ties.shape)
            drawing.arrows(shares, label, colour, -2 if colour == GAINED else 2, marker=">")
    if changes > MOST_ARROWS:
        drawing.key.append(canvas.sample(f"({MOST_ARROWS} of {changes:,} drawn)"))
    moving = pd.concat([ties["source"] for ties, _ in arrows.values()])
    return drawing.finish(net.labels.isin(moving))
