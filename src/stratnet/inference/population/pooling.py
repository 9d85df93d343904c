r"""The partially pooled fit: shared costs, and each actor's tastes drawn round a common mean.

An actor with a taste for closure has many ties and many closed triads, so a plain marginal
pseudo-likelihood mistakes that taste for a flat cost, and finds no spread. Pairs that no motive
touches do not have that flaw. So the shared coefficients rest on those pairs; the others count as a
few ties' worth, which decides only what distant pairs cannot. The tastes' means and spreads then
maximise the marginal likelihood of the near pairs.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from stratnet.core.arrays import Floats, Ints
from stratnet.core.parallel import Progress, in_batches
from stratnet.inference.population.choices import Choices
from stratnet.inference.population.posterior import integrate, quadrature

_NEAR_TIES = 2.0
_LINK = 1.0
"""Pseudo-likelihood counts a triad once from each of its two ties. That doubles the evidence from a
tie in one triad but barely that from one in many, so a tie in c triads counts c / (c + this)."""
_NODES = {"reciprocity": 5, "cycles": 3, "closure": 7}
_FEEDBACK = {"reciprocity": 1.1, "cycles": 1.1, "closure": 0.0}
"""Others' ties also respond to an actor's, which blurs these motives however large the network.
This is the size of that error in simulations, in log-odds of a typical tie."""
_RELATIVE_ERROR = 0.25
"""A strong taste is read off a degree at which the cost is only extrapolated."""
_POPULATION_ERROR, _ACTOR_ERROR = 1.4, 2.0
"""Actors share triads, so squared errors in simulations are this many times the plain variances."""
_ENOUGH_FAR_TIES = 10.0
"""With fewer ties than this between distant actors, costs are poorly known and tastes shrink."""
_MOST_STEPS = 60


@dataclass(frozen=True, slots=True, eq=False)
class Pooled:
    """A fit on the logit scale. Parameters run: shared, each kind's means, the log spreads."""

    parameters: Floats
    covariance: Floats
    tastes: Floats
    """Each actor's posterior mean."""
    variances: Floats
    """Its variance if the parameters were known."""
    slopes: Floats
    """How it moves with the shared parameters, its own kind's means and the log spreads."""
    places: Ints
    """For each kind, where those parameters stand among all."""
    converged: bool


