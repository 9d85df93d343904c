"""Recommend the smallest patch that brings every strategy near an even win rate."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core import checks
from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import some
from stratnet.games.balanced import Balance
from stratnet.games.balancing import Problem, least_shifts, shifted
from stratnet.games.matrix import checked, needs_reading
from stratnet.games.reading import read_matchups
from stratnet.games.result import Matchups


def balance(
    game: Any,
    *,
    within: float = 0.02,
    lock: str | Iterable[str] | None = None,
    ban: str | Iterable[str] | None = None,
    against: str = "uniform",
    seed: int = 0,
) -> Balance:
    r"""Find the smallest patch that puts every strategy's win rate near 50%.

    A shift :math:`h_s` adds to the log-odds of :math:`s` against everyone. With the chart
    :math:`c`, the opponents' mix :math:`p` and the tolerance :math:`\varepsilon`, it solves

    .. math:: \min_h \sum_s |h_s| \quad \text{subject to} \quad
              \Big| \sum_t p_t \, \sigma(\operatorname{logit} c_{st} + h_s - h_t) - \tfrac12 \Big|
              \le \varepsilon

    Mirror matches count, and cells of exactly 0 or 1 cannot move. Of equally small patches, that
    with the least sum of squares is taken, and then that in which the first names in sorted order
    move most. The problem is not convex: up to 30 strategies it is searched from over 40 starts.
    Above that the answer is a local optimum, and the only ties found are from adding one number to
    every shift.

    Parameters
    ----------
    game
        What :func:`stratnet.read_matchups` returns or reads, or a square of chances.
    within
        How far from 0.5 a win rate may be. 0.02 allows 48% to 52%.
    lock
        Strategies that may not be shifted. Their win rates must still meet the tolerance.
    ban
        Strategies to take out of the game.
    against
        ``"uniform"`` for every opponent equally often, or ``"usage"`` for the game's pick rates.
    seed
        Fixes the draws of the chart on which the patch is checked. It does not affect the patch.

    Returns
    -------
    Balance
        The shifts, and in ``table`` the patched chart.

    Raises
    ------
    InputError
        If no patch is found that meets the tolerance. The message names the strategies in the way,
        and the least tolerance that was reached.

    Examples
    --------
    >>> patch = sn.balance([[0.5, 0.6, 0.6], [0.4, 0.5, 0.5], [0.4, 0.5, 0.5]])
    >>> patch.shifts.round(2).tolist()
    [-0.29, 0.0, 0.0]
    >>> patch.table.mean(axis=1).round(2).tolist()
    [0.52, 0.49, 0.49]
    """
    _check_settings(within, against, seed)
    game = read_matchups(game, seed=seed) if needs_reading(game) else game
    whole, read = checked(game), game if isinstance(game, Matchups) else None
    locked, banned = _named(lock, "lock", whole.index), _named(ban, "ban", whole.index)
    kept = _kept(whole.index, locked, banned)
    names = whole.index[kept].rename("strategy")
    original = whole.iloc[kept, kept].set_axis(names).rename_axis(columns=None)
    mix = _usage(read, names) if against == "usage" else pd.Series(1 / len(names), names)
    shifts, tied = _solve(original, mix, locked, within)
    return Balance(
        table=pd.DataFrame(shifted(original.to_numpy(), shifts), names, original.columns),
        original=original,
        shifts=pd.Series(shifts, names, name="shift"),
        mix=mix,
        within=float(within),
        against=against,
        locked=locked,
        banned=banned,
        tied=tied,
        game=read,
        seed=seed,
    )


def _check_settings(within: Any, against: str, seed: int) -> None:
    is_number = isinstance(within, Real) and not isinstance(within, bool)
    if not (is_number and 0 <= within <= 0.5):
        raise InputError(
            f"The tolerance must be a number from 0 to 0.5, not {within!r}. For win rates of 48% "
            f"to 52%, give {option('within', 0.02)}."
        )
    if against not in ("uniform", "usage"):
        raise InputError(f"{option('against')} must be uniform or usage, not {against!r}.")
    checks.any_seed(seed)


def _named(given: Any, keyword: str, names: pd.Index[str]) -> tuple[str, ...]:
    """Return the strategies that a setting names, in the game's order."""
    several = () if given is None else given if isinstance(given, Iterable) else [given]
    wanted = [str(name) for name in checks.names(several)]
    for name in wanted:
        if name not in names:
            folded = dict(zip(names.str.casefold(), names, strict=True))
            near = get_close_matches(name.casefold(), folded, 1)
            hint = f"Did you mean {folded[near[0]]!r}?" if near else f"It has {some(names, 10)}."
            raise InputError(f"The game has no strategy {name!r} to {keyword}. {hint}")
    return tuple(names[names.isin(wanted)])


