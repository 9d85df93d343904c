"""Where to draw each actor."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist

from stratnet.core.arrays import Floats

_GAP = 0.9
"""Between components, where each actor has about a unit square."""
_PIVOTS = 100


def positions(ties: csr_array[np.float64]) -> Floats:
    """Return a place in the unit square for each actor. Components stand apart, the largest first.

    No seed is involved, so the same network always looks the same.
    """
    lengths = np.asarray(shortest_path(ties, directed=False, unweighted=True))
    count, component = connected_components(ties, directed=False)
    members = sorted((np.flatnonzero(component == k) for k in range(count)), key=len, reverse=True)
    sides = np.array([len(rows) ** 0.5 - 0.5 if len(rows) > 1 else 0 for rows in members])
    xy, shapes = np.zeros((len(lengths), 2)), dict[bytes, Floats]()
    for rows, side, corner in zip(members, sides, _pack(sides + _GAP), strict=True):
        d = lengths[np.ix_(rows, rows)]
        if (shape := d.tobytes()) not in shapes:
            shapes[shape] = _to_square(_stress_layout(d**0.75) if side else np.zeros((1, 2)))
        xy[rows] = corner + side * shapes[shape]
    return _to_square(xy * (1, -1))


def _to_square(xy: Floats) -> Floats:
    span = np.ptp(xy, axis=0)
    return np.where(span > 1e-6, (xy - xy.min(axis=0)) / np.maximum(span, 1e-6), 0.5)


def _pack(sides: Floats) -> Floats:
    """Return the corners of squares of falling size, set in rows to fill a square tightly."""
    least = max(sides[0], (sides**2).sum() ** 0.5)
    tries = (_in_rows(sides, width) for width in least * np.linspace(1, 1.6, 13))
    return min(tries, key=lambda corners: ((corners + sides[:, None]) / (1.15, 1)).max())


def _in_rows(sides: Floats, width: float) -> Floats:
    """Fill each row from the left, stacking smaller squares as high as the row's first."""
    corners, left, top, down, row, column = [], 0.0, 0.0, 0.0, sides[0], sides[0]
    for side in sides:
        if down + side > row + 1e-9:
            left, down, column = left + column, 0.0, side
            if left + side > width + 1e-9:
                left, top, row = 0.0, top + row, side
        corners.append((left, top + down))
        down += side
    return np.array(corners)


def _stress_layout(d: Floats) -> Floats:
    r"""Minimise :math:`\sum_{ij} (|x_i - x_j| - d_{ij})^2 / d_{ij}^2` by majorisation.

    :math:`d` is the path length to the power 0.75, which opens up dense cores.

    Gansner, Koren and North (2004), Graph drawing by stress majorization.
    """
    pull = np.divide(1, d, out=np.zeros_like(d), where=d > 0)
    inverse = np.linalg.inv(np.diag((pull**2).sum(axis=1)) - pull**2 + 1)
    xy = _classical_scaling(d)
    for _ in range(80 if len(d) <= 500 else 40):
        # A few rows at a time stay in the processor's cache.
        pulls = [_pulls(xy[k : k + 32], xy, pull[k : k + 32]) for k in range(0, len(d), 32)]
        xy = inverse @ np.vstack(pulls)
    return xy


def _pulls(some: Floats, xy: Floats, pull: Floats) -> Floats:
    b = pull / np.maximum(cdist(some, xy), 1e-9)
    return np.asarray(b.sum(axis=1)[:, None] * some - b @ xy)


def _classical_scaling(d: Floats) -> Floats:
    """A start from the lengths to some actors, nudged so that those with the same ties can part."""
    squares = d[:, :: len(d) // _PIVOTS + 1] ** 2
    squares = squares - squares.mean(axis=0)
    vectors, values, _ = np.linalg.svd(squares - squares.mean(axis=1)[:, None], full_matrices=False)
    reach = np.sqrt(values[:2] / 2 * (len(d) / squares.shape[1]) ** 0.5)
    angles = 1 + 2.4 * np.arange(len(d))
    nudge = 0.05 * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(vectors[:, :2] * reach + nudge)


def pivot_positions(ties: csr_array[np.float64], pivots: int = 30) -> Floats:
    """Place a large network by its path lengths to a few far-flung actors, in linear time.

    Brandes and Pich (2006), Eigensolver methods for progressive multidimensional scaling of large
    data.
    """
    links, rows, nearest = (ties + ties.T).tocsr(), [], np.full(ties.shape[0], np.inf)
    for _ in range(pivots):
        pivot = int(np.where(np.diff(links.indptr) > 0, nearest, -1).argmax())
        rows.append(np.asarray(shortest_path(links, "D", unweighted=True, indices=pivot)))
        nearest = np.minimum(nearest, rows[-1])
    d = np.array(rows).T
    squares = np.minimum(d, d[np.isfinite(d)].max() + 1) ** 1.5
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    return np.asarray(np.linalg.svd(squares, full_matrices=False)[0][:, :2])
