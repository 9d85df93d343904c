"""Whether networks drawn from a population fit look like the one that was observed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Floats, Ints, Places
from stratnet.core.checks import MOST_DRAWS, whole
from stratnet.core.intervals import student
from stratnet.core.kernels import kernel
from stratnet.core.parallel import Progress, in_batches
from stratnet.core.results import Result
from stratnet.core.seeds import generator
from stratnet.inference.population.period import Pairs, path_counts
from stratnet.network.spanning import distances, rows_of

LEVEL = 0.95
"""The chance that one more draw lies within all the ranges at once."""
STATISTICS = {
    "ties": "ties",
    "out_spread": "spread of ties sent",
    "send_none": "actors who name nobody",
    "mutual": "mutual pairs",
    "transitive": "transitive triads",
    "cyclic": "cyclic triads",
    "partnered": "ties with a shared partner",
    "in_spread": "spread of ties received",
    "in_largest": "most ties received",
    "receive_none": "actors whom nobody names",
    "reach": "others within an actor's reach",
    "distance": "mean distance",
}
UNDIRECTED_STATISTICS = {
    "ties": "ties",
    "triangles": "triangles",
    "partnered": STATISTICS["partnered"],
    "degree_spread": "spread of degrees",
    "degree_largest": "largest degree",
    "isolates": "actors with no ties",
    "reach": STATISTICS["reach"],
    "distance": STATISTICS["distance"],
}
_GIVEN = ["ties", "out_spread", "send_none"]
"""What a model may take as given. They are left out if every draw repeats them."""
_CONTINUOUS = ["out_spread", "in_spread", "degree_spread", "distance"]
_FEWEST_DRAWS, _MOST_DRAWS, _DRAW_STEPS = 5, 100, 300_000_000
"""By default, there are as many draws as fit in this many steps along a tie."""
_FEWEST_SOURCES, _SEARCH_STEPS = 32, 10_000_000
"""Distances are measured from as many actors as fit in this many steps for each network."""


@dataclass(frozen=True, eq=False)
class Goodness(Result):
    """The observed network beside ``draws`` networks from the fit."""

    topic = "goodness"

    draws: int
    strays: int
    """The draws with over twice or under half the observed ties."""
    table: pd.DataFrame
    """By ``statistic``: ``observed``, the draws' range from ``low`` to ``high``, whether it
    ``fits``, and the draws' mean (``simulated``) and ``sd``."""
    degrees: pd.DataFrame
    """By ``direction`` (in or out, or both if undirected) and ``degree``, the number of actors:
    ``observed``, ``simulated`` (the mean), and the ``low`` and ``high`` of the draws."""
    partners: pd.DataFrame
    """The same for ties, by their shared ``partners``: those named by the sender who name the
    receiver, or their ends' common neighbours if undirected."""
    distances: pd.DataFrame
    """The same for the pairs that a path joins, by ``distance``."""
    sources: int | None
    """How many actors were sampled to measure distances from, or None if all were used."""
    undirected: bool = False
    """Whether ties, triangles and pairs count once, and not once each way."""

    @property
    def statistics(self) -> dict[str, str]:
        """What each statistic counts or measures, in words."""
        return UNDIRECTED_STATISTICS if self.undirected else STATISTICS

    @property
    def runaway(self) -> bool:
        """Whether over a tenth of the draws strayed."""
        return self.strays > self.draws / 10

    @property
    def missed(self) -> tuple[str, ...]:
        """The statistics that lie outside their ranges."""
        return tuple(self.table.index[~self.table["fits"]])

    @property
    def fits(self) -> bool:
        """Whether nothing was missed, and the draws did not run away."""
        return not (self.missed or self.runaway)

    def to_frame(self) -> pd.DataFrame:
        """Return the table of statistics."""
        return self.table.copy()


class _Census(NamedTuple):
    """One network's statistics, and how many of its actors, ties or pairs have each value."""

    statistics: dict[str, float]
    degrees: dict[str, Ints]
    partners: Ints
    distances: Ints


