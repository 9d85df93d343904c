r"""One actor's tastes given the population's, by adaptive Gauss-Hermite quadrature.

Tastes are :math:`\beta = \mu + \tau u` with :math:`u` standard normal. Scores and information are
those of the actor's marginal likelihood, in the order: shared coefficients, :math:`\mu`,
:math:`\log \tau`. The information follows from Louis's identity.
"""

from itertools import product

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from stratnet.core.arrays import Floats, Ints
from stratnet.core.kernels import bare_subkernel, kernel


def quadrature(sizes: list[int]) -> Floats:
    """Return a product grid: each node's coordinates, then its log weight on a flat measure."""
    rules = [np.column_stack(hermegauss(size)) for size in sizes]
    grid = np.array(list(product(*rules)))
    nodes = grid[:, :, 0]
    return np.column_stack([nodes, (np.log(grid[:, :, 1]) + nodes**2 / 2).sum(axis=1)])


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
    information, second = np.zeros((size, size)), np.empty((size, size))
    root, u, step, score = np.empty((m, m)), np.empty(m), np.empty(m), np.empty(size)
    for at, i in enumerate(actors):
        own, mode = rows[ptr[i] : ptr[i + 1]], modes[i]
        offset = np.zeros(len(own))
        for r in range(len(own)):
            for c in range(m + p):
                offset[r] += own[r, c] * (mean[c] if c < m else shared[c - m])
        top = _climb(own, offset, spread, mode, root, u, step, score[:p])
        for r in range(len(own)):
            chance = 1 / (1 + np.exp(-_eta(own, offset, spread, mode, r)))
            for a in range(p):
                for b in range(p):
                    weight = own[r, -1] * chance * (1 - chance)
                    information[a, b] += weight * own[r, m + a] * own[r, m + b]

        total = 0.0
        second.fill(0.0)
        for node in grid:
            _solve_upper(root, node, u)
            for j in range(m):
                u[j] += mode[j]
                score[p + j], score[p + m + j] = u[j] / spread[j], u[j] ** 2 - 1
            weight = np.exp(node[m] + _log_density(own, offset, spread, u, score[:p]) - top)
            total += weight
            for a in range(size):
                scores[at, a] += weight * score[a]
                for b in range(size):
                    second[a, b] += weight * score[a] * score[b]
        for a in range(size):
            scores[at, a] /= total
        for a in range(size):
            for b in range(size):
                covariance = second[a, b] / total - scores[at, a] * scores[at, b]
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


@bare_subkernel
def _eta(own: Floats, offset: Floats, spread: Floats, u: Floats, r: int) -> float:
    eta = offset[r]
    for j in range(len(u)):
        eta += own[r, j] * spread[j] * u[j]
    return float(eta)


@bare_subkernel
def _log_density(own: Floats, offset: Floats, spread: Floats, u: Floats, score: Floats) -> float:
    """Return the log posterior of ``u``, and write the shared coefficients' score."""
    total = 0.0
    for j in range(len(u)):
        total -= u[j] ** 2 / 2
    for c in range(len(score)):
        score[c] = 0.0
    for r in range(len(own)):
        sign, weight = 2 * own[r, -2] - 1, own[r, -1]
        lead = sign * _eta(own, offset, spread, u, r)
        odds = np.exp(-abs(lead))
        total += weight * (min(lead, 0.0) - np.log(1 + odds))
        miss = weight * sign * (odds if lead > 0 else 1.0) / (1 + odds)
        for c in range(len(score)):
            score[c] += miss * own[r, len(u) + c]
    return total


@bare_subkernel
def _climb(
    own: Floats,
    offset: Floats,
    spread: Floats,
    mode: Floats,
    root: Floats,
    trial: Floats,
    step: Floats,
    score: Floats,
) -> float:
    """Move to the mode and return its density. ``root`` gets the curvature's Cholesky factor."""
    m, top = len(mode), _log_density(own, offset, spread, mode, score)
    for _ in range(60):
        for a in range(m):
            step[a] = -mode[a]
            for b in range(m):
                root[a, b] = a == b
        for r in range(len(own)):
            chance, weight = 1 / (1 + np.exp(-_eta(own, offset, spread, mode, r))), own[r, -1]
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
        _solve_upper(root, step, step)
        for halvings in range(40):
            for a in range(m):
                trial[a] = mode[a] + step[a] / 2**halvings
            value = _log_density(own, offset, spread, trial, score)
            if value > top:
                break
        top = value
        for a in range(m):
            mode[a] = trial[a]
    return top


@bare_subkernel
def _solve_upper(root: Floats, target: Floats, out: Floats) -> None:
    for a in range(len(root) - 1, -1, -1):
        rest = target[a]
        for b in range(a + 1, len(root)):
            rest -= root[b, a] * out[b]
        out[a] = rest / root[a, a]
