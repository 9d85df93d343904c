r"""Sum the weights of everyone in a sender's group, without visiting the pairs.

Senders with the same attributes form a *profile*, and targets with the same attributes a *cell*.
Shared values are handled by inclusion and exclusion, from
:math:`e^{\beta \cdot \text{same}} = 1 + (e^\beta - 1) \, \text{same}`, so that a profile meets
only the cells that it matches, and a thousand teams cost no more than their members. In a log, a
cell is summed in order of arrival, and a choice takes the sum as far as those who had arrived.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.core.numbering import numbered
from stratnet.inference.population.period import END, Period
from stratnet.model.covariates import Covariates

_MOST_MEETINGS = 1_000_000


class Meetings(NamedTuple):
    """A profile's total is the sum, over its rows, of sign x exp(covariates' part) x the cell's."""

    profile: Ints
    cell: Ints
    sign: Floats
    values: Floats
    """The shared values and differences of each row."""


class Cells(NamedTuple):
    profile: Ints
    """Each actor's profile."""
    member: Ints
    cell: Ints
    """Who is in which cell. An actor is in one for each set of attributes that it has."""
    meetings: Meetings


class Views(NamedTuple):
    """The totals that choices start from: one for each profile and number of arrivals."""

    view: Ints
    """Each choice's."""
    member: Ints
    opens: Bools
    """The cells' members in order of arrival, and whether each is the first of its cell."""
    viewer: Ints
    meeting: Ints
    last: Ints
    """For each row of the totals: whose it is, its meeting, and the last member that it counts."""


def cells_of(groups: Ints, covariates: Covariates, hubs: Bools) -> Cells:
    """Sort the actors into profiles, and all but the hubs into cells."""
    codes, numbers = covariates.codes, covariates.numbers
    profile, senders = numbered(np.column_stack([groups, codes, numbers]))
    members, cells, meetings, made = [], [], [], 0
    columns = range(codes.shape[1])
    for matched in _subsets(columns):
        key = numbered(np.column_stack([groups, codes[:, matched]]))[0]
        inside = np.flatnonzero((codes[:, matched] >= 0).all(axis=1) & ~hubs)
        cell, first = numbered(np.column_stack([key, numbers])[inside])
        met = pd.merge(
            pd.DataFrame({"key": key[senders], "i": senders}),
            pd.DataFrame({"key": key[inside[first]], "cell": np.arange(len(first))}),
        )
        i, at = met["i"].to_numpy(), met["cell"].to_numpy()
        gaps = abs(numbers[i] - numbers[inside[first[at]]])
        for counted in _subsets(matched):
            shared = np.tile(np.isin(columns, counted), (len(i), 1))
            sign = np.full(len(i), (-1.0) ** (len(matched) - len(counted)))
            meetings.append((profile[i], made + at, sign, np.hstack([shared, gaps])))
        members.append(inside)
        cells.append(made + cell)
        made += len(first)
    joined = Meetings(*map(np.concatenate, zip(*meetings, strict=True)))
    return Cells(profile, np.concatenate(members), np.concatenate(cells), joined)


def views_of(cells: Cells, arrivals: Indices, senders: Ints, times: Indices) -> Views:
    """Return what these senders see of the cells at these times."""
    present = np.searchsorted(np.sort(arrivals), times)
    view, first = numbered(np.column_stack([cells.profile[senders], present]))
    rows = pd.merge(
        pd.DataFrame({"profile": cells.profile[senders[first]], "viewer": np.arange(len(first))}),
        pd.DataFrame({"profile": cells.meetings.profile}).reset_index(names="meeting"),
    )
    viewer, meeting = rows["viewer"].to_numpy(), rows["meeting"].to_numpy()
    keys = cells.cell * (END + 1) + arrivals[cells.member]
    order, cell = keys.argsort(kind="stable"), cells.meetings.cell[meeting]
    last = np.searchsorted(keys[order], cell * (END + 1) + times[first[viewer]]) - 1
    met = (last >= 0) & (cells.cell[order[last]] == cell)
    opens = np.diff(cells.cell[order], prepend=-1) > 0
    return Views(view, cells.member[order], opens, viewer[met], meeting[met], last[met])


def coarsened(period: Period, covariates: Covariates) -> tuple[Covariates, int | None]:
    """Round numbers to quantiles if they make too many meetings; also return how many quantiles."""
    numbers = pd.DataFrame(covariates.numbers)
    rounded, levels = covariates, None
    for fewer in 2 ** np.arange(9, 0, -1):
        if numbers.empty or _meetings(period, rounded) <= _MOST_MEETINGS:
            break
        levels = int(fewer)
        bands = numbers.rank(method="min").sub(1) * levels // len(numbers)
        means = [numbers[name].groupby(bands[name]).transform("mean") for name in numbers]
        rounded = covariates._replace(numbers=np.column_stack(means))
    return rounded, levels


def _meetings(period: Period, covariates: Covariates) -> int:
    def in_each_group(*columns: Floats | Ints) -> Ints:
        return np.bincount(period.groups[numbered(np.column_stack([period.groups, *columns]))[1]])

    views = in_each_group(covariates.codes, covariates.numbers)
    if period.clock:
        choices = np.bincount(period.groups, period.added.sum(axis=1)).astype(np.int64)
        views = np.minimum(views * np.bincount(period.groups), choices)
    return int(views @ in_each_group(covariates.numbers))


def _subsets(items: Sequence[int]) -> Iterator[list[int]]:
    for size in range(len(items) + 1):
        yield from map(list, combinations(items, size))
