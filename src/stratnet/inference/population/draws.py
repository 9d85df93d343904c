"""Networks simulated from a fitted population."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Indices
from stratnet.core.errors import LimitError
from stratnet.core.seeds import generator
from stratnet.formation.game import game_of
from stratnet.formation.preferences import Preferences
from stratnet.formation.turns import PASSES, Turns
from stratnet.inference.population.covariates import Covariates
from stratnet.network.network import Network

if TYPE_CHECKING:
    from stratnet.inference.population.result import Settings

_ROUNDS, _MOST_PAIRS = 20, 2_500_000


def draw(
    net: Network,
    settings: Settings,
    coefficients: pd.Series[float],
    covariates: Covariates,
    tastes: dict[str, Floats],
    variances: dict[str, Floats],
    seed: int,
) -> Network:
    """Draw each actor's tastes, and run logit choice from the observed network."""
    size, rng = len(net), generator(seed)
    if (pairs := int((np.bincount(net.groups) ** 2).sum())) > _MOST_PAIRS:
        raise LimitError(
            f"Simulating visits all {pairs:,} pairs, and the limit is {_MOST_PAIRS:,}."
        )

    def term(name: str) -> Floats:
        if name in tastes:
            return rng.normal(tastes[name], np.sqrt(variances[name]))
        return np.full(size, coefficients.get(name, 0.0))

    together = np.bincount(net.groups).size
    member = csr_array((np.ones(size), (np.arange(size), net.groups)), shape=(size, together))
    peers = (member @ member.T).tocoo()
    # The game charges 1 for a tie, so the bonus makes up the rest of the fitted constant.
    bonus = (
        1
        + (term("edges") - term("cost"))[0]
        + _covariate_part(settings, coefficients, covariates, peers.row, peers.col)
    )
    game = game_of(
        net,
        Preferences.from_motives(),
        {
            "max_ties": settings.max_ties,
            "pair_bonus": csr_array((bonus, peers.coords), shape=peers.shape),
        },
        np.arange(size),
    )
    motives = [
        term("reciprocity") + term("mutual"),
        term("cycles"),
        term("closure") + term("ttriple"),
    ]
    quadratic = float(term("quadratic_cost")[0])
    if quadratic < 0:  # Ties that get ever cheaper would otherwise run on to a complete network.
        most = 2 * np.diff(game.board.out_ptr).max()
        game = replace(game, board=game.board._replace(cap=np.minimum(game.board.cap, most)))
    game = replace(
        game, tastes=game.tastes._replace(motives=np.column_stack(motives), quadratic=quadratic)
    )
    triples = float(term("ttriple")[0]), float(term("ctriple")[0])
    turns = Turns(game, rng.integers(1 << 62, size=size), 1.0, triples)
    for step in range(_ROUNDS * PASSES):
        turns.logit(np.flatnonzero(net.answered), step)
    return replace(net, ties=turns.live.ties())


def _covariate_part(
    settings: Settings,
    coefficients: pd.Series[float],
    covariates: Covariates,
    i: Indices,
    k: Indices,
) -> Floats:
    codes, values = covariates.codes, covariates.values[covariates.level]
    total = np.zeros(len(i))
    for c, name in enumerate(settings.same):
        total += coefficients.get(f"same_{name}", 0.0) * (
            (codes[i, c] == codes[k, c]) & (codes[i, c] >= 0)
        )
    for c, name in enumerate(settings.difference):
        total += coefficients.get(f"difference_{name}", 0.0) * abs(values[i, c] - values[k, c])
    for c, name in enumerate([*settings.covariates, *["change_cost"] * settings.previous]):
        listed = csr_array(
            (covariates.listed[:, c], covariates.idx, covariates.ptr), shape=(len(codes),) * 2
        )
        total += coefficients.get(name, 0.0) * (covariates.base[i, c] + listed[i, k])
    return total
