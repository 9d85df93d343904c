"""The tie game by brute force, straight from the paper's definitions."""

from itertools import product

import numpy as np
from scipy.optimize import linprog, minimize


def random_ties(rng, actors, density, strengths=None):
    """A random network; ``strengths`` is None for 0/1, a list of levels, or "any"."""
    ties = (rng.random((actors, actors)) < density) * (1 - np.eye(actors))
    if strengths is None:
        return ties
    return ties * (
        rng.random(ties.shape) if strengths == "any" else rng.choice(strengths, ties.shape)
    )


def parts(ties, i):
    """Walks of length 1, 2 and 3 into i, its closed triads and its out-degree, for a stack."""
    one = ties.sum(axis=-2)
    two = np.einsum("...l,...lk->...k", one, ties)
    three = np.einsum("...l,...lk->...k", two, ties)
    row = ties[..., i, :]
    triads = np.einsum("...k,...l,...lk->...", row, row, ties)
    return np.stack([one[..., i], two[..., i], three[..., i], triads, row.sum(axis=-1)], axis=-1)


def payoff(ties, i, alpha, beta, gamma, delta):
    return parts(ties, i) @ [alpha, alpha * delta, alpha * delta**2, beta, -gamma]


def with_rows(ties, i, rows):
    stack = np.repeat(ties[None], len(rows), axis=0)
    stack[:, i] = rows
    return stack


def alternatives(ties, i, kind="all", cap=None, free=None):
    """Every row of the deviation set. ``free`` lists the targets that may change."""
    free = [k for k in range(len(ties)) if k != i] if free is None else list(free)
    if kind == "single":
        changes = [(k, to) for k in free for to in (0, 1) if ties[i, k] != to]
        rows = np.repeat(ties[i][None], len(changes), axis=0)
        for row, (k, to) in zip(rows, changes, strict=True):
            row[k] = to
    else:
        levels = np.linspace(0, 1, 2 if kind == "all" else int(kind.removeprefix("grid:")))
        rows = np.repeat(ties[i][None], len(levels) ** len(free), axis=0)
        rows[:, free] = list(product(levels, repeat=len(free)))
    return rows if cap is None else rows[np.count_nonzero(rows, axis=1) <= cap]


def deviations(ties, i, rows):
    """The x and y of each alternative row, whose gain is x . theta - y."""
    change = (parts(with_rows(ties, i, rows), i) - parts(ties, i)).round(12)
    return change[:, 1:4], change[:, 4]


def loss(x, y, theta):
    return (np.maximum(x @ theta - y, 0) ** 2).sum()


def least_loss(x, y, bounds):
    def value(theta):
        gain = np.maximum(x @ theta - y, 0)
        return gain @ gain, 2 * gain @ x

    options = {"ftol": 0, "gtol": 1e-12, "maxiter": 2000}
    return minimize(value, np.zeros(3), jac=True, bounds=bounds, options=options).fun


def ranges(x, y, theta, bounds):
    """Each parameter's range where no row gains more than at ``theta``, by HiGHS."""
    limit = np.maximum(y, x @ theta) + 1e-10
    ends = np.empty((3, 2))
    for j, (side, sign) in product(range(3), enumerate((1, -1))):
        found = linprog(sign * np.eye(3)[j], x, limit, bounds=bounds, options={"presolve": False})
        assert found.status in (0, 3), found.message
        ends[j, side] = found.x[j] if found.status == 0 else -sign * np.inf
    return ends


def is_nearest_origin(x, y, theta, bounds):
    """Whether no member of the solution set lies on the origin's side of ``theta``."""
    limit = np.maximum(y, x @ theta) + 1e-10
    found = linprog(theta, x, limit, bounds=np.clip(bounds, -1e3, 1e3))
    return found.fun >= theta @ theta * (1 - 1e-5) - 1e-5


def varied_payoffs(stack, before, i, wants, quadratic=0, change=0, bonus=None):
    """i's payoff in each network of a stack. ``wants`` is 4 x N: alpha, beta, gamma, delta."""
    rows = stack[..., i, :]
    extra = quadratic * rows.sum(axis=-1) ** 2 + change * abs(rows - before[i]).sum(axis=-1)
    if bonus is not None:
        extra = extra - rows @ bonus[i]
    return payoff(stack, i, *wants[:, i]) - wants[2, i] * extra


def best_gain(ties, i, wants, kind="all", cap=None, free=None, **variants):
    stack = with_rows(ties, i, alternatives(ties, i, kind, cap, free))
    now = varied_payoffs(ties, ties, i, wants, **variants)
    return varied_payoffs(stack, ties, i, wants, **variants).max(initial=now) - now


def pair_gains(ties, i, j, x, y, wants, **variants):
    """What i and j gain when their ties move to each of the strengths x and y."""
    stack = np.repeat(ties[None], len(x), axis=0)
    stack[:, i, j], stack[:, j, i] = x, y
    return [
        varied_payoffs(stack, ties, k, wants, **variants)
        - varied_payoffs(ties, ties, k, wants, **variants)
        for k in (i, j)
    ]


def some_pair_agrees(ties, wants, levels=21, cap=np.inf, **variants):
    """Whether, on a grid of strengths, one of a pair gains and the other does not lose."""
    x, y = np.mgrid[0 : 1 : levels * 1j, 0 : 1 : levels * 1j].reshape(2, -1)
    others = np.count_nonzero(ties, axis=1)[:, None] - (ties > 0)
    for i in range(len(ties)):
        for j in range(i):
            gains = np.array(pair_gains(ties, i, j, x, y, wants, **variants))
            allowed = (others[i, j] + (x > 0) <= cap) & (others[j, i] + (y > 0) <= cap)
            if (allowed & (gains.min(axis=0) >= -1e-12) & (gains.max(axis=0) > 1e-8)).any():
                return True
    return False
