"""Fit one planted network, and score the fit and its plain rivals against the truth."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

import stratnet as sn
from stratnet.core.arrays import Floats
from stratnet.studies.recovery_generators import MOTIVES, Planted

THINNED = 19
"""The posterior draws among which a true mean is placed, so that it has 20 possible places."""
RANKERS = ("population", "out-degree", "triad count", "local clustering", "infer")


def scores(planted: Planted, rng: Generator) -> dict[str, Any]:
    """Return every score that the planted truth allows. What was not estimated scores NaN."""
    network = planted.network
    data: dict[str, Any] = {"waves": planted.waves} if planted.waves else {"networks": network}
    fit = sn.population(**data, seed=int(rng.integers(1 << 31)), **planted.keywords)
    mean = fit.motives.reindex(["closure"])
    row = {
        "actors": len(network),
        "degree": network.ties.nnz / len(network),
        "verdict": fit.verdict,
        "differ": float(fit.motives["differ"].any()) if fit.estimated else np.nan,
        "mean_closure": float(mean["mean"].iloc[0]),
        "mean_low": float(mean["mean_low"].iloc[0]),
        "mean_high": float(mean["mean_high"].iloc[0]),
    }
    if planted.motives is None:
        return row | _false_closure(fit) | {"plain_test": plain_test(network.ties.toarray(), rng)}
    closure = planted.motives["closure"]
    guesses = plain_counts(network) | {"population": _interval(fit.to_frame(), "closure")[0]}
    if planted.means:
        row |= _calibration(fit, planted.motives, planted.means)
        row["covered_mean"] = coverage(mean, "mean", planted.means["closure"])
    else:
        exact = sn.infer(network, deviations="single", max_ties=planted.keywords["max_ties"])
        guesses["infer"] = exact.to_frame()["closure"]
    return row | {f"rank_{name}": spearman(guess, closure) for name, guess in guesses.items()}


def _interval(table: pd.DataFrame, name: str) -> list[pd.Series[float]]:
    """Return the estimates, and the lower and upper ends of their intervals."""
    found = table.reindex(columns=[name, f"{name}_low", f"{name}_high"])
    return [found[column] for column in found]


def coverage(table: pd.DataFrame, name: str, truth: pd.Series[float] | float) -> float:
    """Return the share of the intervals for ``name`` that hold the truth."""
    _, low, high = _interval(table, name)
    return float((low.le(truth) & high.ge(truth))[low.notna()].mean())


def spearman(guess: pd.Series[float], truth: pd.Series[float]) -> float:
    """Return the rank correlation, which is 0 for a guess that ties everyone."""
    if truth.nunique() < 2 or guess.isna().all():
        return np.nan
    return float(guess.rank().corr(truth.rank())) if guess.nunique() > 1 else 0.0


def _false_closure(fit: sn.Population) -> dict[str, float]:
    closure = fit.motives.reindex(["closure"])
    return {
        "false_mean": 1 - coverage(closure, "mean", 0.0),
        "false_actors": 1 - coverage(fit.to_frame(), "closure", 0.0),
    }


def _calibration(
    fit: sn.Population, motives: pd.DataFrame, means: dict[str, float]
) -> dict[str, float]:
    row, table = {}, fit.to_frame()
    for name in MOTIVES:
        row[f"covered_{name}"] = coverage(table, name, motives[name])
        estimated = fit.estimated and name in fit.motives.index
        row[f"place_{name}"] = place(means[name], fit.draws[name]) if estimated else np.nan
    return row


def place(truth: float, draws: pd.Series[float]) -> int:
    """Count how many of some evenly spaced draws lie below the truth."""
    thinned = draws.to_numpy()[np.linspace(0, len(draws) - 1, THINNED).astype(int)]
    return int((thinned < truth).sum())


def _triads(ties: Floats) -> Floats:
    """Count, for each actor, the ties among those it names."""
    return np.asarray((ties @ ties * ties).sum(axis=1))


def plain_counts(network: sn.Network) -> dict[str, pd.Series[float]]:
    """Return what an analyst without a model would rank actors by."""
    ties = network.ties.toarray()
    either = np.maximum(ties, ties.T)
    neighbours = either.sum(axis=1)
    counts = {
        "out-degree": ties.sum(axis=1),
        "triad count": _triads(ties),
        "local clustering": _triads(either) / np.maximum(neighbours * (neighbours - 1), 1),
    }
    return {name: pd.Series(values, network.labels) for name, values in counts.items()}


def plain_test(ties: Floats, rng: Generator) -> float:
    """Return 1 if the triads lie outside the middle 90% of random networks of the same density."""
    undirected = np.array_equal(ties, ties.T)
    pairs = np.tri(len(ties), k=-1, dtype=bool) if undirected else ~np.eye(len(ties), dtype=bool)
    shuffled, totals = np.zeros_like(ties), []
    for _ in range(99):
        shuffled[pairs] = rng.permutation(ties[pairs])
        totals.append(_triads(shuffled + shuffled.T if undirected else shuffled).sum())
    low, high = np.quantile(totals, [0.05, 0.95])
    return float(not low <= _triads(ties).sum() <= high)
