"""Networks with the ties that come and go picked out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats
from stratnet.network.network import Network
from stratnet.report.deviations import tie_by_tie
from stratnet.report.plot import canvas
from stratnet.report.plot.graph import draw_ties, name_actors, stage

if TYPE_CHECKING:
    from stratnet.formation.verdict import Stability
    from stratnet.scenarios.result import WhatIf

LOST, GAINED = canvas.PALETTE[:2]
MOST_ARROWS = 60
MOST_DRAWN = 150
"""Pages draw no network of more actors than this."""


def stability(verdict: Stability, *, ax: Axes | None = None) -> Figure:
    """Draw who is content, and the ties that the others would drop and add.

    Only 60 changes are drawn: those of the actors who would gain most.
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
        "would drop": (shown[shown["change"] == "drop"], LOST),
        "would add": (shown[shown["change"] == "add"], GAINED),
    }
    return _draw(ax, net, kinds, arrows, len(every))


def what_if(result: WhatIf, *, ax: Axes | None = None) -> Figure:
    """Draw up to 60 ties that are gained or lost, paler the less robust they are."""
    net, every = result.network, result.to_frame()
    shown = every.head(MOST_ARROWS).rename(columns={"robust": "share"})
    gone = pd.Series(net.labels.isin(result.settings.remove), net.labels)
    kinds = {"stays": (~gone, "o", canvas.DARK), "removed": (gone, "X", canvas.PALETTE[3])}
    gains = shown["gained"] > shown["lost"]
    arrows = {
        "lost": (shown[~gains], LOST),
        "gained": (shown[gains], GAINED),
    }
    return _draw(ax, net, kinds, arrows, len(every))


def _draw(
    ax: Axes | None,
    net: Network,
    kinds: Mapping[str, tuple[pd.Series[bool], str, str]],
    arrows: Mapping[str, tuple[pd.DataFrame, str]],
    changes: int,
) -> Figure:
    """Draw actors by kind and arrows by colour, over the network's own ties in faint lines."""
    ax, xy, size = stage(ax, net.ties)
    entries: list[Artist] = []
    for label, (chosen, marker, colour) in kinds.items():
        if chosen.any():
            rim = canvas.GREY if colour == "white" else "white"
            style: dict[str, Any] = {"marker": marker, "mfc": colour, "mec": rim, "mew": 0.6}
            scale = {"D": 0.8, "X": 1.3}.get(marker, 1.0)
            ax.plot(*xy[chosen.to_numpy()].T, ls="", ms=size * scale, zorder=3, **style)
            entries.append(canvas.sample(label, ms=7 * scale, **style))
    entries += _backdrop(ax, xy, net)
    for label, (ties, colour) in arrows.items():
        if len(ties):
            i, j = (net.labels.get_indexer(pd.Index(ties[end])) for end in ("source", "target"))
            shares = csr_array((ties["share"].to_numpy(float), (i, j)), shape=net.ties.shape)
            draw_ties(ax, xy, shares, max(size, 10), colour, aside=2 if colour == LOST else -2)
            entries.append(canvas.sample(label, linestyle="-", color=colour, marker=">", ms=4))
    if changes > MOST_ARROWS:
        entries.append(canvas.sample(f"({MOST_ARROWS} of {changes:,} drawn)"))
    canvas.add_key(ax, entries)
    senders = [label for ties, _ in arrows.values() for label in ties["source"]]
    name_actors(ax, xy, pd.Series(net.labels.isin(senders), net.labels), size)
    return canvas.figure_of(ax)


def _backdrop(ax: Axes, xy: Floats, net: Network) -> list[Artist]:
    i, j = (net.ties + net.ties.T).nonzero()
    lines = np.stack([xy[i[i < j]], xy[j[i < j]]], axis=1)
    if not len(lines):
        return []
    faint = LineCollection(list(lines), colors=canvas.FAINT, linewidths=0.6, zorder=0)
    faint.set_rasterized(len(lines) > canvas.CROWD)
    ax.add_collection(faint, autolim=False)
    return [canvas.sample("tie either way", linestyle="-", color=canvas.FAINT)]
