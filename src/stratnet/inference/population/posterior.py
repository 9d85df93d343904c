r"""The posterior density of the parameters, given the order of events, and its gradient.

Each actor has one *effect* for each motive and one for its popularity:
:math:`\theta = m + s z`, with :math:`m` a regression on the actor's traits, :math:`s` a spread and
:math:`z` standard. Sampling :math:`\theta` sticks when :math:`s` is small, and sampling :math:`z`
when the data are strong. So the sampler moves :math:`e`, with

.. math:: z = s (h - n m) / (1 + n s^2) + e / \sqrt{1 + n s^2},

which is standard normal whatever :math:`m` and :math:`s` are, if the actor's log likelihood is
:math:`h \theta - n \theta^2 / 2`. This is partial non-centring (Papaspiliopoulos, Roberts and Sköld
2007). Any :math:`n` and :math:`h` give the same posterior; good ones give it sooner.
"""

from typing import Any, NamedTuple

import numpy as np

from stratnet.core.arrays import Floats
from stratnet.core.kernels import inline_subkernel, kernel, subkernel
from stratnet.inference.population.choices import NOTHING, TERM_COUNT, Choices
from stratnet.inference.population.likelihood import Stretches, log_likelihood
from stratnet.inference.population.times import Odds, Times

POPULARITY, EFFECTS = TERM_COUNT, TERM_COUNT + 1
KAPPA, PHI, PSI, EARLIER, _SPREADS = range(5)
"""The first places of a position. :func:`parts_of` gives the rest."""
POPULARITY_FREEDOM = 4
"""The degrees of freedom of Student's t, which the log of popularity follows."""
_LOG_2 = float(np.log(2))


class Model(NamedTuple):
    """What the parameters are regressed on, and the normal priors of the common ones."""

    traits: Floats
    """Actors by the predictors of their effects."""
    standing: Floats
    """The standardised log of each actor's in-degree at the start, period after period."""
    prior_mean: Floats
    prior_precision: Floats
    most_paths: int


class Frame(NamedTuple):
    """The coordinates in which the sampler moves."""

    information: Floats
    pull: Floats
    """:math:`n` and :math:`h`, by actor and effect."""
    root: Floats
    """Its product with its transpose is the common parameters' covariance, given the others."""
    personal: Floats
    """1 for each effect that differs between actors, otherwise 0."""


class Parts(NamedTuple):
    """Views of a position. A spread's sign means nothing, so that 0 is no boundary."""

    spreads: Any
    regression: Any
    """Traits by effects."""
    coefficients: Any
    residuals: Any
    """:math:`e`, by actor and effect."""


class Point(NamedTuple):
    """A position, and all that was worked out on the way to its density."""

    position: Floats
    density: float
    likelihood: float
    """The logs of both."""
    gradient: Floats
    effects: Floats
    deviations: Floats
    """:math:`z`."""
    scores: Floats
    """The gradient of the log likelihood in the effects."""
    odds: Odds


@subkernel
def parts_of(position: Any, traits: Floats) -> Parts:
    """Cut a position, or anything laid out like one, into its parts."""
    actors, width = traits.shape
    regression, residuals = _SPREADS + EFFECTS, len(position) - actors * EFFECTS
    coefficients = regression + width * EFFECTS
    return Parts(
        position[_SPREADS:regression],
        position[regression:coefficients].reshape(width, EFFECTS),
        position[coefficients:residuals],
        position[residuals:].reshape(actors, EFFECTS),
    )


def common_size(traits: int, covariates: int) -> int:
    """Return how many parameters precede the actors' own."""
    return _SPREADS + EFFECTS * (1 + traits) + covariates


@kernel
def leapfrog(
    choices: Choices,
    times: Times,
    stretches: Stretches,
    model: Model,
    frame: Frame,
    position: Floats,
    momentum: Floats,
    stride: float,
    steps: int,
) -> tuple[Point, Point]:
    """Follow a Hamiltonian trajectory (Neal 2011), and return its ends. ``momentum`` is updated."""
    start = end = _point(choices, times, stretches, model, frame, position)
    for _ in range(steps):
        position = position.copy()
        _kick(frame, end.gradient, momentum, stride / 2)
        _drift(frame, momentum, position, stride)
        end = _point(choices, times, stretches, model, frame, position)
        _kick(frame, end.gradient, momentum, stride / 2)
        if not start.density - end.density < 1000 + len(position):  # It has diverged.
            break
    return start, end


