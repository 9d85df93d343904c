"""How sure a game's findings are: each is worked out again in charts drawn from the posterior."""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.parallel import in_batches
from stratnet.games.equilibrium import Domination, cyclic_share
from stratnet.games.posterior import Posterior
from stratnet.games.simplex import safest

_SURE = 0.95
_CELLS_AT_ONCE = 500_000


class Doubt(NamedTuple):
    """The findings in each draw, and the dominance that holds in nearly all."""

    win_rates: Floats
    shares: Floats
    cyclic_shares: Floats
    dominators: dict[int, Domination]


def explore(
    posterior: Posterior, table: Floats, played: Bools, field: Floats, known: Bools
) -> Doubt:
    """Draw charts and solve each. Only ``known`` strategies can dominate or be dominated."""
    size = len(table)
    losers, mixes = _suspects(table, known & posterior.uneven)
    gains, share_of = mixes - np.eye(size)[losers], cyclic_share(played)

    def work(part: Ints) -> tuple[Floats, Floats, Floats, Bools]:
        leads = posterior.leads(len(part), np.random.default_rng(part[0]))
        edge = np.tanh(leads / 2)
        held = (gains @ edge).min(axis=2) > 0
        return (1 + edge @ field) / 2, safest(edge), share_of(leads), held

    draws = np.arange(np.clip(10_000_000 // size**2, 400, 2000))
    batch = min(_CELLS_AT_ONCE // size**2, 500)
    parts = in_batches(work, draws, stage="Drawing charts", batch=batch)
    rates, shares, cyclic, held = map(np.concatenate, zip(*parts, strict=True))
    sure = np.flatnonzero(held.mean(axis=0) >= _SURE)
    found = {int(losers[k]): Domination(mixes[k], True) for k in sure}
    return Doubt(rates, shares, cyclic, found)


def _suspects(table: Floats, known: Bools) -> tuple[Ints, Floats]:
    """Return strategies that the mean chart shows as dominated, and by what.

    Each is tried against the best mix and then the best single strategy, which is simpler to tell.
    """
    losers, mixes, each = [], [], np.eye(len(table))
    for k in np.flatnonzero(known) if known.sum() > 1 else ():
        others = np.flatnonzero(known & (each[k] == 0))
        gain = table[others] - table[k]
        best, single = safest(-gain.T[None])[0] @ each[others], others[gain.min(axis=1).argmax()]
        for mix in (best, each[single]):
            if (mix @ table > table[k]).all():
                losers.append(k)
                mixes.append(mix)
    return np.array(losers, np.int64), np.reshape(mixes, (-1, len(table)))