def _kept(names: pd.Index[str], locked: tuple[str, ...], banned: tuple[str, ...]) -> Ints:
    if both := [name for name in locked if name in banned]:
        raise InputError(f"{some(both)} cannot be both locked and banned. Choose one.")
    if len(names) - len(banned) < 2:
        raise InputError("Balancing needs at least two strategies that are not banned.")
    return np.flatnonzero(~names.isin(banned))


def _usage(game: Matchups | None, names: pd.Index[str]) -> pd.Series[float]:
    rates = None if game is None else game.pick_rates
    if rates is None or not rates[names].sum() > 0:
        raise InputError(
            "The game does not say how often these strategies are picked. Give a match log or "
            f"counts, or use {option('against', 'uniform')}."
        )
    return (rates[names] / rates[names].sum()).set_axis(names)


def _solve(
    table: pd.DataFrame, mix: pd.Series[float], locked: tuple[str, ...], within: float
) -> tuple[Floats, bool]:
    """Solve with the strategies sorted by name, so that the order of the rows cannot matter."""
    names = table.index.sort_values()
    problem = Problem(
        table.loc[names, names].to_numpy(), np.asarray(mix[names]), names.isin(locked), within
    )
    shifts, tied = least_shifts(problem)
    if problem.outside(shifts).any():
        raise InputError(_refusal(problem, shifts, names))
    return shifts[names.get_indexer(table.index)], tied


def _refusal(problem: Problem, closest: Floats, names: pd.Index[str]) -> str:
    """Say which strategies are in the way, and what tolerance the closest patch meets."""
    gaps, outside = problem.gaps(closest), problem.outside(closest)
    certain = ((problem.table % 1 == 0) & (problem.mix > 0)).any(axis=1)
    if _locks_are_the_cause(problem, bool(certain.any())):
        blamed, cause, fix = problem.locked, "the locks leave too little to move", "unlock"
    else:
        blamed, cause, fix = certain, "matchups of exactly 0% or 100% cannot move", "ban"
    stuck = np.flatnonzero(blamed & outside if (blamed & outside).any() else outside)
    stuck = stuck[np.argsort(-abs(gaps[stuck]).round(6), kind="stable")]
    rates = some([f"{names[k]} at {0.5 + gaps[k]:.1%}" for k in stuck.tolist()])
    least = min(math.ceil(1e4 * (abs(gaps).max() + 1e-7)) / 1e4, 0.5)
    return (
        f"No patch was found that puts every win rate between {0.5 - problem.within:.1%} and "
        f"{0.5 + problem.within:.1%}, because {cause}. The closest leaves {rates}. "
        f"Give {option('within', least)}, the least tolerance found, or {fix} a strategy."
    )


def _locks_are_the_cause(problem: Problem, any_certain: bool) -> bool:
    if not problem.locked.any() or not any_certain:
        return bool(problem.locked.any())
    unlocked = replace(problem, locked=np.zeros_like(problem.locked))
    return not unlocked.outside(least_shifts(unlocked).shifts).any()
