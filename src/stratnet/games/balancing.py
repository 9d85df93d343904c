r"""Find the least shifts that keep every win rate near a half.

.. math:: \min_h \sum_s |h_s| \quad \text{subject to} \quad
          \Big| \sum_t p_t \, \sigma(\operatorname{logit} c_{st} + h_s - h_t) - \tfrac12 \Big|
          \le \varepsilon

The constraints are not convex. A convex problem gives a start that is often the answer, and a
sequence of linear programmes descends from it. A small game is also searched from other starts.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, logit

from stratnet.core.arrays import Bools, Floats

SMALL = 30
"""Games of up to so many strategies are searched from many starts."""
_STARTS, _MOST_STEPS, _LARGEST = 40, 100, 40.0
_MARGIN, _NOISE = 1e-8, 1e-10
"""The search aims this far inside the tolerance, and a win rate is known to this precision."""
_PRICE = 1e6
"""What a unit of tolerance beyond that requested costs, in shifts."""
_UNIT = 1e3
"""Win rates go to the linear solver in thousandths, so that its slack is below ``_NOISE``."""
_SAME_SIZE, _DISTINCT, _SQUARES = 1e-8, 1e-3, 1e-5


class Solution(NamedTuple):
    """The least patch or, if none meets the tolerance, the one that comes closest."""

    shifts: Floats
    tied: bool = False
    """Whether another patch of the same size was found."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A chart, the opponents' mix, the strategies that may not move, and the tolerance."""

    table: Floats
    mix: Floats
    locked: Bools
    within: float

    @property
    def aim(self) -> float:
        """The tolerance, less a margin for rounding."""
        return max(self.within - _MARGIN, 0)

    @property
    def reach(self) -> Floats:
        """The largest shift that each strategy may get."""
        return np.where(self.locked, 0, _LARGEST)

    def gaps(self, shifts: Floats) -> Floats:
        """Return each win rate less a half."""
        return shifted(self.table, shifts) @ self.mix - 0.5

    def slopes(self, shifts: Floats) -> Floats:
        """Return how each row's win rate changes with each column's shift."""
        chance = shifted(self.table, shifts)
        pull = chance * (1 - chance) * self.mix
        return np.asarray(np.diag(pull.sum(axis=1)) - pull)

    def outside(self, shifts: Floats) -> Bools:
        """Mark the strategies that miss the tolerance."""
        return ~is_within(self.gaps(shifts), self.within)


def is_within(gaps: Floats, within: float) -> Bools:
    """Mark the gaps from a half that meet a tolerance, apart from floating-point noise."""
    return np.asarray(abs(gaps) <= within + _NOISE)


def shifted(table: Floats, shifts: Floats) -> Floats:
    """Return a chart, or a stack of charts, after the shifts. Cells of 0 and 1 stay."""
    change = shifts[:, None] - shifts
    return np.where(change == 0, table, expit(logit(table) + change))


def least_shifts(problem: Problem) -> Solution:
    """Return the patch of least size and, among several, that with the least sum of squares."""
    none = np.zeros(len(problem.mix))
    if not problem.outside(none).any() or problem.locked.all():
        return Solution(none)
    found = [_descend(problem, _convex_start(problem))]
    if problem.outside(found[0]).any():
        closest = _closest(problem)
        if problem.outside(closest).any():
            return Solution(closest)
        found = [_descend(problem, closest), closest]
    if len(none) <= SMALL:
        found += [_refine(problem, start) for start in _starts(problem, found[0])]
    best = _smallest(problem, found)
    tied = bool(np.ptp(best, axis=0).max() > _DISTINCT)
    if tied:
        best = _smallest(problem, best + [_refine(problem, each, _SQUARES) for each in best])
    shifts, slides = _centred(problem, min(best, key=_preference))
    return Solution(shifts, tied or slides)


def _closest(problem: Problem) -> Floats:
    """Return the patch whose worst gap is least.

    The search ignores the tolerance, so a request for the gap that it reaches is sure to be met.
    """
    exact = replace(problem, within=0)
    starts = [np.zeros(len(exact.mix))]
    if len(exact.mix) <= SMALL:
        starts += _starts(exact, _convex_start(exact))[::5]
    found = [_descend(exact, start) for start in starts]
    return min(found, key=lambda shifts: abs(exact.gaps(shifts)).max())


def _smallest(problem: Problem, patches: list[Floats]) -> list[Floats]:
    """Return those of least size among the patches that meet the tolerance."""
    fit = [shifts for shifts in patches if not problem.outside(shifts).any()]
    least = min((abs(shifts).sum() for shifts in fit), default=0)
    return [shifts for shifts in fit if abs(shifts).sum() <= least + _SAME_SIZE]


def _preference(shifts: Floats) -> tuple[float, ...]:
    """Order equally small patches by their squares, then by how much the first strategies move."""
    return (round(float(shifts @ shifts), 7), *-abs(shifts).round(4))


