r"""What results say of a game: :math:`\operatorname{logit} c_{st} = b_s - b_t + e_{st}`.

Ratings :math:`b` and counters :math:`e` have normal priors, whose two widths have half-Cauchy
priors and are integrated over on a grid. Once each pair's likelihood is taken as normal, all else
is exact. Arrays of pairs are S x S, and a *lead* is a matchup in log-odds.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit

from stratnet.core.arrays import Floats

_USUAL_WIDTH = 0.5
"""The median of each width's prior, in log-odds: a matchup of 62 to 38."""
_WIDEST, _NODES, _NEGLIGIBLE = 12.0, 14, 9.0
_LOPSIDED = 12
"""The odds beyond which the logistic function is close to its exponential tail."""
_RATING_WIDTHS = np.geomspace(1e-4, _WIDEST, 300)
_BEYOND_CHANCE = 2.054**2 / 2
"""The gain in log-likelihood that a width of 0 yields 2% of the time (Self and Liang 1987)."""


class Evidence(NamedTuple):
    """Each pair's log-likelihood, ``pull * x - weight * x**2 / 2``.

    x is its lead plus the difference between two errors, those in the skill that was allowed for
    each strategy's players. The errors are ``bias + doubt @ z``, for standard normal z.
    """

    weight: Floats
    pull: Floats
    bias: Floats
    doubt: Floats


def weigh(wins: Floats) -> tuple[Evidence, float, float]:
    """Return the evidence in counts of wins, and rough variances of ratings and counters.

    A pair's slope and curvature are averaged over its posterior (Opper and Archambeau 2009), which
    suits a pair of one match as well as one of a million.
    """
    games, size = wins + wins.T, len(wins)
    lead, variance = np.log((wins + 0.5) / (wins.T + 0.5)), np.zeros_like(wins)
    ratings = counters = usual = _USUAL_WIDTH**2
    for _ in range(60):
        chance, slope = averaged(lead, variance)
        weight, pull = quadratic(games * slope, wins * chance.T - wins.T * chance, lead, games)
        kept = 1 / (1 + weight * counters)
        precision = laplacian(weight * kept) + np.eye(size) / ratings
        cover = np.asarray(np.linalg.inv(precision), float)
        rating = cover @ (pull * kept).sum(axis=1)
        counter = counters * kept * (pull - weight * _gaps(rating))
        step = _gaps(rating) + counter - lead
        lead = lead + 0.7 * step.clip(-1, 1)
        variance = kept**2 * _spread(cover) + counters * kept
        if abs(step).max() < 1e-3:
            break
        # MacKay's updates, with one imagined value of the usual width.
        known = ((1 - kept) * (1 - weight * kept * _spread(cover))).sum() / 2
        counters = ((counter**2).sum() / 2 + usual) / (known + 1)
        ratings = (rating @ rating + usual) / (size - np.trace(cover) / ratings + 1)
    evidence = Evidence(weight, (pull - pull.T) / 2, np.zeros(size), np.zeros((size, 0)))
    return evidence, ratings, counters


def quadratic(weight: Floats, slope: Floats, lead: Floats, games: Floats) -> tuple[Floats, Floats]:
    """Return each pair's weight and pull, from its likelihood's curvature and slope at ``lead``.

    A clean sweep's is so flat there that an even matchup would seem to fit too (Hauck and Donner
    1977). It is expanded further in, where two losses are expected, along its exponential tail.
    """
    reach = np.log(np.maximum(games / 2, _LOPSIDED))
    near = lead.clip(-reach, reach)
    firm = weight * np.exp(abs(lead - near))
    return firm, slope + np.sign(lead) * (firm - weight) + firm * near


