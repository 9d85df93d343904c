"""Networks with the ties that come and go picked out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.sparse import csr_array

from stratnet.core.arrays import Ints
from stratnet.core.prose import percent
from stratnet.formation.verdict import Stability, tie_by_tie
from stratnet.network.network import Network
from stratnet.report.plot import canvas, looks
from stratnet.report.plot.cast import Colouring, Look, Relation
from stratnet.report.plot.graph import Sociogram, ties_of
from stratnet.scenarios.losses import CUT_OFF
from stratnet.scenarios.result import WhatIf

if TYPE_CHECKING:
    from stratnet.scenarios.departure import Departure

LOST, GAINED = canvas.PALETTE[:2]
MOST_ARROWS = 60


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
    every = every.rename(columns={"actor": "source"})
    shown = every.head(MOST_ARROWS).assign(share=1.0)
    kinds = {
        Look("content", "o", canvas.PALETTE[2]): frame["content"].isin([True]),
        Look("would change", "D", canvas.DARK): frame["content"].isin([False]),
        Look("no verdict", "o", "white", canvas.GREY): frame["content"].isna(),
    }
    ways = {"drop": LOST, "add": GAINED}
    arrows = {f"would {way}": (shown[shown["change"] == way], ways[way]) for way in ways}
    listed = [_listed(net, f"Would {w}", every[every["change"] == w], ways[w]) for w in ways]
    return _draw(ax, net, looks.chosen("Verdict", kinds), arrows, listed, len(every))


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
    >>> [text.get_text() for text in ax.get_legend().texts[:3]]
    ['stays', 'tie either way', 'lost']
    """
    net, every = result.network, result.to_frame()
    if isinstance(result, WhatIf):
        leavers, losses = result.settings.remove, result.losses
        every = every.rename(columns={"robust": "share"})
        gains, top = every["gained"] > every["lost"], np.arange(len(every)) < MOST_ARROWS
        arrows = {"lost": (every[top & ~gains], LOST), "gained": (every[top & gains], GAINED)}
        note = "robust in {:.0%}".format if len(result.draws) > 1 else None
        listed = [
            _listed(net, "Stops naming", every[~gains], LOST, note),
            _listed(net, "Starts naming", every[gains], GAINED, note),
        ]
    else:
        leavers, losses = result.leavers, every
        names = {"actor": "source", "choice_1": "target", "chance_1": "share"}
        every = every.dropna(subset="choice_1").reset_index().rename(columns=names)
        arrows = {"likeliest new tie": (every.nlargest(MOST_ARROWS, "share"), GAINED)}
        listed = [_listed(net, "Likeliest new tie", every, GAINED, percent)]
    gone = pd.Series(net.labels.isin(leavers), net.labels)
    cut_off = losses[CUT_OFF].any(axis=1).reindex(net.labels, fill_value=False)
    kinds = {
        Look("stays", "o", canvas.DARK): ~gone & ~cut_off,
        Look("cut off", "D", LOST): cut_off,
        Look("removed", "X", canvas.PALETTE[3]): gone,
    }
    arrows = {"tie to a leaver": _ties_to(net, gone), **arrows}
    return _draw(ax, net, looks.chosen("Outcome", kinds), arrows, listed, len(every))


def _listed(
    net: Network,
    title: str,
    ties: pd.DataFrame,
    colour: str,
    note: Callable[[float], str] | None = None,
) -> Relation:
    """Return changes for a page to list. ``note`` puts each one's share in words."""
    notes = [*map(note, ties["share"])] if note else []
    return Relation(title, "", *_rows(net, ties), colour, notes)


def _rows(net: Network, ties: pd.DataFrame) -> tuple[Ints, Ints]:
    i, j = (net.labels.get_indexer(pd.Index(ties[end])) for end in ("source", "target"))
    return i, j


def _ties_to(net: Network, gone: pd.Series[bool]) -> tuple[pd.DataFrame, str]:
    source, target = (net.labels[end] for end in net.ties.nonzero())
    ties = pd.DataFrame({"source": source, "target": target, "share": 0.7})
    return ties[gone[target].to_numpy() & ~gone[source].to_numpy()], canvas.PALETTE[3]


def _draw(
    ax: Axes | None,
    net: Network,
    kinds: Colouring,
    arrows: Mapping[str, tuple[pd.DataFrame, str]],
    listed: Sequence[Relation],
    changes: int,
) -> Figure:
    """Draw actors by kind, then each set of arrows in its colour, over the faint network."""
    drawing = Sociogram(ax, net, bold=10)
    drawing.mark(kinds)
    drawing.lines((net.ties + net.ties.T).sign(), "tie either way", canvas.FAINT, lw=0.6, zorder=0)
    for label, (ties, colour) in arrows.items():
        if len(ties):
            shares = csr_array((ties["share"].to_numpy(float), _rows(net, ties)), net.ties.shape)
            drawing.arrows(shares, label, colour, -2 if colour == GAINED else 2, marker=">")
    if changes > MOST_ARROWS:
        drawing.key.append(canvas.sample(f"({MOST_ARROWS} of {changes:,} drawn)"))
    moving = pd.concat([ties["source"] for ties, _ in arrows.values()])
    return drawing.finish([*ties_of(net), *listed], net.labels.isin(moving))
