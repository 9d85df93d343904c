"""Count every 0/1 row by its features.

In a small, dense network so many rows gain that one sweep through all of them, at about a step
each, costs less than the searches that would find those that matter.
"""

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import kernel
from stratnet.formation.best_response.choice import Choice
from stratnet.inference.individual.loss import COLUMNS, COST, COUNT
from stratnet.model.terms import CLOSURE, CYCLES, RECIPROCITY

_MOST_TARGETS, _MOST_CELLS, _INNER = 30, 1 << 25, 9
_AXES = [COST, RECIPROCITY, CYCLES, CLOSURE]


def enumeration_steps(choice: Choice) -> float:
    """Return what enumerating would cost; infinity unless the features are small whole numbers."""
    if len(choice.alone) > _MOST_TARGETS or (choice.alone % 1).any() or (choice.link_w % 1).any():
        return np.inf
    cells = float(_spans(_sheared(choice)[0]).prod(dtype=float))
    return 2.0 ** len(choice.alone) + cells / 2 if cells <= _MOST_CELLS else np.inf


def enumerate_rows(choice: Choice) -> Floats:
    """Return each combination of the four features that a row within the cap has, and its count."""
    choice, shear = _sheared(choice)
    n, spans = len(choice.alone), _spans(choice)[_AXES]
    strides = np.cumprod([1, *spans[:0:-1]])[::-1]
    between = np.zeros((n, n), np.int32)
    between[np.repeat(np.arange(n), np.diff(choice.link_ptr)), choice.link_idx] = choice.link_w
    counts = np.zeros(spans.prod(), np.int32)
    alone, outer = abs(choice.alone[:, _AXES]) @ strides, max(n - _INNER, 0)
    between += between.T
    _sweep(*_inner_cells(alone.astype(np.int32), between, outer), between, outer, counts)
    counts = counts[: (choice.slots + 1) * strides[0]]
    rows = np.empty((np.count_nonzero(counts), COLUMNS))
    _list(counts.reshape(-1, *spans[1:]), shear, rows)
    return rows


def _sheared(choice: Choice) -> tuple[Choice, float]:
    """Take off the cycles that every returned tie has, which would only widen the table."""
    alone = choice.alone.copy()
    returned = alone[:, RECIPROCITY] > 0
    shear = float(alone[returned, CYCLES].min()) if returned.any() else 0.0
    alone[returned, CYCLES] -= shear
    return choice._replace(alone=alone), shear


def _spans(choice: Choice) -> Ints:
    """Return how many values each feature can take."""
    totals = abs(choice.alone).sum(axis=0)
    totals[CLOSURE] += choice.link_w.sum()
    return np.asarray(totals + 1, np.int64)


@kernel
def _sweep(cell: Indices, shift: Indices, between: Indices, outer: int, counts: Indices) -> None:
    """Add 1 to the cell of every row. A cell is a sum over the row's ties and their pairs.

    The last targets' cells are tabulated once, and a Gray code walks through the others, moving
    the whole table at each flip (Knuth, *The Art of Computer Programming* 4A, section 7.2.1.1).
    """
    chosen, offset = 0, 0
    for visit in range(1 << outer):
        if visit:
            k = 0
            while not visit >> k & 1:
                k += 1
            chosen ^= 1 << k
            sign = np.int32(2 * (chosen >> k & 1) - 1)
            for other in range(outer):
                offset += sign * between[k, other] * (chosen >> other & 1)
            for x in range(len(cell)):
                cell[x] += sign * shift[k, x]
        for x in range(len(cell)):
            counts[np.uint32(cell[x] + offset)] += 1


def _inner_cells(alone: Indices, between: Indices, outer: int) -> tuple[Indices, Indices]:
    """Return the cell of each row of the last targets, and how far each target would move it."""
    n, size = len(alone), 1 << (len(alone) - outer)
    shift, cell = np.empty((n, size), np.int32), np.zeros(size, np.int32)
    shift[:, 0] = alone
    for k in range(outer, n):
        half = 1 << (k - outer)
        cell[half : 2 * half] = cell[:half] + shift[k, :half]
        shift[:, half : 2 * half] = shift[:, :half] + between[:, k, None]
    return cell, shift


@kernel
def _list(counts: Indices, shear: float, rows: Floats) -> None:
    """Write the features and the count of each cell that a row falls in."""
    r = 0
    for ties in range(len(counts)):
        for returned in range(counts.shape[1]):
            for cycles in range(counts.shape[2]):
                for triads in range(counts.shape[3]):
                    if counts[ties, returned, cycles, triads]:
                        rows[r, RECIPROCITY], rows[r, CYCLES] = returned, cycles + shear * returned
                        rows[r, CLOSURE], rows[r, COST] = triads, -ties
                        rows[r, COUNT], r = counts[ties, returned, cycles, triads], r + 1