def _centred(problem: Problem, shifts: Floats) -> tuple[Floats, bool]:
    """Slide each group that only meets itself to its least squares, and say if any could slide.

    A constant added to such a group changes no matchup. Its size is least if a median is 0.
    """
    movable = (problem.table > 0) & (problem.table < 1)
    groups, group = connected_components(movable, directed=False)
    shifts, slides = shifts.copy(), False
    for members in (group == k for k in range(groups)):
        if not problem.locked[members].any():
            own = np.sort(shifts[members])
            low, high = own[(len(own) - 1) // 2], own[len(own) // 2]
            shifts[members] -= np.clip(own.mean(), low, high)
            slides |= bool(high - low > _MARGIN)
    return np.where(abs(shifts) < _NOISE, 0, shifts), slides


def _convex_start(problem: Problem) -> Floats:
    r"""Move only the strategies that end on the tolerance's edge.

    Those shifts minimise :math:`\sum_{st} p_s p_t \ell_{st} + \varepsilon \sum_s p_s |h_s|`, where
    :math:`\ell_{st}` is an integral of the patched chance less a half.
    """
    size = len(problem.mix)
    mix = 0.999 * problem.mix + 0.001 / size  # A strategy that nobody picks must count too.
    with np.errstate(divide="ignore"):
        wins, losses = np.log(problem.table), np.log(problem.table.T)
    root = np.sqrt(np.tile(mix, 2))

    def loss(scaled: Floats) -> tuple[float, Floats]:
        parts = scaled / root
        shifts = _net(parts)
        half = (shifts[:, None] - shifts) / 2
        integral = np.logaddexp(wins + half, losses - half)
        slope = mix * (np.exp(wins + half - integral) @ mix - 0.5)
        value = mix @ integral @ mix / 2 + problem.aim * root @ scaled
        return float(value), np.append(slope, -slope) / root + problem.aim * root

    bounds = [(0, most) for most in root * np.tile(problem.reach, 2) / 2]
    options: Any = {"maxiter": 60, "ftol": 1e-13, "gtol": 1e-7}
    found = minimize(loss, 0 * root, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return _net(found.x / root)


def _descend(problem: Problem, shifts: Floats) -> Floats:
    """Solve linear programmes in turn. A shift's next step is limited more each time it turns."""
    limit, last = np.full(len(shifts), 1.0), np.zeros(len(shifts))
    for _ in range(_MOST_STEPS):
        before = abs(problem.gaps(shifts)).max()
        moved, promised = _linear_step(problem, shifts, limit)
        step, gain = moved - shifts, abs(shifts).sum() - abs(moved).sum()
        shifts = moved
        worst = abs(problem.gaps(shifts)).max()
        if promised > problem.within + _NOISE:  # Out of reach so far: only the tolerance matters.
            done = max(abs(worst - promised), abs(before - promised)) < 1e-6
        else:
            done = is_within(worst, problem.within) and abs(gain) <= 1e-6 * abs(shifts).sum()
        if done or abs(step).max() < _NOISE:
            break
        limit, last = np.where(step * last < 0, np.minimum(limit, abs(step)) / 2, limit), step
        limit = np.maximum(limit, abs(step).max() / 100)
    return shifts


def _linear_step(problem: Problem, shifts: Floats, limit: Floats) -> tuple[Floats, float]:
    """Return the best shifts nearby if win rates were linear, and the tolerance that they need.

    The unknowns are the buffs, the nerfs, the gaps and the tolerance.
    """
    size, slopes = len(shifts), _UNIT * problem.slopes(shifts)
    low = np.maximum(shifts - limit, -problem.reach)
    high = np.minimum(shifts + limit, problem.reach)
    bounds: Any = np.vstack([
        np.column_stack([low, high]).clip(0),
        np.column_stack([-high, -low]).clip(0),
        np.tile([-np.inf, np.inf], (size, 1)),
        [_UNIT * problem.aim, np.inf],
    ])  # fmt: skip
    each, ones = np.eye(size), np.ones((size, 1))
    found = linprog(
        np.concatenate([np.ones(2 * size), np.zeros(size), [_PRICE / _UNIT]]),
        np.hstack([np.zeros((2 * size, 2 * size)), np.block([[each, -ones], [-each, -ones]])]),
        np.zeros(2 * size),
        np.hstack([slopes, -slopes, -each, 0 * ones]),
        slopes @ shifts - _UNIT * problem.gaps(shifts),
        bounds,
        options={"presolve": False},
    )
    if found.x is None:
        return shifts, np.inf
    return _net(found.x[: 2 * size]), found.x[-1] / _UNIT


def _starts(problem: Problem, near: Floats) -> list[Floats]:
    """Return a patch, no patch, and fixed points scattered round the first at several distances."""
    noise = np.random.default_rng(0).normal(size=(_STARTS, len(near)))
    spread = np.geomspace(0.1, 3, _STARTS)[:, None] * max(abs(near).max(), 0.5)
    return [near, 0 * near, *(near + spread * noise).clip(-problem.reach, problem.reach)]


def _refine(problem: Problem, start: Floats, squares: float = 0) -> Floats:
    """Descend by SLSQP, which is quick for a small game. ``squares`` weighs the sum of squares."""
    free = ~problem.locked

    def shifts(parts: Floats) -> Floats:
        every = np.zeros(len(free))
        every[free] = _net(parts)
        return every

    def cost(parts: Floats) -> tuple[float, Floats]:
        return float(parts.sum() + squares * parts @ parts), 1 + 2 * squares * parts

    def room(parts: Floats) -> Floats:
        gaps = problem.gaps(shifts(parts))
        return problem.aim + _NOISE / 2 + np.append(gaps, -gaps)

    def slopes(parts: Floats) -> Floats:
        own = problem.slopes(shifts(parts))[:, free]
        return np.block([[own, -own], [-own, own]])

    parts = np.append(start[free], -start[free]).clip(0)
    limits: Any = {"type": "ineq", "fun": room, "jac": slopes}
    options: Any = {"ftol": 1e-15 if squares else 1e-12, "maxiter": 60}
    bounds = [(0, _LARGEST)] * len(parts)
    found = minimize(
        cost, parts, method="SLSQP", jac=True, bounds=bounds, constraints=limits, options=options
    )
    return shifts(found.x)


def _net(parts: Floats) -> Floats:
    """Return the buffs, which are the first half, less the nerfs."""
    return parts[: len(parts) // 2] - parts[len(parts) // 2 :]
