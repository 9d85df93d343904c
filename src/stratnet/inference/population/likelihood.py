"""The likelihood of a period's choices in one order: a conditional logit (McFadden 1974).

A pair keeps the same counts over *stretches* of its chooser's readings. A stretch adds its weight
to all of them in two steps, so the work follows the changes, not the readings times the pairs.
"""

from typing import Any, NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Places
from stratnet.core.kernels import inline_subkernel, kernel, subkernel
from stratnet.inference.population.choices import NOTHING, TERM_COUNT, Choices, Sums
from stratnet.inference.population.times import (
    Odds,
    Times,
    count_place,
    denominator,
    gone,
    rank_after,
)

_HEAVY = 1e7
"""A stretch of more weight is added reading by reading, or a running sum would lose the others."""


class Stretches(NamedTuple):
    """Where a pair's weight differs from what the cells have counted for it."""

    pair: Places
    first: Places
    last: Places
    """A range of ranks. Each chooser has one spare rank after its own, which ends its ranges."""
    factors: Places
    """By stretch and term, places among the weights."""
    own_factors: Places
    """The same for each changed tie's own pair."""
    weight: Floats
    """Scratch space."""


def room_for_stretches(choices: Choices) -> Stretches:
    """Return arrays that hold the stretches of any order."""
    readings = np.diff(choices.choosers.reading_ptr)[choices.pairs.chooser]
    most = np.minimum(2 + 2 * np.diff(choices.pairs.path_ptr[::TERM_COUNT]), readings).sum()
    pair, first, last = np.empty((3, most), np.uint32)
    factors, own = (np.empty((rows, TERM_COUNT), np.uint32) for rows in (most, choices.changed))
    return Stretches(pair, first, last, factors, own, np.empty(most))


@kernel
def find_stretches(choices: Choices, times: Times, room: Stretches) -> int:
    """Write the stretches of this order, and return how many there are."""
    choosers, pairs, made = choices.choosers, choices.pairs, 0
    for c in range(len(choosers.actor)):
        start, end = choosers.reading_ptr[c], choosers.reading_ptr[c + 1]
        for p in range(choosers.pair_ptr[c], choosers.pair_ptr[c + 1]):
            place, deadline = count_place(choices, c, p), times.time[pairs.deadline[p]]
            rank = (
                start if pairs.arrival[p] < 0 else rank_after(times, start, end, pairs.arrival[p])
            )
            while rank < end and times.ordered[rank] <= deadline:
                first, at = rank, place + times.order[rank] * TERM_COUNT
                rank = _end_of_stretch(times, place, rank, end, deadline)
                counted = _write_factors(choices, times, c, at, room.factors, made)
                if counted or pairs.pattern[p] != pairs.summed[p]:
                    room.pair[made], room.first[made], room.last[made] = p, first + c, rank + c
                    made += 1
            if rank < end and pairs.summed[p] != NOTHING:
                room.pair[made], room.first[made], room.last[made] = p, rank + c, end + c
                for term in range(TERM_COUNT):
                    room.factors[made, term] = NOTHING
                made += 1
    for tie, p in enumerate(times.chosen):
        c = int(np.int64(pairs.chooser[p]))
        at = count_place(choices, c, p) + times.reading[tie] * TERM_COUNT
        _write_factors(choices, times, c, at, room.own_factors, tie)
    return made


@inline_subkernel
def _end_of_stretch(times: Times, place: int, rank: int, end: int, deadline: int) -> int:
    first = place + times.order[rank] * TERM_COUNT
    for later in range(np.uint64(rank + 1), np.uint64(end)):
        at, ended = place + times.order[later] * TERM_COUNT, times.ordered[later] > deadline
        for term in range(TERM_COUNT):
            ended |= times.counts[np.uint64(at + term)] != times.counts[np.uint64(first + term)]
        if ended:
            return np.int64(later)  # type: ignore[return-value]
    return end


@inline_subkernel
def _write_factors(choices: Choices, times: Times, c: int, at: int, to: Places, row: int) -> int:
    """Write the places of the factors for the counts at ``at``, and return the counts' sum."""
    paths = 0
    for term in range(TERM_COUNT):
        count = times.counts[np.uint64(at + term)]
        to[row, term] = choices.choosers.factor_ptr[c * TERM_COUNT + term] + count
        paths += count
    return paths


