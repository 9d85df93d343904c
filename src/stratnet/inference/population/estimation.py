"""From periods and what is known of their actors to draws from the posterior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stratnet.core.arrays import Ints
from stratnet.core.parallel import Progress
from stratnet.inference.population.choices import choices_of
from stratnet.inference.population.period import Period
from stratnet.inference.population.priors import Problem, problem_of, seen_choosing
from stratnet.inference.population.sampling import sample
from stratnet.inference.population.settings import PopulationSettings
from stratnet.inference.population.tables import Posterior
from stratnet.model.covariates import Covariates


@dataclass(frozen=True, eq=False)
class Specification:
    """The terms of a model, with their values for each actor and pair."""

    settings: PopulationSettings
    covariates: Covariates
    receivers: pd.DataFrame
    kinds: Ints


def chose(period: Period) -> bool:
    """Whether anyone took some of the options that it had, and left others."""
    adds, drops = period.added.sum(axis=1), period.dropped.sum(axis=1)
    among_adds = (adds > 0) & (adds < period.addable)
    return bool((among_adds | (drops > 0) & (drops < period.droppable.sum(axis=1))).any())


def estimate(
    periods: Sequence[Period], model: Specification, progress: Progress | None
) -> tuple[Problem, Posterior | None]:
    """Return the problem, and its posterior unless none of the terms can be identified."""
    settings = model.settings
    choices, approximation = choices_of(periods, model.covariates, settings.seed, progress)
    problem = problem_of(periods, choices, settings, model.kinds, model.receivers)
    asked = [*settings.motives, *settings.covariate_terms, *model.receivers]
    watched = [problem.places[name] for name in asked if problem.free[problem.places[name]]]
    if not watched:
        return problem, None
    draws, sampling = sample(problem, np.array(watched), approximation, settings.seed, progress)
    return problem, Posterior(problem, draws, sampling, seen_choosing(periods), settings.level)
