r"""The set of all minimisers: its corners, its open directions and its smallest member.

Given one minimiser :math:`\theta^*`, the others are the points at which no deviation gains more
than :math:`\max(0, e(\theta^*))`. That is a polyhedron. It is cut out of the whole domain one
violated row at a time, by the double description method, in homogeneous coordinates: a *corner* is
a vertex :math:`(\theta, 1)` or a ray :math:`(d, 0)`, and a *plane* :math:`p` admits a corner
:math:`g` when :math:`p \cdot g \le 0`. Both are scaled to a largest entry of 1.

See Motzkin, Raiffa, Thompson and Thrall (1953), "The double description method", and for the test
of adjacency Fukuda and Prodon (1996), "Double description method revisited".
"""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Bools, Floats
from stratnet.core.kernels import bare_subkernel, kernel, subkernel
from stratnet.core.rows import grown
from stratnet.inference.individual.loss import COST, DIM, gain_of
from stratnet.model.terms import CLOSURE, CYCLES, RECIPROCITY

SCALE = DIM
"""The homogeneous coordinate: 0 for a ray, and a plane's constant."""

_WIDTH, _FLAT = DIM + 1, 1e-10
_MOST_SLACK = 1e-6
OWN_ROW = (0, 0, 0, 0, 1)
"""The deviation that changes nothing, counted once."""


class Estimates(NamedTuple):
    """A row for each actor, NaN until it is solved. The last three have one column a motive."""

    loss: Floats
    distance: Floats
    point: Floats
    low: Floats
    high: Floats

    @classmethod
    def empty(cls, actors: int) -> "Estimates":
        return cls(*np.full((2, actors), np.nan), *np.full((3, actors, DIM), np.nan))


@kernel
def minimisers(rows: Floats, bounds: Floats, theta: Floats) -> tuple[Floats, Floats]:
    """Return the corners and the planes of the set that fits as well as the minimiser ``theta``."""
    walls, units = np.zeros((len(rows) + 2 * DIM, _WIDTH)), np.empty(DIM)
    slack = 0.0
    while True:
        _write_walls(rows, bounds, theta, slack, units, walls)
        corners, planes = _carve(walls)
        if _restore(corners, planes, units) or slack > _MOST_SLACK:
            return corners, planes
        # Rounding has cut away a set thinner than the tolerance, so take one just around it.
        slack = max(10 * slack, _FLAT)


@subkernel
def _carve(walls: Floats) -> tuple[Floats, Floats]:
    """Return the corners of the set within the walls, and the walls that were cut along."""
    corners, planes = np.zeros((16, _WIDTH)), np.zeros((16, _WIDTH))
    for g, axis in enumerate((SCALE, RECIPROCITY, CYCLES)):
        corners[g, axis], planes[g, axis] = 1.0, -1.0
    count, cuts, closure_free = DIM, DIM, True
    while True:
        worst = _most_violated(walls, corners, count, closure_free)
        if worst < 0:
            break
        planes = grown(planes, cuts + 1)
        for j in range(_WIDTH):
            planes[cuts, j], walls[worst, j] = walls[worst, j], 0.0
        if closure_free and planes[cuts, CLOSURE] != 0:
            # The first plane to bound closure turns its line into a ray.
            for g in range(count):
                corners[g, CLOSURE] = -_dot(planes, cuts, corners, g) / planes[cuts, CLOSURE]
                _normalise(corners, g)
            corners = _with_ray(corners, count, -np.sign(planes[cuts, CLOSURE]))
            count, closure_free = count + 1, False
        else:
            corners, count = _cut(corners, count, planes, cuts)
        cuts += 1
    if closure_free:
        corners, count = _with_ray(_with_ray(corners, count, 1.0), count + 1, -1.0), count + 2
    return corners[:count], planes[1:cuts]


