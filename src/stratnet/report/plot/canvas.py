"""What the figures share: the sheet, the colours, the actors' marks and the key."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from stratnet.core.arrays import Floats
from stratnet.report.plot.cast import Cast, Colouring

INK, DARK, GREY, FAINT = "#1f2933", "#52606d", "#7b8794", "#cbd2d9"
PALETTE = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""
_SCALES = {"o": 1.0, "D": 0.85, "s": 0.85, "X": 1.3}
"""What makes the shapes look equally large."""
_Box = tuple[float, float, float, float]
CROWD = 2000
"""Past this many marks, vector formats hold them as one image."""


class Sheet(Figure):
    """A figure that Jupyter shows although pyplot has never heard of it."""

    cast: Cast | None = None
    """Who is drawn where, if the figure is a network."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := BytesIO(), format="png")
        return buffer.getvalue()


def sheet(height: float, layout: Literal["none", "constrained"] = "none") -> Figure:
    """Return an empty figure as wide as a page and ``height`` inches high."""
    figure = Sheet(figsize=(7.5, height), dpi=130)
    figure.set_layout_engine(layout)
    return figure


def axes(
    ax: Axes | None, height: float = 0, *, framed: bool = True, place: _Box | None = None
) -> Axes:
    """Style the caller's axes, or new ones on a sheet of this height with room for a key above.

    The margins are fixed because names are placed before anything is drawn. ``place`` gives new
    axes other margins, as shares of the sheet: left, bottom, width and height.
    """
    if ax is None:
        left, bottom = (0.1, 0.7 / height) if framed else (0.01, 0.01)
        usual = (left, bottom, 0.99 - left, 1 - bottom - 0.55 / height)
        ax = sheet(height).add_axes(place or usual)
    if framed:
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(GREY)
        ax.tick_params(color=GREY, labelsize=9)
    else:
        ax.set_axis_off()
    return ax


def finish(ax: Axes, entries: Sequence[Artist] = (), **settings: Any) -> Figure:
    """Give the axes their key and ``settings``, such as ``xlabel``, and return the figure."""
    ax.set(**settings)
    add_key(ax, entries)
    return figure_of(ax)


def figure_of(ax: Axes) -> Figure:
    """Return the whole figure, also for axes in a subfigure."""
    return ax.figure.figure


def to_points(ax: Axes, xy: Floats) -> Floats:
    """Convert data coordinates to printer's points on the sheet."""
    return np.asarray(ax.transData.transform(xy) * 72 / ax.figure.dpi)


def to_data(ax: Axes, points: Floats) -> Floats:
    """Convert printer's points on the sheet to data coordinates."""
    return np.asarray(ax.transData.inverted().transform(points * ax.figure.dpi / 72))


def sample(label: str, **style: Any) -> Line2D:
    """Return an entry for the key."""
    return Line2D([], [], label=label, **{"linestyle": "", **style})


def mark(ax: Axes, xy: Floats, colouring: Colouring, size: float) -> list[Artist]:
    """Mark each actor with its look, the larger looks on top, and return the key's entries."""
    entries: list[Artist] = []
    for code, look in enumerate(colouring.looks):
        scale = look.scale * _SCALES[look.marker]
        style: dict[str, Any] = {"marker": look.marker, "mfc": look.fill, "mec": look.edge}
        style |= {"mew": min(0.7, size / 9), "zorder": 2 + look.scale}
        x, y = xy[colouring.codes == code].T
        ax.plot(x, y, ls="", ms=size * scale, rasterized=len(xy) > CROWD, gid=look.label, **style)
        if look.label:
            entries.append(sample(look.label, ms=6.5 * scale, **style))
    return entries


def keep_cast(cast: Cast) -> None:
    """Leave the cast with its figure, unless the figure is the caller's own."""
    if isinstance(figure := figure_of(cast.ax), Sheet):
        figure.cast = cast


def add_scale(ax: Axes, coloured: Any, name: str) -> None:
    """Put a scale of colours beside the axes."""
    bar = ax.figure.colorbar(coloured, ax=ax, fraction=0.13, pad=0.03, aspect=25)
    bar.set_label(name, parse_math=False)
    bar.ax.tick_params(labelsize=9)


def add_key(ax: Axes, entries: Sequence[Artist]) -> None:
    """Put the key above the axes, where it hides nothing."""
    if not entries:
        return
    labels = [str(entry.get_label()) for entry in entries]
    key = ax.legend(
        entries,
        labels,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=_columns(labels, ax.bbox.width / ax.figure.dpi),
        frameon=False,
        fontsize=9,
        handlelength=1.6,
        columnspacing=1.1,
        handletextpad=0.5,
        borderaxespad=0.1,
    )
    for text in key.get_texts():
        text.set(parse_math=False, usetex=False)


def _columns(labels: Sequence[str], inches: float) -> int:
    """Return the key's columns: one fewer than usual if long labels would run off the sheet."""
    usual = max(1, int(inches / 1.6))
    parts = np.array_split([len(label) for label in labels], usual)
    needed = sum(0.4 + 0.068 * part.max() for part in parts if len(part))
    return usual - 1 if needed > inches and 1 < len(labels) <= 2 * (usual - 1) else usual