@inline_subkernel
def _kick(frame: Frame, gradient: Floats, momentum: Floats, stride: float) -> None:
    common = len(frame.root)
    for a in range(common):
        for b in range(common):
            momentum[b] += stride * frame.root[a, b] * gradient[a]
    for at in range(common, len(momentum)):
        momentum[at] += stride * frame.personal[(at - common) % EFFECTS] * gradient[at]


@inline_subkernel
def _drift(frame: Frame, momentum: Floats, position: Floats, stride: float) -> None:
    common = len(frame.root)
    for a in range(common):
        for b in range(common):
            position[a] += stride * frame.root[a, b] * momentum[b]
    for at in range(common, len(momentum)):
        position[at] += stride * frame.personal[(at - common) % EFFECTS] * momentum[at]


@subkernel
def _point(
    choices: Choices,
    times: Times,
    stretches: Stretches,
    model: Model,
    frame: Frame,
    position: Floats,
) -> Point:
    gradient, shape = np.zeros(len(position)), frame.pull.shape
    parts, slopes = parts_of(position, model.traits), parts_of(gradient, model.traits)
    effects, deviations, scores = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    weights = np.zeros(choices.choosers.factor_ptr[-1])
    returns, bends = np.zeros(model.most_paths + 1), np.zeros(model.most_paths + 1)
    _diminishing_returns(position[KAPPA], returns, bends)
    density = _effects(model, frame, parts, effects, deviations)
    _weights(choices, model, position, parts, effects, returns, weights)
    likelihood, credits, odds = log_likelihood(choices, times, stretches, weights)
    _score_targets(choices, model, position, parts, credits, scores, gradient, slopes)
    _score_factors(choices, position, effects, returns, bends, credits, scores, gradient)
    _score_effects(model, frame, parts, effects, deviations, scores, slopes)
    for at in range(len(model.prior_mean)):
        gap = position[at] - model.prior_mean[at]
        density -= model.prior_precision[at] * gap**2 / 2
        gradient[at] -= model.prior_precision[at] * gap
    density += likelihood
    return Point(position, density, likelihood, gradient, effects, deviations, scores, odds)


@inline_subkernel
def _diminishing_returns(kappa: float, returns: Floats, bends: Floats) -> None:
    """Write what each count of paths is worth, and the derivative of that in ``kappa``."""
    kappa = kappa if abs(kappa) > 1e-6 else 1e-6
    first = np.expm1(kappa * _LOG_2)
    for count in range(len(returns)):
        log = np.log(1.0 + count)
        grown = np.expm1(kappa * log)
        returns[count] = grown / first
        bends[count] = (log * (1 + grown) - returns[count] * _LOG_2 * (1 + first)) / first


@inline_subkernel
def _effects(
    model: Model, frame: Frame, parts: Parts, effects: Floats, deviations: Floats
) -> float:
    """Write the actors' effects, and return the log prior density of their residuals."""
    density = 0.0
    for i in range(len(effects)):
        stretch = 1.0
        for r in range(EFFECTS):
            mean, spread, n = 0.0, parts.spreads[r], frame.information[i, r]
            for trait in range(model.traits.shape[1]):
                mean += model.traits[i, trait] * parts.regression[trait, r]
            width = 1 / np.sqrt(1 + n * spread**2)
            z = width * (width * spread * (frame.pull[i, r] - n * mean) + parts.residuals[i, r])
            deviations[i, r], effects[i, r] = z, mean + spread * z
            stretch *= width
            if r != POPULARITY:
                density -= z**2 / 2
        tail = 1 + deviations[i, POPULARITY] ** 2 / POPULARITY_FREEDOM
        density += np.log(stretch**2 / tail ** (POPULARITY_FREEDOM + 1)) / 2
    return density