@subkernel
def log_likelihood(
    choices: Choices, times: Times, stretches: Stretches, weights: Floats
) -> tuple[float, Floats, Odds]:
    """Return the log likelihood, its gradient in the logs of the weights, and the odds."""
    sums, readings, groups = choices.sums, len(times.load), len(choices.initiators.added)
    ranks, own = readings + len(choices.choosers.actor), np.zeros(choices.changed)
    multiple, views = choices.pairs.multiple.copy(), np.zeros(sums.views)
    odds = Odds(weights, views, multiple, own, np.zeros(readings), np.zeros(readings))
    rests, excesses = np.zeros(len(choices.sampled)), np.zeros(len(multiple))
    cells, scores = np.zeros(len(sums.member)), np.zeros(len(weights))
    steps, heavy, exposures = np.zeros(ranks), np.zeros(ranks), np.zeros(sums.views)
    _sum_cells(sums, weights, cells, odds.view_totals)
    _fit_samples(choices, times, odds, rests)
    _sum_stretches(choices, stretches, odds, steps, heavy)
    _weigh_chosen(choices, times, stretches, odds)
    _sum_readings(choices, times, odds, steps, heavy, exposures)
    value = _credit_chosen(choices, times, stretches, odds, scores)
    value += _credit_initiators(choices, times, weights, np.zeros(groups), scores)
    _charge_stretches(choices, stretches, odds, steps, heavy, scores, excesses)
    _charge_samples(choices, times, odds, rests, excesses, exposures, scores)
    _charge_cells(sums, weights, cells, exposures, np.zeros(len(cells)), scores)
    return value, scores, odds


@inline_subkernel
def _sum_cells(sums: Sums, weights: Floats, cells: Floats, totals: Floats) -> None:
    running = 0.0
    for m in range(len(sums.member)):
        running = (0.0 if sums.opens[m] else running) + weights[sums.member[m]]
        cells[m] = running
    for m in range(len(sums.sign)):
        totals[sums.viewer[m]] += sums.sign[m] * weights[sums.pattern[m]] * cells[sums.last[m]]


@inline_subkernel
def _last_view(choices: Choices, times: Times, c: int) -> Any:
    return choices.sums.of_reading[times.order[choices.choosers.reading_ptr[c + 1] - 1]]


@inline_subkernel
def _fit_samples(choices: Choices, times: Times, odds: Odds, rests: Floats) -> None:
    """Scale down any sample that stands for more weight than its chooser's other targets have.

    The totals then stay positive. ``rests`` gets that weight, where it binds.
    """
    pairs, choosers = choices.pairs, choices.choosers
    for at, c in enumerate(choices.sampled):
        rest, sample = odds.view_totals[_last_view(choices, times, c)], 0.0
        for p in range(np.uint64(choosers.pair_ptr[c]), np.uint64(choosers.pair_ptr[c + 1])):
            weight = odds.weights[pairs.target[p]] * odds.weights[pairs.summed[p]]
            sample += weight * pairs.multiple[p] if pairs.multiple[p] > 1 else 0.0
            rest -= 0.0 if pairs.multiple[p] > 1 else weight
        if sample > rest:
            rests[at] = rest
            for p in range(np.uint64(choosers.pair_ptr[c]), np.uint64(choosers.pair_ptr[c + 1])):
                odds.multiple[p] *= rest / sample if pairs.multiple[p] > 1 else 1.0


@inline_subkernel
def _charge_samples(
    choices: Choices,
    times: Times,
    odds: Odds,
    rests: Floats,
    excesses: Floats,
    exposures: Floats,
    scores: Floats,
) -> None:
    """Add the gradient of the scaling in :func:`_fit_samples`."""
    pairs, choosers = choices.pairs, choices.choosers
    for at, c in enumerate(choices.sampled):
        if rests[at]:
            share = 0.0
            for p in range(choosers.pair_ptr[c], choosers.pair_ptr[c + 1]):
                share += excesses[p] / rests[at] if pairs.multiple[p] > 1 else 0.0
            exposures[_last_view(choices, times, c)] += share
            for p in range(choosers.pair_ptr[c], choosers.pair_ptr[c + 1]):
                weight = odds.weights[pairs.target[p]] * odds.weights[pairs.summed[p]]
                scores[pairs.target[p]] += share * weight * odds.multiple[p]
                scores[pairs.summed[p]] += share * weight * odds.multiple[p]


@inline_subkernel
def _sum_stretches(
    choices: Choices, stretches: Stretches, odds: Odds, steps: Floats, heavy: Floats
) -> None:
    """Write by how much the total weight steps up or down at each rank."""
    pairs, weights = choices.pairs, odds.weights
    for s in range(len(stretches.pair)):
        p, first, last = stretches.pair[s], stretches.first[s], stretches.last[s]
        target = weights[pairs.target[p]] * odds.multiple[p]
        weight = target * weights[pairs.pattern[p]]
        for term in range(TERM_COUNT):
            weight *= weights[stretches.factors[s, term]]
        stretches.weight[s], excess = weight, weight - target * weights[pairs.summed[p]]
        if weight > _HEAVY:
            for rank in range(first, last):
                heavy[rank] += excess
        else:
            steps[first] += excess
            steps[last] -= excess


@inline_subkernel
def _weigh_chosen(choices: Choices, times: Times, stretches: Stretches, odds: Odds) -> None:
    pairs, weights = choices.pairs, odds.weights
    for e, p in enumerate(times.chosen):
        weight = weights[pairs.target[p]] * weights[pairs.pattern[p]]
        for term in range(TERM_COUNT):
            weight *= weights[stretches.own_factors[e, term]]
        odds.own[e] = weight
        odds.taken[times.reading[e]] += weight


