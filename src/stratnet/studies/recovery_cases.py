"""The generators of the recovery study, and how many networks each of them makes."""

from functools import partial
from typing import NamedTuple

from stratnet.studies import recovery_logs, recovery_undirected, recovery_waves
from stratnet.studies.recovery_generators import (
    NULLS,
    Planter,
    from_the_prior,
    own_model,
    papers_game,
)


class Case(NamedTuple):
    """A generator, and its number of networks in a full run and in a quick one."""

    name: str
    plant: Planter
    networks: int
    quick: int = 1


NO_CLOSURE = tuple(Case(name, plant, 24) for name, plant in NULLS.items())
SIZES = (
    Case("own model, 20 actors", partial(own_model, actors=20), 30),
    Case("own model, 70 actors", own_model, 16),
    Case("own model, 400 actors", partial(own_model, actors=400), 3, quick=0),
)
SHARED = Case("own model, shared motives", partial(own_model, shared=True), 30)
GAME = Case("paper's game", papers_game, 6, quick=0)
EQUAL = Case("paper's game, equal out-degrees", partial(papers_game, names=6), 10)
PRIOR = Case("drawn from the prior", from_the_prior, 120)


def _nulls(planters: dict[str, Planter]) -> tuple[Case, ...]:
    """Return generators with no closure. A quick run has only the first."""
    return tuple(
        Case(name, plant, 24, quick=int(k == 0)) for k, (name, plant) in enumerate(planters.items())
    )


OTHER_DATA = {
    "waves": _nulls(recovery_waves.NULLS),
    "logs": _nulls(recovery_logs.NULLS),
    "undirected networks": _nulls(recovery_undirected.NULLS),
}
"""The generators with no closure, for each kind of data other than one directed network."""
OTHER_NULLS = tuple(case for cases in OTHER_DATA.values() for case in cases)
THROUGH_TIME = (
    Case("own model, waves", recovery_waves.own_waves, 12, quick=0),
    Case("own model, log", recovery_logs.own_log, 12),
)
UNDIRECTED = Case("own model, undirected", recovery_undirected.own_undirected, 12, quick=0)
CASES = (*NO_CLOSURE, *SIZES, SHARED, GAME, EQUAL, PRIOR, *OTHER_NULLS, *THROUGH_TIME, UNDIRECTED)
"""A generator's place here decides its random numbers."""
