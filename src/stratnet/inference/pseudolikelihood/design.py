"""The covariates, laid out so that distant pairs can be counted without being visited."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.errors import InputError
from stratnet.core.numbering import numbered
from stratnet.core.prose import some
from stratnet.model.covariates import Covariates, covariates_of
from stratnet.network.network import Network

_MOST_CELLS = 4_000_000


class Design(NamedTuple):
    """The pair covariates, and after them the receiver's attributes."""

    covariates: Covariates
    base: Floats
    """For each sender, what the last listed covariate starts from."""
    level: Ints
    """Actors at one level have the same numeric attributes."""
    numbers: Floats
    receivers: Floats
    """For each level, the attributes whose difference counts, and those that count in a target."""
    cells: Indices
    """For each actor, those in its group at each level and with each bit pattern of matches."""


def design_of(
    network: Network,
    covariates: Covariates,
    names: Sequence[str],
    receivers: pd.DataFrame,
    previous: Network | None,
) -> tuple[Design, list[str]]:
    """Return the design, and notes on it. An earlier wave becomes the last listed covariate."""
    size, sames = covariates.codes.shape
    base, gaps = np.zeros(size), covariates.numbers.shape[1]
    if previous is not None:
        earlier, base = _earlier_wave(network, previous)
        covariates = _also_listing(network, covariates, earlier)
    exact = np.hstack([covariates.numbers, receivers.to_numpy(float)])
    rounded = _rounded(exact, max(_MOST_CELLS // (size << sames), 8))
    notes = []
    if (changed := (rounded != exact).any(axis=0)).any():
        columns = np.array([*names[sames : sames + gaps], *receivers.columns])[changed]
        notes.append(f"To fit a network this large, {some(columns.tolist())} was rounded.")
    level, first = numbered(rounded)
    values = rounded[first]
    cells = _cells(network.groups, covariates.codes, level, len(values))
    covariates = covariates._replace(numbers=rounded[:, :gaps].copy())
    by_level = values[:, :gaps].copy(), values[:, gaps:].copy()
    return Design(covariates, base, level, *by_level, cells), notes


def _earlier_wave(network: Network, previous: Network) -> tuple[csr_array, Floats]:
    """Return a matrix and each sender's base, which add up to the earlier ties; 1/2 if unknown."""
    place = network.labels.get_indexer(previous.labels)
    if not (place >= 0).any():
        raise InputError("The earlier wave has none of these actors. Use the same labels in both.")
    unknown: Any = previous.unknown.astype(float)
    pairs = (unknown / 2 + previous.ties.astype(bool)).tocoo()
    i, k = place[pairs.row], place[pairs.col]
    kept = (i >= 0) & (k >= 0) & previous.answered[pairs.row]
    base = np.full(len(network), 0.5)
    base[place[(place >= 0) & previous.answered]] = 0
    return csr_array((pairs.data[kept], (i[kept], k[kept])), shape=network.ties.shape), base


def _also_listing(network: Network, covariates: Covariates, matrix: csr_array) -> Covariates:
    places = covariates.idx, covariates.ptr
    matrices = [csr_array((column, *places), shape=matrix.shape) for column in covariates.listed.T]
    listed = {str(number): each for number, each in enumerate([*matrices, matrix])}
    joined = covariates_of(network, np.arange(len(network)), listed=listed)
    return joined._replace(codes=covariates.codes, numbers=covariates.numbers)


def _rounded(values: Floats, most: int) -> Floats:
    """Replace numbers by the means of ever wider quantiles, until ``most`` distinct rows remain."""
    rounded, bands = values.copy(), most
    while len(numbered(rounded)[1]) > most and bands >= 2:
        for at, (_, column) in enumerate(pd.DataFrame(values).items()):
            if column.nunique() > bands:
                band = (column.rank(method="min") - 1) * bands // len(column)
                rounded[:, at] = column.groupby(band).transform("mean")
        bands = bands * 3 // 4
    return rounded


def _cells(groups: Ints, codes: Ints, level: Ints, levels: int) -> Indices:
    """Count those who match on at least each set of columns, then on exactly that set."""
    columns = codes.shape[1]
    cells = np.empty((len(groups), levels, 1 << columns), np.int32)
    for pattern in range(1 << columns):
        key, chosen = groups, codes[:, [c for c in range(columns) if pattern >> c & 1]]
        for column in chosen.T:
            key = pd.factorize(key * (column.max() + 2) + column + 1)[0]
        counts = np.bincount(key * levels + level, minlength=(key.max() + 1) * levels)
        cells[:, :, pattern] = counts.reshape(-1, levels)[key]
        cells[(chosen < 0).any(axis=1), :, pattern] = 0
    for column in range(columns):
        for pattern in range(1 << columns):
            if not pattern >> column & 1:
                cells[:, :, pattern] -= cells[:, :, pattern | 1 << column]
    return cells
