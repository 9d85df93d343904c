r"""One actor's tastes given the population's, by adaptive Gauss-Hermite quadrature.

Tastes are :math:`\beta = \mu + \tau u` with :math:`u` standard normal. Scores and information are
those of the actor's marginal likelihood, in the order: shared coefficients, :math:`\mu`,
:math:`\log \tau`. The information follows from Louis's identity.
"""

from itertools import product

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from stratnet.core.arrays import Floats, Ints
from stratnet.core.kernels import bare_subkernel, inline_subkernel, kernel, vector_subkernel


def quadrature(sizes: list[int]) -> Floats:
    """Return a product grid, a node in each column: its place, then its flat-measure log weight."""
    rules = [np.column_stack(hermegauss(size)) for size in sizes]
    grid = np.array(list(product(*rules)))
    nodes = grid[:, :, 0]
    return np.vstack([nodes.T, (np.log(grid[:, :, 1]) + nodes**2 / 2).sum(axis=1)]).copy()


@kernel
def integrate(
    rows: Floats,
    ptr: Ints,
    actors: Ints,
    shared: Floats,
    mean: Floats,
    spread: Floats,
    grid: Floats,
    modes: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Return each actor's score and its covariance with ``u``, and their total information.

    Rows hold the tastes' terms first. ``modes`` carries each actor's mode from call to call.
    """
    m, p = len(mean), len(shared)
    size = p + 2 * m
    scores, moves = np.zeros((len(actors), size)), np.zeros((len(actors), m, size))
    information, root, step = np.zeros((size, size)), np.empty((m, m)), np.empty(m)
    nodes = grid.shape[1]
    u, score, density = np.empty((m, nodes)), np.empty((size, nodes)), np.empty((3, nodes))
    trial = np.empty((m, 1)), np.empty((size, 1)), np.empty((3, 1))
    for at, i in enumerate(actors):
        own, mode = rows[ptr[i] : ptr[i + 1]], modes[i]
        offset = np.zeros(len(own))
        for r in range(len(own)):
            for c in range(m + p):
                offset[r] += own[r, c] * (mean[c] if c < m else shared[c - m])
        top = _climb(own, offset, spread, mode, root, step, *trial)
        for r in range(len(own)):
            chance = _chance(own, offset, spread, mode, r)
            for a in range(p):
                for b in range(p):
                    weight = own[r, -1] * chance * (1 - chance)
                    information[a, b] += weight * own[r, m + a] * own[r, m + b]
        for n in range(nodes):
            for j in range(m):
                step[j] = grid[j, n]
            _solve_upper(root, step)
            for j in range(m):
                u[j, n] = step[j] + mode[j]
                score[p + j, n], score[p + m + j, n] = u[j, n] / spread[j], u[j, n] ** 2 - 1
        _log_densities(own, offset, spread, u, score, density)
        weights, total = density[0], 0.0
        for n in range(nodes):
            weights[n] = np.exp(grid[m, n] + weights[n] - top)
            total += weights[n]
        for a in range(size):
            for n in range(nodes):
                scores[at, a] += weights[n] * score[a, n] / total
        for a in range(size):
            for b in range(size):
                covariance = _moment(weights, score, a, b) / total - scores[at, a] * scores[at, b]
                information[a, b] -= covariance
                if p <= a < p + m:
                    moves[at, a - p, b] = covariance * spread[a - p]
        for j in range(m):
            a, b = p + j, p + m + j
            information[a, a] += 1 / spread[j] ** 2
            information[a, b] += 2 * scores[at, a]
            information[b, a] += 2 * scores[at, a]
            information[b, b] += 2 * (scores[at, b] + 1)
    return scores, moves, information


@vector_subkernel
def _moment(weights: Floats, score: Floats, a: int, b: int) -> float:
    total = 0.0
    for n in range(len(weights)):
        total += weights[n] * score[a, n] * score[b, n]
    return total


@bare_subkernel
def _chance(own: Floats, offset: Floats, spread: Floats, u: Floats, r: int) -> float:
    eta = offset[r]
    for j in range(len(u)):
        eta += own[r, j] * spread[j] * u[j]
    return float(1 / (1 + np.exp(-eta)))


@bare_subkernel
def _log_densities(
    own: Floats, offset: Floats, spread: Floats, u: Floats, score: Floats, out: Floats
) -> None:
    """For each column of ``u``, write its log posterior to ``out[0]`` and the shared scores.

    The rest of ``out`` is scratch space. Each inner loop runs along the columns, as vector code.
    """
    m, nodes = u.shape
    p, total, lead, miss = own.shape[1] - m - 2, out[0], out[1], out[2]
    for n in range(nodes):
        total[n] = 0.0
        for j in range(m):
            total[n] -= u[j, n] ** 2 / 2
        for c in range(p):
            score[c, n] = 0.0
    for r in range(len(own)):
        sign, weight = 2 * own[r, -2] - 1, own[r, -1]
        start = sign * offset[r]
        for n in range(nodes):
            lead[n] = start
        for j in range(m):
            slope = sign * own[r, j] * spread[j]
            if slope:
                for n in range(nodes):
                    lead[n] += slope * u[j, n]
        for n in range(nodes):
            miss[n] = _decay(abs(lead[n]))
        for n in range(nodes):
            log_chance, other = _logistic(lead[n], miss[n])
            total[n], miss[n] = total[n] + weight * log_chance, other
        for c in range(p):
            term = weight * sign * own[r, m + c]
            if term:
                for n in range(nodes):
                    score[c, n] += term * miss[n]


@inline_subkernel
def _decay(x: float) -> float:
    """Return ``exp(-x)`` to 12 digits, by plain arithmetic, which unlike a call vectorises."""
    y, series = -(x if x < 64 else 64.0) / 256, 1.0
    for k in range(9, 0, -1):
        series = 1 + series * (y * (1 / k))
    for _ in range(8):
        series *= series
    return series


@inline_subkernel
def _logistic(lead: float, odds: float) -> tuple[float, float]:
    """Return the log of the logistic function and its complement, given ``exp(-abs(lead))``."""
    inverse = 1 / ((1 + odds) * (2 + odds))
    z, series = odds * (1 + odds) * inverse, 0.0
    for k in range(23, 0, -2):  # log(1 + odds) is 2 artanh(z).
        series = 1 / k + series * (z * z)
    other = (odds if lead > 0 else 1.0) * (2 + odds) * inverse
    return (lead if lead < 0 else 0.0) - 2 * z * series, other


@bare_subkernel
def _climb(
    own: Floats,
    offset: Floats,
    spread: Floats,
    mode: Floats,
    root: Floats,
    step: Floats,
    trial: Floats,
    score: Floats,
    density: Floats,
) -> float:
    """Move to the mode and return its density. ``root`` gets the curvature's Cholesky factor."""
    m = len(mode)
    for a in range(m):
        trial[a, 0] = mode[a]
    _log_densities(own, offset, spread, trial, score, density)
    top = float(density[0, 0])
    for _ in range(60):
        for a in range(m):
            step[a] = -mode[a]
            for b in range(m):
                root[a, b] = a == b
        for r in range(len(own)):
            chance, weight = _chance(own, offset, spread, mode, r), own[r, -1]
            for a in range(m):
                term = weight * own[r, a] * spread[a]
                step[a] += term * (own[r, -2] - chance)
                for b in range(a + 1):
                    root[a, b] += term * chance * (1 - chance) * own[r, b] * spread[b]
        gain = 0.0
        for a in range(m):
            for b in range(a + 1):
                for c in range(b):
                    root[a, b] -= root[a, c] * root[b, c]
                root[a, b] = np.sqrt(root[a, a]) if a == b else root[a, b] / root[b, b]
            for b in range(a):
                step[a] -= root[a, b] * step[b]
            step[a] /= root[a, a]
            gain += step[a] ** 2
        if gain < 1e-6:
            break
        _solve_upper(root, step)
        for halvings in range(40):
            for a in range(m):
                trial[a, 0] = mode[a] + step[a] / 2**halvings
            _log_densities(own, offset, spread, trial, score, density)
            if density[0, 0] > top:
                break
        top = density[0, 0]
        for a in range(m):
            mode[a] = trial[a, 0]
    return top


@bare_subkernel
def _solve_upper(root: Floats, vector: Floats) -> None:
    for a in range(len(root) - 1, -1, -1):
        for b in range(a + 1, len(root)):
            vector[a] -= root[b, a] * vector[b]
        vector[a] /= root[a, a]
