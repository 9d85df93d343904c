"""Fit ergm's terms by logistic regression on the free pairs, with sandwich standard errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.core.intervals import student
from stratnet.core.logistic import fit_logistic, independent_columns
from stratnet.core.parallel import Progress
from stratnet.core.prose import some
from stratnet.inference.pseudolikelihood import draws
from stratnet.inference.pseudolikelihood.design import design_of
from stratnet.inference.pseudolikelihood.rows import rows_of, score_spread
from stratnet.model.adjacency import Adjacency, adjacency_of, check_caps
from stratnet.model.covariates import Covariates
from stratnet.network.network import Network

ERGM_TERMS = ("edges", "mutual", "ttriple", "ctriple")
"""In the order in which ``triples`` numbers them."""

_Verdict: TypeAlias = Literal["fitted", "empty", "complete", "separable"]


@dataclass(frozen=True, eq=False)
class Mple:
    """A maximum pseudo-likelihood estimate. Unless it is ``fitted``, its terms have no numbers."""

    verdict: _Verdict
    notes: tuple[str, ...]
    terms: pd.DataFrame
    _model: tuple[Adjacency, draws.Odds] | None = field(default=None, repr=False)

    @property
    def affordable_draws(self) -> int:
        """How many draws take a few seconds at most; 0 if that is under five."""
        return draws.affordable_draws(self._model[0]) if self._model else 0

    def draw(self, seed: int, most_ties: float) -> csr_array:
        """Return ties drawn from the model. The draw ends early if it passes ``most_ties``."""
        if self._model is None:
            raise InputError(f"Nothing was estimated ({self.verdict}), so nothing can be drawn.")
        return draws.draw(*self._model, seed, most_ties)


def fit_mple(
    network: Network,
    terms: Sequence[str],
    covariates: Covariates,
    names: Sequence[str],
    receivers: pd.DataFrame,
    *,
    previous: Network | None,
    max_ties: int | str | None,
    level: float,
    progress: Progress | None,
) -> Mple:
    """Fit a binary network. ``names`` are those of the covariates, whose actors are in its order.

    ``receivers`` holds attributes of the target by term. ``previous`` is matched by label.
    """
    adj = adjacency_of(network, max_ties)
    check_caps(network, adj, np.flatnonzero(network.answered))
    design, notes = design_of(network, covariates, names, receivers, previous)
    earlier = [] if previous is None else ["previous"]
    every = pd.Index([*ERGM_TERMS, *names, *earlier, *receivers.columns], name="term")
    if every.has_duplicates:
        raise InputError(f"Two terms are named {every[every.duplicated()][0]!r}. Rename yours.")
    numbers = every.get_indexer(pd.Index([*terms, *names, *receivers.columns, *earlier]))

    def unfitted(verdict: _Verdict) -> Mple:
        nothing = np.full(len(numbers), np.nan)
        return Mple(verdict, tuple(notes), _table(every[numbers], nothing, nothing, 0))

    rows = rows_of(adj, design, numbers, progress)
    changes, tied, pairs = rows[:, :-2], rows[:, -2], rows[:, -1]
    if not tied.any():
        return unfitted("empty")
    if tied.all():
        return unfitted("complete")
    if not (kept := independent_columns(changes)).all():
        lost = some(every[numbers[~kept]])
        notes.append(f"Left out, as constant or implied by the other terms: {lost}.")
        numbers, changes = numbers[kept], changes[:, kept]
    if not kept.any() or (fit := fit_logistic(changes, tied, pairs)).separable:
        return unfitted("separable")
    naive = np.linalg.inv(fit.information)
    sandwich = naive @ score_spread(adj, design, numbers, fit.coefficients, progress) @ naive
    se = np.sqrt(np.maximum(sandwich.diagonal(), naive.diagonal()))
    width = float(student(max(int(network.answered.sum()) - 1, 1), level))
    table = _table(every[numbers], fit.coefficients, se, width)
    odds = draws.odds_of(design, np.array(table["coefficient"].reindex(every, fill_value=0.0)))
    return Mple("fitted", tuple(notes), table, (adj, odds))


def _table(terms: "pd.Index[str]", values: Floats, se: Floats, width: float) -> pd.DataFrame:
    ends = {"low": values - width * se, "high": values + width * se}
    return pd.DataFrame({"coefficient": values, "se": se, **ends}, terms)
