"""Motives read from random networks: Figures 9 and 10 of Pagan and Dörfler (2019)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from stratnet.core.arrays import Floats, Ints
from stratnet.report.plot import canvas

_BOX = (0, 2, -2, 2)
_CORNERS = np.array([to_rgb(c) for c in ("#08519c", "#6a3d9a", "#fee391", "#cb181d")])


def newborns(estimates: pd.DataFrame) -> Figure:
    """Colour each newborn's `reciprocity` and `closure` by `size` and `realisation`."""
    sheet = canvas.Sheet(figsize=(7.5, 5.4), dpi=130, layout="constrained")
    ax = sheet.subplot_mosaic([["all", "all"], ["mean", "key"]], width_ratios=[2.6, 1])
    table = estimates.pivot(index="size", columns="realisation")
    colours = _colours(table["reciprocity"].to_numpy(float), table["closure"].to_numpy(float))
    rows, runs = colours.shape[:2]
    ax["all"].pcolormesh(np.arange(runs) + 1, np.arange(rows), colours, ec="white", lw=0.3)
    ax["all"].set_yticks(range(rows), table.index)
    ax["all"].set(xlabel="Realisation", ylabel="Actors at the birth", ylim=(rows - 0.5, -0.5))
    key = _colours(*np.meshgrid(np.linspace(0, 2, 41), np.linspace(-2, 2, 41)))
    ax["key"].imshow(key, extent=_BOX, origin="lower", aspect="auto")
    ax["key"].set(xlabel="Reciprocity", ylabel="Closure")
    ax["key"].set_title("Key to the colours", fontsize=10)
    means = estimates.groupby("size")[["reciprocity", "closure"]].mean()
    for name, colour, marker in zip(means, canvas.PALETTE, "Do", strict=False):
        ax["mean"].plot(means[name], color=colour, marker=marker, ms=4, label=name)
    ax["mean"].axhline(0, color=canvas.GREY, lw=0.5)
    ax["mean"].set(xscale="log", xlabel="Actors at the birth", ylabel="Mean estimate")
    ax["mean"].set_xticks(means.index, means.index)
    ax["mean"].minorticks_off()
    ax["mean"].legend(frameon=False, fontsize=9)
    for each in ax.values():
        canvas.axes(each, 0)
    return sheet


def _colours(reciprocity: Floats, closure: Floats) -> Floats:
    """Blend the colours of the box's four corners."""
    x, y = reciprocity / 2, (closure + 2) / 4
    weights = np.stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y], axis=-1)
    return np.asarray(np.clip(weights @ _CORNERS, 0, 1))


def tails(degrees: Mapping[str, Ints]) -> Figure:
    """Draw the share of actors with at least each degree, against an exponent of 3."""
    ax = canvas.axes(None, 4.2)
    for (name, values), colour, marker in zip(degrees.items(), canvas.PALETTE, "Do", strict=False):
        levels, counts = np.unique(values, return_counts=True)
        share = counts[::-1].cumsum()[::-1] / len(values)
        ax.loglog(levels, share, marker, color=colour, ms=3.5, mfc="none", mew=0.7, label=name)
    k = np.geomspace(2, max(values.max() for values in degrees.values()))
    ax.loglog(k, 6 / (k * (k + 1)), "--", color=canvas.INK, lw=0.8, label="limit, exponent 3")
    ax.set(xlabel="Degree", ylabel="Share with at least that degree")
    canvas.add_key(ax, ax.get_lines())
    return canvas.figure_of(ax)


def distances(
    heat: Floats, best: Floats, ks: Sequence[int], ps: Sequence[float], grid: Floats
) -> Figure:
    """Draw ``heat[p, k]`` over a grid of motives, and mark the points where ``best`` is true."""
    sheet = canvas.Sheet(figsize=(7.5, 1.1 + 1.35 * len(ps)), dpi=130, layout="constrained")
    panels = sheet.subplots(len(ps), len(ks), sharex=True, sharey=True, squeeze=False)
    x, y = grid[..., 0], grid[..., 2]
    for (row, column), ax in np.ndenumerate(panels):
        style = {"cmap": "RdYlBu", "vmin": 0, "vmax": heat.max(), "rasterized": True}
        mesh = ax.pcolormesh(x, y, heat[row, column], **style)
        at = best[row, column] > 0
        ax.plot(x[at], y[at], ".", color="white", ms=1.5 if at.sum() > 3 else 6, mew=0)
        ax.axhline(0, color=canvas.INK, lw=0.4)
        ax.tick_params(labelsize=8, color=canvas.GREY)
    for ax, k in zip(panels[0], ks, strict=True):
        ax.set_title(f"k = {k}", fontsize=10)
    for ax, p in zip(panels[:, 0], ps, strict=True):
        ax.set_ylabel(f"p = {p:g}")
    sheet.supxlabel("Reciprocity", fontsize=10)
    sheet.supylabel("Closure", fontsize=10)
    sheet.colorbar(mesh, ax=panels, shrink=0.5, label="log(1 + mean distance from equilibrium)")
    return sheet
