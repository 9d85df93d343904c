"""How many ties each actor will add and drop. The choice model takes these numbers as given."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from stratnet.core.arrays import Floats, Ints
from stratnet.inference.population.history import EARLIER_SHARE, History
from stratnet.inference.population.period import Clock, Period, cut

_INTERCEPT_PRIOR, _SLOPE_PRIOR = 5.0, 0.5
"""Standard deviations, for standardised predictors."""
_NEWTON_STEPS, _LEAST_DISPERSION = 50, 1e-6


class Rate(NamedTuple):
    """Each actor's expected count or share, and how much actors vary beyond chance."""

    mean: Floats
    dispersion: float


@dataclass(frozen=True, eq=False)
class Turnover:
    """Additions are negative binomial, and drops beta-binomial."""

    adding: Rate
    dropping: Rate
    state: Period
    caps: Ints
    ends_ties: bool = True

    def draw(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Return each actor's additions and drops."""
        (share, alike), (mean, spread) = self.dropping, self.adding
        shares = rng.beta(share * (1 / alike - 1), (1 - share) * (1 / alike - 1))
        drops = rng.binomial(np.diff(self.state.droppable.indptr), shares)
        adds = rng.poisson(rng.gamma(1 / spread, mean * spread))
        room = self.caps - np.diff(self.state.start.indptr) + drops
        return np.minimum(adds, np.minimum(room, self.state.addable)).clip(0), drops


def turnover_of(history: History, caps: Ints) -> Turnover:
    """Return the turnover of a next period like the last.

    Between waves, an actor's numbers depend on its ties at the start: how many it has, how many it
    has not returned, and the share of its own that are returned.
    """
    last, state = history.periods[-1], history.states[-1]
    if last.clock:
        return Turnover(_pace(last, last.clock), _never(len(caps)), state, caps, ends_ties=False)
    (then_adds, then_drops), (adds, drops) = _predictors(last), _predictors(state)
    able, held = last.addable > 0, np.diff(last.droppable.indptr)
    added, dropped = np.diff(last.added.indptr), np.diff(last.dropped.indptr)
    return Turnover(
        _regress(then_adds[able], added[able], None, adds),
        _regress(then_drops[held > 0], dropped[held > 0], held[held > 0], drops),
        state,
        caps,
    )


def _pace(log: Period, clock: Clock) -> Rate:
    """Return each actor's share of as many new ties as the last part of a log had.

    It depends on the actor's ties, and on how many of them are recent, as it did for that part.
    """
    earlier = cut(log, clock, EARLIER_SHARE)[0]
    parts = cut(log, clock, 2 * EARLIER_SHARE - 1)[0], earlier, log
    first, then, now = (np.diff(part.end.indptr) for part in parts)
    past, present = (np.log1p(np.column_stack([b, b - a])) for a, b in ((first, then), (then, now)))
    mean, dispersion = _regress(
        past[earlier.choosing], (now - then)[earlier.choosing], None, present
    )
    return Rate(mean * (now - then).sum() / mean[log.choosing].sum(), dispersion)


def _never(size: int) -> Rate:
    return Rate(np.full(size, 1e-300), 0.5)


def _predictors(period: Period) -> tuple[Floats, Floats]:
    ties = period.start
    sent, received, mutual = ties.sum(axis=1), ties.sum(axis=0), ties.multiply(ties.T).sum(axis=1)
    returned = np.where(period.undirected, 0, mutual / sent.clip(1))
    size = np.log1p(sent)
    return np.column_stack([size, np.log1p(received - mutual)]), np.column_stack([size, returned])


def _regress(past: Floats, counts: Ints, trials: Ints | None, present: Floats) -> Rate:
    """Fit a Poisson regression, or with ``trials`` a logistic one, and apply it to the present.

    Extra variation is estimated by moments (Williams 1982; Breslow 1984). Predictors are held
    within the range that was seen.
    """
    if not len(past):  # Nobody could change anything, so nothing says that anyone will.
        return _never(len(present))
    centre, scale = past.mean(axis=0), np.where(np.ptp(past, axis=0), past.std(axis=0), 1)
    x, ahead = (
        np.column_stack([np.ones(len(rows)), (rows - centre) / scale])
        for rows in (past, present.clip(past.min(axis=0), past.max(axis=0)))
    )
    precision = np.array([_INTERCEPT_PRIOR, *[_SLOPE_PRIOR] * past.shape[1]]) ** -2
    slopes, dispersion = np.zeros(len(precision)), 0.0
    for _ in range(_NEWTON_STEPS):
        if trials is None:
            mean = variance = excess = np.exp(x @ slopes)
        else:
            mean = trials * expit(x @ slopes)
            variance, excess = mean * (1 - mean / trials), trials - 1.0
        weights = 1 / (1 + dispersion * excess)
        curvature = x.T * (weights * variance) @ x + np.diag(precision)
        step = np.linalg.solve(curvature, x.T @ (weights * (counts - mean)) - precision * slopes)
        slopes += step / max(1, abs(step).max())
        beyond = ((counts - mean) ** 2 - variance).sum() / max(excess @ variance, 1e-300)
        dispersion = np.clip(beyond, _LEAST_DISPERSION, np.inf if trials is None else 0.999)
    rates = np.exp(ahead @ slopes) if trials is None else expit(ahead @ slopes)
    return Rate(rates, float(dispersion))