def check_fit(
    observed: csr_array[Any],
    draw: Callable[[int], csr_array[Any]],
    *,
    unknown: Pairs,
    answered: Bools,
    draws: int | None,
    seed: int,
    undirected: bool = False,
    progress: Progress | None = None,
) -> Goodness:
    """Compare a network with ``draw(0)``, ``draw(1)`` and so on, which may run side by side.

    Ties count as present or absent, and only in the pairs that the data could have shown. The
    seed picks the sources of distances in a large network.
    """

    def known(network: csr_array[Any]) -> Pairs:
        shown = _known(network, unknown, answered)
        return csr_array(shown.multiply(shown.T)) if undirected else shown

    ties, measure = known(observed), _undirected_census if undirected else _census
    sources = _sources(ties, answered, seed)
    if draws is None:
        draws = _affordable(ties, len(sources), undirected)
    draws = whole("draws", draws, 2, MOST_DRAWS)

    def census(part: Ints) -> list[_Census]:
        return [measure(known(draw(int(k))), answered, sources) for k in part]

    seen = measure(ties, answered, sources)
    parts = in_batches(census, np.arange(draws), stage="Simulating networks", progress=progress)
    drawn = [each for part in parts for each in part]
    statistics, counted, partners, lengths = zip(seen, *drawn, strict=True)
    degrees = {way: _tally([each[way] for each in counted], "degree") for way in seen.degrees}
    total = seen.statistics["ties"]
    return Goodness(
        draws=draws,
        strays=sum(not total / 2 <= each.statistics["ties"] <= 2 * total for each in drawn),
        table=_compared(pd.DataFrame(statistics, dtype=float)),
        degrees=pd.concat(degrees, names=["direction"]),
        partners=_tally(partners, "partners"),
        distances=_tally(lengths, "distance").iloc[1:],
        sources=len(sources) if len(sources) < answered.sum() else None,
        undirected=undirected,
    )


def _known(ties: csr_array[Any], unknown: Pairs, answered: Bools) -> Pairs:
    known = ties.astype(bool)
    known.data &= np.repeat(answered, np.diff(known.indptr))
    known.eliminate_zeros()
    return csr_array(known > unknown) if unknown.nnz else known