def averaged(lead: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Return the means of the logistic function and of its slope, over normal leads."""
    points, weights = hermegauss(9)
    chance, slope, error = np.zeros_like(lead), np.zeros_like(lead), np.sqrt(variance)
    for point, weight in zip(points, weights / weights.sum(), strict=True):
        each = expit(lead + point * error)
        chance += weight * each
        slope += weight * each * (1 - each)
    return chance, slope


def laplacian(weight: Floats) -> Floats:
    """Return the precision that pairs of these weights give to ratings."""
    return np.asarray(np.diag(weight.sum(axis=1)) - weight)


class Posterior:
    """The charts that the evidence leaves possible."""

    def __init__(self, evidence: Evidence):
        low, high = 0.0, _WIDEST
        for _ in range(12):  # Close in on the widths of counters that are not negligible.
            edges = np.linspace(low**0.5, high**0.5, _NODES + 1) ** 2
            widths = (edges[1:] + edges[:-1]) / 2
            self._slices = [_Slice(evidence, width) for width in widths]
            fits = np.array([each.fit for each in self._slices])
            mass = fits + _log_prior(widths, np.diff(edges))[:, None]
            mass += _log_prior(_RATING_WIDTHS, _RATING_WIDTHS)
            live = np.flatnonzero(mass.max(axis=1) > mass.max() - _NEGLIGIBLE)
            if len(live) >= _NODES // 2:
                break
            low, high = edges[max(live[0] - 1, 0)], edges[min(live[-1] + 2, _NODES)]
        self._mass = np.exp(mass - mass.max())
        self._mass /= self._mass.sum()
        ranking = _Slice(evidence, 0)
        unranked = fits.max() - ranking.fit.max() > _BEYOND_CHANCE
        self.counters = bool(unranked and _beyond_sweeps(evidence, ranking, widths))
        """Whether the results depart from a ranking by more than chance."""
        self.uneven = bool(unranked or ranking.fit.max() - ranking.fit[0] > _BEYOND_CHANCE)
        """Whether they depart from coin flips by more than chance."""

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """The mean and the variance of each lead."""
        mean, square = np.zeros((2, *self._slices[0].kept.shape))
        for each, mass in zip(self._slices, self._mass, strict=True):
            if (total := mass.sum()) > 1e-9:
                lead, variance = each.moments(mass / total)
                mean += total * lead
                square += total * (variance + lead**2)
        return mean, (square - mean**2).clip(0)

    def leads(self, count: int, rng: np.random.Generator) -> Floats:
        """Draw ``count`` charts of leads, each with widths of its own."""
        drawn = rng.choice(self._mass.size, count, p=self._mass.ravel())
        found = np.empty((count, *self._slices[0].kept.shape))
        for k, (row, column) in enumerate(zip(*np.divmod(drawn, self._mass.shape[1]), strict=True)):
            found[k] = self._slices[row].draw(_RATING_WIDTHS[column], rng)
        return found


class _Slice:
    """The posterior at one width of counters. ``fit`` is the log-likelihood of each rating width.

    Counters are integrated out, and then the errors in skill. Along ``axes``, the ratings that
    remain are independent. Given ratings b, the errors are ``offset - follow @ b + noise @ z``.
    """

    def __init__(self, evidence: Evidence, width: float):
        weight, pull, bias, doubt = evidence
        self.kept = 1 / (1 + weight * width**2)
        self.own, self.error = width**2 * self.kept * pull, width * np.sqrt(self.kept)
        precision, force = laplacian(weight * self.kept), (pull * self.kept).sum(axis=1)
        fit = (pull * self.own + np.log(self.kept)).sum() / 4
        fit += bias @ (force - precision @ bias / 2)
        force = force - precision @ bias
        root = np.linalg.cholesky(np.eye(doubt.shape[1]) + doubt.T @ precision @ doubt)
        self.noise = np.linalg.solve(root, doubt.T).T
        pushed, felt = precision @ self.noise, force @ self.noise
        self.offset, self.follow = bias + self.noise @ felt, self.noise @ pushed.T
        fit += felt @ felt / 2 - np.log(root.diagonal()).sum()
        sharpness, self.axes = np.linalg.eigh(precision - pushed @ pushed.T)
        self.sharpness, self.force = sharpness.clip(0), (force - pushed @ felt) @ self.axes
        variance = self._variance(_RATING_WIDTHS[:, None])
        shrunk = np.log(variance / _RATING_WIDTHS[:, None] ** 2)
        self.fit = fit + (self.force**2 * variance + shrunk).sum(axis=1) / 2

    def moments(self, mass: Floats) -> tuple[Floats, Floats]:
        """Return the leads' means and variances, given the chance of each width of ratings."""
        variance = self._variance(_RATING_WIDTHS[:, None])
        means = variance * self.force
        mean = mass @ means
        cover = np.diag(mass @ variance) + (means - mean).T * mass @ (means - mean)
        rating, cover = self.axes @ mean, self.axes @ cover @ self.axes.T
        shared, lost = self.follow @ cover, 1 - self.kept
        spread = self.kept**2 * _spread(cover) + 2 * self.kept * lost * _spread(shared)
        spread += lost**2 * _spread(shared @ self.follow.T + self.noise @ self.noise.T)
        return self._lead(rating, self.offset - self.follow @ rating), spread + self.error**2

    def draw(self, width: float, rng: np.random.Generator) -> Floats:
        variance, size = self._variance(width), len(self.kept)
        rating = self.axes @ rng.normal(variance * self.force, np.sqrt(variance))
        errors = self.offset - self.follow @ rating
        errors += self.noise @ rng.standard_normal(self.noise.shape[1])
        noise = rng.standard_normal((size, size))
        return np.asarray(self._lead(rating, errors) + self.error * (noise - noise.T) * 0.5**0.5)

    def _variance(self, width: Floats | float) -> Floats:
        return np.asarray(1 / (self.sharpness + 1 / width**2))

    def _lead(self, rating: Floats, errors: Floats) -> Floats:
        return self.own + self.kept * _gaps(rating + errors) - _gaps(errors)


def _beyond_sweeps(evidence: Evidence, ranking: _Slice, widths: Floats) -> bool:
    """Whether counters are still needed without the lopsided pairs that the ranking foresees.

    A sweep only bounds a lead, so three sweeps that do not add up are no sign of a counter.
    """
    lead = ranking.moments(np.eye(len(_RATING_WIDTHS))[ranking.fit.argmax()])[0]
    far = np.log(_LOPSIDED)
    kept = (abs(lead) < far) | (np.sign(lead) * evidence.pull <= far * evidence.weight)
    if kept.all():
        return True
    rest = evidence._replace(weight=evidence.weight * kept, pull=evidence.pull * kept)
    best = max(_Slice(rest, width).fit.max() for width in widths)
    return bool(best - _Slice(rest, 0).fit.max() > _BEYOND_CHANCE)


def _log_prior(widths: Floats, steps: Floats) -> Floats:
    return np.log(steps / (1 + (widths / _USUAL_WIDTH) ** 2))


def _gaps(values: Floats) -> Floats:
    return values[:, None] - values


def _spread(cover: Floats) -> Floats:
    """Return the covariance of each pair's gaps, from that of the values."""
    own = cover.diagonal()
    return np.asarray(own[:, None] + own - cover - cover.T)