@inline_subkernel
def _sum_readings(
    choices: Choices, times: Times, odds: Odds, steps: Floats, heavy: Floats, exposures: Floats
) -> None:
    """Write each reading's total.

    Its *exposure* is its events over their denominator. ``heavy`` is left holding that for each
    rank, ``steps`` the sum of those before it, and ``exposures`` each view's.
    """
    choosers = choices.choosers
    for c in range(len(choosers.actor)):
        light, exposure = 0.0, 0.0
        for rank in range(choosers.reading_ptr[c], choosers.reading_ptr[c + 1]):
            reading, at = times.order[rank], np.uint64(rank + c)
            light += steps[at]
            load, taken, view = (
                times.load[reading],
                odds.taken[reading],
                choices.sums.of_reading[reading],
            )
            total = odds.view_totals[view] + light + heavy[at]
            odds.total[reading], steps[at] = total, exposure
            heavy[at] = load / denominator(load, taken, total) if total > taken else 0.0
            exposure += heavy[at]
            exposures[view] += heavy[at]
        steps[choosers.reading_ptr[c + 1] + c] = exposure


@inline_subkernel
def _credit_chosen(
    choices: Choices, times: Times, stretches: Stretches, odds: Odds, scores: Floats
) -> float:
    """Return the log likelihood, and credit each chosen pair's weights in ``scores``."""
    pairs, value, product = choices.pairs, 0.0, 1.0
    for e, p in enumerate(times.chosen):
        reading = times.reading[e]
        load, taken, total = times.load[reading], odds.taken[reading], odds.total[reading]
        chance = odds.own[e] / denominator(load, taken, total)
        product *= chance
        if product < 1e-100:  # One logarithm serves many events.
            value, product = value + np.log(product), 1.0
        credit = 1 + load * chance * (gone(load) - (total <= taken))
        scores[pairs.target[p]] += credit
        scores[pairs.pattern[p]] += credit
        for term in range(TERM_COUNT):
            scores[stretches.own_factors[e, term]] += credit
    return float(value + np.log(product))


@inline_subkernel
def _credit_initiators(
    choices: Choices, times: Times, weights: Floats, totals: Floats, scores: Floats
) -> float:
    """Return the log chance that these actors began the undirected ties, and add its gradient."""
    group, added, first, value = (
        choices.initiators.group,
        choices.initiators.added,
        NOTHING + 1,
        0.0,
    )
    for row in range(len(group)):
        totals[group[row]] += weights[first + row]
    for row in range(len(group)):
        scores[first + row] -= added[group[row]] * weights[first + row] / totals[group[row]]
    for tie in range(choices.added if len(group) else 0):
        row = choices.choosers.row[choices.pairs.chooser[times.chosen[tie]]]
        scores[first + row] += 1
        value += np.log(weights[first + row] / totals[group[row]])
    return value


@inline_subkernel
def _charge_stretches(
    choices: Choices,
    stretches: Stretches,
    odds: Odds,
    before: Floats,
    exposures: Floats,
    scores: Floats,
    excesses: Floats,
) -> None:
    """Take from each weight's score the times that it was expected to be chosen.

    ``excesses`` gets each pair's expectation, beyond what the cells count for it.
    """
    pairs, weights = choices.pairs, odds.weights
    for s in range(len(stretches.pair)):
        p, first, last = stretches.pair[s], stretches.first[s], stretches.last[s]
        exposure = before[last] - before[first]
        if stretches.weight[s] > _HEAVY:
            exposure = 0.0
            for rank in range(first, last):
                exposure += exposures[rank]
        expected = exposure * stretches.weight[s]
        summed = exposure * weights[pairs.target[p]] * odds.multiple[p] * weights[pairs.summed[p]]
        excesses[p] += expected - summed
        if len(choices.patterns) > 1:  # Without covariates, nothing needs the patterns' scores.
            scores[pairs.pattern[p]] -= expected
            scores[pairs.summed[p]] += summed
        for term in range(TERM_COUNT):
            scores[stretches.factors[s, term]] -= expected
    for p, target in enumerate(pairs.target):
        scores[target] -= excesses[p]


@inline_subkernel
def _charge_cells(
    sums: Sums, weights: Floats, cells: Floats, exposures: Floats, charges: Floats, scores: Floats
) -> None:
    for m in range(len(sums.sign)):
        charge = exposures[sums.viewer[m]] * sums.sign[m] * weights[sums.pattern[m]]
        charges[sums.last[m]] += charge
        scores[sums.pattern[m]] -= charge * cells[sums.last[m]]
    running = 0.0
    for m in range(len(sums.member) - 1, -1, -1):
        running += charges[m]
        scores[sums.member[m]] -= running * weights[sums.member[m]]
        running = 0.0 if sums.opens[m] else running
