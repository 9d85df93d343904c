"""Solve many zero-sum games quickly. A call of ``linprog`` costs more than a whole game here."""

import numpy as np

from stratnet.core.arrays import Floats
from stratnet.core.kernels import bare_subkernel, kernel

_TINY = 1e-11


def safest(losses: Floats) -> Floats:
    """For each of a stack of games, return a mix of columns whose worst row is least."""
    count, rows, columns = losses.shape
    reach = abs(losses).max(axis=(1, 2), keepdims=True)
    tableaus = np.ones((count, rows + 1, columns + 1))
    tableaus[:, :-1, :-1] = 2 + losses / np.where(reach > 0, reach, 1)
    tableaus[:, -1] = -1
    mixes = np.zeros((count, columns))
    _solve(tableaus, mixes)
    return np.asarray(mixes / mixes.sum(axis=1, keepdims=True))


@kernel
def _solve(tableaus: Floats, mixes: Floats) -> None:
    """Maximise the sum of x >= 0 with A x <= 1, by the simplex method with steepest edges."""
    rows, columns = tableaus.shape[1] - 1, tableaus.shape[2] - 1
    labels, lengths = np.empty(columns + rows, np.int64), np.empty(columns)
    for game in range(len(tableaus)):
        tableau = tableaus[game]
        for k in range(columns + rows):
            labels[k] = k
        for _ in range(50 * (rows + columns)):  # Ties could make the method go round.
            column = _entering(tableau, lengths)
            if column < 0:
                break
            row = _leaving(tableau, column)
            _pivot(tableau, row, column)
            labels[column], labels[columns + row] = labels[columns + row], labels[column]
        for row in range(rows):
            if labels[columns + row] < columns and tableau[row, columns] > _TINY:
                mixes[game, labels[columns + row]] = tableau[row, columns]


@bare_subkernel
def _entering(tableau: Floats, lengths: Floats) -> int:
    for j in range(len(lengths)):
        lengths[j] = 1.0
    for i in range(len(tableau) - 1):
        for j in range(len(lengths)):
            lengths[j] += tableau[i, j] * tableau[i, j]
    best, steepest = -1, 0.0
    for j in range(len(lengths)):
        cost = tableau[len(tableau) - 1, j]
        if cost < -_TINY and cost * cost > steepest * lengths[j]:
            best, steepest = j, cost * cost / lengths[j]
    return best


@bare_subkernel
def _leaving(tableau: Floats, column: int) -> int:
    best, least = 0, np.inf
    for i in range(len(tableau) - 1):
        if tableau[i, column] > _TINY:
            room = tableau[i, tableau.shape[1] - 1] / tableau[i, column]
            if room < least:
                best, least = i, room
    return best


@bare_subkernel
def _pivot(tableau: Floats, row: int, column: int) -> None:
    scale, source = 1 / tableau[row, column], tableau[row]
    source[column] = 1.0
    for j in range(len(source)):
        source[j] *= scale
    for i in range(len(tableau)):
        if i != row:
            target, factor = tableau[i], tableau[i, column]
            target[column] = 0.0
            for j in range(len(source)):
                target[j] -= factor * source[j]
