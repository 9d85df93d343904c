"""The model's predictors and priors, and which of its parameters the choices can tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.inference.population.chain import Chain, plain_frame
from stratnet.inference.population.choices import TERM_COUNT, Choices
from stratnet.inference.population.period import Clock, Period
from stratnet.inference.population.posterior import (
    EARLIER,
    EFFECTS,
    KAPPA,
    PHI,
    POPULARITY,
    PSI,
    Model,
    Parts,
    common_size,
    parts_of,
)
from stratnet.inference.population.settings import PopulationSettings
from stratnet.inference.population.tuning import curvature
from stratnet.model.motives import TERMS

MEAN, ACTIVITY, FIRST_KIND = range(3)
"""The columns of the traits. The receivers' attributes follow the kinds."""
OTHER_TERMS = (
    *("returns", "popularity_spread", "popularity_activity"),
    *("popularity_earlier", "dropping", "keeping_popular"),
    "popularity_arrival",
)
"""The terms that every model has, those that only waves have, and the one for logs."""
_COVARIATE_PRIOR, _SLOPE_PRIOR, _KAPPA_PRIOR, _PHI_PRIOR = 2.0, 0.5, 0.7, 0.7
"""Standard deviations. Every other prior has 1, unless its term declares one."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything that the sampler is given."""

    choices: Choices
    model: Model
    free: Bools
    """Which common parameters are estimated. The others stay at their priors' means."""
    units: Floats
    """Dividing a common parameter by this puts it in the units of the data."""
    places: dict[str, int]
    """The place of each term that was asked for, whether or not it is free."""
    informed: Bools
    """Which common parameters alter the likelihood at all."""

    @cached_property
    def layout(self) -> Parts:
        """The place in a position of each part."""
        return _layout(self.model)


def problem_of(
    periods: Sequence[Period],
    choices: Choices,
    settings: PopulationSettings,
    kinds: Ints,
    receivers: pd.DataFrame,
) -> Problem:
    """Set the priors, and leave out what the choices cannot identify."""
    if clock := periods[0].clock:
        receivers = receivers.assign(popularity_arrival=_lateness(clock))
    traits = _traits(periods, kinds, receivers)
    size = common_size(traits.shape[1], choices.patterns.shape[1])
    most = (np.diff(choices.choosers.factor_ptr) - 1).reshape(-1, TERM_COUNT).max(axis=0)
    standing = np.concatenate([standing_in(period) for period in periods]) * settings.previous
    model = Model(traits, standing, np.zeros(size), np.zeros(size), int(most.max()))
    model.prior_mean[PHI] = _PHI_PRIOR
    at, units = _layout(model), np.ones(size)
    attributes = at.regression[len(at.regression) - receivers.shape[1] :, POPULARITY]
    units[attributes] = [_unit(receivers[name].to_numpy(float)) for name in receivers]
    units[at.coefficients] = abs(choices.patterns).max(axis=0).clip(1e-300)
    choices = choices._replace(patterns=choices.patterns / units[at.coefficients])

    asked = [r for r, term in enumerate(TERMS) if term.name in settings.motives]
    personal = [] if settings.shared else asked
    waves = [EARLIER, PSI] if settings.previous else []
    linear = [at.regression[ACTIVITY, POPULARITY], *waves, *at.coefficients, *attributes]
    linear += [*at.regression[MEAN, asked], *at.regression[ACTIVITY, personal]]
    by_kind = at.regression[FIRST_KIND : FIRST_KIND + kinds.max() + 1, personal].ravel()
    informed, variances, free = _identified(choices, model, np.array(linear), by_kind)
    fitted = [r for r in asked if free[at.regression[MEAN, r]]]
    free[at.spreads[personal]] = free[at.regression[MEAN, personal]]
    free[by_kind] = np.tile(free[at.spreads[personal]], kinds.max() + 1) & kinds.any()
    free[at.spreads[POPULARITY]] = bool(choices.added)
    free[KAPPA] = most[fitted].max(initial=0) > 1
    free[PHI] = choices.added and _chose_what_to_drop(choices)

    # A covariate's prior is for one standard deviation among a sender's candidates, or for 0 to 1.
    graded = ~np.isin(choices.patterns, (0, 1)).all(axis=0) & free[at.coefficients]
    scales = _prior_scales(at, size, attributes)
    scales[at.coefficients[graded]] /= np.sqrt(variances[at.coefficients[graded]])
    model.prior_precision[:] = scales**-2
    places = {TERMS[r].name: at.regression[MEAN, r] for r in asked}
    places |= zip(settings.covariate_terms, at.coefficients, strict=True)
    places |= zip(receivers.columns, attributes, strict=True)
    others = [KAPPA, at.spreads[POPULARITY], at.regression[ACTIVITY, POPULARITY]]
    others += [EARLIER, PHI, PSI] if settings.previous else []
    places |= zip(OTHER_TERMS, others, strict=False)
    if settings.undirected:
        del places["popularity_activity"]
    return Problem(choices, model, free, units, places, informed)


