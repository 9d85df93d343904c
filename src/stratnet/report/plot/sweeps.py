"""Figures of a sweep, drawn from its means. Each shows one slice of the grid and says which."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.experiments.result import Sweep, shown
from stratnet.report.plot import canvas
from stratnet.report.plot.labels import shorten
from stratnet.report.text.ranges import number

_MOST_BARS, _MOST_TICKS, _MOST_NUMBERED = 30, 12, 12
_ENDLESS = 1e100
_MARKERS = "osD^vP"
_PLATE = {"boxstyle": "round,pad=0.15", "fc": "white", "lw": 0, "alpha": 0.85}


def sweep(
    result: Sweep,
    metric: str | None = None,
    x: str | None = None,
    by: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw a metric's mean and 95% interval along ``x``, in a colour for each value of ``by``.

    Up to six values of ``by`` are shown, evenly spaced.

    Parameters
    ----------
    result
        What :func:`stratnet.sweep` returned.
    metric
        One of ``result.metrics``; by default the first.
    x, by
        Two settings of the grid; by default those with the most values.
    at
        The values at which to hold the other settings; by default each one's first.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Raises
    ------
    InputError
        If the sweep has no such metric, setting or value.

    Examples
    --------
    >>> fixed, grid = {"agents": 20, "rounds": 5}, {"balance": [0, 0.5, 1], "skill": [0.5, 1]}
    >>> result = sn.sweep({"model": "metagame", "fixed": fixed, "grid": grid})
    >>> [line.get_label() for line in sn.plot.sweep(result, "diversity").axes[0].lines]
    ['skill 0.5', 'skill 1']
    """
    metric, (x, by) = _metric(result, metric), _chosen(result, x, by, at or {})
    mean, low, high = (_plane(result, name, x, by, at or {}) for name in result.headers[metric])
    ax, values = canvas.axes(ax, 4.0), result.spec.grid[x] if x else ["all runs"]
    ordered = len(values) > 1 and all(map(_is_number, values))
    places = np.array(values if ordered else range(len(values)), float)
    order = np.argsort(places)
    rows = np.unique(np.linspace(0, len(mean) - 1, len(canvas.PALETTE)).round().astype(int))
    few, step = len(values) <= _MOST_BARS, np.diff(places[order]).min(initial=np.ptp(places) or 1)
    lines, crowded = [], len(values) > canvas.CROWD
    for k, row in enumerate(rows):
        # A small shift keeps one series' bars from hiding another's.
        across = places[order] + (0.05 * step * (k - (len(rows) - 1) / 2) if few else 0)
        style: dict[str, Any] = {"color": canvas.PALETTE[k], "rasterized": crowded}
        if few:
            ax.vlines(across, low[row, order], high[row, order], lw=1.2, **style)
        else:
            ax.fill_between(across, low[row, order], high[row, order], alpha=0.2, lw=0, **style)
        marker = _MARKERS[k] if few or not ordered else ""
        style |= {"marker": marker, "ms": 4.5, "ls": "-" if ordered else ""}
        name = f"{by} {label(result.spec.grid[by][row])}" if by else ""
        lines += ax.plot(across, mean[row, order], label=name, **style)
    canvas.add_key(ax, lines if by else [])
    if not ordered:
        _ticks(ax.xaxis, values)
        ax.set_xlim(-0.5, len(values) - 0.5)
    ax.set_xlabel(_held(result, x, by, at or {}), parse_math=False)
    ax.set_ylabel(shorten(metric), parse_math=False)
    return canvas.figure_of(ax)


