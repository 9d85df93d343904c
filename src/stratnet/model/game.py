"""A network, its actors' preferences and the payoff's variants, laid out for kernels."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypedDict, cast

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.checks import amount
from stratnet.core.errors import InputError
from stratnet.core.kernels import bare_subkernel
from stratnet.core.options import option
from stratnet.model.adjacency import Adjacency, adjacency_of, check_caps
from stratnet.model.covariates import Covariates, covariate, covariates_of
from stratnet.model.preferences import Preferences
from stratnet.model.terms import MOTIVES, STRENGTH
from stratnet.network.network import Network

SAME, _PAIRED = range(2)
"""The covariates: being of one kind by the attribute ``same``, and ``pair_bonus`` if given."""


class Variants(TypedDict, total=False):
    """Changes to the paper's payoff. Costs and bonuses are in units of the cost of one tie."""

    max_ties: int | str | None
    """The most ties that an actor may hold, or the attribute that says so."""
    quadratic_cost: float
    """``q``, which makes ``d`` ties cost ``d + q d^2``."""
    change_cost: float
    """The cost of making or dropping a tie."""
    same: str | None
    same_bonus: float
    """What a tie gains when both actors have the same value of the attribute ``same``."""
    pair_bonus: Any
    """What each tie gains, as a matrix, dense or sparse, in the network's order."""


def variants_of(*values: Any) -> Variants:
    """Return the variants that were given, from all their values in the order above."""
    named = zip(Variants.__annotations__, values, strict=True)
    return cast(Variants, {name: value for name, value in named if value is not None})


class HasPreferences(Protocol):
    """A result that can stand in for preferences, as a fit can."""

    def preferences(self) -> Preferences: ...


class Tastes(NamedTuple):
    """Preferences and variants, per unit of each actor's cost of a tie."""

    motives: Floats
    alpha: Floats
    """NaN where the motives do not determine it."""
    quadratic: float
    change: float
    same_bonus: float
    covariates: Covariates
    kind_ptr: Ints
    kind_idx: Indices
    """The members of each kind."""
    whole: bool
    """Whether ties must be 0 or 1."""


@dataclass(frozen=True, eq=False)
class Game:
    """Everything about the tie game, with actors in the order that the kernels see."""

    network: Network
    adj: Adjacency
    tastes: Tastes
    gamma: Floats
    preferences: Preferences


def game_of(
    network: Network, preferences: Preferences | HasPreferences, variants: Variants, rows: Ints
) -> Game:
    """Return the game among the actors in ``rows``, in that order."""
    if not isinstance(preferences, Preferences):
        if not hasattr(preferences, "preferences"):
            raise InputError("preferences must be a stratnet.Preferences, or a fit from infer.")
        preferences = preferences.preferences()
    needed = network.answered & np.isin(np.arange(len(network)), rows)
    wants = preferences.to_frame(network.labels, needed).iloc[rows]
    net = network.take(rows)
    adj = adjacency_of(net, variants.get("max_ties"))
    check_caps(net, adj, np.flatnonzero(net.answered))
    matrix = variants.get("pair_bonus")
    paired = covariates_of(network, rows, listed=None if matrix is None else {"pair_bonus": matrix})
    for extreme in (paired.listed.min(initial=0), paired.listed.max(initial=0)):
        amount("pair_bonus", float(extreme))
    tastes = _tastes(net, wants, variants, paired)
    if tastes.whole and net.weighted:
        raise InputError(
            "With a cap, a quadratic cost or a cost of change, ties must be 0 or 1, but this "
            f"network has weaker ones. Read it with {option('weights', 'binary')} or "
            f"{option('threshold')}."
        )
    return Game(net, adj, tastes, wants.gamma.fillna(1.0).to_numpy(), preferences)


def _tastes(net: Network, wants: pd.DataFrame, variants: Variants, paired: Covariates) -> Tastes:
    quadratic = amount("quadratic_cost", variants.get("quadratic_cost") or 0, 0)
    change = amount("change_cost", variants.get("change_cost") or 0, 0)
    same_bonus, same = amount("same_bonus", variants.get("same_bonus") or 0), variants.get("same")
    if bool(same_bonus) != bool(same) and not (same and variants.get("same_bonus") == 0):
        both = f"{option('same_bonus')} and {option('same')}"
        raise InputError(f"{both} go together: give the bonus and the attribute.")
    kind = net.codes(same) if same else np.full(len(net), -1)
    members = np.argsort(kind, kind="stable")
    return Tastes(
        motives=np.nan_to_num(np.column_stack([wants[name].to_numpy() for name in MOTIVES])),
        alpha=wants["alpha"].to_numpy() / wants["gamma"].to_numpy(),
        quadratic=quadratic,
        change=change,
        same_bonus=same_bonus,
        covariates=paired._replace(codes=kind.astype(np.int64).reshape(-1, 1)),
        kind_ptr=np.searchsorted(kind[members], np.arange(kind.max() + 2)),
        kind_idx=members.astype(np.int32),
        whole=bool(quadratic or change or variants.get("max_ties") is not None),
    )


@bare_subkernel
def bonus(tastes: Tastes, i: int, k: int) -> float:
    """Return what ``i``'s tie to ``k`` gains from the two bonuses."""
    # Numba would compile ``covariate`` again for each column that it saw as a constant.
    covariates, total = tastes.covariates, 0.0
    if tastes.same_bonus:
        total += tastes.same_bonus * covariate(covariates, int(np.int64(SAME)), i, k)
    if covariates.ptr[i] < covariates.ptr[i + 1]:
        total += covariate(covariates, int(np.int64(_PAIRED)), i, k)
    return total


@bare_subkernel
def worth(tastes: Tastes, i: int, k: int, slopes: Floats, row: int) -> float:
    """Return the slope of ``i``'s payoff in its tie to ``k``, which ``slopes[row]`` describes."""
    total = bonus(tastes, i, k) - 1.0
    for term in range(STRENGTH):
        total += tastes.motives[i, term] * slopes[row, term]
    return total


@bare_subkernel
def surcharge(tastes: Tastes, ties: int, cap: int, held: bool) -> float:
    """Return what the variants take off a tie's worth, for an actor who has ``ties`` in all."""
    if held:
        return tastes.quadratic * (2 * ties - 1) - tastes.change
    return tastes.quadratic * (2 * ties + 1) + tastes.change if ties < cap else np.inf