@bare_subkernel
def _most_violated(walls: Floats, corners: Floats, count: int, closure_free: bool) -> int:
    """Return the wall that a corner passes furthest, or -1. Free closure passes any that has it."""
    worst, depth = -1, _FLAT
    for w in range(len(walls)):
        reach = 4.0 if closure_free and walls[w, CLOSURE] != 0 else 0.0
        for g in range(count):
            reach = max(reach, _dot(walls, w, corners, g))
        if reach > depth:
            worst, depth = w, reach
    return worst


@subkernel
def _with_ray(corners: Floats, count: int, sign: float) -> Floats:
    """Add a ray along closure after the first ``count`` corners."""
    corners = grown(corners, count + 1)
    for j in range(_WIDTH):
        corners[count, j] = sign * (j == CLOSURE)
    return corners


@bare_subkernel
def _write_walls(
    rows: Floats, bounds: Floats, theta: Floats, slack: float, units: Floats, walls: Floats
) -> None:
    """Write a plane for each deviation and for each finite bound, on motives times ``units``.

    Weak ties make a feature tiny and its motive huge. Unscaled, the tolerance would then be wider
    than a small set. The deviations' planes move outwards by any ``slack``, and ``theta`` is
    then scaled to at most 1, so that the slack counts there however far out it lies.
    """
    for j in range(DIM):
        unit = 0.0
        for r in range(len(rows)):
            unit = max(unit, abs(rows[r, j]))
        for side in range(2):
            if 0 < abs(bounds[j, side]) < np.inf:
                unit = max(unit, 1 / abs(bounds[j, side]))
        units[j] = unit if 0 < unit < 1 else 1.0
        if slack:
            units[j] = min(units[j], 1 / abs(theta[j]))
        for r in range(len(rows)):
            walls[r, j] = rows[r, j] / units[j]
        for side in range(2):
            if abs(bounds[j, side]) < np.inf:
                w, sign = len(rows) + 2 * j + side, 2.0 * side - 1
                walls[w, j], walls[w, SCALE] = sign, -sign * bounds[j, side] * units[j]
                _normalise(walls, w)
    for r in range(len(rows)):
        walls[r, SCALE] = rows[r, COST] - max(gain_of(rows, r, theta), 0.0)
        _normalise(walls, r)
        walls[r, SCALE] -= slack


@bare_subkernel
def _restore(corners: Floats, planes: Floats, units: Floats) -> bool:
    """Go back to the motives' own units, and say whether there is a vertex."""
    vertex = False
    for g in range(len(corners)):
        for j in range(DIM):
            corners[g, j] /= units[j]
        _normalise(corners, g)
        vertex |= corners[g, SCALE] > 0
    for p in range(len(planes)):
        for j in range(DIM):
            planes[p, j] *= units[j]
        _normalise(planes, p)
    return vertex


@subkernel
def _cut(corners: Floats, count: int, planes: Floats, new: int) -> tuple[Floats, int]:
    """Drop the corners beyond the new plane, and add one where it crosses each edge."""
    touches = np.empty((count, new), np.bool_)
    height = np.empty(count)
    for g in range(count):
        height[g] = _dot(planes, new, corners, g)
        for p in range(new):
            touches[g, p] = _dot(planes, p, corners, g) >= -_FLAT
    kept, size = np.empty((2 * count, _WIDTH)), 0
    for a in range(count):
        for b in range(count):
            if a == b and height[a] <= _FLAT:
                from_a, from_b = 1.0, 0.0
            elif height[a] < -_FLAT and height[b] > _FLAT and _adjacent(touches, a, b):
                from_a, from_b = height[b], -height[a]
            else:
                continue
            kept = grown(kept, size + 1)
            for j in range(_WIDTH):
                kept[size, j] = from_a * corners[a, j] + from_b * corners[b, j]
            _normalise(kept, size)
            size += 1
    return kept, size


@bare_subkernel
def _adjacent(touches: Bools, a: int, b: int) -> bool:
    """Two corners span an edge unless a third touches every plane that both touch."""
    count, planes = touches.shape
    for c in range(count):
        p = 0
        while p < planes and (touches[c, p] or not (touches[a, p] and touches[b, p])):
            p += 1
        if p == planes and c != a and c != b:
            return False
    return True


