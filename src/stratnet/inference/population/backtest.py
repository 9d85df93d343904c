"""Fit all but the last part of the data, and score a forecast of that part beside baselines."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Ints
from stratnet.core.intervals import student
from stratnet.core.parallel import Progress
from stratnet.inference.population.baselines import log_chances
from stratnet.inference.population.chain import Chain, plain_frame
from stratnet.inference.population.choices import Choices, choices_of
from stratnet.inference.population.estimation import Specification, chose, estimate
from stratnet.inference.population.forecast import Chances, chances_of, outlook_of
from stratnet.inference.population.history import History
from stratnet.inference.population.period import Period
from stratnet.inference.population.posterior import EFFECTS, parts_of
from stratnet.inference.population.tables import Posterior
from stratnet.inference.population.turnover import turnover_of

_SCORED_DRAWS = 100


@dataclass(frozen=True, eq=False)
class Backtest:
    """How well the last part of the data was forecast from the earlier parts."""

    unit: str
    """What was scored: each ``pair`` of the last wave, or each ``choice`` late in a log."""
    held_out: int
    """How many of them."""
    converged: bool
    table: pd.DataFrame
    """By ``model``, the mean ``log_loss``, and its ``gap`` above the first row's, with an interval
    that treats each sender as one observation."""

    def to_frame(self) -> pd.DataFrame:
        """Return the table of scores."""
        return self.table.copy()


def backtest(
    history: History, model: Specification, caps: Ints, progress: Progress | None
) -> Backtest | None:
    """Return the scores, or None if either part holds no choice."""
    if history.split is None:
        return None
    earlier, later = history.split
    sizes = np.diff(later.added.indptr) if later.clock else _free_pairs(later)
    if np.count_nonzero(sizes) < 2 or not any(map(chose, earlier.periods)):
        return None
    fits = {}
    for name in ["shared"] if model.settings.shared else ["personal", "shared"]:
        settings = replace(model.settings, shared=name == "shared")
        if (
            fit := estimate(earlier.periods, replace(model, settings=settings), progress)[1]
        ) is None:
            return None
        fits[name] = fit
    if later.clock:
        losses = _choice_losses(earlier.periods[0], later, fits, model)
    else:
        forecasts = {name: _forecast(earlier, fit, model, caps) for name, fit in fits.items()}
        forecasts |= _plain_forecasts(earlier)
        losses = {name: _pair_losses(chances, later) for name, chances in forecasts.items()}
    ends = 1 + later.undirected
    return Backtest(
        "choice" if later.clock else "pair",
        int(sizes.sum()) // ends,
        all(fit.sampling.converged for fit in fits.values()),
        _compared(pd.DataFrame(losses)[sizes > 0], sizes[sizes > 0], ends, model.settings.level),
    )


def _free_pairs(period: Period) -> Ints:
    return period.addable + np.diff(period.droppable.indptr)


def _forecast(history: History, fit: Posterior, model: Specification, caps: Ints) -> Chances:
    outlook = outlook_of(history, fit, model.covariates, np.arange(len(caps)), None)
    return chances_of(outlook, turnover_of(history, caps), model.settings.seed, None)


def _plain_forecasts(history: History) -> dict[str, Chances]:
    """Ties are kept and gained at the last period's rates, or all pairs are alike."""
    last, state = history.periods[-1], history.states[-1]
    ties, everyone = csr_array(state.start.astype(np.float64)), np.ones(len(state.groups))
    kept = 1 - _share(last.dropped.nnz, last.droppable.nnz)
    density = _share(state.droppable.nnz, _free_pairs(state).sum())
    return {
        "unchanged_rates": Chances(
            kept * ties, _share(last.added.nnz, last.addable.sum()) * everyone
        ),
        "density": Chances(density * ties, density * everyone),
    }


def _share(part: float, whole: float) -> float:
    return (part + 0.5) / (whole + 1)


def _pair_losses(chances: Chances, period: Period) -> Floats:
    """Return each sender's log loss over the pairs that it was seen to be free to change."""
    listed = csr_array(chances.listed - chances.listed.multiply(period.locked)).tocoo()
    i, k, size = listed.row, listed.col, len(period.groups)
    # A tie that was fixed when it was forecast has no chance to be scored by.
    free = period.choosing[i] & (period.groups[i] == period.groups[k]) & (listed.data < 1)
    i, k, chance = i[free], k[free], listed.data[free]
    tied = period.end[i, k] if len(i) else np.zeros(0, bool)
    losses = np.bincount(i, -np.log(np.where(tied, chance, 1 - chance)), size)
    ties = (period.added + period.droppable).sum(axis=1) - period.dropped.sum(axis=1)
    unlisted, missed = (
        _free_pairs(period) - np.bincount(i, None, size),
        ties - np.bincount(i, tied, size),
    )
    others = chances.others
    return np.asarray(losses - missed * np.log(others) - (unlisted - missed) * np.log1p(-others))


def _choice_losses(
    earlier: Period, later: Period, fits: dict[str, Posterior], model: Specification
) -> dict[str, Floats]:
    """Return each sender's log loss over its later choices, given the network before each."""
    choices = choices_of([later], model.covariates, model.settings.seed)[0]
    logs = {name: np.log(_choice_chances(choices, fit)) for name, fit in fits.items()}
    senders = later.added.tocoo().row
    return {
        name: -np.bincount(senders, values, len(later.groups)).astype(float)
        for name, values in (logs | log_chances(earlier, later)).items()
    }


def _choice_chances(choices: Choices, fit: Posterior) -> Floats:
    """Return the chance of each of these choices, averaged over the posterior."""
    problem, (chains, length, size) = fit.problem, fit.draws.common.shape
    choices = choices._replace(
        patterns=choices.patterns / problem.units[problem.layout.coefficients]
    )
    model = problem.model._replace(most_paths=int(np.diff(choices.choosers.factor_ptr).max()))
    position = np.zeros(size + len(model.traits) * EFFECTS)
    chain, total = (
        Chain(choices, model, position, np.random.default_rng(0)),
        np.zeros(choices.added),
    )
    parts = parts_of(position, model.traits)
    for at in np.linspace(0, chains * length - 1, _SCORED_DRAWS).astype(int):
        position[:size] = fit.draws.common[at // length, at % length]
        parts.spreads[:], parts.regression[:] = 1, 0
        parts.residuals[:] = fit.draws.effects[at // length, at % length]
        odds = chain.point_at(position, plain_frame(model)).odds
        total += odds.own / np.maximum(odds.total, odds.taken)[chain.times.reading]
    return total / _SCORED_DRAWS


def _compared(losses: pd.DataFrame, sizes: Ints, ends: int, level: float) -> pd.DataFrame:
    """An undirected pair counts at both of its ``ends``, which doubles the variance."""
    senders, means = len(sizes), losses.sum() / sizes.sum()
    gap = means - means.iloc[0]
    residuals = losses.sub(losses.iloc[:, 0], axis=0) - np.outer(sizes, gap)
    error = np.sqrt(ends * senders / (senders - 1) * (residuals**2).sum()) / sizes.sum()
    margin = student(senders - 1, level) * error
    columns = {"log_loss": means, "gap": gap, "gap_low": gap - margin, "gap_high": gap + margin}
    return pd.DataFrame(columns).rename_axis("model")
