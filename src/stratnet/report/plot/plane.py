"""Actors on the plane of reciprocity and closure, with all that the ties leave open."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from stratnet.core.arrays import Bools, Floats
from stratnet.inference.individual.fit import Fit
from stratnet.report.plot import canvas, looks
from stratnet.report.plot.labels import name_marks, together
from stratnet.report.text.ranges import TOLERANCE, number, undetermined

_AXES = ("reciprocity", "closure")
_TITLES = ("Reciprocity: worth of a returned tie", "Closure: worth of a closed triad")
_ARROW = Path([(0, 0), (1, 0), (0.78, 0.12), (1, 0), (0.78, -0.12)], [1, 2, 1, 2, 2])
_ARROW_LENGTH = 19.0
_MOST_NAMES = 40
_NO_EVIDENCE = "#9aa5b1"


def preferences(fit: Fit, *, ax: Axes | None = None) -> Figure:
    """Draw each actor's reciprocity and closure, in units of the cost of one tie.

    A line spans a range of equally good values, and an arrow shows an end that is open. An actor
    whose motive is not determined sits in a shaded band off that scale, never at a value.
    Only a leaning beyond chance has a strong colour.
    Actors at the same spot share one name. A long scale is compressed away from 0 (asinh).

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

    References
    ----------
    Pagan, N. and Dörfler, F. (2019). Game theoretical inference of human behavior in social
    networks. Nature Communications 10, 5507, Figure 8.

    Examples
    --------
    >>> fit = sn.infer(sn.datasets.sampson())
    >>> figure = sn.plot.preferences(fit)
    >>> figure.savefig("motives.pdf")
    >>> figure.axes[0].get_ylabel()
    'Closure: worth of a closed triad'
    """
    ax = canvas.axes(ax, 5.8)
    actors = looks.standing(fit.to_frame().dropna(subset="loss"))
    xy, low, high = (
        np.column_stack([actors[name + end].to_numpy(float) for name in _AXES])
        for end in ("", "_low", "_high")
    )
    for k, name in enumerate(_AXES):
        unknown = undetermined(fit, actors, name)
        band = _scale(ax, k, np.stack([xy, low, high])[:, ~unknown, k], bool(unknown.any()))
        xy[unknown, k] = low[unknown, k] = high[unknown, k] = band
    ax.hlines(0, *ax.get_xlim(), color=canvas.FAINT, lw=0.8, zorder=0.5)
    colouring = looks.by_evidence(actors)
    entries = canvas.mark(ax, xy, colouring, 7.5 if len(actors) <= 300 else 3.5)
    fills = np.array([look.fill for look in colouring.looks], dtype=str)[colouring.codes]
    colours = np.where(actors["beyond_chance"], fills, _NO_EVIDENCE)
    if _draw_ranges(ax, xy, low, high, colours):
        entries.append(canvas.sample("fits equally well", linestyle="-", lw=0.9, color=canvas.GREY))
    arrows = _draw_open_ends(ax, xy, np.isinf(np.hstack([high, low])), colours)
    if len(arrows):
        entries.append(canvas.sample("no limit", marker=_ARROW, ms=20, color=canvas.GREY))
    _name_spots(ax, xy, actors, arrows)
    return canvas.finish(ax, entries)


def _scale(ax: Axes, k: int, values: Floats, banded: bool) -> float:
    """Set up axis ``k`` to hold these values, and return the middle of its shaded band."""
    finite = values[np.isfinite(values)]
    ends = np.array([finite.min(initial=-0.1 * k), finite.max(initial=0.3 if k else 1.0)])
    axis = (ax.xaxis, ax.yaxis)[k]
    if np.abs(ends).max() > (0.75 if k else 2):
        (ax.set_xscale, ax.set_yscale)[k]("asinh", linear_width=0.15 if k else 0.4)
        axis.minorticks_off()
        steps = np.outer(10.0 ** np.arange(-1, 7), (1, 2, 5) if np.ptp(ends) < 100 else 1).ravel()
        ticks = np.concatenate([-steps, [0], steps])
    else:
        ticks = np.arange(-8, 9) / (10 if k else 4)
    warp = axis.get_transform()
    first, last = warp.transform(ends)

    def at(share: float) -> float:
        return float(warp.inverted().transform(np.array([first + share * (last - first)]))[0])

    ticks = np.sort(ticks[(ticks >= (at(-0.08) if k else 0)) & (ticks <= at(1.08))])
    labels = [number(tick) for tick in ticks]
    if banded:
        (ax.axvspan, ax.axhspan)[k](at(1.13), at(1.33), color="#eef1f4", lw=0, zorder=0)
        ticks, labels = np.append(ticks, at(1.23)), [*labels, "not\ndetermined"]
    axis.set_ticks(ticks, labels)
    (ax.set_xlim, ax.set_ylim)[k](at(-0.12), at(1.33 if banded else 1.12))
    axis.set_label_text(_TITLES[k], fontsize=10)
    if k and banded:
        axis.get_ticklabels()[-1].set(rotation=90, va="center", ma="center")
    return at(1.23)


def _draw_ranges(ax: Axes, xy: Floats, low: Floats, high: Floats, colours: Floats) -> bool:
    """Draw the finite part of each range as a line with barred ends, and say if there was any."""
    drawn = False
    for k, bar in enumerate("|_"):
        ends = np.stack([xy, xy], axis=1)
        ends[:, :, k] = np.column_stack([low[:, k], high[:, k]])
        ends = np.where(np.isinf(ends), xy[:, None], ends)
        wide = ends[:, 1, k] - ends[:, 0, k] > TOLERANCE
        dense = bool(wide.sum() > canvas.CROWD)
        style = {"lw": 0.9, "alpha": 0.6, "rasterized": dense}
        ax.add_collection(LineCollection(list(ends[wide]), colors=colours[wide], **style), False)
        stops = ends[np.abs(ends[:, :, k] - xy[:, None, k]) > TOLERANCE]
        ax.plot(*stops.T, ls="", marker=bar, ms=4, color=canvas.GREY, rasterized=dense)
        drawn |= bool(wide.any())
    return drawn


def _draw_open_ends(ax: Axes, xy: Floats, open_ends: Bools, colours: Floats) -> Floats:
    """Draw arrows right, up, left and down, and return points along them for names to avoid."""
    covered = []
    for quarter, chosen in enumerate(open_ends.T):
        turn = Affine2D().rotate_deg(90 * quarter)
        for colour in np.unique(colours[chosen]):
            spots = np.unique(xy[chosen & (colours == colour)], axis=0)
            (arrows,) = ax.plot(*spots.T, ls="", mec=colour, mfc="none", mew=0.9, gid="open")
            arrows.set(marker=_ARROW.transformed(turn), markersize=2 * _ARROW_LENGTH)
            arrows.set_rasterized(len(xy) > canvas.CROWD)
            for share in (0.5, 0.85):
                step = turn.transform((share * _ARROW_LENGTH, 0))
                covered.append(canvas.to_points(ax, spots) + step)
    return np.vstack([np.empty((0, 2)), *covered])


def _name_spots(ax: Axes, xy: Floats, actors: pd.DataFrame, arrows: Floats) -> None:
    """Name the actors at each spot together: those beyond chance first, then the fullest spots."""
    if not len(xy):
        return
    points = canvas.to_points(ax, xy)
    _, first, spot = np.unique(points.round(), axis=0, return_index=True, return_inverse=True)
    beyond = actors["beyond_chance"].to_numpy()
    order = np.lexsort((-np.bincount(spot), np.bincount(spot, beyond) == 0))
    order = order[: _MOST_NAMES if len(xy) <= 300 else 8]
    names = [
        together([*actors.index[(spot == s) & beyond], *actors.index[(spot == s) & ~beyond]])
        for s in order
    ]
    name_marks(ax, xy[first[order]], names, 5, np.vstack([points[first], arrows]))