@bare_subkernel
def _dot(left: Floats, a: int, right: Floats, b: int) -> float:
    total = 0.0
    for j in range(_WIDTH):
        total += left[a, j] * right[b, j]
    return total


@bare_subkernel
def _normalise(table: Floats, r: int) -> None:
    scale = 0.0
    for j in range(_WIDTH):
        scale = max(scale, abs(table[r, j]))
    for j in range(_WIDTH):
        table[r, j] = table[r, j] / scale if abs(table[r, j]) > 1e-13 * scale else 0.0


@kernel
def locate(corners: Floats, planes: Floats, largest: bool, out: Estimates, i: int) -> None:
    """Write actor ``i``'s point and each motive's range.

    The point is the member nearest the origin or, in a bounded set, the ``largest`` vertex. The
    nearest member is the origin, or its foot on a face or on an edge.
    """
    trial, point = np.zeros((1, _WIDTH)), out.point[i]
    trial[0, SCALE] = 1.0
    best = np.inf if largest else _try_faces(planes, trial, point)
    _try_edges(corners, largest, trial, point, best)
    for j in range(DIM):
        low = high = point[j]
        for g in range(len(corners)):
            if corners[g, SCALE] or abs(corners[g, j]) > _FLAT:
                end = corners[g, j] / abs(corners[g, SCALE])  # A ray's 0 may carry a sign.
                low, high = min(low, end), max(high, end)
        narrow = high - low <= 1e-9 * (1 + abs(point[j]))
        out.low[i, j], out.high[i, j] = (point[j], point[j]) if narrow else (low, high)


@bare_subkernel
def _try_faces(planes: Floats, trial: Floats, point: Floats) -> float:
    """Try the origin and its foot on each plane; return the least squared norm within the set."""
    best = np.inf
    for p in range(-1, len(planes)):
        for j in range(DIM if p >= 0 else 0):
            trial[0, j] = -planes[p, SCALE] / _square(planes, p) * planes[p, j]
        inside = True
        for other in range(len(planes)):
            inside = inside and not _dot(planes, other, trial, 0) > _FLAT
        if inside:
            best = _keep(trial, _square(trial, 0), point, best)
    return best


@bare_subkernel
def _try_edges(corners: Floats, largest: bool, trial: Floats, point: Floats, best: float) -> None:
    """Try each vertex and, unless ``largest``, the origin's foot on its way to each corner."""
    for a in range(len(corners)):
        for b in range(len(corners) if corners[a, SCALE] else 0):
            along, length = 0.0, 1e-300
            for j in range(DIM):
                start = corners[a, j] / corners[a, SCALE]
                trial[0, j] = corners[b, j] - start * corners[b, SCALE]
                along, length = along - start * trial[0, j], length + trial[0, j] ** 2
            share = 0.0 if largest or a == b else max(along / length, 0.0)
            if share * corners[b, SCALE] <= 1:
                for j in range(DIM):
                    trial[0, j] = corners[a, j] / corners[a, SCALE] + share * trial[0, j]
                score = _square(trial, 0)
                if largest:  # Of equally large vertices, prefer closure, then reciprocity.
                    score = -score - 1e-8 * trial[0, CLOSURE] - 1e-10 * trial[0, RECIPROCITY]
                best = _keep(trial, score, point, best)


@bare_subkernel
def _keep(trial: Floats, score: float, point: Floats, best: float) -> float:
    """Make the trial the point if it scores lower than the best so far; return the lower score."""
    if score >= best - 1e-15 * abs(score):
        return best
    for j in range(DIM):
        point[j] = trial[0, j]
    return score


@bare_subkernel
def _square(table: Floats, r: int) -> float:
    return float(table[r, RECIPROCITY] ** 2 + table[r, CYCLES] ** 2 + table[r, CLOSURE] ** 2)