def pool(
    choices: Choices, motives: list[str], start: Floats, kinds: Ints, progress: Progress | None
) -> Pooled:
    """Fit the model, starting from a shared fit. The rows hold the ``motives`` first."""
    m, p, size, groups = len(motives), len(start) - len(motives), len(kinds), kinds.max() + 1
    sender = np.repeat(np.arange(size), np.diff(choices.ptr))
    touched = choices.rows[:, :m].any(axis=1)
    near, far = choices.rows[touched], choices.rows[~touched]
    ptr = np.searchsorted(sender[touched], np.arange(size + 1))
    if "closure" in motives:
        triads = near[:, motives.index("closure")]
        near[:, -1] *= np.where(triads > 0, triads / (triads + _LINK), 1.0)
    chance = expit(near[:, :-2] @ start)
    share = min(1.0, _NEAR_TIES / float(near[:, -1] @ (chance * (1 - chance))))

    # A taste's natural unit is what moves a typical existing tie's log-odds by 1.
    typical = near[:, -1] * (near[:, -2] + 1e-3)
    unit = 1 / np.sqrt(typical @ near[:, :m] ** 2 / (typical @ (near[:, :m] != 0)))
    parameters = np.concatenate([start[m:], np.tile(start[:m], groups), np.log(unit / 2)])
    total = len(parameters)
    places = np.array(
        [
            [*range(p), *range(p + m * k, p + m * k + m), *range(total - m, total)]
            for k in range(groups)
        ]
    )
    reach = np.concatenate(
        [
            1 / abs(choices.rows[choices.rows[:, -2] > 0, m:-2]).mean(axis=0).clip(1),
            np.tile(unit, groups),
            np.full(m, 0.7),
        ]
    )
    centre, modes = parameters.copy(), np.zeros((size, m))
    grid = quadrature([_NODES[name] for name in motives])
    scores, slopes = np.zeros((size, total)), np.empty((size, m, p + 2 * m))

    def work(shared: Floats, mean: Floats, spread: Floats, place: Ints, part: Ints) -> Floats:
        scores[np.ix_(part, place)], slopes[part], found = integrate(
            near, ptr, part, shared, mean, spread, grid, modes
        )
        return found

    for number in range(_MOST_STEPS):
        information, spread = np.zeros((total, total)), np.exp(parameters[-m:])
        for kind, place in enumerate(places):
            each = partial(work, parameters[:p], parameters[place[p:-m]], spread, place)
            parts = in_batches(each, np.flatnonzero(kinds == kind), stage="Pooling")
            information[np.ix_(place, place)] += sum(parts)
        prior_score, prior = _prior(parameters, centre, reach, unit)
        jacobian = _definite(information + np.diag(prior), reach)
        jacobian[:p] *= share
        scores[:, :p] *= share
        prior_score[:p] *= share
        jacobian[:p, :p] += _add_far(far[:, m:], sender[~touched], parameters[:p], scores)
        inverse = np.linalg.inv(jacobian)
        step = inverse @ (scores.sum(axis=0) + prior_score)
        prior[:p] *= share**2
        covariance = inverse @ (scores.T @ scores * size / (size - 1) + np.diag(prior)) @ inverse.T
        small = np.maximum(0.05 * np.sqrt(covariance.diagonal()), 1e-3 * reach)
        converged = bool((abs(step) < small).all())
        if converged:
            break
        damping = 1 if number < 15 else 0.5
        parameters = parameters + step / max(1, abs(step / reach).max()) * damping
        if progress:
            progress("Pooling, step", number + 1, _MOST_STEPS)

    own = places[kinds][:, p:-m]
    tastes = parameters[own] + spread**2 * np.take_along_axis(scores, own, axis=1)
    slopes *= spread[:, None]
    doubt = _ENOUGH_FAR_TIES / (_ENOUGH_FAR_TIES + far[:, -2] @ far[:, -1])
    variances = _ACTOR_ERROR * (1 + 4 * doubt**2) * spread**2 * slopes[:, range(m), range(p, p + m)]
    variances += (_RELATIVE_ERROR * tastes) ** 2
    covariance *= _POPULATION_ERROR
    blur = (unit * [_FEEDBACK[name] for name in motives]) ** 2
    blur += (doubt * parameters[own].mean(axis=0) / 2) ** 2
    covariance[p:-m, p:-m] += np.kron(np.ones((groups, groups)), np.diag(blur))
    return Pooled(parameters, covariance, tastes, variances, slopes, places, converged)


def _prior(
    parameters: Floats, centre: Floats, reach: Floats, unit: Floats
) -> tuple[Floats, Floats]:
    """Return the score and curvature of weak priors.

    Each spread has a gamma prior of shape 2, which keeps it off 0, where intervals would collapse.
    """
    curvature = 1 / (5 * reach) ** 2
    score = (centre - parameters) * curvature
    ratio = np.exp(parameters[-len(unit) :]) / unit
    score[-len(unit) :], curvature[-len(unit) :] = 1 - ratio / 2, 1 + ratio / 2
    return score, curvature


def _definite(matrix: Floats, scale: Floats) -> Floats:
    """Return the matrix with any negative curvature turned positive, so that steps go uphill."""
    values, vectors = np.linalg.eigh(matrix * np.outer(scale, scale))
    return np.asarray((vectors * abs(values).clip(0.02)) @ vectors.T / np.outer(scale, scale))


def _add_far(rows: Floats, sender: Ints, shared: Floats, scores: Floats) -> Floats:
    """Add the distant pairs' scores to their senders', and return their information."""
    design, chance = rows[:, :-2], expit(rows[:, :-2] @ shared)
    for c, column in enumerate(design.T):
        scores[:, c] += np.bincount(
            sender, column * rows[:, -1] * (rows[:, -2] - chance), len(scores)
        )
    return np.asarray(design.T @ (design * (rows[:, -1] * chance * (1 - chance))[:, None]))