@inline_subkernel
def _score_effects(
    model: Model,
    frame: Frame,
    parts: Parts,
    effects: Floats,
    deviations: Floats,
    scores: Floats,
    slopes: Parts,
) -> None:
    """Carry the effects' scores, and their priors', back to the residuals, means and spreads."""
    for i in range(len(effects)):
        for r in range(EFFECTS):
            spread, n, z = parts.spreads[r], frame.information[i, r], deviations[i, r]
            share, pressure = 1 / (1 + n * spread**2), z
            if r == POPULARITY:
                pressure *= (POPULARITY_FREEDOM + 1) / (POPULARITY_FREEDOM + z**2)
            on_z, width = spread * scores[i, r] - pressure, np.sqrt(share)
            slopes.residuals[i, r] = on_z * width
            on_mean = scores[i, r] - on_z * spread * n * share
            for trait in range(model.traits.shape[1]):
                slopes.regression[trait, r] += model.traits[i, trait] * on_mean
            gap = frame.pull[i, r] - n * (effects[i, r] - spread * z)
            turn = gap * (2 * share - 1) - parts.residuals[i, r] * n * spread * width
            slopes.spreads[r] += scores[i, r] * z + share * (on_z * turn - n * spread)


@inline_subkernel
def _covariate_part(choices: Choices, parts: Parts, pattern: int) -> float:
    total = 0.0
    for column in range(len(parts.coefficients)):
        total += parts.coefficients[column] * choices.patterns[pattern, column]
    return total


@inline_subkernel
def _weights(
    choices: Choices,
    model: Model,
    position: Floats,
    parts: Parts,
    effects: Floats,
    returns: Floats,
    weights: Floats,
) -> None:
    choosers, size, first = choices.choosers, len(model.standing), NOTHING + 1
    for k in range(size):
        popularity = effects[k % len(effects), POPULARITY]
        weights[first + k] = np.exp(popularity + position[EARLIER] * model.standing[k])
    for k in range(size if choosers.drops[-1] else 0):
        weights[first + size + k] = np.exp(-position[PSI] * model.standing[k])
    for pattern in range(len(choices.patterns)):
        sign = -position[PHI] if choices.dropping[pattern] else 1.0
        weights[first + 2 * size + pattern] = np.exp(
            sign * _covariate_part(choices, parts, pattern)
        )
    for c in range(len(choosers.actor)):
        sign = -position[PHI] if choosers.drops[c] else 1.0
        for term in range(TERM_COUNT):
            at, motive = c * TERM_COUNT + term, sign * effects[choosers.actor[c], term]
            start = choosers.factor_ptr[at]
            weights[start] = 1.0
            for count in range(1, choosers.factor_ptr[at + 1] - start):
                weights[start + count] = np.exp(motive * returns[count])


@inline_subkernel
def _score_targets(
    choices: Choices,
    model: Model,
    position: Floats,
    parts: Parts,
    credits: Floats,
    scores: Floats,
    gradient: Floats,
    slopes: Parts,
) -> None:
    """Carry the gradient in the targets' and the patterns' log weights back to the parameters."""
    size, first = len(model.standing), NOTHING + 1
    for k in range(size):
        scores[k % len(scores), POPULARITY] += credits[first + k]
        gradient[EARLIER] += credits[first + k] * model.standing[k]
        gradient[PSI] -= credits[first + size + k] * model.standing[k]
    for pattern in range(len(choices.patterns)):
        credit = credits[first + 2 * size + pattern]
        if choices.dropping[pattern]:
            gradient[PHI] -= credit * _covariate_part(choices, parts, pattern)
            credit *= -position[PHI]
        for column in range(len(parts.coefficients)):
            slopes.coefficients[column] += credit * choices.patterns[pattern, column]


@inline_subkernel
def _score_factors(
    choices: Choices,
    position: Floats,
    effects: Floats,
    returns: Floats,
    bends: Floats,
    credits: Floats,
    scores: Floats,
    gradient: Floats,
) -> None:
    """The same for the factors that the counts of paths bring."""
    choosers = choices.choosers
    for c in range(len(choosers.actor)):
        i, sign = choosers.actor[c], -position[PHI] if choosers.drops[c] else 1.0
        for term in range(TERM_COUNT):
            at, score, bend = c * TERM_COUNT + term, 0.0, 0.0
            start = choosers.factor_ptr[at]
            for count in range(1, choosers.factor_ptr[at + 1] - start):
                score += credits[start + count] * returns[count]
                bend += credits[start + count] * bends[count]
            scores[i, term] += sign * score
            gradient[KAPPA] += sign * effects[i, term] * bend
            if choosers.drops[c]:
                gradient[PHI] -= effects[i, term] * score
