"""Every free pair as a row of a logistic regression, with equal rows merged.

A row holds the chosen terms, then whether the tie exists, then how many pairs it stands for. Pairs
more than two steps apart differ only in their covariates, so they are counted and never visited.
"""

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import kernel, subkernel
from stratnet.core.parallel import Progress, in_batches
from stratnet.core.rows import distinct, grown
from stratnet.inference.pseudolikelihood.design import Design
from stratnet.inference.pseudolikelihood.triples import (
    COVARIATES,
    CTRIPLE,
    EDGES,
    MUTUAL,
    TTRIPLE,
    ergm_changes,
    named_together,
)
from stratnet.model.adjacency import Adjacency, may_choose
from stratnet.model.terms import STRENGTH, Neighbourhood, change_statistics


def rows_of(adj: Adjacency, design: Design, terms: Ints, progress: Progress | None) -> Floats:
    """Return the rows for the terms with these numbers."""
    size = len(adj.cap)

    def work(part: Ints) -> Floats:
        return _merged_rows(adj, design, terms, part, Neighbourhood.empty(size))

    parts = in_batches(work, np.arange(size), stage="Listing choices", progress=progress)
    return distinct(np.concatenate(parts))


def score_spread(
    adj: Adjacency, design: Design, terms: Ints, coefficients: Floats, progress: Progress | None
) -> Floats:
    """Return the variance of the score, allowing any dependence between pairs that share an actor.

    That is the sum of squares of the actors' totals, less the pairs' own, which those count twice.
    The counted pairs' scores are shared among the receivers at a level, by how many each has.
    """
    size, level = len(adj.cap), design.level

    def work(part: Ints) -> tuple[Floats, Floats]:
        return _scores(adj, design, terms, coefficients, part, Neighbourhood.empty(size))

    actors, batch = np.arange(size), 1 + size // 8
    parts = in_batches(work, actors, stage="Standard errors", progress=progress, batch=batch)
    totals, squares = (np.sum(part, axis=0) for part in zip(*parts, strict=True))
    counted = _suitors(adj) - totals[:size, -1]
    shares = counted / np.bincount(level, counted).clip(1)[level]
    totals = totals[:size, :-1] + shares[:, None] * totals[size + level, :-1]
    return np.asarray(totals.T @ totals - squares)


def _suitors(adj: Adjacency) -> Floats:
    """Return, for each actor, how many others below their cap are free to choose it."""
    able = 1.0 * (adj.answered & (np.diff(adj.out_ptr) < adj.cap))
    barred = np.bincount(adj.locked_idx, able.repeat(np.diff(adj.locked_ptr)), len(able))
    return np.asarray(np.bincount(adj.group, able)[adj.group] - able - barred)


@kernel
def _merged_rows(
    adj: Adjacency, design: Design, terms: Ints, actors: Ints, around: Neighbourhood
) -> Floats:
    table, together, made = np.empty((64, len(terms) + 2)), np.zeros(len(adj.cap)), 0
    for i in actors:
        rows = distinct(_pairs(adj, design, terms, i, around, together)[0])
        table = grown(table, made + len(rows))
        for r in range(len(rows)):
            for c in range(rows.shape[1]):
                table[made + r, c] = rows[r, c]
        made += len(rows)
    return table[:made]


@kernel
def _scores(
    adj: Adjacency,
    design: Design,
    terms: Ints,
    coefficients: Floats,
    actors: Ints,
    around: Neighbourhood,
) -> tuple[Floats, Floats]:
    """Return the scores' totals by actor and then by level of receiver, and their squares.

    A last column of the totals counts the rows that an actor receives from those below their cap.
    """
    width, together = len(terms), np.zeros(len(adj.cap))
    totals = np.zeros((len(together) + len(design.numbers), width + 1))
    squares = np.zeros((width, width))
    for i in actors:
        rows, targets = _pairs(adj, design, terms, i, around, together)
        last, chance, able = np.nan, 0.0, adj.out_end[i] - adj.out_ptr[i] < adj.cap[i]
        for r in range(len(rows)):
            totals[targets[r], width] += able
            eta = 0.0
            for c in range(width):
                eta += coefficients[c] * rows[r, c]
            if eta != last:
                last, chance = eta, 1 / (1 + np.exp(-eta))
            miss = rows[r, width] - chance
            for c in range(width):
                if rows[r, c]:
                    score = miss * rows[r, c] * rows[r, width + 1]
                    totals[i, c] += score
                    totals[targets[r], c] += score
                    for d in range(width):
                        squares[c, d] += score * miss * rows[r, d]
    return totals, squares