def heatmap(
    result: Sweep,
    metric: str | None = None,
    x: str | None = None,
    y: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw a metric's mean over two settings. A cell without one is grey.

    The colours span the whole sweep, so that slices can be compared.

    Parameters
    ----------
    result
        What :func:`stratnet.sweep` returned.
    metric
        One of ``result.metrics``; by default the first.
    x, y
        Two settings of the grid; by default those with the most values.
    at
        The values at which to hold the other settings; by default each one's first.
    ax
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Raises
    ------
    InputError
        If the sweep has no such metric, setting or value, or fewer than two settings vary.

    Examples
    --------
    >>> fixed, grid = {"agents": 20, "rounds": 5}, {"balance": [0, 0.5, 1], "skill": [0.5, 1]}
    >>> result = sn.sweep({"model": "metagame", "fixed": fixed, "grid": grid})
    >>> sn.plot.heatmap(result, "diversity").axes[0].images[0].get_array().shape
    (2, 3)
    """
    metric, (x, y) = _metric(result, metric), _chosen(result, x, y, at or {})
    if not (x and y):
        raise InputError("A heat map needs two settings that vary. Use plot.sweep.")
    mean, every = _plane(result, metric, x, y, at or {}), _drawable(result, metric).dropna()
    least, most = (every.min(), every.max()) if len(every) else (0, 1)
    left = 0.07 + 0.011 * max(len(label(value)) for value in result.spec.grid[y])  # For names.
    ax = canvas.axes(ax, 4.2, place=(left, 0.17, 0.99 - left, 0.79))
    ax.set_facecolor(canvas.FAINT)
    image = ax.imshow(mean, "viridis", aspect="auto", origin="lower", vmin=least, vmax=most)
    image.set_interpolation("none")
    canvas.add_scale(ax, image, shorten(metric))
    if max(mean.shape) <= _MOST_NUMBERED:
        for row, column in np.argwhere(~np.isnan(mean)):
            text = number(mean[row, column])
            ax.text(column, row, text, ha="center", va="center", size=8, bbox=_PLATE)
    _ticks(ax.xaxis, result.spec.grid[x])
    _ticks(ax.yaxis, result.spec.grid[y])
    ax.set_xlabel(_held(result, x, y, at or {}), parse_math=False)
    ax.set_ylabel(y)
    return canvas.figure_of(ax)


def varied(result: Sweep) -> list[str]:
    """Return the settings that have several values, those with the most first."""
    grid = result.spec.grid
    return sorted((name for name in grid if len(grid[name]) > 1), key=lambda n: -len(grid[n]))


def label(value: object) -> str:
    """Return a setting's value as short text."""
    return f"{value:.6g}" if isinstance(value, float) else shorten(str(shown(value)))


def _is_number(value: object) -> bool:
    """Whether a value has a place on a scale. Infinity, and what stands in for it, has none."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _ENDLESS


def _metric(result: Sweep, metric: str | None) -> str:
    if not result.metrics:
        raise InputError("No run of this sweep finished, so there is nothing to draw.")
    if metric is not None and metric not in result.metrics:
        raise InputError(
            f"There is no metric {metric!r}. The sweep has {some(result.metrics, 40)}."
        )
    return metric or result.metrics[0]


def _chosen(
    result: Sweep, x: str | None, y: str | None, at: Mapping[str, Any]
) -> tuple[str | None, str | None]:
    """Return the two settings to draw, which are None where the grid has too few."""
    grid, named = result.spec.grid, [name for name in (x, y, *at) if name]
    for name in named:
        if name not in grid:
            raise InputError(f"{name!r} is not in the grid, which has {some(grid) or 'nothing'}.")
        if named.count(name) > 1:
            raise InputError(f"{name} is named twice. Give it one axis, or one value in at.")
    free = (name for name in varied(result) if name not in named)
    return x or next(free, None), y or next(free, None)


def _place(result: Sweep, name: str, at: Mapping[str, Any]) -> int:
    values = result.spec.grid[name]
    for place, value in enumerate(values):
        if name not in at or value is at[name] or shown(value) == at[name]:
            return place
    raise InputError(f"The grid has no {name} {at[name]!r}. It has {some([*map(label, values)])}.")


def _drawable(result: Sweep, column: str) -> "pd.Series[float]":
    return result.means[column].where(result.means[column].abs() < _ENDLESS)


def _plane(
    result: Sweep, column: str, x: str | None, y: str | None, at: Mapping[str, Any]
) -> Floats:
    """Return a column of the means with a row for each ``y`` and a column for each ``x``."""
    grid = result.spec.grid
    cube = (
        _drawable(result, column).to_numpy(float).reshape([len(values) for values in grid.values()])
    )
    plane = cube[tuple(slice(None) if n in (x, y) else _place(result, n, at) for n in grid)]
    return np.atleast_2d(plane.T if [n for n in grid if n in (x, y)] == [x, y] else plane)


def _held(result: Sweep, x: str | None, y: str | None, at: Mapping[str, Any]) -> str:
    """Return the horizontal axis's name, and the values at which other settings are held."""
    others = (name for name in varied(result) if name not in (x, y))
    held = ", ".join(f"{n} {label(result.spec.grid[n][_place(result, n, at)])}" for n in others)
    return fill(f"{x or ''} (at {held})" if held else x or "", 85)


def _ticks(axis: Axis, values: list[Any]) -> None:
    places = range(0, len(values), -(-len(values) // _MOST_TICKS))
    axis.set_ticks(places, [label(values[place]) for place in places], parse_math=False)
