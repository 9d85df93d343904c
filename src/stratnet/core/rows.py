"""Tables of floats inside kernels: growing them, merging equal rows, keeping the best."""

from typing import TypeVar

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import bare_subkernel, kernel, subkernel

_Table = TypeVar("_Table", Floats, Indices)


@subkernel
def grown(table: _Table, rows: int) -> _Table:
    """Return ``table`` if it has this many rows, otherwise a copy with room to spare."""
    if rows <= len(table):
        return table
    larger: _Table = np.empty((rows + rows // 2, table.shape[1]), table.dtype)
    for r in range(len(table)):
        for c in range(table.shape[1]):
            larger[r, c] = table[r, c]
    return larger


@subkernel
def _first_equal(table: Floats, rows: int, width: int) -> Indices:
    """For each of the first ``rows`` rows, return the first that equals it in ``width`` columns.

    This is hashing with linear probing. Kernels cannot call ``np.unique`` along an axis.
    """
    shift = 63
    while (1 << (64 - shift)) < 2 * rows:
        shift -= 1
    slots = np.zeros(1 << (64 - shift), np.int32)
    first = np.empty(rows, np.int32)
    bits = table.view(np.uint64)
    for r in range(rows):
        code = np.uint64(0)
        for c in range(width):
            word = (bits[r, c] ^ (bits[r, c] >> np.uint64(37))) * np.uint64(0xD6E8FEB86659FD93)
            code += (word ^ (word >> np.uint64(29))) * np.uint64(2 * c + 1)
        slot = np.int64((code * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(shift))
        while slots[slot]:
            other, c = slots[slot] - 1, 0
            while c < width and bits[other, c] == bits[r, c]:
                c += 1
            if c == width:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            slots[slot] = r + 1
        first[r] = slots[slot] - 1
    return first


@subkernel
def merge(table: Floats, rows: int, width: int, add: bool) -> Indices:
    """Merge, in place, the rows that are equal in the first ``width`` columns.

    The next column is summed if ``add``, otherwise the largest is kept. Return each row's new
    place and, last of all, the number of rows left.
    """
    first = _first_equal(table, rows, width)
    place = np.empty(rows + 1, np.int32)
    kept = 0
    for r in range(rows):
        if first[r] == r:
            place[r] = kept
            if kept < r:
                for c in range(table.shape[1]):
                    table[kept, c] = table[r, c]
            kept += 1
        else:
            place[r] = place[first[r]]
            old, new = table[place[r], width], table[r, width]
            table[place[r], width] = old + new if add else max(old, new)
    place[rows] = kept
    return place


@kernel
def distinct(rows: Floats) -> Floats:
    """Return the rows merged in place, with the counts in their last column added up."""
    return rows[: merge(rows, len(rows), rows.shape[1] - 1, True)[len(rows)]]


@bare_subkernel
def thin(promise: Floats, keep: int) -> None:
    """Set all but about the ``keep`` largest values to minus infinity, by bisection."""
    low, high = np.inf, -np.inf
    for value in promise:
        low, high = min(low, value), max(high, value)
    spare = keep
    for _ in range(12):
        middle, above = (low + high) / 2, 0
        for value in promise:
            above += value > middle
        if above > keep:
            low = middle
        else:
            high, spare = middle, keep - above
    for r in range(len(promise)):
        if low <= promise[r] <= high and spare:
            spare -= 1
        elif promise[r] <= high:
            promise[r] = -np.inf