@subkernel
def _pairs(
    adj: Adjacency, design: Design, terms: Ints, i: int, around: Neighbourhood, together: Floats
) -> tuple[Floats, Indices]:
    """Return ``i``'s rows and their targets. A counted row's target is N plus its level."""
    codes, _, ptr, idx, listed = design.covariates
    level, numbers, receivers = design.level, design.numbers, design.receivers
    near, slopes, mark = change_statistics(adj, i, around), around.slopes, around.mark
    by_others = near[:0]
    for term in terms:
        if term == TTRIPLE:
            by_others = named_together(adj, i, together)
    own = idx[ptr[i] : ptr[i + 1]]
    locked = adj.locked_idx[adj.locked_ptr[i] : adj.locked_ptr[i + 1]]
    cells, sames = design.cells[i].copy(), codes.shape[1]
    most = len(near) + len(by_others) + len(own) + cells.size
    rows, targets = np.empty((most, len(terms) + 2)), np.empty(most, np.int32)
    first_listed = COVARIATES + sames + numbers.shape[1]
    first_receiver = first_listed + listed.shape[1]
    value = np.zeros(first_receiver + receivers.shape[1])
    value[EDGES] = 1.0
    ties, fans = adj.out_end[i] - adj.out_ptr[i], adj.in_end[i] - adj.in_ptr[i]
    full, free = ties >= adj.cap[i], adj.answered[i] and not len(locked)

    def put(made: int, k: int, h: int, pattern: int, entry: int, pairs: int) -> int:
        """Add a row. ``i``'s own slopes are 0, so it stands in for a distant target."""
        r = around.row[k]
        held = slopes[r, STRENGTH]
        if not pairs or (full and not held):
            return made
        value[MUTUAL], value[TTRIPLE], value[CTRIPLE] = ergm_changes(slopes, r, fans, together[k])
        for c in range(sames):
            value[COVARIATES + c] = pattern >> c & 1
        for c in range(numbers.shape[1]):
            value[COVARIATES + sames + c] = abs(numbers[level[i], c] - numbers[h, c])
        for c in range(listed.shape[1]):
            value[first_listed + c] = listed[entry, c] if entry >= 0 else 0.0
        if listed.shape[1]:
            value[first_receiver - 1] += design.base[i]
        for c in range(receivers.shape[1]):
            value[first_receiver + c] = receivers[h, c]
        for c in range(len(terms)):
            rows[made, c] = value[terms[c]]
        rows[made, len(terms)], rows[made, len(terms) + 1] = held, pairs
        targets[made] = k if k != i else len(mark) + h
        return made + 1

    made, together[i] = 0, 0.0
    sources = own, near, by_others, locked, np.full(1, i, np.int32)
    for place, source in enumerate(sources):
        for at, k in enumerate(source):
            if not mark[k] and adj.group[k] == adj.group[i]:
                mark[k], pattern = 1, 0
                for c in range(sames):
                    pattern |= (0 <= codes[i, c] == codes[k, c]) << c
                cells[level[k], pattern] -= 1
                if k != i and (free or may_choose(adj, i, k)):
                    made = put(made, k, level[k], pattern, ptr[i] + at if place == 0 else -1, 1)
    for source in sources:
        for k in source:
            mark[k], together[k] = 0, 0.0
    for h in range(len(cells) if adj.answered[i] else 0):
        for pattern in range(cells.shape[1]):
            made = put(made, i, h, pattern, -1, cells[h, pattern])
    return rows[:made], targets[:made]