def _sources(ties: Pairs, answered: Bools, seed: int) -> Ints:
    most = max(_FEWEST_SOURCES, _SEARCH_STEPS // (len(answered) + ties.nnz))
    return generator(seed).permutation(np.flatnonzero(answered))[:most]


def _affordable(ties: Pairs, sources: int, undirected: bool) -> int:
    """Count draws by their steps, not by the clock, so that the result is the same everywhere."""
    choosing = np.diff(ties.indptr) @ path_counts(ties, undirected)
    steps = choosing + sources * (ties.shape[0] + ties.nnz)
    return int(np.clip(_DRAW_STEPS // max(int(steps), 1), _FEWEST_DRAWS, _MOST_DRAWS))


def _census(ties: Pairs, answered: Bools, sources: Ints) -> _Census:
    sent = np.diff(ties.indptr)[answered]
    received = np.bincount(ties.indices, minlength=len(answered))
    partners = np.zeros(ties.nnz, np.int64)
    mutual, cyclic = _count_triads(*rows_of(ties), *rows_of(ties.tocsc()), partners)
    lengths = distances(ties, sources)
    statistics = {
        "ties": ties.nnz,
        "out_spread": sent.std(),
        "send_none": (sent == 0).sum(),
        "mutual": mutual,
        "transitive": partners.sum(),
        "cyclic": cyclic,
        "partnered": np.count_nonzero(partners),
        "in_spread": received.std(),
        "in_largest": received.max(),
        "receive_none": (received == 0).sum(),
        "reach": lengths.sum() / len(sources),
        "distance": lengths @ np.arange(len(lengths)) / max(lengths.sum(), 1),
    }
    degrees = {"out": np.bincount(sent), "in": np.bincount(received)}
    return _Census(statistics, degrees, np.bincount(partners), lengths)


def _undirected_census(ties: Pairs, answered: Bools, sources: Ints) -> _Census:
    """Count once what a census of ties that go both ways counts from each end."""
    both, degrees, partners, lengths = _census(ties, answered, sources)
    statistics = {
        "ties": both["mutual"],
        "triangles": both["cyclic"] // 2,
        "partnered": both["partnered"] // 2,
        "degree_spread": both["out_spread"],
        "degree_largest": both["in_largest"],
        "isolates": both["send_none"],
        "reach": both["reach"],
        "distance": both["distance"],
    }
    if len(sources) == answered.sum():
        lengths = lengths // 2
    return _Census(statistics, {"both": degrees["out"]}, partners // 2, lengths)


@kernel
def _count_triads(
    ptr: Places, idx: Places, in_ptr: Places, in_idx: Places, partners: Ints
) -> tuple[int, int]:
    """Fill in each tie's shared partners, and return the mutual pairs and the three-cycles."""
    paths, names_back = np.zeros(len(ptr), np.int32), np.zeros(len(ptr), np.int32)
    mutual = cyclic = 0
    for i in range(len(ptr) - 1):
        for at in range(in_ptr[i], in_ptr[i + 1]):
            names_back[in_idx[at]] = i + 1
        for at in range(ptr[i], ptr[i + 1]):
            paths[idx[at]] = 0
            mutual += names_back[idx[at]] == i + 1
        for at in range(ptr[i], ptr[i + 1]):
            for onward in range(ptr[idx[at]], ptr[idx[at] + 1]):
                paths[idx[onward]] += 1
                cyclic += names_back[idx[onward]] == i + 1
        for at in range(ptr[i], ptr[i + 1]):
            partners[at] = paths[idx[at]]
    return mutual // 2, cyclic // 3


def _compared(statistics: pd.DataFrame) -> pd.DataFrame:
    """Set the first row, which is the observed network's, against the range of the others."""
    given = [name for name, each in statistics.filter(_GIVEN).items() if np.allclose(each, each[0])]
    statistics = statistics.drop(columns=given)
    observed, drawn = statistics.to_numpy()[0], statistics.to_numpy()[1:]
    low, high = _range(drawn)
    # A count can be the same in every draw, and yet be one more or less in the next.
    step = ~statistics.columns.isin(_CONTINUOUS)
    low, high = np.maximum(low - step, 0), high + step
    columns = {
        "observed": observed,
        "low": low,
        "high": high,
        "fits": np.isclose(observed, observed.clip(low, high), rtol=1e-9),
        "simulated": drawn.mean(axis=0),
        "sd": drawn.std(axis=0, ddof=1),
    }
    return pd.DataFrame(columns, statistics.columns.rename("statistic"))


def _range(drawn: Floats) -> tuple[Floats, Floats]:
    r"""Return the prediction interval of one more draw, :math:`\bar x \pm t s \sqrt{1 + 1/n}`.

    It is taken on square roots, which steady the variance of counts, and the chance of a miss is
    split evenly among the statistics (Bonferroni). Erratic draws must not excuse a value that is
    nowhere near any of them, so it stops at a factor of 2 beyond the draws.
    """
    (n, statistics), roots = drawn.shape, np.sqrt(drawn)
    errors = student(n - 1, 1 - (1 - LEVEL) / statistics)
    middle, margin = roots.mean(axis=0), errors * np.sqrt(1 + 1 / n) * roots.std(axis=0, ddof=1)
    low, high = np.maximum(middle - margin, 0) ** 2, (middle + margin) ** 2
    return np.maximum(low, drawn.min(axis=0) / 2), np.minimum(high, drawn.max(axis=0) * 2)


def _tally(counts: Sequence[Ints], name: str) -> pd.DataFrame:
    """Line up the counts of the observed network, which is first, with those of the draws."""
    table = np.zeros((len(counts), max(map(len, counts))), np.int64)
    for row, each in zip(table, counts, strict=True):
        row[: len(each)] = each
    drawn = table[1:]
    columns = {"simulated": drawn.mean(axis=0), "low": drawn.min(axis=0), "high": drawn.max(axis=0)}
    return pd.DataFrame({"observed": table[0], **columns}).rename_axis(name)
