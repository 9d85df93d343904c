"""What a pair has besides its place in the network: shared values, gaps, and listed numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.checks import check_scale
from stratnet.core.errors import InputError
from stratnet.core.kernels import bare_subkernel
from stratnet.core.prose import some
from stratnet.model.adjacency import compressed, find
from stratnet.network.network import Network


class Covariates(NamedTuple):
    """Pair covariates, numbered in the order of these fields."""

    codes: Ints
    """Actors by attributes whose value two actors may share. -1 is a blank, and matches nothing."""
    numbers: Floats
    """Actors by numeric attributes, whose absolute difference counts."""
    ptr: Ints
    idx: Indices
    listed: Floats
    """The pairs in ``ptr`` and ``idx``, by covariates given pair by pair. Other pairs have 0."""


def covariates_of(
    network: Network,
    rows: Ints,
    same: Sequence[str] = (),
    difference: Sequence[str] = (),
    listed: Mapping[str, Any] | None = None,
) -> Covariates:
    """Lay out the covariates of the actors in ``rows``, in that order."""
    size = len(rows)
    codes = [_in_order_met(network.codes(name)[rows]) for name in same]
    numbers = [numbers_of(network, name)[rows] for name in difference]
    matrices = [_matrix(network, *each)[rows][:, rows] for each in (listed or {}).items()]
    union = csr_array(sum(map(abs, matrices), csr_array((size, size)))).sorted_indices()
    pairs = union.tocoo()
    values: list[Any] = [matrix[pairs.row, pairs.col] if pairs.nnz else [] for matrix in matrices]
    return Covariates(
        np.array(codes, np.int64).reshape(len(codes), size).T.copy(),
        np.array(numbers, float).reshape(len(numbers), size).T.copy(),
        *compressed(union)[:2],
        np.array(values, float).reshape(len(values), pairs.nnz).T.copy(),
    )


def repeated(covariates: Covariates, times: int) -> Covariates:
    """Return the covariates of so many copies of the actors, side by side."""
    codes, numbers, ptr, idx, listed = covariates
    shifts = np.arange(times, dtype=np.int32)[:, None]
    return Covariates(
        np.tile(codes, (times, 1)),
        np.tile(numbers, (times, 1)),
        np.append(0, ptr[1:] + shifts * ptr[-1]),
        (idx + shifts * np.int32(len(codes))).ravel(),
        np.tile(listed, (times, 1)),
    )


def numbers_of(network: Network, name: str) -> Floats:
    """Return an attribute that must hold a number for everyone."""
    text = network.column(name).astype(str).str.replace(",", ".")
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float)
    if (bad := network.labels[~np.isfinite(numbers)]).size:
        raise InputError(f"Column {name!r} has no number for {some(bad)}. Give everyone one.")
    check_scale(f"Column {name!r}", numbers)
    return numbers


def _in_order_met(codes: Ints) -> Ints:
    """Number the values afresh, so that nothing depends on how they are spelled."""
    return np.where(codes < 0, -1, pd.factorize(codes)[0])


def _matrix(network: Network, name: str, given: Any) -> csr_array:
    labels = network.labels
    if isinstance(given, pd.DataFrame) and set(map(str, given.index)) == set(labels):
        given = given.rename(index=str, columns=str).reindex(index=labels, columns=labels)
    matrix = csr_array(given, dtype=float, copy=True)
    matrix.sum_duplicates()
    if matrix.shape != network.ties.shape or not np.isfinite(matrix.data).all():
        size = len(network)
        raise InputError(f"{name} must be a {size} x {size} matrix of finite numbers.")
    check_scale(name, matrix.data)
    return matrix


@bare_subkernel
def covariate(covariates: Covariates, column: int, i: int, k: int) -> float:
    """Return one covariate of the pair from ``i`` to ``k``."""
    codes, numbers = covariates.codes, covariates.numbers
    if column < codes.shape[1]:
        return 1.0 if 0 <= codes[i, column] == codes[k, column] else 0.0
    column -= codes.shape[1]
    if column < numbers.shape[1]:
        return float(abs(numbers[i, column] - numbers[k, column]))
    at = find(covariates.idx, covariates.ptr[i], covariates.ptr[i + 1], k)
    return float(covariates.listed[at, column - numbers.shape[1]]) if at >= 0 else 0.0


@bare_subkernel
def covariate_part(covariates: Covariates, coefficients: Floats, i: int, k: int) -> float:
    """Return what the covariates add to the worth of ``i``'s tie to ``k``."""
    total = 0.0
    for column in range(len(coefficients)):
        total += coefficients[column] * covariate(covariates, column, i, k)
    return total
