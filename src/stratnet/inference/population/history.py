"""One network, several waves or a log, as the periods that the model is fitted to."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.inference.population.period import Period, cut, period_of, period_of_log
from stratnet.network.cohort import carried_forward, on_roster
from stratnet.network.network import Network

EARLIER_SHARE = 0.7
"""The share of a log's ties from which the rest are forecast."""


@dataclass(frozen=True, eq=False)
class History:
    """Consecutive periods of the same actors, and where they led."""

    periods: list[Period]
    states: list[Period]
    """The network after each period, as a period in which nothing has happened yet."""

    @cached_property
    def split(self) -> "tuple[History, Period] | None":
        """All but the last part, and the last part. Two waves cannot be split."""
        last = self.periods[-1]
        if last.clock:
            earlier, later = cut(last, last.clock, EARLIER_SHARE)
            return History([earlier], [_after(earlier)]), later
        if len(self.periods) == 1:
            return None
        return History(self.periods[:-1], self.states[:-1]), last


def history_of(
    waves: list[Network], labels: "pd.Index[str]", log: bool, undirected: bool
) -> History:
    """Return the history of the actors with these labels, in that order."""
    filled = carried_forward(waves)
    if len(waves) == 1:
        net = waves[0].take(waves[0].labels.get_indexer(labels))
        if log and net.log is not None:
            period = period_of_log(net, net.log)
            return History([period], [_after(period)])
        return History([period_of(net, None, undirected)], [_state(net, labels, undirected)])
    periods = [
        period_of(on_roster(later, labels), _among(earlier, later), undirected)
        for earlier, later in pairwise(filled)
    ]
    return History(periods, [_state(wave, labels, undirected) for wave in filled[1:]])


def _among(earlier: Network, later: Network) -> Network:
    return earlier.take(np.flatnonzero(earlier.labels.isin(later.labels)))


def _state(wave: Network, labels: "pd.Index[str]", undirected: bool) -> Period:
    """Whoever is present may act next, whether or not they answered."""
    free = replace(
        wave, answered=np.ones(len(wave), bool), unknown=csr_array(wave.ties.shape, dtype=bool)
    )
    return period_of(on_roster(free, labels), free, undirected)


def _after(log: Period) -> Period:
    """Those who never appeared in the log stay out of it."""
    groups = pd.factorize(np.where(log.choosing, log.groups, -1))[0]
    return replace(log, start=log.end, groups=groups, clock=None)
