"""What the population model must achieve, judged on a table with a row for each network."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom, chisquare

from stratnet.core.arrays import Ints
from stratnet.report.study import Claim
from stratnet.studies.recovery_cases import (
    EQUAL,
    GAME,
    OTHER_DATA,
    PRIOR,
    SHARED,
    SIZES,
    THROUGH_TIME,
    UNDIRECTED,
    Case,
)
from stratnet.studies.recovery_generators import MOTIVES, NULLS
from stratnet.studies.recovery_scores import THINNED
from stratnet.studies.study import check

BINS = 5
MOST_FALSE = 0.15
_FEWEST = 3
"""Fewer networks than this from a generator decide nothing."""


def claims(runs: pd.DataFrame) -> list[Claim]:
    """Judge every claim. Fits that did not converge count like the others."""
    nulls = runs[runs["case"].isin(list(NULLS))]
    differ = "people are said to differ"
    return [
        *_false_closure(nulls),
        _at_most(f"With no closure, {differ}", nulls, "differ", 0.1),
        _at_most(f"With shared motives, {differ}", _of(runs, SHARED), "differ", 0.1),
        *(_coverage(case, rows) for case in SIZES if len(rows := _of(runs, case))),
        *_ranking(_of(runs, GAME), _of(runs, EQUAL)),
        _calibration(_of(runs, PRIOR)),
        *(
            claim
            for kind, cases in OTHER_DATA.items()
            for claim in _false_closure(_of(runs, *cases), f" in {kind}")
        ),
        *(_coverage(case, rows) for case in THROUGH_TIME if len(rows := _of(runs, case))),
        *_undirected_mean(_of(runs, UNDIRECTED)),
    ]


def _of(runs: pd.DataFrame, *cases: Case) -> pd.DataFrame:
    return runs[runs["case"].isin([case.name for case in cases])]


def _judged(rows: pd.DataFrame, *words: str, holds: Any, possible: Any = False) -> Claim:
    claim, bound, measured = words
    enough = rows["case"].value_counts().min() >= _FEWEST
    return check(claim, bound, measured, enough and holds, possible or not enough)


def _at_most(claim: str, rows: pd.DataFrame, column: str, most: float) -> Claim:
    share = rows[column].mean()
    measured = f"{share:.1%} over {rows[column].count()} of {len(rows)} networks"
    return _judged(rows, claim, f"at most {most:.0%}", measured, holds=share <= most)


def _false_closure(nulls: pd.DataFrame, where: str = "") -> Iterator[Claim]:
    claim = f"With no closure{where}, the 90% interval for mean closure excludes 0"
    yield _at_most(claim, nulls, "false_mean", MOST_FALSE)
    shares, most = nulls.groupby("case")["false_mean"].mean().fillna(1), 2 * MOST_FALSE
    words = f"The same for the worst generator{where}", f"at most {most:.0%}"
    worst = f"{shares.max():.0%} ({shares.idxmax()})"
    yield _judged(nulls, *words, worst, holds=shares.max() <= most)
    claim = f"With no closure{where}, an actor's interval excludes 0"
    yield _at_most(claim, nulls, "false_actors", 0.1)


def _coverage(case: Case, rows: pd.DataFrame) -> Claim:
    """A miss by less than two standard errors, taken over networks, is not determined."""
    covered = rows[[f"covered_{name}" for name in MOTIVES]]
    shares = covered.mean()
    miss = (shares - 0.9).abs() - 0.05
    measured = ", ".join(f"{name} {shares[f'covered_{name}']:.0%}" for name in MOTIVES)
    words = f"Actors' 90% intervals hold their motives ({case.name})", "85% to 95%", measured
    return _judged(rows, *words, holds=miss.le(0).all(), possible=miss.le(2 * covered.sem()).all())


def _undirected_mean(rows: pd.DataFrame) -> Iterator[Claim]:
    """A miss that true 85% intervals would give one time in twenty is not determined."""
    if rows.empty:
        return
    held, networks = int(rows["covered_mean"].sum()), len(rows)
    words = f"The 90% interval holds mean closure ({UNDIRECTED.name})", "at least 85%"
    possible = binom.cdf(held, networks, 0.85) > 0.05
    measured = f"in {held} of {networks} networks"
    yield _judged(rows, *words, measured, holds=held >= 0.85 * networks, possible=possible)


def _ranking(game: pd.DataFrame, equal: pd.DataFrame) -> Iterator[Claim]:
    own = game["rank_population"].fillna(0).mean()
    words = "In the paper's game, actors are ranked by closure", "Spearman 0.8 or more"
    yield _judged(game, *words, f"{own:.2f}", holds=own >= 0.8)
    own = equal["rank_population"].fillna(0).mean()
    for rival in ("triad count", "local clustering"):
        other = equal[f"rank_{rival}"].mean()
        claim = f"With equal out-degrees, the model ranks closure better than {rival} does"
        yield _judged(equal, claim, "better", f"{own:.2f} against {other:.2f}", holds=own > other)


def binned_places(rows: pd.DataFrame, motive: str) -> Ints:
    """Count the networks whose true mean fell in each fifth of its posterior draws."""
    return np.histogram(rows[f"place_{motive}"].dropna(), BINS, (0, THINNED + 1))[0]


def _calibration(rows: pd.DataFrame) -> Claim:
    """Simulation-based calibration (Talts et al. 2018), by a chi-squared test for each motive."""
    counts = {name: binned_places(rows, name) for name in MOTIVES}
    p = {name: chisquare(each).pvalue if each.any() else 0.0 for name, each in counts.items()}
    claim = "Means drawn from the prior fall evenly among their posterior draws"
    measured = ", ".join(f"{name} p = {value:.3f}" for name, value in p.items())
    return _judged(rows, claim, "each p above 0.01", measured, holds=min(p.values()) > 0.01)