def _layout(model: Model) -> Parts:
    return parts_of(np.arange(len(model.prior_mean) + len(model.traits) * EFFECTS), model.traits)


def standing_in(period: Period) -> Floats:
    """Return the standardised log of the in-degrees at the start."""
    return _standard(np.log1p(period.start.sum(axis=0)), np.ones(len(period.groups), bool))


def _lateness(clock: Clock) -> Floats:
    """Return the standardised log of each actor's place in the order of arrival.

    Where the rich get richer, this is what fixed popularity depends on (Berger, Borgs, Chayes and
    Saberi 2014). Without it, the early arrivals' many paths pass for closure.
    """
    place = np.searchsorted(np.sort(clock.arrivals), clock.arrivals)
    return _standard(np.log1p(place), np.ones(len(place), bool))


def seen_choosing(periods: Sequence[Period]) -> Bools:
    """Return whose choices were seen in any of the periods."""
    return np.asarray(np.any([period.choosing for period in periods], axis=0))


def _traits(periods: Sequence[Period], kinds: Ints, receivers: pd.DataFrame) -> Floats:
    """Return columns that, but for the first, average 0, so that the first gives the means."""
    choosing, sent = seen_choosing(periods), np.zeros(len(kinds))
    for period in periods:
        if not period.undirected:  # An undirected degree is an outcome.
            sent = np.where(period.choosing, period.end.sum(axis=1), sent)
    activity = _standard(np.log1p(sent), choosing)
    member = np.eye(kinds.max() + 1)[kinds]
    attributes = [(x - x.mean()) / _unit(x) for x in receivers.to_numpy(float).T]
    centred = member - member[choosing].mean(axis=0)
    columns = np.ones(len(kinds)), activity, centred, *attributes
    return np.ascontiguousarray(np.column_stack(columns))


def _standard(values: Floats, among: Bools) -> Floats:
    if not among.any() or not np.ptp(values[among]):
        return np.zeros(len(values))
    return np.where(among, (values - values[among].mean()) / values[among].std(), 0.0)


def _unit(values: Floats) -> float:
    return 1.0 if np.isin(values, (0, 1)).all() or not np.ptp(values) else float(values.std())


def _prior_scales(at: Parts, size: int, attributes: Ints) -> Floats:
    scales = np.ones(size)
    scales[KAPPA], scales[PHI] = _KAPPA_PRIOR, _PHI_PRIOR
    scales[at.regression[MEAN, :TERM_COUNT]] = [term.mean_prior for term in TERMS]
    scales[at.spreads[:TERM_COUNT]] = [term.spread_prior for term in TERMS]
    scales[at.regression[ACTIVITY, :TERM_COUNT]] = _SLOPE_PRIOR
    scales[at.coefficients] = scales[attributes] = _COVARIATE_PRIOR
    return scales


def _identified(
    choices: Choices, model: Model, linear: Ints, others: Ints
) -> tuple[Bools, Floats, Bools]:
    """Look at the likelihood where no term matters, whose curvature is the terms' covariance.

    Return which parameters vary over the candidates, their variances, and which of ``linear``
    are no combination of those before them.
    """
    size, places = len(model.prior_mean), np.concatenate([linear, others])
    position = np.pad(model.prior_mean, (0, len(model.traits) * EFFECTS))
    chain = Chain(choices, model, position, np.random.default_rng(0))
    left, events = np.zeros((len(places), len(places))), choices.changed
    orders = int(np.clip(1000 // events, 1, 20))  # Of few ties, one order may hide a term.
    for order in range(orders):
        if order:
            chain.move_times()
        left += curvature(chain, position, plain_frame(model), places) / events / orders
    variances, free = np.zeros(size), np.zeros(size, bool)
    variances[places] = left.diagonal()
    informed = variances > 1e-9
    for j, place in enumerate(linear):
        # Finite differences leave about a ten-thousandth of what should cancel.
        if informed[place] and left[j, j] > 1e-3 * variances[place]:
            free[place], left = True, left - np.outer(left[j], left[j]) / left[j, j]
    return informed, variances, free


def _chose_what_to_drop(choices: Choices) -> bool:
    choosers = choices.choosers
    return bool((choosers.drops & (np.diff(choosers.pair_ptr) > np.diff(choosers.event_ptr))).any())
