"""What a population fit says about actors leaving."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.parallel import Progress
from stratnet.core.prose import count, some
from stratnet.core.results import Result
from stratnet.inference.population.result import Population
from stratnet.network.network import Network
from stratnet.scenarios.losses import losses
from stratnet.scenarios.replacements import SHOWN, Replacements

CHOICES = [f"choice_{rank + 1}" for rank in range(SHOWN)]
CHANCES = [f"chance_{rank + 1}" for rank in range(SHOWN)]


@dataclass(frozen=True, eq=False, repr=False)
class Departure(Result):
    """Who loses a tie when actors leave, who is cut off, and whom each would name next."""

    topic = "departure"

    population: Population
    leavers: tuple[str, ...]
    draws: int
    """How many draws from the posterior the chances are averaged over."""
    _actors: pd.DataFrame

    @property
    def network(self) -> Network:
        """The network before they leave."""
        return self.population.network

    def to_frame(self) -> pd.DataFrame:
        """Return each actor who loses a tie or is cut off, the worst hit first.

        ``lost_out`` and ``lost_in`` count the ties to and from the leavers, and ``out_ties`` and
        ``in_ties`` those that remain. ``names_nobody``, ``named_by_nobody`` and ``separated`` are
        the ways of being cut off. For one who named a leaver, ``choice_1`` to ``choice_3`` are the
        likeliest of its ``candidates`` for a new tie, and ``chance_1`` to ``chance_3`` their
        chances if it makes one.
        """
        return self._actors.copy()

    def __repr__(self) -> str:
        return f"<Departure of {some(self.leavers)}: {count(len(self._actors), 'actor')} affected>"

    def _repr_html_(self) -> str:
        return self._actors.to_html(max_rows=60, float_format="{:.3g}".format, na_rep="")


def departure(
    population: Population, leavers: tuple[str, ...], progress: Progress | None
) -> Departure:
    """Count the losses, and find the next choices of those who named a leaver."""
    _check(population, leavers)
    outlook, net = population.outlook, population.network
    assert outlook
    table, labels = losses(net, leavers), net.labels[outlook.order]
    bereft = labels.isin(table.index[table["lost_out"] > 0])
    choosers = np.flatnonzero(bereft & outlook.period.choosing)
    found = Replacements(
        outlook.period, outlook.covariates, outlook.parameters, labels.isin(leavers), choosers
    )
    names, rows = labels.to_numpy(), {}
    for actor, candidates, targets, chances in found:
        rows[names[actor]] = {
            "candidates": candidates,
            **dict(zip(CHOICES, names[targets], strict=False)),
            **dict(zip(CHANCES, chances, strict=False)),
        }
        if progress:
            progress("Next choices", len(rows), len(choosers))
    types: dict[str, str] = {"candidates": "Int64"}
    for choice, chance in zip(CHOICES, CHANCES, strict=True):
        types |= {choice: "str", chance: "float64"}
    choices = pd.DataFrame(list(rows.values()), list(rows), list(types)).astype(types)
    return Departure(
        population, leavers, len(found.draws), table.join(choices.reindex(table.index))
    )


def _check(population: Population, leavers: tuple[str, ...]) -> None:
    if population.settings.ergm:
        raise InputError(
            "A departure needs the model of whom people choose, and ergm's terms have none. "
            f"Fit again without {option('terms')}."
        )
    if population.outlook is None:
        raise InputError(
            f"There is no fit to say whom anyone would turn to: the verdict is "
            f"{population.verdict}. Its summary says why."
        )
    if not leavers:
        raise InputError(f"Nobody would leave. Name an actor with {option('remove')}.")
    present = population.waves[-1].labels
    if absent := [actor for actor in leavers if actor not in present]:
        raise InputError(f"{some(absent)} left before the last wave. Name someone who is in it.")
    if len(leavers) == len(present):
        raise InputError(f"Nobody would be left. Name fewer actors with {option('remove')}.")
